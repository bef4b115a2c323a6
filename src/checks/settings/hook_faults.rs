//! What is wrong with a hook and how to mend it, where the consequence decides which diagnostic says so.

use crate::checks::{Fix, Goal};
use crate::model::Document;
use crate::release::{COMMAND_HOOK_TYPES, JsonType};
use crate::syntax::settings::hook_shape::{Flaw, Malformed};
use crate::syntax::settings::hooks::Hook;
use crate::syntax::shell::scripts::PROJECT_VARIABLE;
use crate::text::wording::{self, code};
use crate::text::{Edit, Span, lines, trimmed};

/// The first line of what is malformed, and the flaw as the start of a sentence.
pub fn describe(document: &Document<'_>, malformed: &Malformed) -> (Span, String) {
    let flaw = match malformed.flaw {
        Flaw::WrongType { key, wanted } => format!("`{key}` must be {}", wanted.name()),
        Flaw::NotAnObject => "This entry must be an object".to_owned(),
        Flaw::Lacks { key } => format!("This hook has no `{key}`"),
        Flaw::NoHooksList => "This entry has no inner `hooks` list".to_owned(),
        Flaw::NotAmong { key, allowed } => {
            format!(
                "`{key}` must be one of {}",
                wording::list(allowed.iter().map(code), allowed.len())
            )
        }
        Flaw::TimeoutNotPositive => "`timeout` must be above 0".to_owned(),
        Flaw::EventOutsideHooks { event } => {
            format!("`{event}` must stand directly in the top-level `hooks`")
        }
        Flaw::GroupOutsideEvent => {
            "These hooks must be in the list of an event in the top-level `hooks`".to_owned()
        }
    };
    let Span { start, end } = malformed.span;
    let first_line = start..end.min(lines::line_at(document.text(), start).end);
    (first_line, flaw)
}

pub fn mend(document: &Document<'_>, malformed: &Malformed) -> Option<Fix> {
    let span = malformed.span.clone();
    let written: serde_json::Value = serde_json::from_str(&document.text()[span.clone()]).ok()?;
    let mended = match malformed.flaw {
        Flaw::Lacks { key: "type" } if written["command"].is_string() => {
            // Any other key, such as `_type` or `enabled`, may be meant to switch the hook off.
            let mut keys = written.as_object()?.keys();
            let is_plain = keys.all(|key| COMMAND_HOOK_TYPES.iter().any(|(known, _)| known == key));
            return Some(add_type(document, span).safe_if(is_plain));
        }
        Flaw::WrongType {
            wanted: JsonType::Number,
            ..
        } => written.as_str()?.parse::<u32>().ok()?.to_string(),
        Flaw::WrongType {
            wanted: JsonType::Boolean,
            ..
        } => written.as_str()?.parse::<bool>().ok()?.to_string(),
        Flaw::WrongType { key: "matcher", .. } => {
            let names: Vec<&str> = written
                .as_array()?
                .iter()
                .map(|name| name.as_str())
                .collect::<Option<_>>()?;
            // An empty matcher matches every tool.
            if names.concat().is_empty() {
                return None;
            }
            serde_json::Value::from(names.join("|")).to_string()
        }
        _ => return None,
    };
    let title = format!("Write {}", code(&mended));
    Some(Fix::safe(
        title,
        [document.change(Edit::replace(span, mended))],
        Goal::AppliesSettings,
    ))
}

/// A word in place of the string at `span`, in quotes if that has any. YAML may do without.
pub fn respelled(document: &Document<'_>, span: &Span, word: &str) -> String {
    let is_quoted = document.text()[span.clone()].starts_with(['"', '\'']);
    if is_quoted {
        format!("\"{word}\"")
    } else {
        word.to_owned()
    }
}

/// The new key is laid out as the first one is.
fn add_type(document: &Document<'_>, hook: Span) -> Fix {
    let first_key = trimmed(document.text(), hook.start + 1..hook.end).start;
    let gap = &document.text()[hook.start + 1..first_key];
    let change = document.change(Edit::insert(
        first_key,
        format!("\"type\": \"command\",{gap}"),
    ));
    Fix::safe(
        "Add `\"type\": \"command\"`",
        [change],
        Goal::AppliesSettings,
    )
}

/// Whether the shell would split `$CLAUDE_PROJECT_DIR` in this checkout.
pub fn has_space_in_project_path(document: &Document<'_>) -> bool {
    document
        .settings_owner()
        .is_some_and(|folder| folder.to_string_lossy().contains([' ', '\t']))
}

/// The first `$CLAUDE_PROJECT_DIR` of a hook that the shell splits at spaces, and the fix that quotes them all.
pub fn unquoted_project_variable(document: &Document<'_>, hook: &Hook<'_>) -> Option<(Span, Fix)> {
    /// Each is found in the file from the start of the string.
    const MOST: usize = 20;
    let unquoted = hook
        .expansions()
        .into_iter()
        .filter(|(it, is_split)| *is_split && it.name == &PROJECT_VARIABLE[1..]);
    let spans: Vec<Span> = unquoted
        .take(MOST)
        .map(|(it, _)| hook.command.span_of(document.text(), it.span))
        .collect();
    let quote = |span: &Span| {
        let quoted = format!("\\\"{}\\\"", &document.text()[span.clone()]);
        document.change(Edit::replace(span.clone(), quoted))
    };
    let fix = Fix::safe(
        format!("Quote `{PROJECT_VARIABLE}`"),
        spans.iter().map(quote),
        Goal::Keeps,
    );
    // In quotes, the `~` of `${CLAUDE_PROJECT_DIR:-~/app}` would be a name.
    let is_plain = spans
        .iter()
        .all(|span| !document.text()[span.clone()].contains(['~', '*', '\\', '\'']));
    Some((spans.first()?.clone(), fix.safe_if(is_plain)))
}
