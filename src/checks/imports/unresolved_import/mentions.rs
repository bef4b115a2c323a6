//! The part of `unresolved-import` about the `@` mentions of a skill or a command.

use crate::checks::Finding;
use crate::checks::fix::{Fix, Goal};
use crate::checks::intent::guess;
use crate::checks::intent::offers;
use crate::loader::document::Document;
use crate::syntax::references::{Form, Reference};
use crate::syntax::wording::code;
use crate::workspace::paths;

pub fn findings(document: &Document<'_>) -> Vec<Finding> {
    if !offers::is_checked(document) {
        return Vec::new();
    }
    document.references_of(Form::Mention).iter().filter_map(|mention| finding(document, mention)).collect()
}

fn finding(document: &Document<'_>, mention: &Reference) -> Option<Finding> {
    let project = document.project;
    if mention.path.starts_with(['/', '~']) || document.resolve(mention).is_some() {
        return None;
    }
    let beside = paths::join(document.skill_folder(), &mention.path);
    let _node =
        project.tree.node(&beside).filter(|node| project.contains(&node.real) && *node.real != *document.real)?;
    // `@scripts` is a word that happens to name a folder.
    let is_path = project.tree.file(&beside).is_some() || (project.tree.exists(&beside) && mention.path.contains('/'));
    if !is_path {
        return None;
    }
    let problem = format!(
        "{} is looked up from the working directory, not from this file, so nothing loads",
        code(&mention.path)
    );
    let Some(edit) = document.respell(mention, &document.real, &beside) else {
        return Some(Finding::new(mention.whole.clone(), format!("{problem}.")));
    };
    let title = format!("Write {}", code(&edit.text));
    let markdown = document.markdown()?;
    let mut quotations = markdown.code_blocks.iter().chain(&markdown.code_spans).chain(&markdown.comments);
    let is_clear = !quotations.any(|it| it.contains(&mention.span.start)) && guess::is_written_as_path(&mention.path);
    // The files beside a command are other commands.
    let is_clear = is_clear
        && mention.path.contains('/')
        && mention.path.ends_with(".md")
        && !project.is_absent_on_purpose(&document.expected_path(mention)?)
        && document.is_skill()
        && !document.model.is_shared_with_other_tool(&document.real);
    let fix = Fix::safe(title, [document.change(edit)], Goal::Keeps).safe_if(is_clear);
    Some(Finding::new(mention.whole.clone(), format!("{problem}.")).advising(fix))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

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
                .claude/commands/ship.md:1 «@../../docs/a.md#L1» unresolved-import: `../../docs/a.md` is looked up from the working directory, not from this file, so nothing loads. Write `docs/a.md`.
                  ? Write `docs/a.md`
                .claude/skills/deploy/SKILL.md:4 «@steps.md» unresolved-import: `steps.md` is looked up from the working directory, not from this file, so nothing loads. Write `${CLAUDE_SKILL_DIR}/steps.md`.
                  ? Write `${CLAUDE_SKILL_DIR}/steps.md`
            "#]],
        );
    }
}
