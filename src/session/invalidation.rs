//! Which diagnostics an edit invalidates, by what their checks have read.
//!
//! Most keystrokes change only prose, and need no new model of the whole project. Throughout, `None` means any file.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tracing::debug;

use crate::checks::{self, Report};
use crate::files::Tree;
use crate::files::reads::Read;
use crate::intent::{misplaced, statements};
use crate::model::Model;
use crate::project::Project;
use crate::refactor::advice;
use crate::syntax::Source;

/// By path. Those that have neither diagnostics nor reads are left out.
pub type Reports = BTreeMap<PathBuf, Report>;

/// The files to check again, now that the buffers `edited` have their text in `project` and not that in `whole`.
pub fn of_edits(
    whole: &Model,
    reports: &Reports,
    project: &Project,
    edited: &BTreeSet<PathBuf>,
) -> Option<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    let mut changed_files = 0;
    for name in edited {
        let real = project.tree.real(name);
        let new = project.tree.source(name)?;
        let invalidated = of_edit(whole, reports, &real, &new);
        // An edit that was undone leaves the reports that it caused.
        if whole
            .project()
            .tree
            .source(&real)
            .is_some_and(|old| old.text == new.text)
        {
            files.extend(invalidated.unwrap_or_default());
            continue;
        }
        let invalidated = invalidated?;
        changed_files += usize::from(!invalidated.is_empty());
        files.extend(invalidated);
    }
    // The whole model cannot tell what two edited files do to each other.
    if changed_files > 1 {
        return None;
    }
    Some(files)
}

/// Whether a whole model lacks nothing of the text that `tree` has under this name.
pub fn is_modelled(whole: &Model, tree: &Tree, name: &Path) -> bool {
    let real = tree.real(name);
    let old = whole.project().tree.source(&real);
    let new = tree.source(&real);
    old.as_ref().map(|it| &it.text) == new.as_ref().map(|it| &it.text) || is_unrelated(whole, &real)
}

fn is_unrelated(whole: &Model, real: &Path) -> bool {
    whole.is_unrelated_markdown(real) && misplaced::open(whole, real).is_none()
}

fn of_edit(whole: &Model, reports: &Reports, real: &Path, new: &Source) -> Option<Vec<PathBuf>> {
    let old = whole.project().tree.source(real)?;
    if !is_unrelated(whole, real)
        && (!whole.is_same_after_edit(real, &old, new)
            || changes_shared_statement(whole, real, &old, new))
    {
        debug!(?real, "the edit changes the model");
        return None;
    }
    let texts = LazyCell::new(|| [&old.text, &new.text].map(|text| text.to_lowercase()));
    let is_outdated = |read: &Read| match read {
        Read::File(file) => **file == *real,
        Read::Word(word) => texts.iter().any(|text| text.contains(word)),
        Read::History => false,
    };
    let readers = reports
        .values()
        .filter(|report| report.reads.iter().any(is_outdated))
        .map(|report| report.path.clone());
    Some(
        readers
            .chain((!is_unrelated(whole, real)).then(|| real.to_path_buf()))
            .collect(),
    )
}

/// Whether a statement that is new, gone or moved stands in another file too.
fn changes_shared_statement(whole: &Model, real: &Path, old: &Source, new: &Source) -> bool {
    let statements = |source: &Source| {
        statements::of(source)
            .iter()
            .map(|it| (it.key, it.line, it.choice))
            .collect::<FxHashSet<_>>()
    };
    let changed: FxHashSet<u64> = statements(old)
        .symmetric_difference(&statements(new))
        .map(|it| it.0)
        .collect();
    if changed.is_empty() {
        return false;
    }
    let others = whole
        .visits
        .iter()
        .filter(|it| *it.real != *real)
        .filter_map(|it| it.source());
    others
        .flat_map(|source| statements::of(source))
        .any(|it| changed.contains(&it.key))
}

pub fn check_project(whole: &Model) -> Reports {
    let mut reports = checks::check_all(whole, |path| whole.project().contains(path));
    advice::add(whole, &mut reports);
    reports
        .into_iter()
        .filter(is_worth_keeping)
        .map(|it| (it.path.clone(), it))
        .collect()
}

pub fn check_again(
    whole: &Arc<Model>,
    project: &Project,
    files: &BTreeSet<PathBuf>,
    reports: &mut Reports,
) {
    let files: Vec<&PathBuf> = files.iter().filter(|file| project.contains(file)).collect();
    if files.is_empty() {
        return;
    }
    let model = Model::around(
        project.clone(),
        files.iter().map(|it| it.as_path()),
        Some(whole.clone()),
    );
    let mut fresh: Vec<Report> = files
        .iter()
        .filter_map(|path| checks::check(&model, path))
        .collect();
    advice::add(&model, &mut fresh);
    for path in files {
        reports.remove(path);
    }
    reports.extend(
        fresh
            .into_iter()
            .filter(is_worth_keeping)
            .map(|it| (it.path.clone(), it)),
    );
}

fn is_worth_keeping(report: &Report) -> bool {
    !report.diagnostics.is_empty() || !report.reads.is_empty() || !report.history_codes.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::CHECKS;
    use crate::fixture::Fixture;
    use crate::intent::misplaced;
    use crate::project::Level;
    use crate::project::config::FILE_NAME;

    /// Here the checks' own examples do not read other files.
    const ACROSS_FILES: &str = "//- package.json\n{\"scripts\":{\"test\":\"x\"}}\n//- CLAUDE.md\n@a.md\n@package.json\n\
        //- a.md\nKeep each handler small and test it well.\n\
        //- .claude-md-lsp.toml\nmax-context-tokens = 45\nallow.\"db/CLAUDE.md\" = [\"broken-link\"]\n//- db/CLAUDE.md\n[a](a.md)\n\
        //- web/CLAUDE.md\nKeep each handler small and test it well.\nRun `npm run lint`.\n";

    /// Every example, with all checks on.
    fn examples() -> impl Iterator<Item = (Fixture, Arc<Model>)> {
        CHECKS
            .iter()
            .flat_map(|check| [check.bad, check.good])
            .chain([ACROSS_FILES])
            .map(|text| {
                let fixture = Fixture::new(text);
                let project = fixture.model.project();
                let path = project.root.join(FILE_NAME);
                let own = project
                    .tree
                    .source(&path)
                    .and_then(|it| it.text.parse::<toml::Table>().ok());
                let mut config = own.unwrap_or_default();
                let levels: toml::Table = CHECKS
                    .iter()
                    .map(|it| (it.code.to_owned(), "warning".into()))
                    .collect();
                config.insert("checks".to_owned(), levels.into());
                let project = with_text(project, &path, config.to_string());
                assert!(
                    CHECKS
                        .iter()
                        .all(|it| project.config.level(it.code) == Some(Level::Warning)),
                    "{text}"
                );
                (fixture, Arc::new(Model::whole(project)))
            })
    }

    fn with_text(project: &Project, path: &Path, text: String) -> Project {
        let mut tree = project.tree.clone();
        tree.lay_over(path, Some(Arc::new(Source::new(text))));
        project.with_tree(tree)
    }

    fn edits(text: &str) -> [String; 6] {
        let start = text.trim_end();
        let above = &text[..start.rfind('\n').map_or(0, |at| at + 1)];
        [
            format!("{start} and a good many more words than before\n"),
            format!("{start} `npm test`\n"),
            format!("{text}\nOne.\nTwo.\nThree.\n"),
            format!("{above}Other.\n"),
            format!("\n{text}"),
            text.replace("test", "lint"),
        ]
    }

    fn shown(reports: &Reports) -> Vec<String> {
        let all = reports
            .values()
            .flat_map(|report| report.diagnostics.iter().map(|it| (&report.path, it)));
        all.map(|(path, it)| format!("{path:?} {:?} {} {}", it.span, it.code, it.message))
            .collect()
    }

    #[test]
    fn what_a_check_read_tells_what_an_edit_invalidates() {
        let mut followed = 0;
        for (_fixture, whole) in examples() {
            let before = check_project(&whole);
            for path in misplaced::checked_paths(&whole).iter() {
                let Some(old) = whole.project().tree.source(path) else {
                    continue;
                };
                for text in edits(&old.text) {
                    let project = with_text(whole.project(), path, text.clone());
                    let fresh = check_project(&Model::whole(project.clone()));
                    if let Some(files) = of_edits(
                        &whole,
                        &before,
                        &project,
                        &BTreeSet::from([path.to_path_buf()]),
                    ) {
                        let mut reports = before.clone();
                        check_again(&whole, &project, &files, &mut reports);
                        assert_eq!(shown(&reports), shown(&fresh), "{text}");
                        followed += 1;
                    }
                }
            }
        }
        assert!(
            followed > 100,
            "only {followed} edits were spared a whole check"
        );
    }

    #[test]
    fn a_new_size_invalidates_all_only_near_a_budget() {
        let fixture = Fixture::new(
            "//- .claude-md-lsp.toml\nmax-context-lines = 5\n//- CLAUDE.md\nA.\nB.\n\
             //- .claude/rules/r.md\n---\npaths: src\n---\nC.\n//- src/a.ts\nx\n",
        );
        let whole = &fixture.model;
        let path = fixture.model.project().root.join("CLAUDE.md");
        let is_spared = |lines: usize| {
            let project = with_text(
                whole.project(),
                &path,
                "Many more words than before.\n".repeat(lines),
            );
            of_edits(
                whole,
                &Reports::new(),
                &project,
                &BTreeSet::from([path.clone()]),
            )
            .is_some()
        };
        assert_eq!([1, 2, 4, 5].map(is_spared), [true, true, true, false]);
    }

    #[test]
    fn an_edit_of_a_skill_invalidates_all_only_if_the_listing_can_change() {
        let fixture = Fixture::new("//- .claude/commands/a.md\nShip.\n\nSteps.\n");
        let whole = &fixture.model;
        let path = fixture.model.project().root.join(".claude/commands/a.md");
        let is_spared = |text: &str| {
            let project = with_text(whole.project(), &path, text.to_owned());
            of_edits(
                whole,
                &Reports::new(),
                &project,
                &BTreeSet::from([path.clone()]),
            )
            .is_some()
        };
        let texts = [
            "Ship.\n\nMore steps.\n",
            "Ship it.\n\nSteps.\n",
            "---\na: b\n---\nShip.\n",
        ];
        assert_eq!(texts.map(is_spared), [true, false, false]);
    }
}
