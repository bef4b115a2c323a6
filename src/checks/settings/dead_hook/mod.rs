//! One file for each part of a hook that can keep it from running.

mod commands;
mod events;
mod matchers;
#[cfg(test)]
mod tests;

use super::hook_faults;
use crate::checks::{Check, Finding, kinds};
use crate::intent::other_tools;
use crate::model::Document;
use crate::project::Level;
use crate::release::HOOKS_KEY;
use crate::syntax::settings::{SettingsFault, SettingsFile};

pub const CHECK: Check = Check {
    code: "dead-hook",
    level: Level::Warning,
    summary: "A hook, in settings, a plugin or frontmatter, never runs, or reads a variable that is never set.",
    why: "Claude Code carries on without it, so a guard is silently off. The causes: an unknown or misplaced event; a \
          wrong shape; a matcher that can match no tool's name; `if` on an event with no tool; a script that is run \
          directly and has no execute bit (on Windows, in git) or CRLF after `#!`; `$CLAUDE_PROJECT_DIR` unquoted in a \
          path with a space, or never expanded; backslashes in a script's path; in a plugin, a relative script, a \
          subagent's own hooks, or a subagent's name without the prefix; a variable such as `$CLAUDE_TOOL_NAME`, where the input comes as JSON \
          on standard input. An unknown tool is left alone. Mending a misspelled event is unsafe, unless only its \
          letter case or separators differ.",
    bad: "//- .claude/settings.json\n{ \"hooks\": { \"PreToolUse\": [{ \"matcher\": \"Bash(git push*)\", \"hooks\": [\n  \
          { \"type\": \"command\", \"command\": \"npm test\" }\n] }] } }\n",
    good: "//- .claude/settings.json\n{ \"hooks\": { \"PreToolUse\": [{ \"matcher\": \"Bash\", \"hooks\": [\n  \
           { \"type\": \"command\", \"command\": \"npm test\", \"if\": \"Bash(git push*)\" }\n] }] } }\n",
    kinds: kinds::WITH_HOOKS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let Some(file) = document.hooks() else {
        return Vec::new();
    };
    if document.is_subagent() && document.plugin().is_some() {
        return Vec::from_iter(of_plugins_subagent(document, file));
    }
    let is_settings = document.settings().is_some();
    // In settings these void more than hooks, and `invalid-settings` says so.
    let voiding = file.faults.iter().filter_map(|fault| match fault {
        SettingsFault::Hook(malformed) if !is_settings => Some(malformed),
        _ => None,
    });
    let mut findings = Vec::new();
    for malformed in voiding.chain(&file.skipped_hooks) {
        let (span, flaw) = hook_faults::describe(document, malformed);
        let consequence = if malformed.voids_file {
            "none of the hooks here runs"
        } else {
            "Claude Code skips it"
        };
        findings.push(
            Finding::new(span, format!("{flaw}, so {consequence}."))
                .with(hook_faults::mend(document, malformed)),
        );
    }
    findings.extend(events::findings(document, file));
    findings.extend(matchers::findings(document, file));
    findings.extend(commands::findings(document, file));
    if !is_settings && !findings.is_empty() && other_tools::share(document.model, &document.real) {
        for finding in &mut findings {
            finding.fixes = finding
                .fixes
                .drain(..)
                .map(|fix| fix.safe_if(false))
                .collect();
        }
    }
    findings
}

/// [plugin-hook-files]
fn of_plugins_subagent(document: &Document<'_>, file: &SettingsFile) -> Option<Finding> {
    file.hook_groups().next()?;
    let message = "Claude Code runs no hooks of a plugin's subagent. Move them to the plugin's `hooks/hooks.json`.";
    Some(Finding::new(
        document.field(HOOKS_KEY)?.key_span.clone(),
        message,
    ))
}
