//! `check --staged`.

use super::{Branch, ROOT, branch};
use crate::scratch::Scratch;

impl Branch {
    fn staged_findings(&self) -> Vec<String> {
        self.findings(&["check", "--staged"])
    }
}

#[test]
fn the_commit_counts_and_the_disk_does_not() {
    let branch = branch(&[]);
    let more = format!("{ROOT}\n@docs/tone.md\n");
    branch.write(&[("CLAUDE.md", &more), ("docs/tone.md", "Be kind.\n")]);
    assert!(branch.staged_findings().is_empty());
    branch.git("add CLAUDE.md").git("add -N docs/tone.md");
    assert_eq!(branch.staged_findings(), ["CLAUDE.md:7 unresolved-import"]);
    branch.git("add -A").write(&[("CLAUDE.md", "@absent.md\n")]);
    assert!(branch.staged_findings().is_empty());
    branch.git("rm -q --cached docs/style.md");
    assert_eq!(branch.staged_findings(), ["CLAUDE.md:3 unresolved-import"]);
}

#[test]
fn a_personal_file_blocks_no_commit() {
    let branch = branch(&[(".gitignore", "CLAUDE.local.md\n"), ("notes.md", "Mine.\n")]);
    branch.write(&[
        ("CLAUDE.local.md", "@notes.md\n"),
        ("web/CLAUDE.md", "@./absent.md\n"),
    ]);
    branch.git("rm -q notes.md");
    assert!(branch.staged_findings().is_empty());
}

#[test]
fn a_path_that_the_commit_removes_is_said_to_go_in_it() {
    let branch = branch(&[("web/CLAUDE.md", "Queries are in `db/a.sql`.\n")]);
    branch.git("mv db/a.sql db/first.sql");
    let output = branch.0.run(&["check", "--staged"]);
    assert!(
        output.out.contains("`db/first.sql` in this commit"),
        "{}",
        output.out
    );
    assert_eq!(branch.staged_findings(), ["web/CLAUDE.md:1 removed-path"]);
}

#[test]
fn it_reads_the_index_that_git_names() {
    let mut branch = branch(&[]);
    branch
        .write(&[("web/CLAUDE.md", "@./absent.md\n")])
        .git("add -A");
    std::fs::copy(branch.0.path(".git/index"), branch.0.path(".git/other")).unwrap();
    branch.git("reset -q");
    assert!(branch.staged_findings().is_empty());
    branch
        .0
        .variables
        .push(("GIT_INDEX_FILE".into(), ".git/other".into()));
    assert_eq!(
        branch.staged_findings(),
        ["web/CLAUDE.md:1 unresolved-import"]
    );
}

#[test]
fn all_of_a_first_commit_is_new() {
    let branch = Branch(Scratch::bare("first"));
    branch
        .write(&[("CLAUDE.md", "@docs/absent.md\n")])
        .git("init -q");
    assert!(branch.staged_findings().is_empty());
    branch.git("add -A");
    assert_eq!(branch.staged_findings(), ["CLAUDE.md:1 unresolved-import"]);
}

#[test]
fn a_merge_brings_no_fault_of_either_side() {
    let branch = branch(&[]);
    branch
        .write(&[("web/CLAUDE.md", "@./absent.md\n")])
        .commit()
        .git("switch -q main");
    branch
        .write(&[("api/CLAUDE.md", "@./absent.md\n")])
        .commit();
    branch.git("merge -q --no-commit work");
    assert!(branch.staged_findings().is_empty());
    branch.git("rm -q docs/style.md");
    assert_eq!(branch.staged_findings(), ["CLAUDE.md:3 unresolved-import"]);
}

#[test]
fn a_sparse_index_and_converted_line_ends_change_nothing() {
    let origin = branch(&[]);
    let branch = origin.clone_with("-c core.autocrlf=true");
    branch.git("sparse-checkout set --sparse-index .claude");
    assert!(branch.staged_findings().is_empty());
    branch
        .write(&[(".claude/rules/a.md", "@./absent.md\r\n")])
        .git("add -A");
    assert_eq!(
        branch.staged_findings(),
        [".claude/rules/a.md:1 unresolved-import"]
    );
}

#[cfg(unix)]
#[test]
fn an_update_of_shared_rules_is_a_change() {
    let house = branch(&[("rules/tone.md", "Be kind.\n\n@./absent.md\n")]);
    let branch = branch(&[]);
    branch.git(&format!(
        "submodule -q add {} house",
        house.0.root.display().to_string().replace(' ', "\0")
    ));
    branch.0.link(".claude/rules/house", "../../house/rules");
    branch.merge();
    assert_eq!(
        (branch.new_findings(), branch.report("text")),
        (Vec::new(), String::new())
    );
    branch
        .write(&[("house/rules/more.md", "@./gone.md\n")])
        .git("-C house add -A")
        .git("-C house commit -qm more");
    assert_eq!(
        branch.new_findings(),
        ["house/rules/more.md:1 unresolved-import"]
    );
    assert!(branch.report("text").contains("house/rules/more.md"));
    assert!(branch.staged_findings().is_empty());
    branch.git("add house");
    assert_eq!(branch.staged_findings(), branch.new_findings());
}
