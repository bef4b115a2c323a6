//! Projects for tests, written inline: `//- PATH` starts each file, and `$0` marks the cursor.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::checks::fix::Applicability;
use crate::checks::{check_all, explanation};
use crate::files::disk::Disk;
use crate::files::spelling::Matching;
use crate::files::{Change, FileCache, Tree, paths};
use crate::intent::misplaced;
use crate::model::{Document, Model};
use crate::project::environment::Personal;
use crate::project::{Environment, Project};
use crate::refactor::proof::{Proposal, Prover};
use crate::refactor::{fix_all, write};

const ONLY_COMMITTED: &str = " (only in the last commit)";
const UNCOMMITTED: &str = " (not yet committed)";

pub struct Fixture {
    _scratch: tempfile::TempDir,
    pub model: Arc<Model>,
    /// The file and the offset of `$0`.
    pub cursor: (PathBuf, usize),
}

impl Fixture {
    /// A path may start with `~/` or `../`, and be followed by `-> TARGET` for a link or by `(N times)`.
    /// Letter case counts on every system.
    pub fn new(text: &str) -> Fixture {
        Fixture::on(
            text,
            if Matching::default() == Matching::Exact {
                Matching::Exact
            } else {
                Matching::NeverFolded
            },
        )
    }

    pub fn on(text: &str, matching: Matching) -> Fixture {
        let scratch = tempfile::tempdir().unwrap();
        let top = dunce::canonicalize(scratch.path()).unwrap();
        let root = top.join("repo");
        let home = top.join("home");
        std::fs::create_dir_all(root.join(".git")).unwrap();
        let mut cursor = (PathBuf::new(), 0);
        commit_if_asked(&root, &home, text);
        for (heading, text) in
            explanation::files(text).filter(|(heading, _)| !heading.ends_with(ONLY_COMMITTED))
        {
            let heading = heading.trim_end_matches(UNCOMMITTED);
            let path = create_file(&root, &home, heading, text);
            if let Some(offset) = text.find("$0") {
                cursor = (path, offset);
            }
        }
        let personal = Personal {
            config_folder: home.join(".claude"),
            managed_folder: top.join("managed"),
            ..Personal::default()
        };
        let environment = Environment {
            home: Some(home),
            global_git_excludes: None,
            personal: Some(personal),
        };
        let project = Project::open(
            &root,
            Tree::new(Arc::new(FileCache::new(
                Arc::new(Disk::default()),
                matching,
                Default::default(),
            ))),
            Arc::new(environment),
        )
        .indexed();
        Fixture {
            _scratch: scratch,
            model: Arc::new(Model::whole(project)),
            cursor,
        }
    }

    pub fn show(&self, path: &Path) -> String {
        self.model.project().show(path)
    }

    /// Each file that differs in `after`, as a fixture.
    pub fn changed(&self, after: &Project, changes: &[Change]) -> String {
        let outcomes = write::outcomes(self.model.project(), after, changes);
        outcomes
            .iter()
            .map(|it| format!("//- {}\n{}", self.show(&it.path), it.source.text))
            .collect()
    }

    /// Asks about the file with the cursor.
    pub fn at_cursor<T>(&self, ask: impl FnOnce(&Document<'_>, usize) -> T) -> Option<T> {
        Some(ask(
            &misplaced::open(&self.model, &self.cursor.0)?,
            self.cursor.1,
        ))
    }

    /// The files that these changes touch, afterwards.
    pub fn applied(&self, changes: &[Change]) -> String {
        self.changed(
            &self
                .model
                .project()
                .after(&changes.iter().collect::<Vec<_>>())
                .unwrap(),
            changes,
        )
    }
}

/// If a heading tells of the last commit, makes that commit, and leaves none of its files on the disk.
fn commit_if_asked(root: &Path, home: &Path, fixture: &str) {
    if !fixture.contains(ONLY_COMMITTED) && !fixture.contains(UNCOMMITTED) {
        return;
    }
    let committed =
        explanation::files(fixture).filter(|(heading, _)| !heading.ends_with(UNCOMMITTED));
    let create = |(heading, text): (&str, &str)| {
        create_file(root, home, heading.trim_end_matches(ONLY_COMMITTED), text)
    };
    let files: Vec<PathBuf> = committed.map(create).collect();
    for command in ["init -q", "add -A", "commit -qm first"] {
        git(root, command);
    }
    for file in files {
        std::fs::remove_file(&file).unwrap();
        // As git does, a folder goes with its last file.
        file.ancestors()
            .skip(1)
            .find(|folder| std::fs::remove_dir(folder).is_err());
    }
}

/// Runs git, with none of the user's configuration, and returns what it prints. Spaces part the arguments.
pub fn git(root: &Path, arguments: &str) -> String {
    let mut command = std::process::Command::new("git");
    command
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "SYSTEMROOT"));
    command.env("GIT_CONFIG_NOSYSTEM", "1").args([
        "-c",
        "user.name=a",
        "-c",
        "user.email=a@example.com",
    ]);
    let output = command
        .args(arguments.split(' '))
        .current_dir(root)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "git {arguments}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Writes the file or the link that a `//- ` heading describes, and returns its path.
fn create_file(root: &Path, home: &Path, heading: &str, text: &str) -> PathBuf {
    let (heading, target) = match heading.split_once(" -> ") {
        Some((name, target)) => (name, Some(target)),
        None => (heading, None),
    };
    let (name, times) = match heading
        .strip_suffix(" times)")
        .and_then(|it| it.rsplit_once(" ("))
    {
        Some((name, times)) => (name, times.parse().unwrap()),
        None => (heading, 1),
    };
    let path = match name.strip_prefix("~/") {
        Some(rest) => paths::join(home, rest),
        None => paths::join(root, name),
    };
    std::fs::create_dir_all(paths::parent(&path)).unwrap();
    match target {
        #[cfg(unix)]
        Some(target) => std::os::unix::fs::symlink(target, &path).unwrap(),
        _ => std::fs::write(&path, text.replace("$0", "").repeat(times)).unwrap(),
    }
    path
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

/// Every diagnostic with its proved fixes (`!` marks a safe one), and then what `--fix` changes.
#[track_caller]
pub fn check(text: &str, expected: expect_test::Expect) {
    expected.assert_eq(&diagnose(&Fixture::new(text)));
}

pub fn diagnose(fixture: &Fixture) -> String {
    let prover = Prover::new(&fixture.model, &[]);
    let mut output = String::new();
    let mut reports = check_all(&fixture.model, |_| true);
    crate::refactor::advice::add(&fixture.model, &mut reports);
    for report in reports {
        let index = crate::text::lines::LineIndex::new(report.text());
        for it in &report.diagnostics {
            let (path, (line, _)) = (
                fixture.show(&report.path),
                index.line_and_column(it.span.start),
            );
            let marked = &report.text()[it.span.clone()];
            let level = it.level.name();
            output += &format!(
                "{path}:{line} «{marked}» {level}[{}]: {}\n",
                it.code, it.message
            );
            for fix in &it.fixes {
                if prover.passes(Proposal {
                    holder: &report.path,
                    fix,
                    mends: Some(it.code),
                }) {
                    output += &format!(
                        "  {} {}\n",
                        if fix.is_safe() { "!" } else { "?" },
                        fix.title
                    );
                }
            }
        }
    }
    let select = |model: &Model| check_all(model, |_| true);
    let (fixed, applied) =
        fix_all::fix_all(fixture.model.clone(), select, Applicability::Safe, |_| true);
    let changes: Vec<_> = applied.into_iter().flat_map(|it| it.fix.changes).collect();
    (output + &fixture.changed(fixed.project(), &changes))
        .replace('\r', "␍")
        .replace('\u{feff}', "<BOM>")
}
