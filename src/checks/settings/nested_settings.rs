use crate::checks::{Check, Finding, kinds};
use crate::model::Document;
use crate::project::Level;

pub const CHECK: Check = Check {
    code: "nested-settings",
    level: Level::Info,
    summary: "Settings in a subfolder count only when Claude Code starts there.",
    why: "Unlike `CLAUDE.md`, settings are not picked up as Claude works its way down. Started at the root, it runs none \
          of these hooks; started in the subfolder, none of the root's.",
    bad: "//- backend/.claude/settings.json\n{ \"permissions\": { \"deny\": [\"Read(.env)\"] } }\n",
    good: "//- .claude/settings.json\n{ \"permissions\": { \"deny\": [\"Read(backend/.env)\"] } }\n",
    kinds: kinds::SETTINGS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    finding(document).into_iter().collect()
}

fn finding(document: &Document<'_>) -> Option<Finding> {
    let owner = document.settings_owner()?;
    if *owner == *document.project.root || !document.project.contains(owner) {
        return None;
    }
    let root = document.settings()?.root.as_ref()?;
    let first = root
        .members()
        .iter()
        .find(|member| member.name != "$schema")?;
    let message = format!(
        "These settings count only when Claude Code starts in {}. Move them to the root's `.claude/` if they should hold there.",
        document.folder_name(owner)
    );
    Some(Finding::new(first.name_span.clone(), message))
}
