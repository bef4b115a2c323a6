#!/usr/bin/env python3
"""Runs the GitHub Action and the snippets of docs/ci.md on shallow and partial clones, as their systems would.

tests/ci_systems.py BINARY [--build]

With --build, the Action also builds the binary itself.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import yaml

REPOSITORY = Path(__file__).resolve().parent.parent
ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
BINARY = Path(sys.argv[1]).resolve()
RULE = '---\npaths:\n  - "db/**"\n---\nUse transactions.\n'
OLD_FAULT, NEW_FAULT = "old-fault.md", "style.md"


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True).strip()


def commit(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink() if text is None else path.write_text(text)
    git(folder, "add", "--all")
    git(folder, "commit", "-qm", "Change")
    return git(folder, "rev-parse", "HEAD")


def snippet(heading):
    text = (REPOSITORY / "docs/ci.md").read_text()
    return re.search(rf"^## {heading}\n.*?^```\w+\n(.*?)^```", text, re.S | re.M)[1]


def expand(text, context):
    """The expressions that action.yml uses: names, joined by `||`."""

    def first_value(match):
        values = (context.get(name.strip(), "") for name in match[1].split("||"))
        return next(filter(None, values), "")

    return re.sub(r"\$\{\{(.*?)\}\}", first_value, text)


class Case(unittest.TestCase):
    """`main` has an old fault. `change` deletes an imported file and unscopes a rule; `harmless` edits code."""

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="ci systems ")))
        self.origin = self.scratch / "origin"
        git(self.scratch, "init", "-q", "-b", "main", "origin")
        git(self.origin, "config", "uploadpack.allowAnySHA1InWant", "true")
        git(self.origin, "config", "uploadpack.allowFilter", "true")
        files = {"CLAUDE.md": f"@{OLD_FAULT}\n@{NEW_FAULT}\n", NEW_FAULT: "Tabs.\n", "db/a.sql": ""}
        self.fork = commit(self.origin, files | {".claude/rules/db.md": RULE})
        git(self.origin, "checkout", "-q", "-b", "change")
        commit(self.origin, {NEW_FAULT: None})
        self.first_push = git(self.origin, "rev-parse", "HEAD")
        commit(self.origin, {".claude/rules/db.md": "Use transactions.\n"})
        git(self.origin, "checkout", "-q", "-b", "harmless", "main")
        commit(self.origin, {"db/a.sql": "select 1;\n"})
        git(self.origin, "checkout", "-q", "main")
        commit(self.origin, {"db/b.sql": ""})

    def check_out(self, branch, *options):
        url = self.origin.as_uri()
        git(self.scratch, "clone", "-q", "--branch", branch, *options, url, "checkout")
        return self.scratch / "checkout"

    def shell(self, script, folder, variables):
        environment = os.environ | {"PATH": f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}"} | variables
        command = ["bash", "-eo", "pipefail", "-c", script]
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


class Action(Case):
    def run_action(self, branch, event, clone=("--depth=1",), **inputs):
        """The status, the log and the job summary."""
        checkout = self.check_out(branch, *clone)
        defaults = {name: it["default"] for name, it in ACTION["inputs"].items()} | {"binary": str(BINARY)}
        context = {f"inputs.{name}": value for name, value in (defaults | inputs).items()}
        context |= event | {"github.event.repository.default_branch": "main"}
        summary, output = self.scratch / "summary", self.scratch / "output"
        summary.touch()
        runner = {"GITHUB_ACTION_PATH": REPOSITORY, "GITHUB_OUTPUT": output, "GITHUB_STEP_SUMMARY": summary}
        runner = {name: str(path) for name, path in (runner | {"RUNNER_TEMP": self.scratch}).items()}
        for step in ACTION["runs"]["steps"]:
            if "uses" in step:
                continue
            self.assertIn(step.get("if"), [None, "inputs.binary == ''"])
            if "if" in step and context["inputs.binary"]:
                continue
            output.write_text("")
            variables = {name: expand(value, context) for name, value in step.get("env", {}).items()}
            folder = checkout / expand(step.get("working-directory", "."), context)
            done = self.shell(step["run"], folder, runner | variables)
            for name, value in (line.split("=", 1) for line in output.read_text().splitlines()):
                context[f"steps.{step['id']}.outputs.{name}"] = value
            if done.returncode != 0:
                break
        if report := expand(ACTION["outputs"]["report"]["value"], context):
            self.assertEqual(Path(report).read_text(), summary.read_text())
        return done.returncode, done.stdout + done.stderr, summary.read_text()

    def assert_reviews_the_change(self, status, log, summary):
        self.assertEqual(status, 1, log)
        self.assertRegex(log, rf"(?m)^::error file=CLAUDE.md,line=2,.*{NEW_FAULT}.* \(CLAUDE.md:2\)$")
        self.assertNotIn(OLD_FAULT, log)
        self.assertIn(".claude/rules/db.md", summary)

    def test_a_pull_request(self):
        self.assert_reviews_the_change(*self.run_action("change", {"github.base_ref": "main"}))

    def test_a_clone_without_old_files(self):
        self.assert_reviews_the_change(*self.run_action("change", {"github.base_ref": "main"}, ["--filter=blob:none"]))

    def test_a_shallow_clone_without_old_folders(self):
        clone = ["--depth=1", "--filter=tree:0"]
        self.assert_reviews_the_change(*self.run_action("change", {"github.base_ref": "main"}, clone))

    def test_a_merge_queue(self):
        self.assert_reviews_the_change(*self.run_action("change", {"github.event.merge_group.base_sha": self.fork}))

    def test_the_push_of_a_new_branch(self):
        self.assert_reviews_the_change(*self.run_action("change", {"github.event.before": "0" * 40}))

    def test_a_later_push_is_compared_with_the_one_before(self):
        status, log, summary = self.run_action("change", {"github.event.before": self.first_push})
        self.assertEqual((status, log), (0, ""))
        self.assertIn(".claude/rules/db.md", summary)

    def test_a_harmless_change_has_nothing_to_say(self):
        self.assertEqual(self.run_action("harmless", {"github.base_ref": "main"}), (0, "", ""))

    def test_without_a_base_every_finding_counts(self):
        status, log, summary = self.run_action("harmless", {"github.base_ref": "main"}, base="none")
        self.assertEqual((status, summary), (1, ""))
        self.assertIn(OLD_FAULT, log)

    def test_a_base_is_never_run_or_taken_for_an_option(self):
        status, log, _ = self.run_action("change", {}, base="--upload-pack=touch ran $(touch ran)")
        self.assertEqual(status, 2)
        self.assertIn("::error::The base could not be fetched.", log)
        self.assertEqual(list(self.scratch.rglob("ran")), [])

    if "--build" in sys.argv:

        def test_it_builds_the_binary(self):
            self.assert_reviews_the_change(*self.run_action("change", {"github.base_ref": "main"}, binary=""))


class Snippets(Case):
    def assert_reviews_the_change(self, done):
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("error[unresolved-import]", done.stdout)
        self.assertIn(".claude/rules/db.md", done.stdout)
        self.assertNotIn(OLD_FAULT, done.stdout)

    def test_gitlab(self):
        job = yaml.safe_load(snippet("GitLab"))["instructions"]
        self.assertEqual(job["variables"]["GIT_DEPTH"], 0)
        variables = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": self.fork}
        self.assert_reviews_the_change(self.shell("\n".join(job["script"]), self.check_out("change"), variables))

    def test_any_other_system(self):
        checkout = self.check_out("change", "--depth=1")
        self.assert_reviews_the_change(self.shell(snippet("Any other system"), checkout, {}))

    def test_any_other_system_with_a_partial_clone(self):
        checkout = self.check_out("change", "--depth=1", "--filter=blob:none")
        self.assert_reviews_the_change(self.shell(snippet("Any other system"), checkout, {}))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
