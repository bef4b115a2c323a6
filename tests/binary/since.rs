//! `check --since` and `context --since`, on repositories that git itself has made.

mod growth;
mod staged;

use std::fs;

use expect_test::expect;
use serde_json::json;

use crate::client::Client;
use crate::scratch::{Random, Scratch, isolated, items, text};

const SCOPED: &str = "---\npaths:\n  - \"db/**\"\n---\n";
const ROOT: &str = "# Shop\n\n@docs/style.md\n\n@docs/old-fault.md\n";

struct Branch(Scratch);

/// Text that is like no other file's.
fn prose(name: &str, lines: usize) -> String {
    (0..lines)
        .map(|line| format!("Keep {name} number {line} small.\n"))
        .collect()
}

fn skill(description: &str) -> String {
    format!(
        "---\ndescription: {description}\n---\n{}",
        prose(description, 5)
    )
}

/// A branch off `main`, which has one fault, a scoped rule, and these files.
fn branch(files: &[(&str, &str)]) -> Branch {
    let branch = Branch(Scratch::bare("my shop [é]"));
    branch.write(&[
        ("CLAUDE.md", ROOT),
        ("docs/style.md", "Indent with two spaces.\n"),
        (
            ".claude/rules/db.md",
            &(SCOPED.to_owned() + &prose("migration", 40)),
        ),
        ("db/a.sql", "select 1;\n"),
        ("db/b.sql", "select 2;\n"),
    ]);
    branch
        .write(files)
        .git("init -qb main")
        .commit()
        .git("switch -qc work");
    branch
}

impl Branch {
    /// Spaces part the arguments, and NUL stands for a space inside one.
    fn git(&self, arguments: &str) -> &Self {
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
            .args(arguments.split(' ').map(|it| it.replace('\0', " ")))
            .current_dir(&self.0.root)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "git {arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        self
    }

    fn write(&self, files: &[(&str, &str)]) -> &Self {
        files
            .iter()
            .for_each(|(path, text)| self.0.write(path, text));
        self
    }

    fn commit(&self) -> &Self {
        self.git("add -A").git("commit -q --allow-empty -m change")
    }

    /// Commits, and makes that the base.
    fn merge(&self) -> &Self {
        self.commit().git("branch -f main")
    }

    /// Its path from the root of another, for [`Branch::git`].
    fn as_sibling(&self) -> String {
        format!(
            "../../{}/{}",
            self.0.top.file_name().unwrap().display(),
            self.0.root.file_name().unwrap().display()
        )
        .replace(' ', "\0")
    }

    fn clone_with(&self, options: &str) -> Branch {
        let clone = Branch(Scratch::bare("clone"));
        clone.git(&format!(
            "clone -q --no-local {options} {} .",
            self.as_sibling()
        ));
        clone
    }

    /// `PATH:LINE CODE` for each diagnostic since `main`.
    fn new_findings(&self) -> Vec<String> {
        self.findings(&["check", "--since", "main"])
    }

    fn findings(&self, arguments: &[&str]) -> Vec<String> {
        let found = self.0.json(arguments);
        let diagnostics = items(&found["diagnostics"]).iter();
        diagnostics
            .map(|it| format!("{}:{} {}", text(&it["path"]), it["line"], text(&it["code"])))
            .collect()
    }

    fn report(&self, format: &str) -> String {
        let output = self
            .0
            .run(&["context", "--since", "main", "--format", format]);
        assert_eq!((output.status, output.err.as_str()), (0, ""));
        output.out
    }

    /// What both commands say, with status 2.
    fn error(&self, revision: &str) -> String {
        let [check, context] =
            ["check", "context"].map(|command| self.0.run(&[command, "--since", revision]));
        assert_eq!(
            (check.status, context.status, &check.err, check.out.as_str()),
            (2, 2, &context.err, "")
        );
        check.err
    }
}

#[test]
fn an_old_finding_stays_old_when_it_shifts_or_its_line_is_reworded() {
    let branch = branch(&[]);
    branch.write(&[(
        "CLAUDE.md",
        "# Shop\r\n\r\nNew.\r\n\r\n@docs/style.md\r\n\r\nRead @docs/old-fault.md first.\r\n",
    )]);
    assert_eq!(
        (branch.0.check().len(), branch.new_findings().len()),
        (1, 0)
    );
    let output = branch.0.run(&["check", "--since", "main"]);
    assert!(
        output.status == 0 && output.out.contains("Not shown: 1 finding that "),
        "{}",
        output.out
    );
}

#[test]
fn another_fault_is_new_in_every_format() {
    let branch = branch(&[]);
    branch.write(&[("CLAUDE.md", &ROOT.replace("old-fault", "new-fault"))]);
    assert_eq!(branch.new_findings(), ["CLAUDE.md:5 unresolved-import"]);
    branch.write(&[("CLAUDE.md", &format!("@docs/new-fault.md\n\n{ROOT}"))]);
    for format in ["text", "json", "github", "sarif"] {
        let output = branch
            .0
            .run(&["check", "--since", "main", "--format", format]);
        assert!(
            output.status == 1
                && output.out.contains("new-fault")
                && !output.out.contains("old-fault"),
            "{format}"
        );
    }
}

#[test]
fn of_two_equal_findings_the_added_one_is_new() {
    let branch = branch(&[]);
    branch.write(&[("CLAUDE.md", &format!("@docs/old-fault.md\n\n{ROOT}"))]);
    assert_eq!(branch.new_findings(), ["CLAUDE.md:1 unresolved-import"]);
}

#[test]
fn a_change_elsewhere_makes_a_finding_in_an_untouched_file() {
    let branch = branch(&[]);
    branch.git("rm -qr docs db");
    let expected = [
        ".claude/rules/db.md:3 unmatched-rule",
        "CLAUDE.md:3 unresolved-import",
    ];
    assert_eq!(branch.new_findings(), expected);
    assert_eq!(branch.commit().new_findings(), expected);
}

#[test]
#[cfg(unix)]
fn a_renamed_file_keeps_its_findings_and_a_copy_does_not() {
    let faulty = prose("handler", 9) + "\n@gone.md\n";
    let branch = branch(&[
        ("api/CLAUDE.md", &faulty),
        ("web/CLAUDE.md", &(prose("page", 9) + "\n@lost.md\n")),
    ]);
    branch
        .git("mv api server")
        .git("mv web/CLAUDE.md web/AGENTS.md")
        .0
        .link("web/CLAUDE.md", "AGENTS.md");
    branch.write(&[("server/CLAUDE.md", &format!("New.\n\n{faulty}"))]);
    assert_eq!(
        (branch.0.check().len(), branch.new_findings().len()),
        (3, 0)
    );
    assert_eq!(branch.commit().new_findings(), [""; 0]);
    assert_eq!(
        branch
            .write(&[("worker/CLAUDE.md", &faulty)])
            .new_findings(),
        ["worker/CLAUDE.md:11 unresolved-import"]
    );
}

#[test]
fn a_limit_that_was_crossed_stays_old_wherever_it_is_crossed_now() {
    let config = "max-lines = 30\nmax-context-lines = 35\n";
    let branch = branch(&[(".claude-md-lsp.toml", config)]);
    branch.write(&[(
        ".claude/rules/db.md",
        &(SCOPED.to_owned() + &prose("table", 50)),
    )]);
    branch.write(&[
        (".claude/rules/a.md", &prose("a", 20)),
        (".claude/rules/b.md", &prose("b", 20)),
    ]);
    assert_eq!(
        (branch.0.check().len(), branch.new_findings()),
        (3, Vec::new())
    );
    branch.write(&[(".claude-md-lsp.toml", &config.replace("30", "19"))]);
    assert_eq!(
        branch.new_findings(),
        [
            ".claude/rules/a.md:20 file-too-long",
            ".claude/rules/b.md:20 file-too-long"
        ]
    );
}

#[test]
fn it_compares_with_the_merge_base() {
    let branch = branch(&[]);
    branch
        .git("switch -q main")
        .write(&[("docs/old-fault.md", "Mended.\n")])
        .commit()
        .git("tag -am v1 v1");
    branch.git("switch -q work").commit();
    assert_eq!(
        (branch.new_findings().len(), branch.report("text").as_str()),
        (0, "")
    );
    assert_eq!(branch.0.run(&["check", "--since", "v1"]).status, 0);
}

#[test]
fn history_is_read_as_of_the_revision() {
    let branch = branch(&[
        ("CLAUDE.md", "See `db/a.sql`.\n\nAnd `db/b.sql`.\n"),
        ("db/c.sql", "select 3;\n"),
    ]);
    branch.git("rm -q db/a.sql").merge().git("rm -q db/b.sql");
    assert_eq!(
        (branch.0.check().len(), branch.new_findings()),
        (2, vec!["CLAUDE.md:3 removed-path".to_owned()])
    );
    assert_eq!(branch.commit().new_findings(), ["CLAUDE.md:3 removed-path"]);
}

#[test]
#[cfg(unix)]
fn modes_and_links_are_those_of_the_revision() {
    use std::os::unix::fs::PermissionsExt;
    let hook = |name| json!({ "type": "command", "command": format!("\"$CLAUDE_PROJECT_DIR\"/{name}.sh") });
    let settings = json!({ "hooks": { "Stop": [{ "hooks": [hook("old"), hook("new")] }] } });
    let branch = branch(&[("old.sh", "#!/bin/sh\n"), ("new.sh", "#!/bin/sh\n")]);
    let set_mode = |mode| {
        fs::set_permissions(branch.0.path("new.sh"), fs::Permissions::from_mode(mode)).unwrap()
    };
    set_mode(0o755);
    branch.0.link(".claude/rules/dead.md", "../../gone.md");
    branch.0.link(".claude/rules/live.md", "../../docs/live.md");
    branch
        .write(&[
            (".claude/settings.json", &settings.to_string()),
            ("docs/live.md", "Live.\n"),
        ])
        .merge();
    set_mode(0o644);
    let output = branch
        .git("rm -q docs/live.md")
        .0
        .run(&["check", "--since", "main", "--format", "github"])
        .out;
    let [link, script] = output.lines().collect::<Vec<_>>()[..] else {
        panic!("{output}")
    };
    assert!(
        link.contains("rules/live.md") && script.contains("`new.sh` has no execute bit"),
        "{output}"
    );
}

#[test]
fn only_new_findings_are_fixed() {
    let branch = branch(&[("CLAUDE.md", "@docs/style\n"), ("docs/tests.md", "Test.\n")]);
    branch.write(&[("CLAUDE.md", "@docs/style\n\n@docs/tests\n")]);
    let diff = branch.0.run(&["check", "--since", "main", "--diff"]).out;
    assert!(
        diff.contains("+@docs/tests.md") && !diff.contains("+@docs/style.md"),
        "{diff}"
    );
    assert_eq!(
        branch.0.run(&["check", "--since", "main", "--fix"]).status,
        0
    );
    assert_eq!(
        branch.0.read("CLAUDE.md"),
        "@docs/style\n\n@docs/tests.md\n"
    );
}

#[test]
#[cfg(unix)]
fn what_git_does_not_keep_counts_as_unchanged() {
    let library = branch(&[("guide.md", "Guide.\n\n@gone.md\n")]);
    let branch = branch(&[
        (".gitignore", "CLAUDE.local.md\nbuild/\n"),
        ("../shared/notes.md", "Notes.\n"),
    ]);
    branch.0.link("../library", &library.0.root);
    branch
        .git("submodule -q add ../library lib")
        .0
        .link(".claude/rules/style.md", "../../docs/style.md");
    branch
        .write(&[(
            "CLAUDE.md",
            "@lib/guide.md\n\n@build/api.md\n\n@../shared/notes.md\n\n@nested/a.md\n",
        )])
        .merge();
    branch.write(&[
        ("CLAUDE.local.md", "@gone.md\n"),
        ("new/CLAUDE.local.md", "@gone.md\n"),
        ("build/api.md", "API.\n"),
    ]);
    branch.write(&[("nested/.git/HEAD", ""), ("nested/a.md", "Nested.\n")]);
    assert!(
        branch
            .0
            .check()
            .contains(&"new/CLAUDE.local.md:1 unresolved-import".to_owned())
    );
    assert_eq!(
        (branch.new_findings(), branch.report("text")),
        (Vec::new(), String::new())
    );
}

#[test]
fn a_checkout_that_differs_from_the_objects_is_no_change() {
    let origin = branch(&[("web/CLAUDE.md", "Pages.\n")]);
    #[cfg(unix)]
    origin.0.link("api/CLAUDE.md", "../docs/style.md");
    origin.merge().git("switch -q main");
    for options in [
        "-c core.autocrlf=true",
        "-c core.symlinks=false",
        "--sparse",
    ] {
        let clone = origin.clone_with(options);
        assert_eq!(
            (clone.new_findings(), clone.report("text")),
            (Vec::new(), String::new()),
            "{options}"
        );
    }
}

#[test]
fn a_revision_that_cannot_be_read_says_how_to_fetch_it() {
    let origin = branch(&[]);
    origin
        .git("config uploadpack.allowFilter true")
        .write(&[("CLAUDE.md", "@gone.md\n")])
        .commit()
        .commit();
    let mut errors = ["origin/trunk", "$(x)", "main:db"]
        .map(|revision| origin.error(revision))
        .concat();
    errors += &origin.clone_with("--no-tags").error("main");
    errors += &origin.clone_with("--depth=1").error("origin/main");
    errors += &origin.clone_with("--depth=1").error("HEAD~1");
    errors += &origin
        .clone_with("--depth=1 --no-single-branch")
        .error("origin/main");
    errors += &origin.clone_with("--filter=blob:none").error("origin/main");
    errors += &origin.git("checkout -q --orphan alone").error("main");
    errors += &origin.commit().error("main");
    errors += &Branch(Scratch::bare("plain")).error("main");
    expect![[r#"
        error: there is no revision `origin/trunk`. Mend the name, or run `git fetch origin trunk:refs/remotes/origin/trunk`.
        error: there is no revision `$(x)`. Mend the name, or run `git fetch`.
        error: `main:db` is not a commit
        error: there is no revision `main`. Write `origin/main`, or run `git fetch origin main:main`.
        error: there is no revision `origin/main` in this shallow clone. Run `git fetch --unshallow origin main:refs/remotes/origin/main`, or check out with `fetch-depth: 0`.
        error: there is no revision `HEAD~1` in this shallow clone. Run `git fetch --unshallow`, or check out with `fetch-depth: 0`.
        error: cannot find where HEAD parted from `origin/main`. This clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`.
        error: cannot read the earlier revision. This clone is partial: run `git fetch --refetch --no-filter`.
        error: there is nothing to compare with: this branch has no commit yet
        error: `main` and HEAD have no commit in common
        error: cannot read the earlier revision. This is not a git repository: run this in a clone.
    "#]].assert_eq(&errors);
}

#[test]
fn each_change_to_instructions_has_its_cause() {
    let rule = |pattern: &str| SCOPED.replace("db/**", pattern) + &prose(pattern, 8);
    let branch = branch(&[
        (".claude/rules/open.md", &rule("**/*.sql")),
        (".claude/rules/globs.md", &rule("*.sql")),
        (".claude/rules/wide.md", &rule("docs/style.md")),
        (".claude/rules/jobs.md", &rule("jobs/**")),
        (".claude/rules/old name.md", &prose("name", 8)),
        ("jobs/mail.ts", "send();\n"),
        ("docs/tests.md", "Test.\n"),
        ("api/CLAUDE.md", "Handlers.\n"),
        ("web/CLAUDE.md", "Pages.\n"),
    ]);
    fs::create_dir(branch.0.path("packages")).unwrap();
    fs::rename(
        branch.0.path(".claude/rules/old name.md"),
        branch.0.path(".claude/rules/이름.md"),
    )
    .unwrap();
    branch.git("mv db packages/db").git("rm -qr jobs").write(&[
        ("CLAUDE.md", "# Shop\n\n@docs/tests.md\n"),
        (
            ".claude/rules/open.md",
            &rule("**/*.sql").replace("\n---\n", "\n"),
        ),
        (
            ".claude/rules/globs.md",
            &rule("*.sql").replace("paths", "globs"),
        ),
        (".claude/rules/wide.md", &rule("docs/**")),
        (
            ".claude/settings.json",
            r#"{"claudeMdExcludes": ["**/web/CLAUDE.md"]}"#,
        ),
        ("api/CLAUDE.md", "Handlers.\n\nKeep them short.\n"),
    ]);
    let uncommitted = branch.report("text");
    expect![[r#"
        At launch: ~100 → ~259 tokens (+159)
            +96  .claude/rules/open.md      loaded for 2 files, and now loads always: its frontmatter is not closed
            +78  .claude/rules/globs.md     loaded for 2 files, and now loads always: Claude Code reads `paths`, not `globs`
             -9  docs/style.md              loaded always, and now does not: `CLAUDE.md` no longer imports it
             -8  CLAUDE.md                  loads always: it went from 5 to 3 lines
             +2  docs/tests.md              now loads always: `CLAUDE.md` imports it
                 .claude/rules/이름.md      moved from `.claude/rules/old name.md`, and loads always
        On reading a file
            -17  .claude/rules/wide.md      matched 1 file, and now 2: its `paths` have `docs/**` in place of `docs/style.md`
             +6  api/CLAUDE.md              loads in `api/`: it went from 1 to 3 lines
        No longer loads
                 .claude/rules/jobs.md      matched 1 file, and now none: `jobs/` is gone
                 web/CLAUDE.md              loaded in `web/`, and now does not: `claudeMdExcludes` matches it
    "#]].assert_eq(&uncommitted);
    assert_eq!(branch.commit().report("text"), uncommitted);
}

#[test]
fn each_change_to_an_offer_has_its_cause() {
    let agent = "---\nname: review\ndescription: Reviews.\n---\nReview.\n";
    let branch = branch(&[
        (".claude/skills/deploy/SKILL.md", &skill("Deploys")),
        (".claude/skills/seed/SKILL.md", &skill("Seeds")),
        (".claude/skills/same/SKILL.md", &skill("Stays")),
        (".claude/commands/test.md", "Tests.\n"),
        (".claude/agents/review.md", agent),
    ]);
    branch.write(&[
        (
            ".claude/skills/deploy/SKILL.md",
            &skill("Deploys the shop to production"),
        ),
        (
            ".claude/skills/seed/SKILL.md",
            &skill("Seeds\ndisable-model-invocation: true"),
        ),
        (
            ".claude/skills/same/SKILL.md",
            &(skill("Stays") + "One more step.\n"),
        ),
        (".claude/skills/test/SKILL.md", &skill("Runs tests")),
        (
            ".claude/skills/sql/SKILL.md",
            &skill("Writes SQL\npaths: db/**"),
        ),
        (
            ".claude/agents/review.md",
            &agent.replace("name: review", "name: audit\ntools: Read"),
        ),
        ("../home/.claude/skills/deploy/SKILL.md", &skill("Mine")),
    ]);
    expect![[r#"
        ### What Claude Code loads

        **At launch**: ~62 → ~64 tokens (+2)

        - `.claude/skills/deploy/SKILL.md` (+8) is offered at launch: its description changed
        - `.claude/skills/test/SKILL.md` (+7) a new skill, which is offered at launch
        - `.claude/commands/test.md` (-6) was offered at launch, and now is not: `.claude/skills/test/SKILL.md` has the same name
        - `.claude/skills/seed/SKILL.md` (-5) was offered at launch, and now is not: only the user can invoke it
        - `.claude/agents/review.md` (-2) is offered at launch: its name is now `audit` and its tools changed

        **On reading a file**

        - `.claude/skills/sql/SKILL.md` (+7) a new skill, which is offered for 2 files
    "#]].assert_eq(&branch.report("markdown"));
}

#[test]
fn json_has_both_sides_of_each_file() {
    let branch = branch(&[]);
    branch.git("mv db store").git("rm -q docs/style.md");
    let mut found = branch.0.json(&["context", "--since", "main"]);
    assert_eq!(text(&found["commit"].take()).len(), 40);
    expect![[r#"
        {
          "changes": [
            {
              "after": "pattern",
              "before": "pattern",
              "files_after": 0,
              "files_before": 2,
              "kind": "instructions",
              "launch_tokens": {
                "after": 0,
                "before": 0
              },
              "message": "matched 2 files, and now none: `db/` moved to `store/`",
              "paid": null,
              "path": ".claude/rules/db.md",
              "token_change": 0,
              "tokens_after": 457,
              "tokens_before": 457
            },
            {
              "after": null,
              "before": "launch",
              "kind": "instructions",
              "launch_tokens": {
                "after": 0,
                "before": 9
              },
              "message": "loaded always, and was deleted",
              "paid": "launch",
              "path": "docs/style.md",
              "token_change": -9,
              "tokens_after": 0,
              "tokens_before": 9
            }
          ],
          "commit": null,
          "launch_tokens": {
            "after": 16,
            "before": 25
          }
        }"#]]
    .assert_eq(&serde_json::to_string_pretty(&found).unwrap());
}

#[test]
fn a_change_to_code_alone_has_nothing_to_say() {
    let branch = branch(&[]);
    branch
        .write(&[("app/main.py", "print()\n"), ("db/c.sql", "select 3;\n")])
        .git("rm -q db/a.sql")
        .commit();
    assert_eq!([branch.report("text"), branch.report("markdown")], ["", ""]);
    assert_eq!(
        branch.0.json(&["context", "--since", "main"])["changes"],
        json!([])
    );
    assert_eq!(branch.0.run(&["context", "--format", "markdown"]).status, 2);
}

#[test]
#[cfg(unix)]
fn markdown_is_short_and_names_stay_text() {
    let branch = branch(&[(".claude/rules/a|b`<img>\n::error ##[x].md", "Old.\n")]);
    branch.write(&[(
        ".claude/rules/a|b`<img>\n::error ##[x].md",
        &prose("new", 9),
    )]);
    for number in 0..30 {
        branch.0.write(
            &format!(".claude/rules/{number:02}.md"),
            format!("Rule {number}.\n"),
        );
    }
    let report = branch.report("markdown");
    assert!(
        report.contains("\n- `` .claude/rules/a|b`<img>␊::error ## [x].md `` (+"),
        "{report}"
    );
    assert!(
        report.lines().count() == 15 && report.contains("\n- 21 more files (+"),
        "{report}"
    );
}

#[test]
fn the_server_compares_unsaved_text_with_head() {
    let branch = branch(&[]);
    let mut client = Client::start(&branch.0);
    client.open(".claude/rules/db.md", "Always.\n");
    let uri = client.uri("CLAUDE.md");
    let mut ask = |arguments| {
        client.request(
            "workspace/executeCommand",
            json!({ "command": "claude-md-lsp.changes", "arguments": arguments }),
        )
    };
    let answer = ask(json!([uri]));
    let [change] = items(&answer["result"]["changes"]) else {
        panic!("{answer}")
    };
    assert_eq!(
        [&change["path"], &change["before"], &change["after"]],
        [".claude/rules/db.md", "pattern", "launch"]
    );
    assert!(text(&ask(json!([uri, "trunk"]))["error"]["message"]).contains("git fetch"));
}

/// Each side of the report is what a checkout of that side gives.
#[test]
fn a_revision_is_read_as_its_checkout_is() {
    let places = [
        "CLAUDE.md",
        "AGENTS.md",
        "a",
        "a/CLAUDE.md",
        "a/b.md",
        "a.b/c.md",
        ".claude/rules/r.md",
        ".claude/rules",
    ];
    let texts = [
        "Text.\n",
        "@a/b.md\n",
        "@b.md\n\n@../AGENTS.md\n",
        "---\npaths: a*/**\n---\nScoped.\n",
    ];
    #[cfg(unix)]
    let targets = ["AGENTS.md", "a.b", "../a.b", "../../a/b.md", "../CLAUDE.md"];
    let branch = branch(&[]);
    let mut random = Random(7);
    for round in 0..25 {
        let before = branch.merge().0.json(&["context"])["launch_tokens"].clone();
        let old_count = branch.0.check().len();
        for _ in 0..3 {
            let place = random.pick(&places);
            let above = place
                .match_indices('/')
                .map(|(slash, _)| branch.0.path(&place[..slash]));
            for path in above
                .filter(|path| path.is_symlink() || path.is_file())
                .chain([branch.0.path(place)])
            {
                fs::remove_file(&path)
                    .or_else(|_| fs::remove_dir_all(&path))
                    .ok();
            }
            match random.below(5) {
                0 => {}
                #[cfg(unix)]
                1 => branch.0.link(place, random.pick(&targets)),
                _ => branch.0.write(place, random.pick(&texts)),
            }
        }
        branch.git("add -A").git("clean -qfd");
        let expected =
            json!({ "before": before, "after": branch.0.json(&["context"])["launch_tokens"] });
        assert_eq!(
            branch.0.json(&["context", "--since", "main"])["launch_tokens"],
            expected,
            "round {round}"
        );
        assert!(
            branch.0.check().len() <= old_count + branch.new_findings().len(),
            "round {round}"
        );
        assert_eq!(
            (branch.merge().new_findings(), branch.report("text")),
            (Vec::new(), String::new()),
            "round {round}"
        );
    }
}
