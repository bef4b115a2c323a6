use std::path::Path;

use super::unquoted_imports;
use crate::checks::fix::{Fix, Goal};
use crate::checks::intent::guess::{self, Guess, Lookup};
use crate::checks::intent::importer::Importer;
use crate::checks::intent::readings::{Reading, Spelling};
use crate::checks::intent::unresolved::{self, Cause};
use crate::checks::{Check, Finding, Input};
use crate::loader::document::Document;
use crate::loader::kind::DocumentKind;
use crate::loader::targets::Target;
use crate::syntax::imports::Import;
use crate::syntax::wording::{self, code};
use crate::workspace::change::Change;
use crate::workspace::config::Level;
use crate::workspace::disk::NodeKind;
use crate::workspace::paths;

pub const CHECK: Check = Check {
    code: "unresolved-import",
    level: Level::Error,
    summary: "Claude Code reads an import and finds no file.",
    why: "Nothing loads, and nothing says so. A path is looked up from the folder of the file that holds it, letter for \
          letter, up to the next space. Most words with an `@` are not imports, so one is reported only if a mended \
          form of it exists, or it starts with `./` or `../`, or it ends in a file extension. Code, comments, \
          git-ignored targets and `~/` are left alone.",
    bad: "//- .claude/CLAUDE.md\nRead @docs/style.md first.\n//- docs/style.md\nIndent with tabs.\n",
    good: "//- .claude/CLAUDE.md\nRead @../docs/style.md first.\n//- docs/style.md\nIndent with tabs.\n",
    kinds: &[DocumentKind::Instructions, DocumentKind::ImportedProse],
    reads: &[Input::Index],
    run,
};

/// So many files of the same name are offered as fixes.
const MOST_OFFERED: usize = 3;

fn run(document: &Document<'_>) -> Vec<Finding> {
    unquoted_imports(document).filter_map(|target| finding(document, target)).collect()
}

fn finding(document: &Document<'_>, target: &Target) -> Option<Finding> {
    let import = &target.import;
    if let Some((link, node)) = &target.found
        && node.kind == NodeKind::Dangling
        && !document.project.is_absent_on_purpose(link)
    {
        let message = format!("{} is a link that leads nowhere, so nothing loads.", code(&import.path));
        return Some(Finding::new(import.span.clone(), message));
    }
    let unresolved = unresolved::find(Importer::of(document), target)?;
    match unresolved.cause {
        Cause::Misspelled(guess) => Some(misspelled(document, import, &guess)),
        Cause::Missing(named) => Some(missing(document, import, named, &unresolved.path)),
        Cause::AbsentHere => None,
    }
}

fn misspelled(document: &Document<'_>, import: &Import, guess: &Guess) -> Finding {
    let fix = guess.fix(document);
    let advice = match &fix {
        Some(fix) => fix.title.as_str(),
        None => "Rename the file: an import cannot spell its name",
    };
    let message = format!("{}, so nothing loads. {advice}.", mistake(document, import, guess));
    let span = import.span.start..import.span.end.max(guess.span.end);
    Finding::new(span, message).with(fix)
}

fn mistake(document: &Document<'_>, import: &Import, guess: &Guess) -> String {
    let (path, file) = (code(&import.path), document.name(&guess.file));
    match (guess.lookup, guess.spelling) {
        (Lookup::FromAbove, _) if guess.path.starts_with('/') => {
            format!("{path} is looked up from the root of the disk")
        }
        (Lookup::FromAbove, _) => {
            format!("{} is looked up from {}", code(&guess.path), document.folder_name(document.folder()))
        }
        (Lookup::Case, _) => format!("{} differs from {file} in letter case", code(&guess.path)),
        (Lookup::Form, _) => format!("The disk spells {file} in another Unicode form (composed or decomposed)"),
        (Lookup::NoExtension, _) => format!("{path} lacks the extension of {file}"),
        (_, Spelling::Space) => format!("The path ends at the space, after {path}"),
        (_, Spelling::Backslash) => format!("The path ends at the backslash, after {path}"),
        (_, Spelling::Percent) => format!("The percent escapes in {path} are not decoded"),
        (_, Spelling::LineNumber) => format!("An import takes no line number, and no file is named {path}"),
        (_, Spelling::Attached | Spelling::Right) => {
            let attached = guess.span.end..import.span.end.max(guess.span.end);
            format!("{} is read as part of the name", document.quote(&attached))
        }
    }
}

fn missing(document: &Document<'_>, import: &Import, mut named: Reading, wanted: &Path) -> Finding {
    let project = document.project;
    named.spelling = if named.span.end == import.span.end { Spelling::Right } else { Spelling::Attached };
    let leaves_project = project.contains(&document.real) && !project.contains(wanted);
    let name = if named.path.starts_with('/') || leaves_project { code(&named.path) } else { document.name(wanted) };

    let moved = moved_files(document, &named);
    let advice = if moved.is_empty() {
        "Mend the path, create the file or remove the import.".to_owned()
    } else {
        let names = wording::list(moved.iter().map(|guess| document.name(&guess.file)), MOST_OFFERED);
        format!("It may have moved: there is {names}.")
    };
    let mut fixes: Vec<Fix> = moved.iter().filter_map(|guess| guess.fix(document)).collect();
    if named.spelling == Spelling::Right {
        fixes.extend(create_file(document, wanted, &name));
    }
    Finding::new(import.span.clone(), format!("{name} does not exist, so nothing loads. {advice}")).with(fixes)
}

/// The other files of this name, unless there are too many to choose from.
fn moved_files(document: &Document<'_>, named: &Reading) -> Vec<Guess> {
    let mut files = guess::moved(document.project, &named.path);
    if files.len() > MOST_OFFERED {
        return Vec::new();
    }
    files.retain(|file| **file != *document.real);
    files.into_iter().map(|file| Guess::new(named.clone(), file, Lookup::Moved)).collect()
}

fn create_file(document: &Document<'_>, wanted: &Path, name: &str) -> Option<Fix> {
    let heading = paths::name(wanted).strip_suffix(".md")?;
    let real = document.project.tree.real(wanted);
    let change = Change::Create(real.clone(), format!("# {heading}\n"));
    Some(Fix::manual(format!("Create {name}"), [change], Goal::Loads(real)))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn names_the_cause() {
        check(
            r"
//- CLAUDE.md
@docs/A.md
@b.json, and @c.md를
@my notes/d.md now
@docs\e.md
@my%20notes/f.md
@/docs/g.md
@docs/h
@docs/i.md:12
//- docs/a.md
Text.
//- b.json
Text.
//- c.md
Text.
//- my notes/d.md
Text.
//- docs/e.md
Text.
//- my notes/f.md
Text.
//- docs/g.md
Text.
//- docs/h.md
Text.
//- docs/i.md
Text.
",
            expect![[r#"
                CLAUDE.md:1 «@docs/A.md» unresolved-import: `docs/A.md` differs from `docs/a.md` in letter case, so nothing loads. Write `@docs/a.md`.
                  ! Write `@docs/a.md`
                CLAUDE.md:2 «@b.json,» unresolved-import: `,` is read as part of the name, so nothing loads. Put a space after the path.
                  ! Put a space after the path
                CLAUDE.md:2 «@c.md를» unresolved-import: `를` is read as part of the name, so nothing loads. Put a space after the path.
                  ! Put a space after the path
                CLAUDE.md:3 «@my notes/d.md» unresolved-import: The path ends at the space, after `my`, so nothing loads. Write `@my\ notes/d.md`.
                  ! Write `@my\ notes/d.md`
                CLAUDE.md:4 «@docs\e.md» unresolved-import: The path ends at the backslash, after `docs`, so nothing loads. Write `@docs/e.md`.
                  ! Write `@docs/e.md`
                CLAUDE.md:5 «@my%20notes/f.md» unresolved-import: The percent escapes in `my%20notes/f.md` are not decoded, so nothing loads. Write `@my\ notes/f.md`.
                  ! Write `@my\ notes/f.md`
                CLAUDE.md:6 «@/docs/g.md» unresolved-import: `/docs/g.md` is looked up from the root of the disk, so nothing loads. Write `@docs/g.md`.
                  ! Write `@docs/g.md`
                CLAUDE.md:7 «@docs/h» unresolved-import: `docs/h` lacks the extension of `docs/h.md`, so nothing loads. Write `@docs/h.md`.
                  ! Write `@docs/h.md`
                CLAUDE.md:8 «@docs/i.md:12» unresolved-import: An import takes no line number, and no file is named `docs/i.md:12`, so nothing loads. Put a space after the path.
                  ? Put a space after the path
                //- CLAUDE.md
                @docs/a.md
                @b.json , and @c.md 를
                @my\ notes/d.md now
                @docs/e.md
                @my\ notes/f.md
                @docs/g.md
                @docs/h.md
                @docs/i.md:12
            "#]],
        );
    }

    #[test]
    fn offers_a_moved_or_a_new_file() {
        check(
            r"
//- CLAUDE.md
@docs/a.md
@./gone
//- guides/a.md
Text.
",
            expect![[r#"
                CLAUDE.md:1 «@docs/a.md» unresolved-import: `docs/a.md` does not exist, so nothing loads. It may have moved: there is `guides/a.md`.
                  ? Write `@guides/a.md`
                  ? Create `docs/a.md`
                CLAUDE.md:2 «@./gone» unresolved-import: `gone` does not exist, so nothing loads. Mend the path, create the file or remove the import.
            "#]],
        );
    }

    #[test]
    fn names_another_unicode_form() {
        check(
            "//- CLAUDE.md\n@./café.md\n\
             //- cafe\u{301}.md\nText.\n",
            expect![[r#"
                CLAUDE.md:1 «@./café.md» unresolved-import: The disk spells `café.md` in another Unicode form (composed or decomposed), so nothing loads. Write `@./café.md`.
                  ! Write `@./café.md`
                //- CLAUDE.md
                @./café.md
            "#]],
        );
    }

    #[test]
    fn keeps_line_endings_and_the_mark() {
        check(
            "//- .claude/CLAUDE.md\n\u{feff}# Shop\r\n\r\n@docs/a.md\r\n\
             //- docs/a.md\nText.\n",
            expect![[r#"
                .claude/CLAUDE.md:3 «@docs/a.md» unresolved-import: `docs/a.md` is looked up from `.claude/`, so nothing loads. Write `@../docs/a.md`.
                  ! Write `@../docs/a.md`
                //- .claude/CLAUDE.md
                <BOM># Shop␍
                ␍
                @../docs/a.md␍
            "#]],
        );
    }

    #[test]
    fn no_fix_that_brings_a_new_fault() {
        check(
            r"
//- CLAUDE.md
@A.md
//- a.md
@gone.md
",
            expect![[r#"
                CLAUDE.md:1 «@A.md» unresolved-import: `A.md` differs from `a.md` in letter case, so nothing loads. Write `@a.md`.
            "#]],
        );
    }

    #[test]
    fn words_that_are_no_imports() {
        check(
            r"
//- CLAUDE.md
@license @version @types/node @/lib/utils.ts and @docs/<topic>.md or @path/to/file.md @{a}.md
@notes.private.md `@gone.md`
//- .gitignore
*.private.md
//- LICENSE
Text.
//- VERSION
Text.
//- lib/utils.ts
Text.
//- docs/x.md
Text.
",
            expect![[""]],
        );
    }
}
