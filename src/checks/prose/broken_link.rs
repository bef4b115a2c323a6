use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::checks::files::link_wording;
use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::files::paths;
use crate::intent::imports::guess;
use crate::intent::imports::placeholders::is_placeholder;
use crate::intent::sentence::Sentence;
use crate::intent::tracing::Tracer;
use crate::intent::{nearest, vocabulary};
use crate::model::references::dead_links;
use crate::model::{Document, DocumentKind, Resolution};
use crate::project::Level;
use crate::release;
use crate::syntax::references::links;
use crate::syntax::{Base, Form, Reference, Role};
use crate::text::Edit;
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "broken-link",
    level: Level::Warning,
    summary: "A relative Markdown link leads to nothing.",
    why: "Claude follows links when it needs them, and wastes a turn on a dead one. A target that git ignores, that is \
          outside the project, or that is found from a folder above is left alone, and so are placeholders and web \
          addresses. A fix is unsafe if it picks a file that only has the same or a similar name. A skill, a command or a \
          subagent may be written for other projects, so there a link or a `${CLAUDE_SKILL_DIR}/` path is reported only if \
          its first folder exists, it is in `references/`, `scripts/` or `assets/`, or it is a bare `.md` name.",
    bad: "//- CLAUDE.md\nSee the [runbook](docs/runbook.md).\n//- docs/ops/runbook.md\nRestart it.\n",
    good: "//- CLAUDE.md\nSee the [runbook](docs/ops/runbook.md).\n//- docs/ops/runbook.md\nRestart it.\n",
    kinds: kinds::PROSE,
    run,
};

/// Where a skill keeps the files that come with it.
const BUNDLE_FOLDERS: [&str; 3] = ["references", "scripts", "assets"];
/// How far from a path the words of its line are read.
const BYTES_SEARCHED: usize = 60;

fn run(document: &Document<'_>) -> Vec<Finding> {
    let is_memory = matches!(
        document.kind,
        DocumentKind::MemoryIndex | DocumentKind::MemoryTopic
    );
    if !is_memory && document.prose().is_none() {
        return Vec::new();
    }
    let tracer = Tracer::new(document);
    let links = document
        .all_references()
        .filter(|it| it.role == Role::Links || (it.is_bundled() && it.role == Role::Attaches));
    let is_lesson = shows_plugin_files(document);
    links
        .filter(|link| !is_lesson || link.base != Base::Plugin)
        .filter_map(|link| finding(document, &tracer, link))
        .collect()
}

/// Whether it has `${CLAUDE_PLUGIN_ROOT}` in a block of JSON, Markdown or the like, and so tells how to write a plugin.
fn shows_plugin_files(document: &Document<'_>) -> bool {
    let of_plugin = document
        .all_references()
        .filter(|it| it.base == Base::Plugin && it.role != Role::Runs);
    let mut blocks = of_plugin.filter_map(|it| document.markdown()?.code_block_at(it.span.start));
    blocks.any(|block| {
        let language = document.text()[block.clone()]
            .trim_start()
            .trim_start_matches(['`', '~']);
        ["json", "yaml", "markdown", "md"]
            .iter()
            .any(|it| language.starts_with(it))
    })
}

fn finding(document: &Document<'_>, tracer: &Tracer<'_>, link: &Reference) -> Option<Finding> {
    let project = document.project;
    let path = &link.path;
    let wanted = document.expected(link)?;
    // A look into an ignored folder would put a watch on it.
    if project.is_absent_on_purpose(&wanted) {
        return None;
    }
    if !path.contains(['/', '.'])
        || document.resolve(link) != Resolution::Missing
        || is_call(document.text(), link)
    {
        return None;
    }
    // Beside a file of the user's, a path may be meant from any project.
    let is_users = !project.contains(&document.real) && document.kind.has_imports();
    if is_users || (document.kind.is_offer() && !is_meant_for_here(document, link)) {
        return None;
    }
    let respelled = guess::locate(project, document.resolver().starts(link.base)[0], path);
    // A skill may be about to write a file of its own, which must not then replace another.
    let is_certain = !link.is_bundled()
        && respelled
            .as_ref()
            .is_some_and(|(file, lookup)| guess::is_same_file(document, path, file, *lookup));
    if !is_certain && is_placeholder(path) {
        return None;
    }
    if let Some(dead) = dead_links::on_way_to(project, &wanted) {
        let is_reported_itself =
            Document::open(document.model, &wanted).is_some_and(|it| it.is_entry());
        if is_reported_itself {
            return None;
        }
        let message = format!(
            "{} is reached through {}.",
            document.name(&wanted),
            link_wording::describe(&dead)
        );
        return Some(Finding::new(link.whole.clone(), message));
    }
    let meant = respelled
        .map(|(file, _)| file)
        .or_else(|| similar_file(document, path, &wanted));
    if meant.is_none() && is_web_address(document, path) {
        return None;
    }
    let (problem, today) = match tracer.reference(link) {
        Some(whereabouts) => (whereabouts.evidence, whereabouts.today),
        None => (format!("{} does not exist", document.name(&wanted)), None),
    };
    if !is_certain && let Some(today) = today {
        let fix = relink(document, link, &wanted, &today).map(|(_, fix)| fix.safe_if(false));
        return Some(Finding::new(link.whole.clone(), format!("{problem}.")).with(fix));
    }
    let Some((mended, fix)) = meant.and_then(|file| relink(document, link, &wanted, &file)) else {
        let advice = if link.is_bundled() {
            "Add the file, or mend the path"
        } else {
            "Mend or remove the link"
        };
        return Some(Finding::new(
            link.whole.clone(),
            format!("{problem}. {advice}."),
        ));
    };
    Some(
        Finding::new(link.whole.clone(), format!("{problem}. There is {mended}."))
            .with([fix.safe_if(is_certain && release::has_known_extension(path))]),
    )
}

/// The new destination, and the fix that writes it.
fn relink(
    document: &Document<'_>,
    link: &Reference,
    old: &Path,
    new: &Path,
) -> Option<(String, Fix)> {
    let edit = document.resolver().respell(link, old, new)?;
    let mended = code(&edit.text);
    let label = relabel(document, link, old, new, &edit.text);
    let changes = label
        .into_iter()
        .chain([edit])
        .map(|edit| document.change(edit));
    Some((
        mended.clone(),
        Fix::safe(format!("Link to {mended}"), changes, Goal::Keeps),
    ))
}

/// A text that is the link's own path follows it.
fn relabel(
    document: &Document<'_>,
    link: &Reference,
    old: &Path,
    new: &Path,
    destination: &str,
) -> Option<Edit> {
    let text = document.text();
    let label = document
        .references(Role::Labels)
        .take_while(|label| label.span.start < link.span.start)
        .last()?;
    let Reference {
        span, whole, path, ..
    } = label;
    if text[whole.end..link.span.start].trim_matches(['`', '*', '_', '<']) != "](" {
        return None;
    }
    let spelled = if *path == link.path {
        percent_decode_str(destination)
            .decode_utf8_lossy()
            .into_owned()
    } else if label.is_bare() && old.ends_with(label.plain_path()) {
        paths::name(new).to_owned()
    } else if old.ends_with(label.plain_path()) {
        document.project.show(new)
    } else {
        return None;
    };
    Some(Edit::replace(span.clone(), spelled))
}

/// `handlers[name](request.body)`
fn is_call(text: &str, link: &Reference) -> bool {
    if link.path.contains('/') || release::has_known_extension(&link.path) {
        return false;
    }
    let Some((before_label, _)) = text[..link.whole.start].rsplit_once('[') else {
        return false;
    };
    before_label.ends_with(|c: char| c.is_ascii_alphanumeric())
}

fn is_web_address(document: &Document<'_>, path: &str) -> bool {
    let first = path.split('/').next().unwrap_or(path);
    links::may_start_with_host(path)
        && document
            .find(&Reference::new(Form::Link, 0..0, first))
            .is_none()
}

/// A file whose name is a slip away, or else the only one of this name.
fn similar_file(document: &Document<'_>, path: &str, wanted: &Path) -> Option<PathBuf> {
    if let Some(file) = nearest::file(document.project, &document.real, wanted) {
        return Some(file);
    }
    // The last part of an address is no reason to look for a file.
    if path.contains('/') && is_web_address(document, path) {
        return None;
    }
    moved_file(document, path)
}

/// Where the file is now, if there is only one candidate.
fn moved_file(document: &Document<'_>, path: &str) -> Option<PathBuf> {
    if !document.project.contains(&document.real) {
        return None;
    }
    let mut candidates = guess::moved(document.project, path);
    if candidates.len() == 1 {
        candidates.pop()
    } else {
        None
    }
}

/// The paths in a skill, a command or a subagent may be those of another project.
fn is_meant_for_here(document: &Document<'_>, reference: &Reference) -> bool {
    if (reference.is_bundled() && is_written_to(document, reference))
        || (!reference.is_bundled() && is_found_from_link(document, reference))
    {
        return false;
    }
    let path = reference.path.trim_start_matches("./");
    let downward = path.trim_start_matches("../");
    let Some((first, _)) = downward.split_once('/') else {
        return path.ends_with(".md") && downward == path;
    };
    let first_folder = &path[..path.len() - downward.len() + first.len()];
    let starts = [document.folder(), document.skill_folder()]
        .into_iter()
        .chain(
            document
                .plugin_folder()
                .filter(|_| reference.base == Base::Plugin),
        )
        .chain(document.working_folders());
    let exists = starts
        .map(|start| paths::join(start, first_folder))
        .any(|it| document.project.tree.folder(&it).is_some());
    exists || BUNDLE_FOLDERS.contains(&first_folder)
}

/// Claude knows a linked skill by the path of the link, and works in the folder that holds its `.claude`.
fn is_found_from_link(document: &Document<'_>, link: &Reference) -> bool {
    let folders = document
        .model
        .offers_of(&document.real)
        .map(|offer| paths::parent(&offer.path));
    folders
        .chain(document.working_folders())
        .any(|it| document.project.tree.exists(&paths::join(it, &link.path)))
}

/// Whether the skill makes the file, or knows that it may be missing.
fn is_written_to(document: &Document<'_>, reference: &Reference) -> bool {
    let Sentence { before, after, .. } =
        Sentence::within(document.text(), &reference.whole, BYTES_SEARCHED);
    let before = before.trim_start_matches(['>', ' ']);
    before.contains("> ")
        || before.contains("--out")
        || vocabulary::WRITING.are_in(before)
        || vocabulary::EXISTS.are_in(after)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn only_what_must_be_there() {
        check(
            r"
//- api/CLAUDE.md
[a](Docs/a.md#x) [b](gone.md) [c](top.md:3) [d](url) [e](https://x.y/z.md) [f](../../out.md) [g](dist/x.html) `[h](no.md)`
//- .gitignore
dist
//- api/docs/a.md
Text.
//- top.md
Text.
",
            expect![[r#"
                api/CLAUDE.md:1 «Docs/a.md#x» warning[broken-link]: `api/Docs/a.md` does not exist. There is `docs/a.md`.
                  ! Link to `docs/a.md`
                api/CLAUDE.md:1 «gone.md» warning[broken-link]: `api/gone.md` does not exist. Mend or remove the link.
                //- api/CLAUDE.md
                [a](docs/a.md#x) [b](gone.md) [c](top.md:3) [d](url) [e](https://x.y/z.md) [f](../../out.md) [g](dist/x.html) `[h](no.md)`
            "#]],
        );
    }

    #[test]
    fn addresses_placeholders_and_guesses() {
        check(
            r#"
//- packages/api/CLAUDE.md
[a](python.org) [b](docs.rs/serde) [c](adr/NNNN_name.md) [d](your-file.md) handlers[name](request.body)
[e](notes.org) [f](../README.md) [g](docs/styel.md)
//- packages/api/README.md
Text.
//- packages/api/docs/notes.org
Text.
//- packages/api/docs/style.md
Text.
"#,
            expect![[r#"
                packages/api/CLAUDE.md:2 «notes.org» warning[broken-link]: `packages/api/notes.org` does not exist. There is `docs/notes.org`.
                  ? Link to `docs/notes.org`
                packages/api/CLAUDE.md:2 «../README.md» warning[broken-link]: `packages/README.md` does not exist. There is `README.md`.
                  ? Link to `README.md`
                packages/api/CLAUDE.md:2 «docs/styel.md» warning[broken-link]: `packages/api/docs/styel.md` does not exist. There is `docs/style.md`.
                  ? Link to `docs/style.md`
            "#]],
        );
    }

    #[test]
    fn a_text_that_is_the_path_follows_it() {
        check(
            "//- CLAUDE.md\nSee [`Lib/money.ts`](Lib/money.ts), [Money.ts](lib/Money.ts) and [the type](Lib/money.ts).\n//- lib/money.ts\n",
            expect![[r#"
                CLAUDE.md:1 «Lib/money.ts» warning[broken-link]: `Lib/money.ts` does not exist. There is `lib/money.ts`.
                  ! Link to `lib/money.ts`
                CLAUDE.md:1 «lib/Money.ts» warning[broken-link]: `lib/Money.ts` does not exist. There is `lib/money.ts`.
                  ! Link to `lib/money.ts`
                CLAUDE.md:1 «Lib/money.ts» warning[broken-link]: `Lib/money.ts` does not exist. There is `lib/money.ts`.
                  ! Link to `lib/money.ts`
                //- CLAUDE.md
                See [`lib/money.ts`](lib/money.ts), [money.ts](lib/money.ts) and [the type](lib/money.ts).
            "#]],
        );
    }

    #[test]
    fn only_what_is_meant_for_here() {
        check(
            r"
//- .claude/skills/deploy/SKILL.md
---
description: Deploys.
---
[a](references/gone.md) [b](forms.md) [c](docs/gone.md) [d](../gone/SKILL.md)
[e](docs/a.md) [f](adr/0001.md) [g](logo.png) [h]({name}.md)
Run `${CLAUDE_SKILL_DIR}/scripts/Push.sh` and ${CLAUDE_SKILL_DIR}/scripts/gone.sh.
Run ${CLAUDE_SKILL_DIR}/scripts/<name>.sh > ${CLAUDE_SKILL_DIR}/scripts/out.log

```md
[i](references/gone.md)
```
//- .claude/skills/deploy/scripts/push.sh
//- docs/a.md
",
            expect![[r#"
                .claude/skills/deploy/SKILL.md:4 «references/gone.md» warning[broken-link]: `.claude/skills/deploy/references/gone.md` does not exist. Mend or remove the link.
                .claude/skills/deploy/SKILL.md:4 «forms.md» warning[broken-link]: `.claude/skills/deploy/forms.md` does not exist. Mend or remove the link.
                .claude/skills/deploy/SKILL.md:4 «docs/gone.md» warning[broken-link]: `.claude/skills/deploy/docs/gone.md` does not exist. Mend or remove the link.
                .claude/skills/deploy/SKILL.md:6 «${CLAUDE_SKILL_DIR}/scripts/Push.sh» warning[broken-link]: `.claude/skills/deploy/scripts/Push.sh` does not exist. There is `scripts/push.sh`.
                  ? Link to `scripts/push.sh`
                .claude/skills/deploy/SKILL.md:6 «${CLAUDE_SKILL_DIR}/scripts/gone.sh» warning[broken-link]: `.claude/skills/deploy/scripts/gone.sh` does not exist. Add the file, or mend the path.
            "#]],
        );
    }
}
