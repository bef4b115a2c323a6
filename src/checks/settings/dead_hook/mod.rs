//! One file for each part of a hook that can keep it from running.

mod commands;
mod events;
mod matchers;
#[cfg(test)]
mod tests;

use super::hook_faults;
use crate::checks::{Check, Finding, kinds};
use crate::model::Document;
use crate::project::Level;

pub const CHECK: Check = Check {
    code: "dead-hook",
    level: Level::Warning,
    summary: "A hook never runs, or reads a variable that is never set.",
    why: "Claude Code carries on without it, so a guard is silently off. The causes: an unknown or misplaced event; a \
          wrong shape; a matcher that can match no tool's name; `if` on an event with no tool; a script that is run \
          directly and has no execute bit (on Windows, in git) or CRLF after `#!`; `$CLAUDE_PROJECT_DIR` unquoted in a \
          path with a space, or never expanded; a variable such as `$CLAUDE_TOOL_NAME`, where the input comes as JSON \
          on standard input. An unknown tool is left alone. Mending a misspelled event is unsafe, unless only its \
          letter case or separators differ.",
    bad: "//- .claude/settings.json\n{ \"hooks\": { \"PreToolUse\": [{ \"matcher\": \"Bash(git push*)\", \"hooks\": [\n  \
          { \"type\": \"command\", \"command\": \"npm test\" }\n] }] } }\n",
    good: "//- .claude/settings.json\n{ \"hooks\": { \"PreToolUse\": [{ \"matcher\": \"Bash\", \"hooks\": [\n  \
           { \"type\": \"command\", \"command\": \"npm test\", \"if\": \"Bash(git push*)\" }\n] }] } }\n",
    kinds: kinds::SETTINGS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let (Some(settings), Some(_)) = (document.settings(), document.settings_owner()) else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for malformed in &settings.skipped_hooks {
        let (span, flaw) = hook_faults::describe(document, malformed);
        let finding = Finding::new(span, format!("{flaw}, so Claude Code skips it."));
        findings.push(finding.with(hook_faults::mend(document, malformed)));
    }
    findings.extend(events::findings(document, settings));
    findings.extend(matchers::findings(document, settings));
    findings.extend(commands::findings(document, settings));
    findings
}
