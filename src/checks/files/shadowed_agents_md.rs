use std::path::Path;

use crate::checks::fix::{Fix, Goal};
use crate::checks::{Check, Finding, Input, kinds};
use crate::loader::document::Document;
use crate::loader::visit::{Entry, Scope, Skip, Visit};
use crate::release::{AGENTS_MD, CLAUDE_MD, LOCAL_MD};
use crate::syntax::wording::{self, code};
use crate::syntax::{Edit, Span, imports, is_space, lines, trimmed};
use crate::workspace::change::Change;
use crate::workspace::config::Level;
use crate::workspace::paths;

pub const CHECK: Check = Check {
    code: "shadowed-agents-md",
    level: Level::Warning,
    summary: "An `AGENTS.md` that is meant to load does not, because there is a `CLAUDE.md`.",
    why: "Claude Code reads `AGENTS.md` only where no `CLAUDE.md` or `CLAUDE.local.md` loads at launch. This is reported \
          when a `CLAUDE.md` only mentions it, when only a `CLAUDE.local.md` turns it off, and once for all nested ones \
          that have no `CLAUDE.md` beside them.",
    bad: "//- CLAUDE.md\nSee AGENTS.md for the rules.\n//- AGENTS.md\nBe brief.\n",
    good: "//- CLAUDE.md\n@AGENTS.md\n//- AGENTS.md\nBe brief.\n",
    kinds: kinds::INSTRUCTIONS,
    reads: &[Input::Index, Input::CompanionText],
    run,
};

const MOST_LISTED: usize = 10;

fn run(document: &Document<'_>) -> Vec<Finding> {
    let finding =
        match document.visit.filter(|it| it.entry == Entry::ClaudeMd && it.via.is_none() && it.is_of_project()) {
            Some(visit) if document.markdown().is_some() => link_as_text(document).or_else(|| shadows(document, visit)),
            _ => stranded(document),
        };
    finding.into_iter().collect()
}

/// Where git cannot make links, it checks one out as a file that holds the target's name.
fn link_as_text(document: &Document<'_>) -> Option<Finding> {
    let span = trimmed(document.text(), 0..document.text().len());
    let name = Some(&document.text()[span.clone()])
        .filter(|it| it.ends_with(".md") && !it.contains(is_space) && !it.starts_with('@'))?;
    let target = document
        .project
        .tree
        .file(&paths::join(document.folder(), name))
        .filter(|it| document.project.contains(&it.real))?;
    let import = format!("@{}", imports::spell(name)?);
    let message = format!(
        "This file holds only the name {}, which does not load. It may be a link that git checked out as text: set `core.symlinks`, or write {}.",
        code(name),
        code(&import)
    );
    let fix = Fix::possible(
        format!("Write {}", code(&import)),
        [document.change(Edit::replace(span.clone(), import))],
        Goal::Loads(target.real.to_path_buf()),
    );
    document.model.loading(&target.real).is_none().then(|| Finding::new(span, message).with([fix]))
}

fn shadows(document: &Document<'_>, own: &Visit) -> Option<Finding> {
    let model = document.model;
    let near =
        own.folder.as_ref().map_or_else(|| model.launch().iter().collect(), |folder| model.nested_down_to(folder));
    let is_lost = |it: &&Visit| {
        it.folder == own.folder && matches!(it.outcome, Err(Skip::Shadowed(_))) && model.loading(&it.real).is_none()
    };
    let agents = near.into_iter().filter(is_lost).find(|it| document.project.contains(&it.path))?;
    let source = document.project.tree.source(&agents.real).filter(|it| !it.markdown().content.is_empty())?;
    let name = document.name(&agents.path);
    let (span, cause) = if own.scope == Scope::Local {
        agents.is_skipped(&Skip::Shadowed(own.path.clone())).then_some(())?;
        (document.first_line(), format!("This file turns {name} off for you, while it loads for everyone else"))
    } else {
        let (mine, theirs) = (&document.markdown()?.statements, &source.markdown().statements);
        let keys: rustc_hash::FxHashSet<u64> = mine.iter().map(|it| it.key).collect();
        let is_copy = source.text == document.text()
            || 2 * theirs.iter().filter(|it| keys.contains(&it.key)).count() > theirs.len();
        (
            mention(document, &agents.real).filter(|_| !is_copy)?,
            format!("{name} does not load: this file turns it off, and only mentions it"),
        )
    };
    let import = format!("@{}", imports::spell(&paths::relative(document.folder(), &agents.path))?);
    let text = document.text();
    let edit = Edit::insert(text.len(), lines::appended(text, &format!("{}{import}", lines::ending(text))));
    let fix = Fix::certain(format!("Import {name}"), [document.change(edit)], Goal::Loads(agents.real.to_path_buf()));
    // A file with rules of its own may mention the other one only to keep the two in step.
    let is_pointer = document.markdown()?.content.size.lines < source.markdown().content.size.lines.max(MOST_LISTED);
    Some(Finding::new(span, format!("{cause}. Add a line with {}.", code(&import))).with([fix.certain_if(is_pointer)]))
}

/// The first place that names this `AGENTS.md`, unless it is an import gone wrong, which has its own diagnostic.
fn mention(document: &Document<'_>, agents: &Path) -> Option<Span> {
    let (text, markdown) = (document.text(), document.markdown()?);
    let is_within = |spans: &[Span], at: usize| spans.iter().any(|span| span.contains(&at));
    let mut found = None;
    for (at, _) in text.match_indices(AGENTS_MD).filter(|(at, _)| *at >= markdown.body_start()) {
        let start = text[..at].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "/._-*~>".contains(c)).len();
        let start = at - text[start..at].trim_start_matches(['*', '_', '>']).len();
        let path = &text[start..at + AGENTS_MD.len()];
        let is_named = path == AGENTS_MD
            || [document.folder(), &document.project.root].iter().any(|it| paths::join(it, path) == agents);
        if !is_named || is_aside(text, at) || is_within(&markdown.code_blocks, at) || is_within(&markdown.comments, at)
        {
            continue;
        }
        if text[..start].ends_with('@') && !is_within(&markdown.code_spans, at) {
            return None;
        }
        found.get_or_insert(start..at + AGENTS_MD.len());
    }
    found
}

/// A line about keeping the two files in step, or a table that lists the name among others, points nowhere.
fn is_aside(text: &str, at: usize) -> bool {
    let line = text[lines::line_at(text, at)].to_lowercase();
    let is_upkeep =
        line.contains("claude.md") && ["update", "sync", "mirror", "identical"].iter().any(|it| line.contains(it));
    is_upkeep || (line.starts_with('|') && !line.contains("agents.md)") && !line.contains('@'))
}

fn stranded(document: &Document<'_>) -> Option<Finding> {
    let project = document.project;
    let shadow = document.entries().find_map(|visit| match &visit.outcome {
        Err(Skip::Shadowed(shadow)) if visit.folder.is_some() && paths::name(shadow) != LOCAL_MD => Some(shadow),
        _ => None,
    })?;
    let is_wanted = |it: &&Path| {
        let has_claude_md = project.tree.node(&it.with_file_name(CLAUDE_MD)).is_some();
        let is_checked = paths::below(&project.root, it).is_some_and(|it| !project.config.excludes(&it));
        !has_claude_md && is_checked && !project.is_sample(it) && !document.model.loader.settings.excludes.matches(it)
    };
    let all: Vec<&Path> =
        document.model.entire()?.stranded_agents_files().iter().map(|it| &**it).filter(is_wanted).collect();
    all.first().filter(|first| **first == document.path)?;
    let (verb, each) = if all.len() == 1 { ("does", "it") } else { ("do", "each") };
    let message = format!(
        "{} {verb} not load, because {} turns off every `AGENTS.md`. Put a `CLAUDE.md` with `@AGENTS.md` beside {each}.",
        wording::list(all.iter().map(|it| document.name(it)), MOST_LISTED),
        document.name(shadow)
    );
    let changes = all.iter().map(|it| Change::Create(it.with_file_name(CLAUDE_MD), format!("@{}\n", paths::name(it))));
    let fix =
        Fix::possible(format!("Create a `CLAUDE.md` beside {each}"), changes, Goal::Loads(document.real.to_path_buf()));
    Some(Finding::new(document.first_line(), message).with([fix]))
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
//- web/AGENTS.md
Text.
//- templates/AGENTS.md
Text.
",
            expect![[r#"
                CLAUDE.md:1 «AGENTS.md» shadowed-agents-md: `AGENTS.md` does not load: this file turns it off, and only mentions it. Add a line with `@AGENTS.md`.
                  ! Import `AGENTS.md`
                api/AGENTS.md:1 «Text.» shadowed-agents-md: `api/AGENTS.md` and `web/AGENTS.md` do not load, because `CLAUDE.md` turns off every `AGENTS.md`. Put a `CLAUDE.md` with `@AGENTS.md` beside each.
                  ? Create a `CLAUDE.md` beside each
                //- CLAUDE.md
                Read `AGENTS.md` first.

                @AGENTS.md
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
                CLAUDE.local.md:1 «Mine.» shadowed-agents-md: This file turns `AGENTS.md` off for you, while it loads for everyone else. Add a line with `@AGENTS.md`.
                  ! Import `AGENTS.md`
                //- CLAUDE.local.md
                Mine.

                @AGENTS.md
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
                CLAUDE.md:1 «AGENTS.md» shadowed-agents-md: This file holds only the name `AGENTS.md`, which does not load. It may be a link that git checked out as text: set `core.symlinks`, or write `@AGENTS.md`.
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
}
