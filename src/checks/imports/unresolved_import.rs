use std::path::Path;

use super::unquoted_imports;
use crate::checks::files::link_wording;
use crate::checks::{Check, Finding, Fix, Goal};
use crate::files::{Change, NodeKind, paths};
use crate::intent::imports::confidence::Confidence;
use crate::intent::imports::guess::{self, Guess, Lookup};
use crate::intent::imports::importer::Importer;
use crate::intent::imports::readings::{PathReading, Spelling};
use crate::intent::imports::unresolved::{self, Cause};
use crate::intent::tracing::Tracer;
use crate::intent::{nearest, other_tools};
use crate::model::references::dead_links;
use crate::model::{Document, DocumentKind, Resolution, Target};
use crate::project::Level;
use crate::syntax::{Form, Import, Reference, Role};
use crate::text::wording::{self, code};

pub const CHECK: Check = Check {
    code: "unresolved-import",
    level: Level::Error,
    summary: "Claude Code reads an import and finds no file.",
    why: "Nothing loads, and nothing says so. A path is looked up from the folder of the file that holds it, letter for \
          letter, up to the next space. Most words with an `@` are not imports, so one is reported only if a mended \
          form of it exists, or it starts with `./` or `../`, or it ends in a file extension. Code, comments, \
          packages, handles, placeholders, git-ignored targets and missing files in `~/` are left alone. The level is \
          lower where the file may be an example, is outside the project, or loads anyway. A fix is unsafe if it drops \
          a line number, picks a file that only has the same or a similar name, or takes a word such as `@SECURITY` \
          for a path. \
          In a skill or a command, `@path` is looked up from the working directory, and is reported only if it would be \
          found beside the file.",
    bad: "//- .claude/CLAUDE.md\nRead @docs/style.md first.\n//- docs/style.md\nIndent with tabs.\n",
    good: "//- .claude/CLAUDE.md\nRead @../docs/style.md first.\n//- docs/style.md\nIndent with tabs.\n",
    kinds: &[
        DocumentKind::Instructions,
        DocumentKind::ImportedProse,
        DocumentKind::Skill,
        DocumentKind::Command,
    ],
    run,
};

/// So many files of the same name are offered as fixes.
const MOST_OFFERED: usize = 3;

fn run(document: &Document<'_>) -> Vec<Finding> {
    let tracer = Tracer::new(document);
    let of_imports =
        unquoted_imports(document).filter_map(|target| finding(document, &tracer, target));
    of_imports
        .chain(
            document
                .references(Role::Attaches)
                .filter_map(|it| of_mention(document, it)),
        )
        .collect()
}

fn finding(document: &Document<'_>, tracer: &Tracer<'_>, target: &Target) -> Option<Finding> {
    let import = &target.import;
    if let Some((link, node)) = &target.found
        && node.kind == NodeKind::Dangling
        && !document.project.is_absent_on_purpose(link)
    {
        return dead_link(document, import, link);
    }
    let unresolved = unresolved::find(Importer::of(document), target)?;
    match unresolved.cause {
        // The file higher up only has the name of one that was here.
        Cause::Misspelled(Guess {
            span,
            path,
            spelling,
            lookup: Lookup::FromAbove,
            ..
        }) if tracer
            .reference(&Reference::new(Form::Import, span.clone(), &path))
            .is_some() =>
        {
            Some(missing(
                document,
                tracer,
                import,
                PathReading {
                    span,
                    path,
                    spelling,
                },
                &unresolved.path,
            ))
        }
        Cause::Misspelled(guess) => Some(misspelled(document, import, &guess)),
        Cause::Missing(named, confidence) => {
            let level = match confidence {
                Confidence::Low => Level::Info,
                Confidence::Medium => Level::Warning,
                Confidence::High => Level::Error,
            };
            Some(missing(document, tracer, import, named, &unresolved.path).at_most(level))
        }
        Cause::AbsentHere => None,
    }
}

fn dead_link(document: &Document<'_>, import: &Import, path: &Path) -> Option<Finding> {
    let link = dead_links::on_way_to(document.project, path)?;
    let span = import.span.clone();
    let problem = format!(
        "{} is {}",
        code(&import.path),
        link_wording::describe(&link)
    );
    match link.target {
        Resolution::Missing => Some(Finding::new(span, format!("{problem}, so nothing loads."))),
        Resolution::OnAnotherMachine => {
            Some(Finding::new(span, format!("{problem}.")).at_most(Level::Info))
        }
        _ => None,
    }
}

fn misspelled(document: &Document<'_>, import: &Import, guess: &Guess) -> Finding {
    let problem = format!("{}, so nothing loads.", mistake(document, import, guess));
    let span = import.span.start..import.span.end.max(guess.span.end);
    let finding = match guess.fix(document) {
        // Such a file loads only after approval, or on another machine, so no proof can see it load.
        Some(fix)
            if !document.project.contains(&guess.file) && guess.spelling == Spelling::Space =>
        {
            Finding::new(
                span,
                format!("{problem} A space needs a backslash before it."),
            )
            .with([fix])
        }
        Some(fix) => Finding::new(span, problem).advising(fix),
        None => Finding::new(
            span,
            format!("{problem} Rename the file: an import cannot spell its name."),
        ),
    };
    finding.at_most(level_of_mistake(document, import, guess))
}

fn level_of_mistake(document: &Document<'_>, import: &Import, guess: &Guess) -> Level {
    let Some(file) = document.project.tree.file(&guess.file) else {
        return Level::Warning;
    };
    // "See @CLAUDE.md" points at what Claude has been given already.
    let loads_anyway = document
        .model
        .loading(&file.real)
        .is_some_and(|visit| visit.loads_at_launch());
    if loads_anyway && !Importer::of(document).is_outside_sentence(import) {
        Level::Info
    } else {
        Level::Error
    }
}

fn mistake(document: &Document<'_>, import: &Import, guess: &Guess) -> String {
    let path = code(&import.path);
    let file = document.name(&guess.file);
    match (guess.lookup, guess.spelling) {
        (Lookup::FromAbove, _) if guess.path.starts_with('/') => {
            format!("{path} is looked up from the root of the disk")
        }
        (Lookup::FromAbove, _) => {
            format!(
                "{} is looked up from {}",
                code(&guess.path),
                document.folder_name(document.folder())
            )
        }
        (Lookup::Case, _) => format!("{} differs from {file} in letter case", code(&guess.path)),
        (Lookup::Form, _) => {
            format!("The disk spells {file} in another Unicode form (composed or decomposed)")
        }
        (Lookup::NoExtension, _) => format!("{path} lacks the extension of {file}"),
        (_, Spelling::Space) => format!("The path ends at the space, after {path}"),
        (_, Spelling::Backslash) => format!("The path ends at the backslash, after {path}"),
        (_, Spelling::Percent) => format!("The percent escapes in {path} are not decoded"),
        (_, Spelling::LineNumber) => {
            format!("An import takes no line number, and no file is named {path}")
        }
        (_, Spelling::Attached | Spelling::Right) => {
            let attached = guess.span.end..import.span.end.max(guess.span.end);
            format!("{} is read as part of the name", document.quote(&attached))
        }
    }
}

fn missing(
    document: &Document<'_>,
    tracer: &Tracer<'_>,
    import: &Import,
    mut named: PathReading,
    wanted: &Path,
) -> Finding {
    let project = document.project;
    named.spelling = if named.span.end == import.span.end {
        Spelling::Right
    } else {
        Spelling::Attached
    };
    let leaves_project = project.contains(&document.real) && !project.contains(wanted);
    let name = if named.path.starts_with('/') || leaves_project {
        code(&named.path)
    } else {
        document.name(wanted)
    };

    let whereabouts = tracer.reference(&Reference::new(
        Form::Import,
        named.span.clone(),
        &named.path,
    ));
    let problem = match &whereabouts {
        Some(whereabouts) => format!("Nothing loads: {}", whereabouts.evidence),
        None => format!("{name} does not exist, so nothing loads"),
    };
    if let Some(file) = whereabouts.and_then(|it| it.today) {
        let fix = Guess::new(named, file, Lookup::Moved).fix(document);
        return Finding::new(import.span.clone(), format!("{problem}.")).with(fix);
    }
    let guesses = match nearest::file(project, &document.real, wanted) {
        Some(file) => vec![Guess::new(named.clone(), file, Lookup::Typo)],
        None => moved_files(document, &named),
    };
    let names = wording::list(
        guesses.iter().map(|guess| document.name(&guess.file)),
        MOST_OFFERED,
    );
    let mut fixes: Vec<Fix> = guesses
        .iter()
        .filter_map(|guess| guess.fix(document))
        .collect();
    if named.spelling == Spelling::Right {
        fixes.extend(create_file(document, wanted, &name));
    }
    // A checkout in CI lacks the folders that stand beside the project on its author's machine.
    let level = if leaves_project && named.path.starts_with("../") {
        Level::Warning
    } else {
        Level::Error
    };
    let remark = match guesses.first().map(|guess| guess.lookup) {
        None => "Mend the path, create the file or remove the import.".to_owned(),
        Some(Lookup::Typo) => format!("Did you mean {names}?"),
        Some(_) => format!("It may have moved: there is {names}."),
    };
    Finding::new(import.span.clone(), format!("{problem}. {remark}"))
        .with(fixes)
        .at_most(level)
}

/// The other files of this name, unless there are too many to choose from.
fn moved_files(document: &Document<'_>, named: &PathReading) -> Vec<Guess> {
    let mut files = guess::moved(document.project, &named.path);
    if files.len() > MOST_OFFERED {
        return Vec::new();
    }
    files.retain(|file| **file != *document.real);
    files
        .into_iter()
        .map(|file| Guess::new(named.clone(), file, Lookup::Moved))
        .collect()
}

fn create_file(document: &Document<'_>, wanted: &Path, name: &str) -> Option<Fix> {
    let heading = paths::name(wanted).strip_suffix(".md")?;
    let real = document.project.tree.real(wanted);
    let change = Change::Create(real.clone(), format!("# {heading}\n"));
    Some(Fix::manual(
        format!("Create {name}"),
        [change],
        Goal::Loads(real),
    ))
}

/// A mention of a file beside the skill.
fn of_mention(document: &Document<'_>, mention: &Reference) -> Option<Finding> {
    let project = document.project;
    if mention.path.starts_with(['/', '~'])
        || document.find(mention).is_some()
        || !document.is_own_offer()
    {
        return None;
    }
    let beside = paths::join(document.skill_folder(), &mention.path);
    let _node = project
        .tree
        .node(&beside)
        .filter(|node| project.contains(&node.real) && *node.real != *document.real)?;
    // `@scripts` is a word that happens to name a folder.
    let is_path = project.tree.file(&beside).is_some()
        || (project.tree.exists(&beside) && mention.path.contains('/'));
    if !is_path {
        return None;
    }
    let problem = format!(
        "{} is looked up from the working directory, not from this file, so nothing loads",
        code(&mention.path)
    );
    let Some(edit) = document.resolver().respell(mention, &beside, &beside) else {
        return Some(Finding::new(mention.whole.clone(), format!("{problem}.")));
    };
    let title = format!("Write {}", code(&edit.text));
    // The files beside a command are other commands, and a bare name or source code may be the project's.
    let is_bundled_guide =
        document.is_skill() && !mention.is_bare() && mention.path.ends_with(".md");
    let is_clear = is_bundled_guide
        && !document.markdown()?.is_quoted(mention.span.start)
        && document.resolve(mention) == Resolution::Missing
        && !other_tools::share(document.model, &document.real);
    let fix = Fix::safe(title, [document.change(edit)], Goal::Keeps).safe_if(is_clear);
    Some(Finding::new(mention.whole.clone(), format!("{problem}.")).advising(fix))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn a_doubtful_import_is_no_error() {
        let fixture = crate::fixture::Fixture::new(
            "//- CLAUDE.md\nSee @gone.md first.\nSee @tsconfig.json too.\nRead @plan.md if it exists.\n\
             Name a page, e.g. @docs/login.md\n@../beside/notes.md\n@~/Team Notes/style.md\n",
        );
        let reports = crate::checks::check_all(&fixture.model, |_| true);
        let levels: Vec<_> = reports
            .iter()
            .flat_map(|report| &report.diagnostics)
            .map(|it| it.level)
            .collect();
        assert_eq!(
            format!("{levels:?}"),
            "[Error, Warning, Info, Info, Warning, Warning]"
        );
    }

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
                CLAUDE.md:1 «@docs/A.md» error[unresolved-import]: `docs/A.md` differs from `docs/a.md` in letter case, so nothing loads. Write `@docs/a.md`.
                  ! Write `@docs/a.md`
                CLAUDE.md:2 «@b.json,» error[unresolved-import]: `,` is read as part of the name, so nothing loads. Put a space after the path.
                  ! Put a space after the path
                CLAUDE.md:2 «@c.md를» error[unresolved-import]: `를` is read as part of the name, so nothing loads. Put a space after the path.
                  ! Put a space after the path
                CLAUDE.md:3 «@my notes/d.md» error[unresolved-import]: The path ends at the space, after `my`, so nothing loads. Write `@my\ notes/d.md`.
                  ! Write `@my\ notes/d.md`
                CLAUDE.md:4 «@docs\e.md» error[unresolved-import]: The path ends at the backslash, after `docs`, so nothing loads. Write `@docs/e.md`.
                  ! Write `@docs/e.md`
                CLAUDE.md:5 «@my%20notes/f.md» error[unresolved-import]: The percent escapes in `my%20notes/f.md` are not decoded, so nothing loads. Write `@my\ notes/f.md`.
                  ! Write `@my\ notes/f.md`
                CLAUDE.md:6 «@/docs/g.md» error[unresolved-import]: `/docs/g.md` is looked up from the root of the disk, so nothing loads. Write `@docs/g.md`.
                  ! Write `@docs/g.md`
                CLAUDE.md:7 «@docs/h» error[unresolved-import]: `docs/h` lacks the extension of `docs/h.md`, so nothing loads. Write `@docs/h.md`.
                  ! Write `@docs/h.md`
                CLAUDE.md:8 «@docs/i.md:12» error[unresolved-import]: An import takes no line number, and no file is named `docs/i.md:12`, so nothing loads. Put a space after the path.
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
                CLAUDE.md:1 «@docs/a.md» error[unresolved-import]: `docs/a.md` does not exist, so nothing loads. It may have moved: there is `guides/a.md`.
                  ? Write `@guides/a.md`
                  ? Create `docs/a.md`
                CLAUDE.md:2 «@./gone» error[unresolved-import]: `gone` does not exist, so nothing loads. Mend the path, create the file or remove the import.
            "#]],
        );
    }

    #[test]
    fn names_another_unicode_form() {
        check(
            "//- CLAUDE.md\n@./café.md\n\
             //- cafe\u{301}.md\nText.\n",
            expect![[r#"
                CLAUDE.md:1 «@./café.md» error[unresolved-import]: The disk spells `café.md` in another Unicode form (composed or decomposed), so nothing loads. Write `@./café.md`.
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
                .claude/CLAUDE.md:3 «@docs/a.md» error[unresolved-import]: `docs/a.md` is looked up from `.claude/`, so nothing loads. Write `@../docs/a.md`.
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
                CLAUDE.md:1 «@A.md» error[unresolved-import]: `A.md` differs from `a.md` in letter case, so nothing loads. No fix is offered: once mended, `a.md` would get `unresolved-import`: `gone.md` does not exist, so nothing loads. Mend the path, create the file or remove the import.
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

    #[test]
    fn packages_handles_and_placeholders() {
        check(
            r#"
//- CLAUDE.md
Use @solana/web3.js and @acme.sh with @fontsource/inter/400.css or @components/Button.tsx here.
Mark it @app.patch("/a") and tell @me@example.org, run curl -d @body.json or read @kit/ui/README.md first.
Write @docs/NNNN_name.md or @log/YYYY-MM-DD.md or @docs/[name].md or @your-file.md now.
Others import this file as @/CLAUDE.md too. Start from @scripts/seed.js always.

- @solana/web3.js
- @notes.local.md
//- package.json
{ "dependencies": { "@kit/ui": "1" } }
//- scripts/build.js
"#,
            expect![[r#"
                CLAUDE.md:4 «@scripts/seed.js» error[unresolved-import]: `scripts/seed.js` does not exist, so nothing loads. Mend the path, create the file or remove the import.
            "#]],
        );
    }

    #[test]
    fn a_typo_or_a_namesake_is_a_guess() {
        check(
            r#"
//- api/CLAUDE.md
@docs/styel.md
@dcos/style.md
@docs/step2.md
@../README.md
//- api/docs/style.md
Text.
//- api/docs/step1.md
Text.
//- api/README.md
Text.
"#,
            expect![[r#"
                api/CLAUDE.md:1 «@docs/styel.md» error[unresolved-import]: `api/docs/styel.md` does not exist, so nothing loads. Did you mean `api/docs/style.md`?
                  ? Write `@docs/style.md`
                  ? Create `api/docs/styel.md`
                api/CLAUDE.md:2 «@dcos/style.md» error[unresolved-import]: `api/dcos/style.md` does not exist, so nothing loads. Did you mean `api/docs/style.md`?
                  ? Write `@docs/style.md`
                  ? Create `api/dcos/style.md`
                api/CLAUDE.md:3 «@docs/step2.md» error[unresolved-import]: `api/docs/step2.md` does not exist, so nothing loads. Mend the path, create the file or remove the import.
                  ? Create `api/docs/step2.md`
                api/CLAUDE.md:4 «@../README.md» error[unresolved-import]: `../README.md` is looked up from `api/`, so nothing loads. Write `@README.md`.
                  ? Write `@README.md`
            "#]],
        );
    }

    #[test]
    fn a_space_in_a_path_outside_the_project() {
        check(
            r#"
//- CLAUDE.md
Read @~/Team Notes/style.md first.
//- ~/Team Notes/style.md
Text.
"#,
            expect![[r#"
                CLAUDE.md:1 «@~/Team Notes/style.md» error[unresolved-import]: The path ends at the space, after `~/Team`, so nothing loads. A space needs a backslash before it.
            "#]],
        );
    }

    #[test]
    fn only_what_is_beside_the_file() {
        check(
            r"
//- .claude/skills/deploy/SKILL.md
---
description: Deploys.
---
Follow @steps.md, @docs/a.md, @gone.md, `@steps.md` and @scripts.
//- .claude/skills/deploy/steps.md
//- .claude/skills/deploy/scripts/push.sh
//- .claude/commands/ship.md
Follow @../../docs/a.md#L1.
//- .claude/agents/review.md
---
name: reviewer
description: Reviews.
---
Follow @../../docs/a.md.
//- docs/a.md
",
            expect![[r#"
                .claude/commands/ship.md:1 «@../../docs/a.md#L1» warning[unresolved-import]: `../../docs/a.md` is looked up from the working directory, not from this file, so nothing loads. Write `docs/a.md`.
                  ? Write `docs/a.md`
                .claude/skills/deploy/SKILL.md:4 «@steps.md» warning[unresolved-import]: `steps.md` is looked up from the working directory, not from this file, so nothing loads. Write `${CLAUDE_SKILL_DIR}/steps.md`.
                  ? Write `${CLAUDE_SKILL_DIR}/steps.md`
            "#]],
        );
    }
}
