//! The tools of a subagent [subagent-tools].

use std::fmt;

use crate::model::Offer;
use crate::release::{MEMORY_SCOPES, MEMORY_TOOLS};

/// Names are as written. One that no tool has is listed, and gives the subagent nothing [subagent-tool-name].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tools {
    AllExcept(Vec<String>),
    Only(Vec<String>),
}

impl Offer {
    /// What it has as a subagent.
    pub fn tools(&self) -> Tools {
        let mut allowed = self.names_in("tools");
        let denied = self.names_in("disallowedTools");
        if allowed.is_empty() || allowed.iter().any(|name| name == "*") {
            return Tools::AllExcept(denied);
        }
        if self
            .value("memory")
            .and_then(|it| it.as_text())
            .is_some_and(|scope| MEMORY_SCOPES.contains(&scope))
        {
            for tool in MEMORY_TOOLS.map(str::to_owned) {
                if !allowed.contains(&tool) {
                    allowed.push(tool);
                }
            }
        }
        allowed.retain(|name| !denied.contains(name));
        Tools::Only(allowed)
    }

    fn names_in(&self, key: &str) -> Vec<String> {
        let names = self
            .value(key)
            .map(|value| value.names(self.text()))
            .unwrap_or_default();
        names.iter().map(|name| name.text.to_owned()).collect()
    }
}

/// As the listing has it.
impl fmt::Display for Tools {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Tools::AllExcept(names) if names.is_empty() => write!(f, "All tools"),
            Tools::AllExcept(names) => write!(f, "All tools except {}", names.join(", ")),
            Tools::Only(names) if names.is_empty() => write!(f, "None"),
            Tools::Only(names) => write!(f, "{}", names.join(", ")),
        }
    }
}
