//! What makes Claude Code drop a JSON file, and how to mend it.

use super::hook_faults;
use crate::checks::{Fix, Goal};
use crate::intent::nearest;
use crate::model::Document;
use crate::release::JsonType;
use crate::release::shapes::Wanted;
use crate::syntax::Json;
use crate::syntax::settings::SettingsFault;
use crate::syntax::settings::shape::WrongValue;
use crate::text::wording::code;
use crate::text::{Edit, Span};

/// Its place, the start of a sentence about it, and its fix.
pub fn describe(
    document: &Document<'_>,
    root: Option<&Json>,
    fault: &SettingsFault,
) -> (Span, String, Option<Fix>) {
    match fault {
        SettingsFault::Syntax { span, reason } => {
            let fix = root.and_then(|root| remove_trailing_commas(document, root));
            (
                span.clone(),
                format!("This is not strict JSON ({})", code(reason)),
                fix,
            )
        }
        SettingsFault::Value(wrong) => (wrong.span.clone(), wrong.demand(), mend(document, wrong)),
        SettingsFault::Hook(malformed) => {
            let (span, flaw) = hook_faults::describe(document, malformed);
            (span, flaw, hook_faults::mend(document, malformed))
        }
    }
}

fn remove_trailing_commas(document: &Document<'_>, root: &Json) -> Option<Fix> {
    let mut commas = Vec::new();
    collect_trailing_commas(document.text(), root, &mut commas);
    let title = match commas.len() {
        0 => return None,
        1 => "Remove the trailing comma",
        _ => "Remove the trailing commas",
    };
    let changes = commas
        .into_iter()
        .map(|comma| document.change(Edit::replace(comma, "")));
    Some(Fix::safe(title, changes, Goal::AppliesSettings))
}

fn collect_trailing_commas(text: &str, json: &Json, commas: &mut Vec<Span>) {
    let children = || {
        json.items()
            .iter()
            .chain(json.members().iter().map(|member| &member.value))
    };
    for child in children() {
        collect_trailing_commas(text, child, commas);
    }
    let Some(last) = children().next_back() else {
        return;
    };
    let rest = text[last.span.end..json.span.end].trim_start();
    if rest.starts_with(',') {
        let comma = json.span.end - rest.len();
        commas.push(comma..comma + 1);
    }
}

fn mend(document: &Document<'_>, wrong: &WrongValue) -> Option<Fix> {
    let written = &document.text()[wrong.span.clone()];
    let string = written.strip_prefix('"')?.strip_suffix('"')?;
    let (mended, is_safe) = match wrong.wanted {
        Wanted::Is(JsonType::Boolean) | Wanted::Either(JsonType::Boolean, _) => {
            (string.parse::<bool>().ok()?.to_string(), true)
        }
        Wanted::Is(JsonType::Strings) => (format!("[{written}]"), true),
        // A mode that has never been in force may grant much.
        Wanted::Word(words) => (
            format!("\"{}\"", nearest::among(string, words.split(' '), |_| 1)?),
            false,
        ),
        // Another tool may read the same manifest.
        Wanted::Paths(ending, _)
            if string.starts_with(char::is_alphanumeric) && string.ends_with(ending) =>
        {
            (format!("\"./{string}\""), false)
        }
        _ => return None,
    };
    let title = format!("Write {}", code(&mended));
    let change = document.change(Edit::replace(wrong.span.clone(), mended));
    Some(Fix::safe(title, [change], Goal::AppliesSettings).safe_if(is_safe))
}
