use std::path::Path;
use std::sync::Arc;

use crate::checks::{Check, Finding, kinds};
use crate::files::paths;
use crate::git::history::History;
use crate::git::objects::Commit;
use crate::intent::past;
use crate::model::Document;
use crate::project::{Level, Project};
use crate::release::{AGENTS_MD, CLAUDE_MD};
use crate::syntax::Source;
use crate::text::is_space;

pub const CHECK: Check = Check {
    code: "drifted-copy",
    level: Level::Info,
    summary: "A `CLAUDE.md` and the `AGENTS.md` beside it were once the same, and now differ.",
    why: "Claude Code reads the one and other tools read the other, so a rule that is added to one reaches only some of \
          them. Git's history must show a commit at which both had the same text. Links are left alone, and so is a \
          file that now imports the other or only points to it.",
    bad: "//- CLAUDE.md (only in the last commit)\nBe brief.\n//- CLAUDE.md (not yet committed)\nBe brief.\nUse tabs.\n\
          //- AGENTS.md\nBe brief.\n",
    good: "//- CLAUDE.md\n@AGENTS.md\n//- AGENTS.md\nBe brief.\nUse tabs.\n",
    kinds: kinds::INSTRUCTIONS,
    run,
};

/// A file of fewer lines that has come to name the other one is no copy any more.
const POINTER_LINES: usize = 10;

fn run(document: &Document<'_>) -> Vec<Finding> {
    finding(document).into_iter().collect()
}

fn finding(document: &Document<'_>) -> Option<Finding> {
    let project = document.project;
    if paths::name(document.path) != CLAUDE_MD || project.index().is_none() {
        return None;
    }
    let own = document.source.as_ref()?;
    let other = project.tree.file(&document.folder().join(AGENTS_MD))?;
    if other.is_link || !past::describes_the_present(document) {
        return None;
    }
    let theirs = project.tree.read(&other).ok()?;
    if is_same(own, &theirs) || imports(document, &document.real, &other.real) {
        return None;
    }
    if imports(document, &other.real, &document.real) {
        return None;
    }
    let (commit, shared) = last_the_same(project, document.folder())?;
    let points_to = |source: &Source, name: &str| {
        lines(source).count() < POINTER_LINES
            && source.text.contains(name)
            && !shared.text.contains(name)
    };
    if points_to(own, AGENTS_MD) || points_to(&theirs, CLAUDE_MD) {
        return None;
    }
    let message = format!(
        "This file and {} were the same in {}, and now differ. Keep what they share in `AGENTS.md`, and import it here.",
        document.name(&other.real),
        commit.short_name()
    );
    Some(Finding::new(document.first_line(), message))
}

/// Directly, or through other files.
fn imports(document: &Document<'_>, holder: &Path, other: &Path) -> bool {
    let Some(source) = document.project.tree.source(holder) else {
        return false;
    };
    let targets = document.model.loader.targets(holder, &source);
    targets
        .iter()
        .filter_map(|target| target.file())
        .any(|file| *file.real == *other)
        || document.model.ways_to(other).contains_key(holder)
}

/// The newest commit that is known to have the same text in both files, and that text.
fn last_the_same(project: &Project, folder: &Path) -> Option<(Arc<Commit>, Arc<Source>)> {
    let history = project.history()?;
    let mut found = Vec::new();
    for name in [CLAUDE_MD, AGENTS_MD] {
        let path = paths::below(&project.root, &folder.join(name))?.into_owned();
        // Where git cannot make links, it checks one out as a regular file.
        if history
            .entry(&history.head, &path)
            .is_some_and(|entry| !entry.is_file())
        {
            return None;
        }
        // Two files become the same only where one of them changes.
        let versions = history.versions(project, &path, |_| true);
        let mut commits = versions
            .iter()
            .flat_map(|it| [(&it.last, it.folder()), (&it.first, it.folder())]);
        found.extend(commits.find_map(|(commit, folder)| {
            Some((commit.clone(), shared_text(&history, commit, folder)?))
        }));
    }
    found
        .into_iter()
        .max_by_key(|(commit, _)| history.time(commit))
}

fn shared_text(history: &History, commit: &Commit, folder: &str) -> Option<Arc<Source>> {
    let source = |name: &str| {
        history.source(history.entry(commit, format!("{folder}/{name}").trim_start_matches('/'))?)
    };
    let one = source(CLAUDE_MD)?;
    let other = source(AGENTS_MD)?;
    let has_text = lines(&one).next().is_some();
    if has_text && is_same(&one, &other) {
        Some(one)
    } else {
        None
    }
}

fn is_same(one: &Source, other: &Source) -> bool {
    lines(one).eq(lines(other))
}

/// Line endings, a byte order mark and blank lines make no difference.
fn lines(source: &Source) -> impl Iterator<Item = &str> {
    source
        .text
        .lines()
        .map(|line| line.trim_matches(is_space))
        .filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use crate::checks::check_all;
    use crate::fixture::Fixture;

    /// Both files said `shared` in the last commit.
    fn findings(shared: &str, claude: &str, agents: &str) -> usize {
        let fixture = Fixture::new(&format!(
            "//- web/CLAUDE.md (only in the last commit)\n{shared}//- web/AGENTS.md (only in the last commit)\n{shared}\
             //- web/CLAUDE.md (not yet committed)\n{claude}//- web/AGENTS.md (not yet committed)\n{agents}\
             //- web/all.md\n@AGENTS.md\n"
        ));
        let reports = check_all(&fixture.model, |_| true);
        reports
            .iter()
            .flat_map(|report| &report.diagnostics)
            .filter(|it| it.code == super::CHECK.code)
            .count()
    }

    #[test]
    fn one_finding_whichever_file_has_changed() {
        assert_eq!(
            findings("Be brief.\n", "Be brief.\nUse tabs.\n", "Be brief.\n"),
            1
        );
        assert_eq!(findings("Be brief.\n", "Be brief.\n", "Be terse.\n"), 1);
    }

    #[test]
    fn what_is_no_drift() {
        for (shared, claude, agents) in [
            ("Be brief.\n", "\u{feff}Be terse.\r\n\r\n", "Be terse.\n"),
            ("Be brief.\n", "@AGENTS.md\n", "Be brief.\n"),
            ("Be brief.\n", "@all.md\n", "Be brief.\n"),
            (
                "Be brief.\n",
                "Be brief.\n",
                &format!("@CLAUDE.md\n{}", "More.\n".repeat(20)),
            ),
            ("Be brief.\n", "See AGENTS.md.\n", "Be brief.\n"),
            ("\n", "Be brief.\n", "Use tabs.\n"),
        ] {
            assert_eq!(findings(shared, claude, agents), 0, "{claude:?} {agents:?}");
        }
    }
}
