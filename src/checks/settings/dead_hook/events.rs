//! Events that are unknown, misplaced or repeated, and `if` where no tool is called.

use crate::checks::settings::hook_faults::respelled;
use crate::checks::{Finding, Fix, Goal};
use crate::intent::{nearest, vocabulary};
use crate::model::Document;
use crate::release::{HOOK_EVENTS, HOOK_TOOL_EVENTS, HOOKS_KEY, JsonType};
use crate::syntax::Json;
use crate::syntax::limits::EXAMINED;
use crate::syntax::settings::hook_shape::is_blank;
use crate::syntax::settings::json::Member;
use crate::syntax::settings::{SettingsFault, SettingsFile};
use crate::text::Edit;
use crate::text::wording::code;

pub fn findings(document: &Document<'_>, settings: &SettingsFile) -> Vec<Finding> {
    let Some(root) = &settings.root else {
        return Vec::new();
    };
    let is_open = |member: &&Member| !is_blank(&member.value) && !voids_file(settings, member);
    let mut findings: Vec<Finding> = root
        .members()
        .iter()
        .take(EXAMINED)
        .filter(is_open)
        .filter(|_| !document.is_offer())
        .filter_map(misplaced)
        .collect();
    // A manifest may have a list of objects. One in a shape of its own is one mistake.
    for hooks in root
        .get(HOOKS_KEY)
        .filter(|_| document.plugin_file().is_some())
        .into_iter()
        .flat_map(Json::items)
    {
        let mut strangers = hooks
            .members()
            .iter()
            .filter(|it| is_open(it) && !HOOK_EVENTS.contains(&it.name.as_str()));
        findings.extend(strangers.find_map(|member| unknown(document, hooks, member)));
    }
    if let Some(hooks) = root.get(HOOKS_KEY) {
        for member in hooks.members().iter().take(EXAMINED).filter(is_open) {
            if HOOK_EVENTS.contains(&member.name.as_str()) {
                findings.extend(repeated(hooks, member));
            } else {
                findings.extend(unknown(document, hooks, member));
            }
        }
    }
    findings.extend(
        settings
            .hook_groups()
            .flat_map(|(event, group)| conditions(event, group))
            .take(EXAMINED),
    );
    findings
}

/// Then `invalid-settings` reports it.
fn voids_file(settings: &SettingsFile, member: &Member) -> bool {
    let whole = member.name_span.start..member.value.span.end;
    let is_event = HOOK_EVENTS.contains(&member.name.as_str());
    settings.faults.iter().any(|fault| match fault {
        SettingsFault::Hook(it) if is_event => it.span == member.name_span,
        SettingsFault::Hook(it) => {
            whole.contains(&it.span.start)
                || (it.span.contains(&whole.start) && member.name != HOOKS_KEY)
        }
        SettingsFault::Syntax { .. } | SettingsFault::Value(_) => false,
    })
}

fn misplaced(member: &Member) -> Option<Finding> {
    let name = member.name.as_str();
    let is_like_hooks = name != HOOKS_KEY
        && [HOOKS_KEY, "hook"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(name));
    let holds_events = is_like_hooks
        && HOOK_EVENTS
            .iter()
            .any(|event| member.value.get(event).is_some());
    if !holds_events && !HOOK_EVENTS.contains(&name) {
        return None;
    }
    let message = "Claude Code reads events only inside `hooks`, so these hooks never run.";
    Some(Finding::new(member.name_span.clone(), message))
}

fn repeated(hooks: &Json, member: &Member) -> Option<Finding> {
    if hooks.get(&member.name)?.span == member.value.span {
        return None;
    }
    let message = format!(
        "A later `{}` replaces this one, so these hooks never run. Join the two lists.",
        member.name
    );
    Some(Finding::new(member.name_span.clone(), message))
}

fn unknown(document: &Document<'_>, hooks: &Json, member: &Member) -> Option<Finding> {
    // JSON has no comments, so people write them as keys, and switch a key off by its name.
    let is_remark = !member.name.starts_with(char::is_alphabetic)
        || vocabulary::REMARKS.are_part_of(&member.name);
    if is_remark
        || member.value.has_type(JsonType::Boolean)
        || member.value.has_type(JsonType::Number)
    {
        return None;
    }
    let problem = format!(
        "{} is not an event, so these hooks never run.",
        code(&member.name)
    );
    let Some(meant) = nearest::among(&member.name, HOOK_EVENTS, |_| 1) else {
        return Some(Finding::new(member.name_span.clone(), problem));
    };
    let finding = Finding::new(
        member.name_span.clone(),
        format!("{problem} Did you mean `{meant}`?"),
    );
    // Of two equal keys only the last would count.
    if hooks.get(meant).is_some() {
        return Some(finding);
    }
    let change = document.change(Edit::replace(
        member.name_span.clone(),
        respelled(document, &member.name_span, meant),
    ));
    let fix = Fix::safe(format!("Write `{meant}`"), [change], Goal::Keeps);
    let spellings = hooks
        .members()
        .iter()
        .filter(|it| nearest::is_respelling(&it.name, meant));
    Some(
        finding.with([
            fix.safe_if(nearest::is_respelling(&member.name, meant) && spellings.count() == 1)
        ]),
    )
}

fn conditions(event: &str, group: &Json) -> Vec<Finding> {
    if HOOK_TOOL_EVENTS.contains(&event) || !HOOK_EVENTS.contains(&event) {
        return Vec::new();
    }
    let conditions = group
        .get(HOOKS_KEY)
        .into_iter()
        .flat_map(Json::items)
        .filter_map(|hook| hook.get("if"));
    let written =
        conditions.filter(|condition| condition.as_str().is_some_and(|it| !it.is_empty()));
    let message =
        format!("`if` tests a call of a tool, and `{event}` has none, so this hook never runs.");
    written
        .map(|condition| Finding::new(condition.span.clone(), &message))
        .collect()
}
