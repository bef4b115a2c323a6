//! Every limit, name and list that can change with a release of Claude Code.
//!
//! Names in brackets, here and elsewhere, are the cases under `tests/conformance/cases/` that show a behaviour.

pub mod shapes;

pub use self::shapes::JsonType;

/// The release that these values and the recorded cases were observed on.
pub const OBSERVED_ON: &str = "2.1.358";

pub const CLAUDE_MD: &str = "CLAUDE.md";
pub const LOCAL_MD: &str = "CLAUDE.local.md";
pub const AGENTS_MD: &str = "AGENTS.md";
pub const MEMORY_MD: &str = "MEMORY.md";
pub const SKILL_MD: &str = "SKILL.md";
pub const DOT_CLAUDE: &str = ".claude";
pub const RULES: &str = "rules";
pub const SKILLS: &str = "skills";
pub const COMMANDS: &str = "commands";
pub const AGENTS: &str = "agents";
pub const WORKTREES: &str = "worktrees";
pub const AGENT_MEMORY: [&str; 2] = ["agent-memory", "agent-memory-local"];
pub const SETTINGS: &str = "settings.json";
pub const LOCAL_SETTINGS: &str = "settings.local.json";
pub const MANAGED_SETTINGS: &str = "managed-settings.json";
/// In the home folder, or in what replaces `~/.claude`. It has the user's approvals, and credentials.
pub const STATE_FILE: &str = ".claude.json";

/// From the documentation; not observed.
pub const MANAGED_FOLDER: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

pub const CONFIG_FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
pub const ADDED_FOLDERS_VARIABLE: &str = "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD";
pub const NO_INSTRUCTIONS_VARIABLE: &str = "CLAUDE_CODE_DISABLE_CLAUDE_MDS";
pub const PROJECT_NAME_VARIABLE: &str = "CLAUDE_CODE_PROJECT_DIR_NAME";
/// [project-name-longest, project-name-too-long]
pub const MAX_PROJECT_NAME_LENGTH: usize = 64;
pub const NO_MEMORY_VARIABLE: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
pub const LISTING_BUDGET_VARIABLE: &str = "SLASH_COMMAND_TOOL_CHAR_BUDGET";
pub const NO_1M_VARIABLE: &str = "CLAUDE_CODE_DISABLE_1M_CONTEXT";
pub const MODEL_VARIABLE: &str = "ANTHROPIC_MODEL";
pub const NO_BUNDLED_SKILLS_VARIABLE: &str = "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS";

pub const EXCLUDES_KEY: &str = "claudeMdExcludes";
pub const MEMORY_ENABLED_KEY: &str = "autoMemoryEnabled";
pub const MEMORY_FOLDER_KEY: &str = "autoMemoryDirectory";
pub const LISTING_FRACTION_KEY: &str = "skillListingBudgetFraction";
pub const DESCRIPTION_LIMIT_KEY: &str = "skillListingMaxDescChars";
pub const SKILL_OVERRIDES_KEY: &str = "skillOverrides";
pub const NO_BUNDLED_SKILLS_KEY: &str = "disableBundledSkills";
pub const ENABLED_PLUGINS_KEY: &str = "enabledPlugins";
pub const INSTRUCTION_FILES_KEY: [&str; 4] = [
    "pluginConfigs",
    "cc-plugin-agents-md@builtin",
    "options",
    "instructionFiles",
];

pub const HOOKS_KEY: &str = "hooks";
pub const HOOKS_FOLDER: &str = "hooks";
pub const HOOKS_FILE: &str = "hooks.json";
pub const PLUGIN_FOLDER: &str = ".claude-plugin";
pub const MANIFEST: &str = "plugin.json";
pub const MARKETPLACE: &str = "marketplace.json";
/// These three are in the user's folder [plugin-installed*].
pub const PLUGINS: &str = "plugins";
pub const INSTALLED_PLUGINS: &str = "installed_plugins.json";
pub const KNOWN_MARKETPLACES: &str = "known_marketplaces.json";
/// The marketplace that settings name for a plugin among the skills [plugin-in-skills-folder-forms].
pub const SKILLS_MARKETPLACE: &str = "skills-dir";
/// [hook-events]
#[rustfmt::skip]
pub const HOOK_EVENTS: [&str; 33] = [
    "SessionStart", "Setup", "InstructionsLoaded", "UserPromptSubmit", "UserPromptExpansion", "MessageDisplay",
    "PreToolUse", "PermissionRequest", "PermissionDenied", "PostToolUse", "PostToolUseFailure", "PostToolBatch",
    "Notification", "SubagentStart", "SubagentStop", "TaskCreated", "TaskCompleted", "Stop", "StopFailure",
    "TeammateIdle", "ConfigChange", "CwdChanged", "DirectoryAdded", "FileChanged", "WorktreeCreate", "WorktreeRemove",
    "PreCompact", "PostCompact", "PreModelSwitch", "PostModelSwitch", "Elicitation", "ElicitationResult", "SessionEnd",
];
/// The events that are about one call of a tool.
pub const HOOK_TOOL_EVENTS: [&str; 5] = [
    "PreToolUse",
    "PermissionRequest",
    "PermissionDenied",
    "PostToolUse",
    "PostToolUseFailure",
];

/// Those whose permission rules take a pattern of paths. From the documentation; only `Read` is observed.
pub const TOOLS_WITH_PATHS: [&str; 7] = [
    "Read",
    "Edit",
    "Write",
    "MultiEdit",
    "NotebookEdit",
    "Glob",
    "Grep",
];
/// The settings, beside hooks, whose value is a shell command. From the documentation; not observed.
pub const COMMAND_SETTINGS: [&str; 3] = [
    "statusLine.command",
    "fileSuggestion.command",
    "apiKeyHelper",
];
/// A malformed hook of these voids its file [hook-shape-guard].
pub const HOOK_GUARD_EVENTS: [&str; 2] = ["PreToolUse", "PermissionRequest"];
/// Settings whose keys the user chooses, so that we look for no stray hooks in them. Only `env` is observed.
pub const SETTINGS_WITH_FREE_KEYS: [&str; 6] = [
    "env",
    "enabledPlugins",
    "extraKnownMarketplaces",
    "mcpServers",
    "pluginConfigs",
    "skillOverrides",
];
pub const HOOK_TYPES: [&str; 5] = ["command", "prompt", "agent", "http", "mcp_tool"];
pub const HOOK_SHELLS: [&str; 2] = ["bash", "powershell"];
/// These exit with 2 when their script is missing, which refuses what the hook guards [missing-script-*].
/// `sh` does so where it is dash.
pub const REFUSING_INTERPRETERS: [&str; 3] = ["python", "python3", "sh"];
/// [hook-shape-forms]
pub const COMMAND_HOOK_TYPES: &[(&str, JsonType)] = &[
    ("command", JsonType::String),
    ("args", JsonType::Strings),
    ("async", JsonType::Boolean),
    ("if", JsonType::String),
    ("once", JsonType::Boolean),
    ("statusMessage", JsonType::String),
    ("timeout", JsonType::Number),
];
/// People read these in hooks, and Claude Code never sets them [hook-variables].
pub const UNSET_HOOK_VARIABLES: [&str; 5] = [
    "CLAUDE_TOOL_NAME",
    "CLAUDE_TOOL_INPUT",
    "CLAUDE_FILE_PATH",
    "CLAUDE_FILE_PATHS",
    "TOOL_INPUT",
];
/// The common tools of this release and of earlier ones.
#[rustfmt::skip]
pub const TOOLS: &[&str] = &[
    "Agent", "AskUserQuestion", "Bash", "BashOutput", "Edit", "EnterPlanMode", "ExitPlanMode", "Glob", "Grep",
    "KillShell", "LS", "LSP", "MultiEdit", "NotebookEdit", "NotebookRead", "PowerShell", "Read", "Skill", "Task",
    "TaskCreate", "TaskGet", "TaskList", "TaskOutput", "TaskStop", "TaskUpdate", "TodoWrite", "ToolSearch", "WebFetch",
    "WebSearch", "Write",
];

/// `None` if it is none of [`HOOK_TYPES`].
pub fn keys_needed_by_hook(hook_type: &str) -> Option<&'static [&'static str]> {
    match hook_type {
        "command" => Some(&["command"]),
        "prompt" | "agent" => Some(&["prompt"]),
        "http" => Some(&["url"]),
        "mcp_tool" => Some(&["server", "tool"]),
        _ => None,
    }
}

/// [import-depth]
pub const MAX_HOPS: usize = 4;
/// [import-size-limit]
pub const MAX_FILE_BYTES: u64 = 4 * 1024 * 1024;
/// Results of brace expansion, over all the patterns of one rule [glob-brace-budget].
pub const MAX_BRACE_RESULTS: usize = 1000;
/// Of the name of a project's folder under `projects/`.
pub const MAX_SLUG_LENGTH: usize = 200;
/// [memory-line-limit]
pub const MAX_MEMORY_LINES: usize = 200;
/// [memory-character-limit]
pub const MAX_MEMORY_CHARACTERS: usize = 25_000;
/// Lines of the list that stands in for a missing `MEMORY.md`.
pub const MAX_TOPICS: usize = 140;
/// Of that whole list.
pub const MAX_TOPIC_LIST_CHARACTERS: usize = 17_500;
/// Of one of its lines [memory-no-index].
pub const MAX_TOPIC_CHARACTERS: usize = 150;
/// The folders whose files it leaves out, at any depth [memory-no-index].
pub const UNLISTED_MEMORY_FOLDERS: [&str; 4] = ["logs", "proposals", "sessions", "team"];
/// Where a file that loads on a read is cut with a 200K context window.
pub const MAX_ON_READ_CHARACTERS: usize = 40_000;
/// Where it is cut with a 1M context window.
pub const MAX_ON_READ_CHARACTERS_1M: usize = 150_000;

/// Of a skill, a command or a subagent [place-size].
pub const MAX_SKILL_BYTES: usize = 1_000_000;
/// Of a skill's description and `when_to_use` together [description-limit].
pub const MAX_DESCRIPTION_CHARACTERS: usize = 1536;
/// Of the first line of text, where it stands in for a description [description-missing].
pub const MAX_STAND_IN_CHARACTERS: usize = 100;
/// The share of the context window that the listing of skills may take.
pub const LISTING_FRACTION: f64 = 0.01;
/// The characters that the default model's window is taken to hold [budget-1m].
pub const WINDOW_CHARACTERS_1M: f64 = 3_000_000.0;
/// The same model's, under [`NO_1M_VARIABLE`] [budget-default-model-200k].
pub const WINDOW_CHARACTERS_HELD_TO_200K: f64 = 600_000.0;
/// An older model's [budget-200k].
pub const WINDOW_CHARACTERS_200K: f64 = 800_000.0;
/// The same model's, with `[1m]` after its name [model-older-1m].
pub const WINDOW_CHARACTERS_OLDER_1M: f64 = 4_000_000.0;
/// Parts of the names of those models. `opus-4` and `opus-4-1` stand for the current one [model-setting].
pub const OLDER_MODELS: [&str; 5] = ["claude-3", "haiku-4", "opus-4-5", "opus-4-6", "sonnet-4"];
/// The one that stays without the bundled skills [bundled-skills-off].
pub const UNBUNDLED_SKILL: &str = "plugin-authoring";
/// The listed ones, each with the width of its description if it keeps that whatever the budget [budget-exact].
pub const BUILT_IN_SKILLS: [(&str, Option<usize>); 13] = [
    ("claude-api", Some(1170)),
    ("code-review", Some(1060)),
    ("dataviz", Some(1436)),
    ("fewer-permission-prompts", Some(163)),
    ("init", None),
    ("keybindings-help", Some(228)),
    ("loop", Some(336)),
    ("plugin-authoring", Some(255)),
    ("run", Some(361)),
    ("security-review", None),
    ("simplify", Some(176)),
    ("update-config", Some(690)),
    ("workflow-authoring", Some(230)),
];
/// The subagents that need no file.
pub const BUILT_IN_SUBAGENTS: [&str; 7] = [
    "claude",
    "claude-code-guide",
    "Explore",
    "fork",
    "general-purpose",
    "Plan",
    "statusline-setup",
];
/// The keys that a skill or a command takes. One has two spellings [key-disallowed-tools].
#[rustfmt::skip]
pub const SKILL_KEYS: &[&str] = &[
    "name", "description", "when_to_use", "argument-hint", "arguments", "disable-model-invocation", "user-invocable",
    "allowed-tools", "disallowed-tools", "disallowedTools", "model", "effort", "context", "agent", "background", "hooks",
    "paths", "shell",
];
#[rustfmt::skip]
pub const SUBAGENT_KEYS: &[&str] = &[
    "name", "description", "tools", "disallowedTools", "model", "permissionMode", "maxTurns", "skills", "mcpServers",
    "hooks", "memory", "background", "effort", "isolation", "color", "initialPrompt",
];
/// The keys whose value is a list of tools.
pub const TOOL_KEYS: [&str; 4] = [
    "tools",
    "allowed-tools",
    "disallowed-tools",
    "disallowedTools",
];
/// What these stand for is filled in before mentions are looked up [mention-sound, mention-forms].
pub const SKILL_FOLDER_PLACEHOLDER: &str = "${CLAUDE_SKILL_DIR}";
pub const PROJECT_FOLDER_PLACEHOLDER: &str = "${CLAUDE_PROJECT_DIR}";
pub const PLUGIN_FOLDER_PLACEHOLDER: &str = "${CLAUDE_PLUGIN_ROOT}";
/// The values of a subagent's `memory`, and the tools that it adds [subagent-tools].
pub const MEMORY_SCOPES: [&str; 3] = ["user", "project", "local"];
pub const MEMORY_TOOLS: [&str; 3] = ["Write", "Edit", "Read"];

/// The model's context window, which sets the budget of the listing of skills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub enum ContextWindow {
    Small,
    Large,
}

impl TryFrom<String> for ContextWindow {
    type Error = &'static str;

    fn try_from(name: String) -> Result<ContextWindow, &'static str> {
        match name.to_ascii_lowercase().as_str() {
            "200k" => Ok(ContextWindow::Small),
            "1m" => Ok(ContextWindow::Large),
            _ => Err("expected `200k` or `1m`"),
        }
    }
}

/// Left out of an import's path, after `.md` only [import-trailing-punctuation].
pub const TRAILING_PUNCTUATION: &[char] = &['.', ',', ';', ':', '!', '?', ')', ']', '}'];
/// The last release seen without trailing punctuation, nested braces and the YAML repair of CRLF files.
pub const BEFORE_RECENT_SYNTAX: &str = "2.1.318";

/// [import-file-types, import-more-file-types]
const LOADED_EXTENSIONS: &str = "md txt text rst adoc asciidoc org tex latex json yaml yml toml xml csv ini cfg conf \
    config properties env lock log diff patch html htm css scss sass less js mjs cjs jsx ts mts cts tsx vue svelte \
    astro ejs hbs pug jade py pyi pyw rb erb rake go rs java kt kts scala sbt clj cljs cljc edn swift dart c h cc cpp \
    cxx hpp hxx cs php pl pm lua r ex exs erl hrl hs lhs elm ml mli f f90 f95 for sh bash zsh fish ps1 bat cmd sql \
    graphql gql proto gradle cmake make makefile";

/// Common extensions that were seen not to load. Any other that is not listed above is refused too.
const REFUSED_EXTENSIONS: &str = "mdx mdc markdown jsonc json5 jsonl tsv prisma tf tfvars hcl zig nix ipynb svg png \
    jpg pdf zip example mmd puml csproj sln plist";

/// Whether a file of this name can load: it has no extension, or one of a fixed list.
pub fn is_loaded_type(name: &str) -> bool {
    extension(name).is_none_or(|extension| is_listed(LOADED_EXTENSIONS, extension))
}

/// Whether the name ends in an extension that files commonly have, loaded or not.
pub fn has_known_extension(name: &str) -> bool {
    extension(name)
        .is_some_and(|it| is_listed(LOADED_EXTENSIONS, it) || is_listed(REFUSED_EXTENSIONS, it))
}

/// What follows the last dot. A leading dot starts a name, not an extension.
pub fn extension(name: &str) -> Option<&str> {
    name.rsplit_once('.')
        .filter(|(stem, _)| !stem.is_empty())
        .map(|(_, extension)| extension)
}

/// Whether a list of words between spaces has this one, in any letter case.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ')
        .any(|listed| listed.eq_ignore_ascii_case(word))
}

/// The same, with letter case.
pub fn is_listed_exactly(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}
