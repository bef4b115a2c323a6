//! `removed-path` and `removed-command`, on repositories that git itself has made.

mod claims;
mod editor;
// It runs the commands of the Bash tool.
#[cfg(unix)]
mod hook;

use std::fs;

use crate::scratch::{Random, Scratch, finish, isolated, items, text};

const SKILL: &str = "---\nname: migrate\ndescription: Use when the schema changes.\n---\n";
const QUERIES: &str = "Queries are in `src/db.ts`.\n";
const DRAWING: &str = "```\nshop/\n├── src/\n│   ├── app.ts       # starts\n│   ├── db.ts        # queries\n\
    │   └── jobs/        # the queue\n│       ├── mail.ts\n│       └── sweep.ts\n└── package.json\n```\n";
const NONE: [&str; 0] = [];

struct Repository(Scratch);

/// Text that is like no other file's.
fn code(name: &str) -> String {
    (0..20)
        .map(|line| format!("export const {name}{line} = '{name}';\n"))
        .collect()
}

fn package(scripts: &str) -> String {
    let scripts: Vec<String> = scripts
        .split(' ')
        .map(|name| format!("\"{name}\": \"true\""))
        .collect();
    format!("{{ \"scripts\": {{ {} }} }}\n", scripts.join(", "))
}

/// Some code, and then a commit of these files.
fn shop(files: &[(&str, &str)]) -> Repository {
    let shop = Repository(Scratch::bare("my shop [é]"));
    for path in [
        "src/app.ts",
        "src/db.ts",
        "src/jobs/mail.ts",
        "src/jobs/sweep.ts",
    ] {
        shop.0.write(path, code(path));
    }
    shop.git("init -qb main")
        .write(&[("package.json", &package("test seed"))])
        .write(&[(
            ".claude-md-lsp.toml",
            "[checks]\nundocumented-command = \"off\"\n",
        )])
        .commit("code");
    shop.write(files).commit("text");
    shop
}

impl Repository {
    /// Spaces part the arguments.
    fn output_of(&self, arguments: &str) -> String {
        let mut command = isolated("git");
        command.args([
            "-c",
            "user.name=a",
            "-c",
            "user.email=a@example.com",
            "-c",
            "protocol.file.allow=always",
        ]);
        let output = command
            .args(arguments.split(' '))
            .current_dir(self.0.path(""))
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "git {arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    fn git(&self, arguments: &str) -> &Self {
        self.output_of(arguments);
        self
    }

    fn write(&self, files: &[(&str, &str)]) -> &Self {
        files
            .iter()
            .for_each(|(path, text)| self.0.write(path, text));
        self
    }

    fn rename(&self, from: &str, to: &str) -> &Self {
        fs::create_dir_all(self.0.path(to).parent().unwrap()).unwrap();
        fs::rename(self.0.path(from), self.0.path(to)).unwrap();
        self
    }

    fn commit(&self, subject: &str) -> &Self {
        self.git("add -A")
            .git(&format!("commit -q --allow-empty -m {subject}"))
    }

    fn delete(&self, paths: &str) -> &Self {
        self.git(&format!("rm -qr {paths}")).commit("delete")
    }

    fn object_file(&self, revision: &str) -> String {
        let id = self.output_of(&format!("rev-parse {revision}"));
        format!(".git/objects/{}/{}", &id[..2], id[2..].trim())
    }

    /// The findings in a folder, with each commit's subject in place of its name, and standard error.
    fn check_in(&self, folder: &str, log: &str) -> (Vec<String>, String) {
        let output = finish(
            self.0
                .command()
                .current_dir(self.0.path(folder))
                .args(["check", "--format", "json"]),
            "",
        );
        assert_eq!(output.status, 0, "{}{}", output.out, output.err);
        let report: serde_json::Value = serde_json::from_str(&output.out).unwrap();
        let show = |it: &serde_json::Value| {
            let message = text(&it["message"])
                .replace(", today", "")
                .replace(" Update or remove the mention.", "");
            let commits = log.lines().filter_map(|line| line.split_once(' '));
            let message = commits.fold(message, |message, (id, subject)| {
                message.replace(&id[..7], subject)
            });
            format!("{}:{} {message}", text(&it["path"]), it["line"])
        };
        (
            items(&report["diagnostics"]).iter().map(show).collect(),
            output.err,
        )
    }

    fn log(&self) -> String {
        self.output_of("log --all --format=%H%x20%s")
    }

    fn findings(&self) -> Vec<String> {
        let (findings, note) = self.check_in("", &self.log());
        assert_eq!(note, "");
        findings
    }

    fn places(&self) -> Vec<String> {
        self.findings()
            .iter()
            .map(|it| it.split(' ').next().unwrap().to_owned())
            .collect()
    }

    fn fixed(&self) -> String {
        let before = self.0.read("CLAUDE.md");
        self.0.run(&["check", "--fix"]);
        assert_eq!(self.0.read("CLAUDE.md"), before);
        self.0.run(&["check", "--fix", "--unsafe-fixes"]);
        self.0.read("CLAUDE.md")
    }
}

#[test]
fn a_file_is_followed_to_today() {
    let shop = shop(&[("CLAUDE.md", QUERIES)]);
    shop.rename("src/db.ts", "src/sql.ts")
        .commit("one")
        .commit("later");
    assert_eq!(
        shop.findings(),
        ["CLAUDE.md:1 `src/db.ts` moved to `src/sql.ts` in one."]
    );
    shop.git("rm -q src/sql.ts")
        .write(&[("lib/q.ts", &(code("src/db.ts") + "more\n"))])
        .commit("two")
        .git("gc -q");
    assert_eq!(
        shop.findings(),
        ["CLAUDE.md:1 `src/db.ts` moved in one, and is now `lib/q.ts`."]
    );
    assert_eq!(
        shop.delete("lib").findings(),
        ["CLAUDE.md:1 `src/db.ts` moved in one, and was later deleted."]
    );
    assert_eq!(shop.fixed(), QUERIES);
}

#[test]
fn each_form_in_each_kind_of_file() {
    let text = "\u{feff}In src/db.ts.\r\n\r\n`src/db.ts:12`\r\n\r\n| A | src/db.ts |\r\n\r\n```sh\r\ntsx ./src/db.ts\r\n```";
    let skill = format!("{SKILL}{QUERIES}");
    let shop = shop(&[
        ("CLAUDE.md", text),
        (".claude/agents/migrate.md", &skill),
        (".claude/commands/query.md", QUERIES),
        (
            ".claude/rules/a.md",
            "`jobs/mail.ts` `jobs/sweep.ts` `문서/설계 노트.md`\n",
        ),
        (".claude/skills/migrate/SKILL.md", &skill),
        ("문서/설계 노트.md", "Text.\n"),
        ("src/CLAUDE.md", &format!("`db.ts`\n{DRAWING}")),
    ]);
    assert_eq!(
        shop.delete("src/db.ts src/jobs/sweep.ts 문서")
            .places()
            .join(" "),
        ".claude/agents/migrate.md:5 .claude/commands/query.md:1 .claude/rules/a.md:1 .claude/rules/a.md:1 \
         .claude/skills/migrate/SKILL.md:5 CLAUDE.md:1 CLAUDE.md:3 CLAUDE.md:5 CLAUDE.md:8 \
         src/CLAUDE.md:1 src/CLAUDE.md:6 src/CLAUDE.md:9"
    );
}

#[test]
fn work_that_is_not_committed_counts() {
    let shop = shop(&[("CLAUDE.md", QUERIES)]);
    let moved = ["CLAUDE.md:1 `src/db.ts` moved to `lib/sql.ts` since the last commit."];
    assert_eq!(shop.rename("src/db.ts", "lib/sql.ts").findings(), moved);
    assert_eq!(
        shop.git("add -A")
            .write(&[("lib/sql.ts", "Rewritten.\n")])
            .findings(),
        moved
    );
    fs::remove_file(shop.0.path("lib/sql.ts")).unwrap();
    assert_eq!(
        shop.findings(),
        ["CLAUDE.md:1 `src/db.ts` was deleted since the last commit."]
    );
    assert_eq!(
        shop.rename("CLAUDE.md", ".claude/rules/a.md").places(),
        [".claude/rules/a.md:1"]
    );
}

#[test]
fn a_moved_folder_is_one_finding_with_one_fix() {
    let text = format!("{DRAWING}\nSee `./src/jobs/mail.ts:4` and `src/db.ts`.\n");
    let shop = shop(&[("CLAUDE.md", &text)]);
    shop.rename("src/jobs", "src/work")
        .commit("one")
        .rename("src/work", "src/queue");
    assert_eq!(
        shop.rename("src/db.ts", "src/store.ts")
            .commit("two")
            .findings(),
        [
            "CLAUDE.md:5 `src/db.ts` moved to `src/store.ts` in two.",
            "CLAUDE.md:6 `src/jobs/` moved to `src/queue/` in one. This outdates 3 more lines here.",
            "CLAUDE.md:12 `src/db.ts` moved to `src/store.ts` in two.",
        ]
    );
    let drawn = text
        .replace("db.ts   ", "store.ts")
        .replace("jobs/ ", "queue/");
    assert_eq!(
        shop.fixed(),
        drawn
            .replace("src/jobs", "src/queue")
            .replace("src/db", "src/store")
    );
}

#[test]
fn a_name_twice_on_one_line_is_one_finding() {
    let text = "Read `src/db.ts`, then edit src/db.ts.\n`npm run seed` or `pnpm seed`\n`npm run seed` `src/db.ts`\n";
    let shop = shop(&[("CLAUDE.md", text)]);
    shop.rename("src/db.ts", "src/sql.ts")
        .write(&[("package.json", &package("test"))])
        .commit("one");
    assert_eq!(
        shop.places(),
        ["CLAUDE.md:1", "CLAUDE.md:2", "CLAUDE.md:3", "CLAUDE.md:3"]
    );
    assert_eq!(shop.fixed(), text.replace("db.ts", "sql.ts"));
}

#[test]
fn a_file_that_gave_way_to_a_folder() {
    let shop = shop(&[("CLAUDE.md", QUERIES)]);
    shop.git("rm -q src/db.ts").write(&[
        ("src/db/read.ts", &code("read")),
        ("src/db/write.ts", &code("write")),
    ]);
    assert_eq!(
        shop.findings(),
        ["CLAUDE.md:1 `src/db.ts` gave way to the folder `src/db/` since the last commit."]
    );
    assert_eq!(
        shop.commit("split").findings(),
        ["CLAUDE.md:1 `src/db.ts` gave way to the folder `src/db/` in split."]
    );
    shop.rename("src/db", "lib/db").commit("later");
    assert_eq!(
        shop.findings(),
        ["CLAUDE.md:1 `src/db.ts` gave way to the folder `lib/db/` in split."]
    );
    assert_eq!(shop.fixed(), QUERIES);
    assert_eq!(
        shop.write(&[("CLAUDE.md", "`src/db.ts` is now `lib/db/`.\n")])
            .findings(),
        NONE
    );
}

#[test]
fn a_file_that_became_one_part_of_its_folder_gets_no_fix() {
    let shop = shop(&[("CLAUDE.md", QUERIES), ("src/db/old.ts", "old")]);
    shop.rename("src/db.ts", "src/db/core.ts").commit("split");
    assert_eq!(
        shop.findings(),
        ["CLAUDE.md:1 `src/db.ts` moved to `src/db/core.ts` in split."]
    );
    shop.write(&[("src/db/index.ts", &code("index"))]);
    assert_eq!(
        shop.findings(),
        ["CLAUDE.md:1 `src/db.ts` gave way to the folder `src/db/` in split."]
    );
    assert_eq!(shop.fixed(), QUERIES);
}

#[test]
fn a_section_of_recent_updates_is_a_record() {
    let text =
        "# Recent updates (for context)\n\nAdded `src/db.ts`.\n\n# Layout\n\nSee `src/db.ts`.\n";
    assert_eq!(
        shop(&[("CLAUDE.md", text)]).delete("src/db.ts").places(),
        ["CLAUDE.md:7"]
    );
}

#[test]
fn a_note_that_a_subagent_writes_need_not_be_there() {
    let text = "---\nname: a\ndescription: Plans.\n---\nCreate `PLAN.md`.\n\nKeep `PLAN.md` short.\n\nRead `NOTES.md` and `src/db.ts`.\n";
    let shop = shop(&[
        (".claude/agents/a.md", text),
        ("PLAN.md", "A plan."),
        ("NOTES.md", "Notes."),
    ]);
    assert_eq!(
        shop.delete("PLAN.md NOTES.md").places(),
        [".claude/agents/a.md:9"]
    );
}

#[test]
fn a_folder_of_its_name_need_not_have_taken_its_place() {
    let text = "`src/db.ts` had a folder all along.\n`src/app.ts` gets one of images.\n`src/ui.ts` gets one later.\n";
    let shop = shop(&[
        ("CLAUDE.md", text),
        ("src/db/old.ts", "old"),
        ("src/ui.ts", "ui"),
    ]);
    shop.write(&[("src/app/logo.svg", "logo")])
        .git("add -A")
        .delete("src/db.ts src/app.ts src/ui.ts");
    let findings = shop
        .write(&[("src/ui/new.ts", "new")])
        .commit("later")
        .findings();
    assert_eq!(
        findings
            .iter()
            .filter(|it| it.ends_with("was deleted in delete."))
            .count(),
        3,
        "{findings:?}"
    );
}

#[test]
fn a_short_form_in_advice_about_naming_is_an_example() {
    let text = "Use lowercase naming, as in `jobs/mail.ts`.\nNever edit `jobs/sweep.ts`.\nNaming is in `src/db.ts`.\n";
    assert_eq!(
        shop(&[("CLAUDE.md", text)])
            .delete("src/jobs src/db.ts")
            .places(),
        ["CLAUDE.md:2", "CLAUDE.md:3"]
    );
}

#[test]
fn of_files_from_one_template_only_one_was_renamed() {
    let shop = shop(&[
        ("CLAUDE.md", "`src/db.ts`\n`src/copy.ts`\n"),
        ("src/copy.ts", &(code("src/db.ts") + "more\n")),
    ]);
    assert_eq!(
        shop.rename("src/db.ts", "src/sql.ts")
            .delete("src/copy.ts")
            .findings(),
        [
            "CLAUDE.md:1 `src/db.ts` moved to `src/sql.ts` in delete.",
            "CLAUDE.md:2 `src/copy.ts` was deleted in delete."
        ]
    );
}

#[test]
fn what_may_rightly_be_missing() {
    let text = "@CHANGELOG.md @docs/adr/1.md\n\n- `src/db.ts`\n- `gen/api.ts` `/src/app.ts` `env.ts` `src/pages/a.ts`\n\
        - Write to `docs/tasks/`\n- [x] Split `src/db.ts`\n- `jobs/mail.ts`\n\n```ts\n// src/db.ts\n```\n";
    let mut files = vec![
        ("CLAUDE.md", text),
        ("CHANGELOG.md", QUERIES),
        ("docs/adr/1.md", QUERIES),
    ];
    files.extend(["gen/api.ts", "env.ts", "docs/tasks/one.md"].map(|path| (path, path)));
    let shop = shop(&files);
    shop.rename("env.ts", "web/env.ts")
        .rename("src/jobs", "lib/jobs")
        .rename("docs/tasks/one.md", "docs/adr/one.md");
    shop.delete("src/db.ts src/app.ts gen")
        .write(&[(".gitignore", "gen/\n")]);
    assert_eq!(shop.places(), ["CLAUDE.md:3"]);
}

#[test]
fn a_short_form_stands_for_one_path() {
    let text = "`sweep.ts` runs at night.\n`jobs/mail.ts` sends.\n`src/app.ts`\n\n## Naming\n\n- `sweep.ts` is too short.\n";
    let shop = shop(&[("CLAUDE.md", text), ("web/jobs/mail.ts", "x")]);
    shop.delete("src/jobs web")
        .rename("src", "packages/api/src")
        .commit("split");
    assert_eq!(
        shop.findings(),
        [
            "CLAUDE.md:1 `src/jobs/sweep.ts` was deleted in delete.",
            "CLAUDE.md:3 `src/app.ts` moved to `packages/api/src/app.ts` in split.",
        ]
    );
    assert_eq!(
        shop.write(&[("CLAUDE.md", "In `packages/api`, start at `src/app.ts`.\n")])
            .findings(),
        NONE
    );
}

#[test]
fn a_path_must_have_been_there_while_the_file_named_it() {
    let shop = shop(&[("CLAUDE.md", "`src/app.ts`\n`src/new.ts`\n")]);
    shop.write(&[("CLAUDE.md", "`lib/app.ts`\n`src/new.ts`\n")])
        .delete("src/app.ts src/db.ts");
    shop.write(&[("CLAUDE.md", "`src/app.ts`\n`src/new.ts`\n`src/db.ts`\n")])
        .commit("again");
    shop.git("checkout -qb other")
        .write(&[("src/new.ts", "x")])
        .commit("other")
        .git("checkout -q main");
    assert_eq!(shop.findings(), NONE);
    shop.write(&[("src/new.ts", "x")])
        .commit("made")
        .delete("src/new.ts")
        .commit("later");
    assert_eq!(shop.places(), ["CLAUDE.md:2"]);
}

#[test]
fn only_a_line_that_was_reworded_tells_of_the_past() {
    let shop = shop(&[(
        "CLAUDE.md",
        &format!("{DRAWING}\n`src/app.ts` hides deleted rows.\n"),
    )]);
    shop.rename("src/db.ts", "src/sql.ts")
        .delete("src/app.ts src/jobs");
    let text = "| Rows | `src/app.ts` hides deleted rows |\n\n- `src/db.ts` is now `sql.ts`.\n\
        - The old `src/jobs/mail.ts` has been\n  removed.\n- `src/jobs/sweep.ts`\n- `src/jobs/mail.ts` est retiré.\n\
        - There is **no** `src/jobs/mail.ts`.\n- Flag old paths (`src/jobs/mail.ts`).\n";
    assert_eq!(
        shop.write(&[("CLAUDE.md", text)]).commit("tidy").places(),
        ["CLAUDE.md:1", "CLAUDE.md:6"]
    );
}

#[test]
fn of_very_many_missing_names_the_first_are_examined() {
    let shop = shop(&[("CLAUDE.md", &"`src/db.ts` é\n".repeat(2_100))]);
    let findings = shop.delete("src/db.ts").findings();
    assert_eq!(
        findings
            .iter()
            .filter(|it| it.contains("was deleted"))
            .count(),
        2_000
    );
}

#[test]
fn text_is_followed_into_another_file() {
    let shop = shop(&[(
        "CLAUDE.md",
        &format!("{QUERIES}\nRun the tests before each commit.\n"),
    )]);
    shop.delete("src/db.ts")
        .rename("CLAUDE.md", "AGENTS.md")
        .write(&[("CLAUDE.md", "@AGENTS.md\n")])
        .commit("share");
    assert_eq!(shop.places(), ["AGENTS.md:1"]);
    shop.write(&[
        ("AGENTS.md", "Run the tests before each commit.\n"),
        (".claude/rules/db.md", QUERIES),
    ]);
    assert_eq!(shop.commit("split").places(), [".claude/rules/db.md:1"]);
}

#[test]
fn merges_are_looked_into() {
    let shop = shop(&[]);
    shop.git("checkout -qb docs").write(&[
        ("CLAUDE.md", "`src/db.ts`\n`src/tmp.ts`\n"),
        ("src/tmp.ts", "x"),
    ]);
    shop.commit("docs")
        .delete("src/tmp.ts")
        .git("checkout -qb move main");
    shop.rename("src/db.ts", "src/sql.ts")
        .commit("rename")
        .write(&[("src/sql.ts", "Rewritten.\n")])
        .commit("edit");
    shop.git("checkout -q main")
        .git("merge -q --no-ff -m merge move")
        .git("merge -q --no-ff -m merge docs");
    assert_eq!(
        shop.findings(),
        [
            "CLAUDE.md:1 `src/db.ts` moved to `src/sql.ts` in rename.",
            "CLAUDE.md:2 `src/tmp.ts` was deleted in delete."
        ]
    );
}

#[test]
fn the_commit_is_the_one_that_git_log_gives() {
    let paths: Vec<String> = (0..24)
        .map(|n| format!("d{}/e{}/f{n}.ts", n % 2, n % 3))
        .collect();
    let text: String = paths.iter().map(|path| format!("- `{path}`\n")).collect();
    let shop = shop(
        &paths
            .iter()
            .map(|it| (it.as_str(), it.as_str()))
            .chain([("CLAUDE.md", &*text)])
            .collect::<Vec<_>>(),
    );
    let mut random = Random(1);
    for (n, path) in paths.iter().enumerate() {
        shop.git(&format!(
            "checkout -qb b{n} main~{}",
            random.below(n.min(3) + 1).min(n / 4)
        ));
        shop.git(&format!("rm -q {path}"))
            .commit(&format!("c{n}"))
            .git("checkout -q main");
        shop.git(&format!(
            "merge -q {} -m merge b{n}",
            random.pick(&["--ff", "--no-ff"])
        ));
    }
    let line = |(n, path): (usize, &String)| {
        let subject = shop.output_of(&format!("log -1 --format=%s -- {path}"));
        format!(
            "CLAUDE.md:{} `{path}` was deleted in {}.",
            n + 1,
            subject.trim()
        )
    };
    assert_eq!(
        shop.findings(),
        paths.iter().enumerate().map(line).collect::<Vec<_>>()
    );
}

#[test]
fn a_script_or_a_target_that_nothing_defines_now() {
    let text = "`npm run seed`\n`pnpm vitest`\n`pnpm lint`\n`pnpm install`\n`pnpm never`\n`make a`\n`make b`\n`just c`\n`yarn web`\n";
    let shop = shop(&[
        ("CLAUDE.md", text),
        ("package.json", &package("seed vitest lint install")),
        ("web/package.json", &package("web")),
        ("Makefile", "a:\nb:\n"),
        ("justfile", "c n='9':\n    true\n"),
    ]);
    shop.write(&[
        (
            "package.json",
            r#"{ "devDependencies": { "vitest": "3" } }"#,
        ),
        ("web/package.json", &package("lint")),
    ]);
    shop.write(&[("Makefile", "include mk/*.mk\n"), ("mk/b.mk", "b:\n")])
        .commit("one")
        .git("rm -q justfile");
    assert_eq!(
        shop.findings(),
        [
            "CLAUDE.md:1 `seed` was removed from `package.json` in one. Update the command.",
            "CLAUDE.md:6 `a` was removed from `Makefile` in one. Update the command.",
            "CLAUDE.md:8 `c` was removed from `justfile` since the last commit. Update the command.",
            "CLAUDE.md:9 `web` was removed from `web/package.json` in one. Update the command.",
        ]
    );
    shop.write(&[
        ("package.json", "{"),
        ("Makefile", "include $(TOOLS)/shared.mk\n"),
        (".justfile", "c:\n"),
    ]);
    assert_eq!(shop.findings(), NONE);
}

#[test]
fn worktrees_submodules_and_sparse_checkouts() {
    let shop = shop(&[
        ("CLAUDE.md", "`src/db.ts`\n`src/app.ts`\n`pnpm web`\n"),
        ("web/package.json", &package("web")),
    ]);
    let expected = shop.delete("src/db.ts").findings();
    let log = shop.log();
    assert_eq!(expected, ["CLAUDE.md:1 `src/db.ts` was deleted in delete."]);
    shop.git("worktree add -q ../linked")
        .git("clone -q . ../sparse")
        .git("init -q ../outer");
    shop.git("-C ../outer submodule -q add ../sparse inner")
        .git("-C ../sparse sparse-checkout set --sparse-index docs");
    for folder in ["../linked", "../sparse", "../outer/inner"] {
        assert_eq!(
            shop.check_in(folder, &log),
            (expected.clone(), String::new()),
            "{folder}"
        );
    }
    assert_eq!(shop.check_in("../outer", &log).0, NONE);
}

#[test]
fn without_history_nothing_is_guessed_and_the_note_says_how_to_get_it() {
    let shop = shop(&[("CLAUDE.md", QUERIES), ("src/CLAUDE.md", "`db.ts`\n")]);
    shop.delete("src/db.ts")
        .write(&[
            ("CLAUDE.md", "`src/db.ts`\n"),
            ("src/CLAUDE.md", "See `db.ts`\n"),
        ])
        .commit("tidy");
    shop.git("config uploadpack.allowFilter true");
    let clones = [
        ("--depth=1", "git fetch --unshallow"),
        ("--filter=blob:none", "git fetch --refetch --no-filter"),
    ];
    for (number, (flag, advice)) in clones.into_iter().enumerate() {
        shop.git(&format!("clone -q --no-local {flag} . ../{number}"));
        let (findings, note) = shop.check_in(&format!("../{number}"), "");
        assert_eq!(
            (
                findings.len(),
                note.lines().count(),
                note.matches(advice).count()
            ),
            (0, 1, 1),
            "{note}"
        );
        shop.git(&format!("-C ../{number} {} -q", &advice["git ".len()..]));
        let (findings, note) = shop.check_in(&format!("../{number}"), "");
        assert_eq!((findings.len(), note.as_str()), (2, ""));
    }
    shop.rename(".git", "../removed");
    let (findings, note) = shop.check_in("", "");
    assert!(
        findings.is_empty() && note.contains("not a git repository"),
        "{note}"
    );
    assert_eq!(
        shop.git("init -q").check_in("", ""),
        (Vec::new(), String::new())
    );
}

#[test]
fn a_damaged_object_hides_only_what_depends_on_it() {
    let shop = shop(&[("CLAUDE.md", "`src/db.ts`\n`src/app.ts`\n")]);
    shop.git("rm -q src/db.ts")
        .write(&[("src/sql.ts", &(code("src/db.ts") + "more\n"))])
        .commit("rename");
    shop.write(&[("a.txt", "a")])
        .commit("a")
        .write(&[("a.txt", "b")])
        .commit("b")
        .delete("src/app.ts");
    let log = shop.log();
    let blob = shop.object_file("HEAD~4:src/db.ts");
    let tree = shop.object_file("HEAD~2^{tree}");
    let expected = |first: &str| {
        vec![
            first.to_owned(),
            "CLAUDE.md:2 `src/app.ts` was deleted in delete.".to_owned(),
        ]
    };
    // Objects are read-only, which on Windows can keep them from being removed.
    shop.rename(&blob, "../blob");
    assert_eq!(
        shop.check_in("", &log).0,
        expected("CLAUDE.md:1 `src/db.ts` was moved or deleted in rename.")
    );
    shop.rename(&tree, "../tree");
    shop.0.write(&tree, "noise");
    let (findings, note) = shop.check_in("", &log);
    assert_eq!(
        findings,
        expected("CLAUDE.md:1 `src/db.ts` was moved or deleted after text.")
    );
    assert_eq!(note.matches("git fsck").count(), 1);
}

#[test]
fn no_program_that_the_repository_names_is_run() {
    let shop = shop(&[
        ("CLAUDE.md", QUERIES),
        (".gitattributes", "* diff=own filter=own\n"),
    ]);
    shop.git("rm -q src/db.ts")
        .write(&[("src/sql.ts", &(code("src/db.ts") + "more\n"))]);
    let run = "touch ran";
    let config = format!(
        "[core]\nfsmonitor = {run}\n[diff \"own\"]\ntextconv = {run}\n[filter \"own\"]\nclean = {run}\n"
    );
    shop.0
        .write(".git/config", shop.0.read(".git/config") + &config);
    assert_eq!(
        shop.check_in("", "").0,
        ["CLAUDE.md:1 `src/db.ts` moved to `src/sql.ts` since the last commit."]
    );
    assert!(!shop.0.path("ran").exists());
}
