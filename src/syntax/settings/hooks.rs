//! The hooks of a settings file or of a frontmatter.

use crate::release::{HOOKS_KEY, JsonType};
use crate::syntax::Json;
use crate::syntax::shell::scripts::{self, Script};
use crate::syntax::shell::{Expansion, variables};

/// Each entry of an event's list, which holds a matcher and hooks, with the name of the event.
pub fn groups(root: &Json) -> impl Iterator<Item = (&str, &Json)> {
    // A plugin's manifest may have a list of such objects.
    let objects = root
        .get(HOOKS_KEY)
        .into_iter()
        .flat_map(|hooks| hooks.items().iter().chain([hooks]));
    let events = objects.flat_map(Json::members);
    events.flat_map(|event| {
        event
            .value
            .items()
            .iter()
            .map(move |group| (event.name.as_str(), group))
    })
}

/// Every hook that runs a command.
pub fn in_object(root: &Json) -> impl Iterator<Item = Hook<'_>> {
    groups(root).flat_map(|(event, group)| {
        let matcher = group.get("matcher").and_then(Json::as_str);
        let hooks = group.get(HOOKS_KEY).into_iter().flat_map(Json::items);
        hooks.filter_map(move |json| {
            Some(Hook {
                event,
                matcher,
                json,
                command: json.get("command")?,
            })
        })
    })
}

pub struct Hook<'a> {
    pub event: &'a str,
    matcher: Option<&'a str>,
    pub json: &'a Json,
    pub command: &'a Json,
}

/// What reads a hook's command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookRunner {
    Shell,
    PowerShell,
    /// With `args` the command is a program's name, and each argument is one word as it stands.
    Direct,
}

impl<'a> Hook<'a> {
    pub fn runner(&self) -> HookRunner {
        if self
            .json
            .get("args")
            .is_some_and(|args| args.has_type(JsonType::Array))
        {
            return HookRunner::Direct;
        }
        match self.json.get("shell").and_then(Json::as_str) {
            Some("powershell") => HookRunner::PowerShell,
            _ => HookRunner::Shell,
        }
    }

    /// Whether it runs only before Claude can have changed folder.
    pub fn runs_only_at_startup(&self) -> bool {
        let matcher = self
            .matcher
            .unwrap_or("")
            .trim_matches(['^', '$', '(', ')']);
        self.event == "Setup" || (self.event == "SessionStart" && matcher == "startup")
    }

    /// The permission rule in its `if`.
    pub fn condition(&self) -> Option<&'a Json> {
        self.json.get("if")
    }

    /// The variables that a POSIX shell expands in its command.
    pub fn expansions(&self) -> Vec<(Expansion<'a>, bool)> {
        match (self.runner(), self.command.as_str()) {
            (HookRunner::Shell, Some(command)) => variables::expansions(command),
            _ => Vec::new(),
        }
    }

    /// The scripts that it runs, each with the string that names it.
    pub fn scripts(&self) -> Vec<(&'a Json, Script)> {
        if self.runner() != HookRunner::Direct {
            let scripts = scripts::find(self.command.as_str().unwrap_or(""));
            return scripts
                .into_iter()
                .map(|script| (self.command, script))
                .collect();
        }
        let arguments = self.json.get("args").into_iter().flat_map(Json::items);
        let strings: Vec<&Json> = [self.command].into_iter().chain(arguments).collect();
        let words: Vec<&str> = strings.iter().map_while(|string| string.as_str()).collect();
        scripts::among(&words)
            .map(|(index, script)| (strings[index], script))
            .into_iter()
            .collect()
    }
}
