//! Where the target of a dead import, link or pattern went. The fault is known without history, which only explains it.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use super::past::{Past, PastLookup, Probe};
use super::telling;
use crate::files::paths;
use crate::git::listing::TreeEntry;
use crate::glob;
use crate::model::{Document, PatternSearch};
use crate::project::Project;
use crate::syntax::Reference;

/// Of the dead targets of one kind in one file, so many are looked for.
const MOST_TRACED: usize = 200;

pub struct TracedTarget {
    /// "`src/db.ts` moved to `src/store/db.ts` in 3f2a1c9, 4 months ago"
    pub evidence: String,
    pub today: Option<PathBuf>,
}

pub struct Tracer<'a> {
    document: &'a Document<'a>,
    traced: Cell<usize>,
}

impl<'a> Tracer<'a> {
    pub fn new(document: &'a Document<'a>) -> Tracer<'a> {
        Tracer {
            document,
            traced: Cell::new(0),
        }
    }

    pub fn reference(&self, reference: &Reference) -> Option<TracedTarget> {
        // As it is written, with its escapes.
        let written = self.document.text()[reference.span.clone()].trim_end_matches('/');
        let lookup = PastLookup::new(self.document, reference);
        let question = format!("{:?} {}", reference.base, reference.path);
        self.trace(&question, written.rsplit('/').next()?, |probe| {
            lookup.find(probe)
        })
    }

    /// `word` stands in each version of the file that named `path`.
    pub fn path(&self, word: &str, path: &Path) -> Option<TracedTarget> {
        let path = paths::below(&self.document.project.root, path)?;
        self.trace(&path, word, |probe| {
            Some((path.to_string(), probe.history.entry(probe.commit, &path)?))
        })
    }

    fn trace(
        &self,
        question: &str,
        word: &str,
        look_up: impl Fn(&Probe<'_>) -> Option<(String, TreeEntry)>,
    ) -> Option<TracedTarget> {
        let project = self.document.project;
        // What does not wait for the walk does not wait for history either.
        if project.index().is_none() || self.traced.get() == MOST_TRACED {
            return None;
        }
        self.traced.set(self.traced.get() + 1);
        let past = Past::of(self.document, vec![word])?;
        let seen_at = past.prove(question, word, look_up, |_, _| true)?.seen_at;
        if project.has_path(&seen_at.path) && !is_emptied(project, &seen_at.path) {
            return None;
        }
        let fate = past.history.fate(project, &seen_at);
        let today = fate
            .successor()
            .map(|path| paths::join(&project.root, path));
        Some(TracedTarget {
            evidence: telling::fate(&past.history, &seen_at, &fate),
            today,
        })
    }
}

/// A folder that has moved stays behind if it holds what git ignores.
pub fn is_emptied(project: &Project, path: &str) -> bool {
    let pattern = glob::escape(path).map(|path| format!("/{path}/**"));
    let search =
        pattern.and_then(|pattern| PatternSearch::for_text(project, &project.root, &pattern));
    project
        .tree
        .folder(&paths::join(&project.root, path))
        .is_some()
        && search.is_some_and(|search| !search.any())
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn history_beats_a_file_of_the_same_name() {
        check(
            r"
//- web/CLAUDE.md
@./my\ docs/style.md

@old.md @never.md

[a](my%20docs/style.md#top) [b](old.md) [c](never.md) [d](guides/)
//- web/my docs/style.md (only in the last commit)
Indent with tabs.
//- web/old.md (only in the last commit)
Be brief.
//- guides/a.md (only in the last commit)
One guide.
//- manuals/a.md (not yet committed)
One guide.
//- web/handbook/writing.md (not yet committed)
Indent with tabs.
//- other/style.md
Another text.
",
            expect![[r#"
                web/CLAUDE.md:1 «@./my\ docs/style.md» error[unresolved-import]: Nothing loads: `web/my docs/style.md` moved to `web/handbook/writing.md` since the last commit.
                  ? Write `@./handbook/writing.md`
                web/CLAUDE.md:3 «@old.md» error[unresolved-import]: Nothing loads: `web/old.md` was deleted since the last commit. Mend the path, create the file or remove the import.
                  ? Create `web/old.md`
                web/CLAUDE.md:3 «@never.md» error[unresolved-import]: `web/never.md` does not exist, so nothing loads. Mend the path, create the file or remove the import.
                  ? Create `web/never.md`
                web/CLAUDE.md:5 «my%20docs/style.md#top» warning[broken-link]: `web/my docs/style.md` moved to `web/handbook/writing.md` since the last commit.
                  ? Link to `handbook/writing.md`
                web/CLAUDE.md:5 «old.md» warning[broken-link]: `web/old.md` was deleted since the last commit. Mend or remove the link.
                web/CLAUDE.md:5 «never.md» warning[broken-link]: `web/never.md` does not exist. Mend or remove the link.
                web/CLAUDE.md:5 «guides/» warning[broken-link]: `guides/` moved to `manuals/` since the last commit.
                  ? Link to `../manuals/`
            "#]],
        );
    }

    #[test]
    fn patterns_follow_their_folders_and_files() {
        check(
            r#"
//- .claude/rules/all.md
---
paths: ["src/jobs/**/*.ts", "/src/api/**"]
---
One.
//- .claude/rules/some.md
---
paths: ["*.md", "src/db.ts", "src/{old,older}/**", "src/never/**"]
---
Two.
//- src/jobs/mail.ts (only in the last commit)
mail();
//- src/api/users.ts (only in the last commit)
users();
//- src/db.ts (only in the last commit)
connect();
//- .gitignore
*.log
//- src/old/left.log
//- src/old/a.ts (only in the last commit)
old();
//- worker/queue/mail.ts (not yet committed)
mail();
//- server/users.ts (not yet committed)
users();
//- src/store.ts (not yet committed)
connect();
"#,
            expect![[r#"
                .claude/rules/all.md:2 «paths» warning[unmatched-rule]: No file matches, so this never loads: `src/jobs/` moved to `worker/queue/` since the last commit; `src/api/` moved to `server/` since the last commit. `worker/queue/**/*.ts` would match.
                  ? Write `worker/queue/**/*.ts` and `/server/**`
                .claude/rules/some.md:2 «src/db.ts» hint[unmatched-pattern]: `src/db.ts` matches no file. `src/db.ts` moved to `src/store.ts` since the last commit.
                  ? Write `src/store.ts`
                .claude/rules/some.md:2 «src/{old,older}/**» hint[unmatched-pattern]: `src/{old,older}/**` matches no file. `src/old/` was deleted since the last commit.
                .claude/rules/some.md:2 «src/never/**» hint[unmatched-pattern]: `src/never/**` matches no file.
            "#]],
        );
    }
}
