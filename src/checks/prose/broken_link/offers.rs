//! The part of `broken-link` about skills, commands and subagents, whose paths may be those of another project.

use crate::checks::Finding;
use crate::checks::fix::{Fix, Goal};
use crate::checks::intent::placeholders::is_placeholder;
use crate::checks::intent::{guess, typos};
use crate::loader::document::Document;
use crate::syntax::references::{Form, Reference};
use crate::syntax::vocabulary;
use crate::syntax::wording::code;
use crate::workspace::paths;

/// Where a skill keeps the files that come with it.
const BUNDLE_FOLDERS: [&str; 3] = ["references", "scripts", "assets"];
/// How far from a path the words of its line are read.
const BYTES_SEARCHED: usize = 60;

/// The links that must lead somewhere in this project.
pub fn links(document: &Document<'_>) -> Vec<Reference> {
    // Most have no link, and then need not be parsed.
    if !document.text().contains("](") {
        return Vec::new();
    }
    let mut links = document.references_of(Form::Link);
    links.retain(|link| is_meant_for_here(document, link) && !is_found_from_link(document, link));
    links
}

fn is_meant_for_here(document: &Document<'_>, reference: &Reference) -> bool {
    let path = reference.path.trim_start_matches("./");
    let downward = path.trim_start_matches("../");
    let Some((first, _)) = downward.split_once('/') else { return path.ends_with(".md") && downward == path };
    let first_folder = &path[..path.len() - downward.len() + first.len()];
    let starts = [document.folder(), document.skill_folder()].into_iter().chain(document.working_folders());
    let exists =
        starts.map(|start| paths::join(start, first_folder)).any(|it| document.project.tree.folder(&it).is_some());
    exists || BUNDLE_FOLDERS.contains(&first_folder)
}

/// Claude knows a linked skill by the path of the link, and works in the folder that holds its `.claude`.
fn is_found_from_link(document: &Document<'_>, link: &Reference) -> bool {
    let folders = document.model.offers_of(&document.real).map(|offer| paths::parent(&offer.path));
    folders.chain(document.working_folders()).any(|it| document.project.tree.exists(&paths::join(it, &link.path)))
}

pub fn of_skill_path(document: &Document<'_>, reference: &Reference) -> Option<Finding> {
    let (project, wanted) = (document.project, document.expected_path(reference)?);
    if document.resolve(reference).is_some() || !project.contains(&wanted) || project.is_absent_on_purpose(&wanted) {
        return None;
    }
    let respelled = guess::locate(project, document.skill_folder(), &reference.path).map(|(file, _)| file);
    let is_excused = is_placeholder(&reference.path) || is_written_to(document, reference);
    if is_excused || !is_meant_for_here(document, reference) {
        return None;
    }
    let problem = format!("{} does not exist", document.name(&wanted));
    let meant = respelled.or_else(|| typos::mend_file(project, &document.real, &wanted));
    let Some(edit) = meant.and_then(|file| document.respell(reference, &document.real, &file)) else {
        return Some(Finding::new(reference.whole.clone(), format!("{problem}. Add the file, or mend the path.")));
    };
    let mended = code(&edit.text);
    // The skill may be about to write this file, which must not then replace another.
    let fix = Fix::guess(format!("Write {mended}"), [document.change(edit)], Goal::Keeps);
    Some(Finding::new(reference.whole.clone(), format!("{problem}. There is {mended}.")).with([fix]))
}

/// Whether the skill makes the file, or knows that it may be missing.
fn is_written_to(document: &Document<'_>, reference: &Reference) -> bool {
    let text = document.text();
    let near = text.floor_char_boundary(reference.whole.start.saturating_sub(BYTES_SEARCHED));
    let far = text.floor_char_boundary(reference.whole.end + BYTES_SEARCHED);
    let before = text[near..reference.whole.start].rsplit('\n').next().unwrap_or("").trim_start_matches(['>', ' ']);
    let after = text[reference.whole.end..far].split('\n').next().unwrap_or("");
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
                .claude/skills/deploy/SKILL.md:4 «references/gone.md» broken-link: `.claude/skills/deploy/references/gone.md` does not exist. Mend or remove the link.
                .claude/skills/deploy/SKILL.md:4 «forms.md» broken-link: `.claude/skills/deploy/forms.md` does not exist. Mend or remove the link.
                .claude/skills/deploy/SKILL.md:4 «docs/gone.md» broken-link: `.claude/skills/deploy/docs/gone.md` does not exist. Mend or remove the link.
                .claude/skills/deploy/SKILL.md:6 «${CLAUDE_SKILL_DIR}/scripts/Push.sh» broken-link: `.claude/skills/deploy/scripts/Push.sh` does not exist. There is `scripts/push.sh`.
                  ? Write `scripts/push.sh`
                .claude/skills/deploy/SKILL.md:6 «${CLAUDE_SKILL_DIR}/scripts/gone.sh» broken-link: `.claude/skills/deploy/scripts/gone.sh` does not exist. Add the file, or mend the path.
            "#]],
        );
    }
}
