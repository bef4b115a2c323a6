//! What the keys of a skill, a command and a subagent mean, for hover and completion.

use crate::model::Document;

/// The keys that count in this file, each with what it does.
pub fn of(document: &Document<'_>) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let is_subagent = document.is_subagent();
    let is_command = !is_subagent && !document.is_skill();
    let counts = move |key: &&&str| !is_command || !["name", "paths"].contains(*key);
    let meaning = move |key: &str| {
        if is_subagent {
            of_subagent(key)
        } else {
            of_skill(key)
        }
    };
    document
        .documented_keys()
        .iter()
        .filter(counts)
        .filter_map(move |&key| Some((key, meaning(key)?)))
}

fn of_skill(key: &str) -> Option<&'static str> {
    Some(match key {
        "name" => "A second name; the folder gives the first",
        "description" => "What Claude chooses it by",
        "when_to_use" => "Listed after the description",
        "argument-hint" => "Shown to the user after the name",
        "arguments" => "Names for the arguments, in their order",
        "disable-model-invocation" => "If true, only the user can invoke it, and it is not listed",
        "user-invocable" => "If false, only Claude can invoke it; it is still listed",
        "allowed-tools" => "Tools that need no permission while it is in use",
        "disallowed-tools" | "disallowedTools" => "Tools that Claude lacks while it is in use",
        "model" => "The model to use",
        "effort" => "The level of effort to use",
        "context" => "With fork, it runs in a subagent",
        "agent" => "The subagent that runs it, if context is fork",
        "background" => "Whether its subagent runs in the background",
        "hooks" => "Hooks that it brings along",
        "paths" => "Offer it only once Claude reads a matching file",
        "shell" => "The shell that runs its snippets",
        _ => return None,
    })
}

fn of_subagent(key: &str) -> Option<&'static str> {
    Some(match key {
        "name" => "Its name, whatever the file is called; required",
        "description" => "What Claude chooses it by; required",
        "tools" => "Its only tools; without this key it has all",
        "disallowedTools" => "Tools that it lacks",
        "model" => "The model to use",
        "permissionMode" => "How it asks for permission",
        "maxTurns" => "The most turns that it may take",
        "skills" => "Skills whose whole text it starts with",
        "mcpServers" => "The MCP servers that it can use",
        "hooks" => "Hooks that run while it does",
        "memory" => "Where it keeps its memory; adds Read, Write and Edit",
        "background" => "Whether it runs in the background",
        "effort" => "The level of effort to use",
        "isolation" => "With worktree, it works in a git worktree of its own",
        "color" => "Its colour in the terminal",
        "initialPrompt" => "The first prompt, when it is the session's main agent",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use crate::release::{SKILL_KEYS, SUBAGENT_KEYS};

    #[test]
    fn every_key_has_a_meaning() {
        assert_eq!(
            SKILL_KEYS.iter().find(|key| super::of_skill(key).is_none()),
            None
        );
        assert_eq!(
            SUBAGENT_KEYS
                .iter()
                .find(|key| super::of_subagent(key).is_none()),
            None
        );
    }
}
