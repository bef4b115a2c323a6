use rustc_hash::FxHashSet;

use crate::checks::{Check, Finding};
use crate::files::paths;
use crate::model::offers::names::is_plain_name;
use crate::model::{Document, DocumentKind};
use crate::project::Level;
use crate::release::SKILL_MD;
use crate::syntax::Base;
use crate::text::Span;
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "unlinked-skill",
    level: Level::Info,
    summary: "Instructions name a skill that is only in `.agents/skills/`, where Claude Code does not look.",
    why: "Other tools find it there, and Claude is never offered it. A link from `.claude/skills/` serves them all. \
          A skill that the instructions name by its path is left alone, since Claude can read that.",
    bad: "//- CLAUDE.md\nUse the `tides` skill.\n//- .agents/skills/tides/SKILL.md\n---\ndescription: Reads the tables.\n---\n",
    good: "//- CLAUDE.md\nUse the `tides` skill.\n//- .claude/skills/tides/SKILL.md\n---\ndescription: Reads the tables.\n---\n",
    kinds: &[DocumentKind::Instructions, DocumentKind::ImportedProse],
    run,
};

/// [agents-folder, agents-folder-linked]
const SHARED_SKILLS: &str = ".agents/skills";

fn run(document: &Document<'_>) -> Vec<Finding> {
    let project = document.project;
    let folder = paths::join(&project.root, SHARED_SKILLS);
    let names = project.tree.list(&folder);
    let Some(markdown) = document
        .prose()
        .filter(|_| !names.is_empty() && project.contains(&document.real))
    else {
        return Vec::new();
    };
    let text = document.text();
    let is_unlinked = |name: &str| {
        let is_there = names.iter().any(|it| it == name)
            && project.tree.exists(&folder.join(name).join(SKILL_MD));
        let is_offered = || {
            document
                .model
                .offers()
                .iter()
                .any(|it| it.name.rsplit(':').next() == Some(name))
        };
        is_there && is_plain_name(name) && !is_offered() && !text.contains(SHARED_SKILLS)
    };
    let invoked = document
        .all_references()
        .filter(|it| it.base == Base::Skills)
        .map(|it| &it.span);
    let mut seen = FxHashSet::default();
    let mut unlinked: Vec<&Span> = markdown.code_spans.iter().chain(invoked).collect();
    unlinked
        .retain(|span| seen.insert(&text[(*span).clone()]) && is_unlinked(&text[(*span).clone()]));
    let Some(&first) = unlinked.first() else {
        return Vec::new();
    };
    let name = &text[first.clone()];
    let others = match unlinked.len() - 1 {
        0 => String::new(),
        more => format!(", and for {more} more"),
    };
    let link = code(format!(
        "ln -s ../../{SHARED_SKILLS}/{name} .claude/skills/{name}"
    ));
    let message = format!(
        "Claude Code does not look in `{SHARED_SKILLS}/`, so it is not offered {}. Make a link for it{others}: {link}.",
        code(name)
    );
    vec![Finding::new(first.clone(), message)]
}
