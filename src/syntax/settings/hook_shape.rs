//! The hooks that Claude Code refuses for their shape or their place, and whether it then refuses the whole file.

use super::json::Member;
use crate::release::{self, HOOK_EVENTS, HOOK_GUARD_EVENTS, HOOKS_KEY, JsonType};
use crate::syntax::limits::EXAMINED;
use crate::syntax::{Json, JsonValue};
use crate::text::Span;

#[derive(Debug)]
pub struct Malformed {
    pub span: Span,
    pub flaw: Flaw,
    /// Claude Code would rather drop the file than run without what may be a guard [hook-shape-guard, hook-void-*].
    pub voids_file: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    WrongType {
        key: &'static str,
        wanted: JsonType,
    },
    NotAnObject,
    Lacks {
        key: &'static str,
    },
    NoHooksList,
    NotAmong {
        key: &'static str,
        allowed: &'static [&'static str],
    },
    TimeoutNotPositive,
    EventOutsideHooks {
        event: &'static str,
    },
    GroupOutsideEvent,
}

/// The first so many of those that void the file, and of the others.
pub fn malformed(text: &str, root: &Json) -> Vec<Malformed> {
    let mut search = HookSearch {
        text,
        found: Vec::new(),
    };
    if let Some(hooks) = root.get(HOOKS_KEY) {
        search.events(hooks);
    }
    for member in root.members_in_effect() {
        let name = member.name.as_str();
        if name != HOOKS_KEY && !release::SETTINGS_WITH_FREE_KEYS.contains(&name) {
            search.stray_member(member);
        }
    }
    let (voiding, skipped): (Vec<_>, Vec<_>) =
        search.found.into_iter().partition(|it| it.voids_file);
    voiding
        .into_iter()
        .take(EXAMINED)
        .chain(skipped.into_iter().take(EXAMINED))
        .collect()
}

/// The same, of objects that each map events to their hooks.
pub fn malformed_events<'a>(
    text: &str,
    objects: impl IntoIterator<Item = &'a Json>,
) -> Vec<Malformed> {
    let mut search = HookSearch {
        text,
        found: Vec::new(),
    };
    objects.into_iter().for_each(|events| search.events(events));
    search.found.truncate(EXAMINED);
    search.found
}

/// Whether a value holds nothing, as `null` and `[]` do.
pub fn is_blank(json: &Json) -> bool {
    matches!(json.value, JsonValue::Null)
        || (json.has_type(JsonType::Array) && json.items().is_empty())
}

struct HookSearch<'a> {
    text: &'a str,
    found: Vec<Malformed>,
}

impl HookSearch<'_> {
    fn add(&mut self, span: &Span, flaw: Flaw, voids_file: bool) {
        self.found.push(Malformed {
            span: span.clone(),
            flaw,
            voids_file,
        });
    }

    fn events(&mut self, hooks: &Json) {
        if is_blank(hooks) {
            return;
        }
        if !hooks.has_type(JsonType::Object) {
            let holds_objects = hooks
                .items()
                .iter()
                .any(|item| item.has_type(JsonType::Object));
            return self.add(
                &hooks.span,
                Flaw::WrongType {
                    key: HOOKS_KEY,
                    wanted: JsonType::Object,
                },
                holds_objects,
            );
        }
        if is_group(hooks) {
            return self.add(&hooks.span, Flaw::GroupOutsideEvent, true);
        }
        for member in hooks.members_in_effect() {
            match HOOK_EVENTS.iter().find(|event| **event == member.name) {
                Some(event) => self.groups(event, &member.value),
                // The groups of an unknown event are only skipped.
                None if member.value.has_type(JsonType::Array) => {}
                None => self.stray(&member.value),
            }
        }
    }

    fn groups(&mut self, event: &'static str, groups: &Json) {
        let is_guard = HOOK_GUARD_EVENTS.contains(&event);
        if !groups.has_type(JsonType::Array) && !is_blank(groups) {
            return self.add(
                &groups.span,
                Flaw::WrongType {
                    key: event,
                    wanted: JsonType::Array,
                },
                is_guard,
            );
        }
        for group in groups.items() {
            for member in group.members() {
                self.stray_guard(member);
            }
            if let Some((span, flaw)) = flaw_of_group(group) {
                self.add(span, flaw, is_guard);
                continue;
            }
            for hook in group.get(HOOKS_KEY).into_iter().flat_map(Json::items) {
                if let Some((span, flaw)) = flaw_of_hook(self.text, hook) {
                    self.add(span, flaw, is_guard);
                }
            }
        }
    }

    /// Looks for what may be a guard in a place where no hooks are read.
    fn stray(&mut self, json: &Json) {
        if is_group(json) {
            return self.add(&json.span, Flaw::GroupOutsideEvent, true);
        }
        for item in json.items() {
            self.stray(item);
        }
        for member in json.members_in_effect() {
            self.stray_member(member);
        }
    }

    fn stray_member(&mut self, member: &Member) {
        if HOOK_EVENTS.contains(&member.name.as_str()) {
            self.stray_guard(member);
        } else {
            self.stray(&member.value);
        }
    }

    fn stray_guard(&mut self, member: &Member) {
        let Some(event) = HOOK_GUARD_EVENTS
            .into_iter()
            .find(|event| *event == member.name)
        else {
            return;
        };
        if !is_blank(&member.value) {
            self.add(&member.name_span, Flaw::EventOutsideHooks { event }, true);
        }
    }
}

fn is_group(json: &Json) -> bool {
    let is_hook = |item: &Json| item.get("type").is_some() || item.get(HOOKS_KEY).is_some();
    json.get(HOOKS_KEY)
        .is_some_and(|hooks| hooks.items().iter().any(is_hook))
}

fn flaw_of_group(group: &Json) -> Option<(&Span, Flaw)> {
    if !group.has_type(JsonType::Object) {
        return Some((&group.span, Flaw::NotAnObject));
    }
    if group.get(HOOKS_KEY).is_none() {
        return Some((&group.span, Flaw::NoHooksList));
    }
    wrong_type(
        group,
        &[("matcher", JsonType::String), (HOOKS_KEY, JsonType::Array)],
    )
}

fn flaw_of_hook<'a>(text: &str, hook: &'a Json) -> Option<(&'a Span, Flaw)> {
    if !hook.has_type(JsonType::Object) {
        return Some((&hook.span, Flaw::NotAnObject));
    }
    let Some(kind) = hook.get("type") else {
        return Some((&hook.span, Flaw::Lacks { key: "type" }));
    };
    let Some(needed) = kind.as_str().and_then(release::keys_needed_by_hook) else {
        return Some((
            &kind.span,
            Flaw::NotAmong {
                key: "type",
                allowed: &release::HOOK_TYPES,
            },
        ));
    };
    if let Some(key) = needed.iter().find(|key| hook.get(key).is_none()) {
        return Some((&hook.span, Flaw::Lacks { key }));
    }
    if kind.as_str() == Some("command") {
        flaw_of_command(text, hook)
    } else {
        None
    }
}

fn flaw_of_command<'a>(text: &str, hook: &'a Json) -> Option<(&'a Span, Flaw)> {
    if let Some(wrong) = wrong_type(hook, release::COMMAND_HOOK_TYPES) {
        return Some(wrong);
    }
    if let Some(shell) = hook.get("shell")
        && !shell
            .as_str()
            .is_some_and(|name| release::HOOK_SHELLS.contains(&name))
    {
        return Some((
            &shell.span,
            Flaw::NotAmong {
                key: "shell",
                allowed: &release::HOOK_SHELLS,
            },
        ));
    }
    let timeout = hook.get("timeout")?;
    let seconds: f64 = text[timeout.span.clone()].parse().ok()?;
    if seconds > 0.0 {
        None
    } else {
        Some((&timeout.span, Flaw::TimeoutNotPositive))
    }
}

fn wrong_type<'a>(
    object: &'a Json,
    types: &[(&'static str, JsonType)],
) -> Option<(&'a Span, Flaw)> {
    for &(key, wanted) in types {
        if let Some(value) = object.get(key)
            && !value.has_type(wanted)
        {
            return Some((&value.span, Flaw::WrongType { key, wanted }));
        }
    }
    None
}
