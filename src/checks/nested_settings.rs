use super::{Check, Finding, Subject};
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "nested-settings",
    level: Level::Info,
    summary: "Settings in a subfolder count only when Claude Code starts there.",
    why: "Unlike `CLAUDE.md`, settings are not picked up as Claude works its way down. Started at the root, it runs none \
          of these hooks; started in the subfolder, none of the root's.",
    bad: "//- backend/.claude/settings.json\n{ \"permissions\": { \"deny\": [\"Read(.env)\"] } }\n",
    good: "//- .claude/settings.json\n{ \"permissions\": { \"deny\": [\"Read(backend/.env)\"] } }\n",
    run,
};

fn run(subject: &Subject<'_>) -> Vec<Finding> {
    finding(subject).into_iter().collect()
}

fn finding(subject: &Subject<'_>) -> Option<Finding> {
    let owner =
        subject.settings_owner().filter(|owner| **owner != *subject.project.root && subject.project.contains(owner))?;
    let first = subject.settings()?.root.as_ref()?.members().iter().find(|member| member.name != "$schema")?;
    let message = format!(
        "These settings count only when Claude Code starts in {}. Move them to the root's `.claude/` if they should hold there.",
        subject.folder_name(owner)
    );
    Some(Finding::new(first.name_span.clone(), message))
}
