use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::files::reads::{self, Read};
use crate::files::{Change, paths};
use crate::intent::attitude::{self, Attitude};
use crate::intent::{places, sentence};
use crate::intent::{statements, vocabulary};
use crate::model::Target;
use crate::model::{Document, EntryPoint, Model, Scope, Skip, Visit};
use crate::project::Level;
use crate::release::PLUGIN_FOLDER;
use crate::release::{AGENTS_MD, CLAUDE_MD, LOCAL_MD, SKILL_MD};
use crate::syntax::limits::EXAMINED;
use crate::syntax::markdown::imports;
use crate::syntax::{Import, Markdown, Source};
use crate::text::wording::{self, code};
use crate::text::{Edit, Span, is_space, lines, trimmed};

pub const CHECK: Check = Check {
    code: "shadowed-agents-md",
    level: Level::Warning,
    summary: "An `AGENTS.md` that is meant to load does not, because there is a `CLAUDE.md`.",
    why: "Claude Code reads `AGENTS.md` only where no `CLAUDE.md` or `CLAUDE.local.md` loads at launch. This is reported \
          when a `CLAUDE.md` only mentions it, when only a `CLAUDE.local.md` turns it off, and once for all nested ones \
          that have no `CLAUDE.md` beside them. A mention that rejects the file or leaves it to other tools does not count, \
          nor does a file inside a skill, or one that governs no code and that the root does not name. The fix is unsafe, since only the author knows whether the file should load.",
    bad: "//- CLAUDE.md\nSee AGENTS.md for the rules.\n//- AGENTS.md\nBe brief.\n",
    good: "//- CLAUDE.md\n@AGENTS.md\n//- AGENTS.md\nBe brief.\n",
    kinds: kinds::INSTRUCTIONS,
    run,
};

const MOST_LISTED: usize = 10;

fn run(document: &Document<'_>) -> Vec<Finding> {
    let finding = match (document.visit, document.markdown()) {
        (Some(visit), Some(markdown)) if is_project_claude_md(visit) => {
            link_as_text(document).or_else(|| shadows(document, markdown, visit))
        }
        _ => stranded(document),
    };
    finding.into_iter().collect()
}

fn is_project_claude_md(visit: &Visit) -> bool {
    visit.entry == EntryPoint::ClaudeMd && visit.via.is_none() && visit.is_of_project()
}

/// Where git cannot make links, it checks one out as a file that holds the target's name.
fn link_as_text(document: &Document<'_>) -> Option<Finding> {
    let span = trimmed(document.text(), 0..document.text().len());
    let name = &document.text()[span.clone()];
    if !name.ends_with(".md") || name.contains(is_space) || name.starts_with('@') {
        return None;
    }
    let target = document
        .project
        .tree
        .file(&paths::join(document.folder(), name))?;
    if !document.project.contains(&target.real) || document.model.loading(&target.real).is_some() {
        return None;
    }
    let problem = format!(
        "This file holds only the name {}, which does not load.",
        code(name)
    );
    if document.project.is_link_as_text(document.path) {
        let advice =
            "Git has checked a link out as text: set `core.symlinks`, and check it out again.";
        return Some(Finding::new(span, format!("{problem} {advice}")));
    }
    let import = format!("@{}", imports::spell(name)?);
    let title = format!("Write {}", code(&import));
    let change = document.change(Edit::replace(span.clone(), import));
    let fix = Fix::manual(title, [change], Goal::Loads(target.real.to_path_buf()));
    Some(
        Finding::new(
            span,
            format!("{problem} It may be a link that was copied as text."),
        )
        .advising(fix),
    )
}

/// The document turns off the `AGENTS.md` of its own folder.
fn shadows(document: &Document<'_>, markdown: &Markdown, own: &Visit) -> Option<Finding> {
    let agents = shadowed_beside(document, own)?;
    let source = document.project.tree.source(&agents.real)?;
    if source.markdown().content.is_empty() {
        return None;
    }
    let name = document.name(&agents.path);
    let text = document.text();
    let named = document
        .references_to(&agents.real)
        .take(EXAMINED)
        .map(|it| &it.span);
    let in_prose = named
        .filter(|span| markdown.code_block_at(span.start).is_none() && !is_aside(text, span.start));
    let mentions: Vec<(&Span, Attitude)> = in_prose
        .map(|span| (span, attitude::towards(text, span)))
        .collect();
    if mentions
        .iter()
        .any(|(_, stance)| *stance == Attitude::Unwanted)
    {
        return None;
    }
    let (span, cause) = if own.scope == Scope::Local {
        if !agents.is_skipped(&Skip::Shadowed(own.path.clone())) {
            return None;
        }
        (
            document.first_line(),
            format!("This file turns {name} off for you, while it loads for everyone else"),
        )
    } else {
        if is_copy_of(document, &source) {
            return None;
        }
        // An import gone wrong has its own diagnostic.
        let mut attempts = markdown
            .mentions
            .iter()
            .map(|it| it.span.clone())
            .chain(markdown.imports.iter().map(Import::word));
        if attempts.any(|span| text[span].contains(AGENTS_MD)) {
            return None;
        }
        let span = mentions
            .iter()
            .find(|(_, stance)| *stance == Attitude::Open)?
            .0
            .clone();
        (
            span,
            format!("{name} does not load: this file turns it off, and only mentions it"),
        )
    };
    let import = format!(
        "@{}",
        imports::spell(&paths::relative(document.folder(), &agents.path))?
    );
    let edit = Edit::insert(
        text.len(),
        lines::appended(text, &format!("{}{import}", lines::ending(text))),
    );
    let fix = Fix::guess(
        format!("Import {name}"),
        [document.change(edit)],
        Goal::Loads(agents.real.to_path_buf()),
    );
    Some(
        Finding::new(span, format!("{cause}."))
            .caused_by("a `CLAUDE.md` that does not import the `AGENTS.md` beside it")
            .advising_in(format!("Add a line with {}", code(&import)), fix),
    )
}

/// The project's `AGENTS.md` that would load together with `own`, and loads no other way.
fn shadowed_beside<'a>(document: &Document<'a>, own: &Visit) -> Option<&'a Visit> {
    let model = document.model;
    let visits = match &own.folder {
        Some(folder) => model.nested_down_to(folder),
        None => model.launch().iter().collect(),
    };
    visits.into_iter().find(|visit| {
        visit.folder == own.folder
            && matches!(visit.outcome, Err(Skip::Shadowed(_)))
            && model.loading(&visit.real).is_none()
            && document.project.contains(&visit.path)
    })
}

/// Whether the document repeats more than half of what the `AGENTS.md` says.
fn is_copy_of(document: &Document<'_>, agents: &Source) -> bool {
    let own: FxHashSet<u64> = statements::in_document(document)
        .iter()
        .map(|statement| statement.key)
        .collect();
    let theirs = statements::of(agents);
    let repeated = theirs
        .iter()
        .filter(|statement| own.contains(&statement.key))
        .count();
    agents.text == document.text() || 2 * repeated > theirs.len()
}

/// A line about keeping the two files in step, or a table that lists the name among others, points nowhere.
fn is_aside(text: &str, at: usize) -> bool {
    let line = text[lines::line_at(text, at)].to_lowercase();
    let is_upkeep = line.contains("claude.md") && vocabulary::UPKEEP.are_in(&line);
    let is_plain_table_row =
        line.starts_with('|') && !line.contains("agents.md)") && !line.contains('@');
    is_upkeep || is_plain_table_row
}

/// The nested `AGENTS.md` files with no `CLAUDE.md` beside them. The first one is reported for all.
fn stranded(document: &Document<'_>) -> Option<Finding> {
    let shadow = document.entries().find_map(|visit| match &visit.outcome {
        Err(Skip::Shadowed(shadow))
            if visit.folder.is_some() && paths::name(shadow) != LOCAL_MD =>
        {
            Some(shadow)
        }
        _ => None,
    })?;
    let whole = document.model.entire()?;
    let StrandedFiles(files) =
        &*whole.memo(&whole.project().root, || stranded_files(document, whole));
    if files.first().is_none_or(|first| **first != *document.path) {
        return None;
    }
    let (verb, each) = if files.len() == 1 {
        ("does", "it")
    } else {
        ("do", "each")
    };
    let message = format!(
        "{} {verb} not load: since there is a {}, Claude Code reads no `AGENTS.md` by itself.",
        wording::list(files.iter().map(|file| document.name(file)), MOST_LISTED),
        document.name(shadow)
    );
    let changes = files.iter().map(|file| {
        Change::Create(
            file.with_file_name(CLAUDE_MD),
            format!("@{}\n", paths::name(file)),
        )
    });
    let title = format!("Create a `CLAUDE.md` beside {each}");
    let goal = Goal::Uncovers(files.iter().map(|it| it.to_path_buf()).collect());
    let fix = Fix::guess(title, changes, goal);
    let advice = format!("Put a `CLAUDE.md` with `@AGENTS.md` beside {each}");
    Some(Finding::new(document.first_line(), message).advising_in(advice, fix))
}

struct StrandedFiles(Vec<Arc<Path>>);

fn stranded_files(document: &Document<'_>, whole: &Model) -> StrandedFiles {
    let is_alone = |visits: &[Visit]| {
        !visits
            .iter()
            .any(|it| it.entry == EntryPoint::ClaudeMd && it.loads())
    };
    let alone = whole
        .nested()
        .filter(|(_, visits)| is_alone(visits))
        .flat_map(|(_, visits)| visits);
    let shadowed = alone
        .filter(|visit| matches!(visit.outcome, Err(Skip::Shadowed(_))))
        .map(|visit| visit.real.clone());
    StrandedFiles(
        shadowed
            .filter(|file| whole.loading(file).is_none() && needs_claude_md(document, file))
            .collect(),
    )
}

fn needs_claude_md(document: &Document<'_>, agents: &Path) -> bool {
    let project = document.project;
    let has_claude_md = project
        .tree
        .node(&agents.with_file_name(CLAUDE_MD))
        .is_some();
    let is_checked =
        paths::below(&project.root, agents).is_some_and(|name| !project.config.excludes(&name));
    let excludes = &document.model.loader.settings.excludes;
    !has_claude_md
        && is_checked
        && !project.is_sample(agents)
        && !excludes.matches(agents)
        && !is_in_skill(document, agents)
        && (governs_code(document, agents) || is_named_at_launch(document, agents))
        && !only_imports_what_loads(document, agents)
}

/// A persona, the payload of a plugin and the setup of another tool govern none.
fn governs_code(document: &Document<'_>, agents: &Path) -> bool {
    let project = document.project;
    let folder = paths::parent(agents);
    let is_hidden = project
        .show(folder)
        .split('/')
        .any(|name| name.starts_with('.'));
    !is_hidden
        && !project.tree.exists(&folder.join(PLUGIN_FOLDER))
        && places::is_source(project, folder)
}

fn is_named_at_launch(document: &Document<'_>, agents: &Path) -> bool {
    reads::note(|| Some(Read::Word(AGENTS_MD.to_lowercase())));
    let path = document.project.show(agents);
    let mut sources = document.model.launch().iter().filter_map(|it| {
        document
            .project
            .tree
            .source(&it.real)
            .filter(|_| it.loads())
    });
    sources.any(|it| sentence::has_whole_path(&it.text, &path))
}

fn only_imports_what_loads(document: &Document<'_>, agents: &Path) -> bool {
    let Some(source) = document.project.tree.source(agents) else {
        return false;
    };
    let targets = document.model.loader.targets(agents, &source);
    let loads = |it: &Target| {
        it.file()
            .is_some_and(|file| document.model.loading(&file.real).is_some())
    };
    source
        .text
        .split_whitespace()
        .all(|word| word.starts_with('@'))
        && targets.iter().all(loads)
}

/// Such a file is an asset, which the skill has Claude read when it is needed.
fn is_in_skill(document: &Document<'_>, file: &Path) -> bool {
    let project = document.project;
    let mut folders = file
        .ancestors()
        .skip(1)
        .take_while(|it| **it != *project.root && project.contains(it));
    folders.any(|folder| project.tree.file(&folder.join(SKILL_MD)).is_some())
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn mentioned() {
        check(
            r"
//- CLAUDE.md
Read `AGENTS.md` first.
//- AGENTS.md
Text.
//- api/AGENTS.md
Text.
//- api/a.go
//- web/AGENTS.md
Text.
//- web/a.ts
//- templates/AGENTS.md
Text.
",
            expect![[r#"
                CLAUDE.md:1 «AGENTS.md» warning[shadowed-agents-md]: `AGENTS.md` does not load: this file turns it off, and only mentions it. Add a line with `@AGENTS.md`.
                  ? Import `AGENTS.md`
                api/AGENTS.md:1 «Text.» warning[shadowed-agents-md]: `api/AGENTS.md` and `web/AGENTS.md` do not load: since there is a `CLAUDE.md`, Claude Code reads no `AGENTS.md` by itself. Put a `CLAUDE.md` with `@AGENTS.md` beside each.
                  ? Create a `CLAUDE.md` beside each
            "#]],
        );
    }

    #[test]
    fn by_a_local_file() {
        check(
            r"
//- CLAUDE.local.md
Mine.
//- .gitignore
CLAUDE.local.md
//- AGENTS.md
Text.
",
            expect![[r#"
                CLAUDE.local.md:1 «Mine.» warning[shadowed-agents-md]: This file turns `AGENTS.md` off for you, while it loads for everyone else. Add a line with `@AGENTS.md`.
                  ? Import `AGENTS.md`
            "#]],
        );
    }

    #[test]
    fn a_link_checked_out_as_text() {
        check(
            r"
//- CLAUDE.md
AGENTS.md
//- AGENTS.md
Text.
",
            expect![[r#"
                CLAUDE.md:1 «AGENTS.md» warning[shadowed-agents-md]: This file holds only the name `AGENTS.md`, which does not load. It may be a link that was copied as text. Write `@AGENTS.md`.
                  ? Write `@AGENTS.md`
            "#]],
        );
    }

    #[test]
    fn two_files_on_purpose() {
        check(
            r"
//- CLAUDE.md
Keep CLAUDE.md and AGENTS.md in sync.
//- AGENTS.md
Text.
",
            expect![[""]],
        );
    }

    #[test]
    fn not_meant_for_claude() {
        for text in [
            "Do not read AGENTS.md: it is for other tools.",
            "Codex reads AGENTS.md.",
        ] {
            check(
                &format!("//- CLAUDE.md\n{text}\n//- AGENTS.md\nText.\n"),
                expect![[""]],
            );
        }
    }

    #[test]
    fn a_mention_in_doubt_gets_an_unsafe_fix() {
        check(
            "//- CLAUDE.md\nNever copy from AGENTS.md.\n//- AGENTS.md\nText.\n",
            expect![[r#"
                CLAUDE.md:1 «AGENTS.md» warning[shadowed-agents-md]: `AGENTS.md` does not load: this file turns it off, and only mentions it. Add a line with `@AGENTS.md`.
                  ? Import `AGENTS.md`
            "#]],
        );
    }

    #[test]
    fn an_asset_of_a_skill() {
        check(
            "//- CLAUDE.md\nBe brief.\n//- skills/charts/SKILL.md\nDraw.\n//- skills/charts/more/AGENTS.md\nText.\n",
            expect![[""]],
        );
    }

    #[test]
    fn only_one_that_governs_code_or_is_named() {
        check(
            "//- CLAUDE.md\nFor pages, follow `docs/AGENTS.md`.\n//- docs/AGENTS.md\nShort sentences.\n\
             //- crew/tester/AGENTS.md\nYou test.\n//- crew/tester/VOICE.md\n//- .codex/AGENTS.md\nHi.\n//- .codex/a.toml\n\
             //- kit/AGENTS.md\nHi.\n//- kit/.claude-plugin/plugin.json\n{ \"name\": \"kit\" }\n\
             //- web/AGENTS.md\n@../CLAUDE.md\n//- web/a.ts\n//- api/AGENTS.md\nWrap errors.\n//- api/main.go\n",
            expect![[r#"
                api/AGENTS.md:1 «Wrap errors.» warning[shadowed-agents-md]: `api/AGENTS.md` and `docs/AGENTS.md` do not load: since there is a `CLAUDE.md`, Claude Code reads no `AGENTS.md` by itself. Put a `CLAUDE.md` with `@AGENTS.md` beside each.
                  ? Create a `CLAUDE.md` beside each
            "#]],
        );
    }
}
