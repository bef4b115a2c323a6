//! The values that Claude Code insists on. With any other, it drops the whole file.

use self::Wanted::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonType {
    Array,
    Boolean,
    Null,
    Number,
    Object,
    String,
    Strings,
}

impl JsonType {
    /// As a message names it.
    pub fn name(self) -> &'static str {
        match self {
            JsonType::Array => "a list",
            JsonType::Boolean => "`true` or `false`",
            JsonType::Null => "`null`",
            JsonType::Number => "a number",
            JsonType::Object => "an object",
            JsonType::String => "a string",
            JsonType::Strings => "a list of strings",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Is(JsonType),
    Either(JsonType, JsonType),
    /// One of these words, which have spaces between them.
    Word(&'static str),
    /// An object has all of these keys.
    Keys(&'static str),
    /// A whole number above 0.
    Count,
    /// From 0 to 1.
    Fraction,
    Positive,
    PluginName,
    /// One path or a list of them, each with `./` first and with this ending.
    Paths(&'static str, Inline),
}

/// Where an object may stand in place of paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inline {
    Never,
    Whole,
    AnyItem,
}

/// Each with its keys, which have spaces between them. `a.b` is inside `a`, `*` is each member or item, and
/// the empty key is the whole.
pub type Shapes = &'static [(Wanted, &'static str)];

/// Every documented key has been tried, and those that are not here forgive any value. The recordings are in
/// `tests/conformance/setting-values.json`.
#[rustfmt::skip]
pub const SETTINGS: Shapes = &[
    (Is(JsonType::Array), "\
        allowedChannelPlugins autoMode.allow autoMode.environment autoMode.hard_deny \
        autoMode.soft_deny permissions.allow permissions.ask permissions.deny \
        sandbox.credentials.awsPairs sandbox.credentials.envVars sandbox.credentials.files \
        sshConfigs"),
    (Is(JsonType::Boolean), "\
        agentPushNotifEnabled allowAllClaudeAiMcps allowManagedHooksOnly \
        allowManagedMcpServersOnly allowManagedPermissionRulesOnly alwaysThinkingEnabled \
        attribution.sessionUrl autoCompactEnabled autoMemoryEnabled autoMode.classifyAllShell \
        autoScrollEnabled awaySummaryEnabled axScreenReader channelsEnabled disableAgentView \
        disableAllHooks disableArtifact disableBundledSkills disableClaudeAiConnectors \
        disableCommandPluginSources disableRemoteControl disableSideloadFlags \
        disableSkillShellExecution disableWorkflows emojiCompletionEnabled enableArtifact \
        enableWorkflows enforceAvailableModels fastMode fastModePerSessionOptIn \
        fileCheckpointingEnabled forceRemoteSettingsRefresh includeCoAuthoredBy \
        includeGitInstructions inputNeededNotifEnabled isolatePeerMachines prefersReducedMotion \
        promptSuggestionEnabled remoteControlAtStartup respectGitignore respondToBashCommands \
        sandbox.allowAppleEvents sandbox.allowUnsandboxedCommands \
        sandbox.autoAllowBashIfSandboxed sandbox.credentials.allowPlaintextInject \
        sandbox.enableWeakerNestedSandbox sandbox.enableWeakerNetworkIsolation sandbox.enabled \
        sandbox.failIfUnavailable sandbox.filesystem.allowManagedReadPathsOnly \
        sandbox.filesystem.disabled sandbox.network.allowAllUnixSockets \
        sandbox.network.allowLocalBinding sandbox.network.allowManagedDomainsOnly \
        sandbox.network.strictAllowlist showClearContextOnPlanAccept showThinkingSummaries \
        showTurnDuration skipAutoPermissionPrompt skipDangerousModePermissionPrompt \
        skipWebFetchPreflight spinnerTipsEnabled switchModelsOnFlag syncClaudeAiSkills \
        syntaxHighlightingDisabled terminalProgressBarEnabled terminalTitleFromRename \
        useAutoModeDuringPlan verbose voice.autoSubmit voice.enabled voiceEnabled \
        wheelScrollAccelerationEnabled workflowKeywordTriggerEnabled wslInheritsWindowsSettings"),
    (Is(JsonType::Number), "\
        sandbox.network.httpProxyPort sandbox.network.socksProxyPort statusLine.padding"),
    (Is(JsonType::Object), "\
        allowedChannelPlugins.* \
        autoMode enabledPlugins env fileSuggestion modelOverrides permissions pluginConfigs \
        pluginConfigs.* remote sandbox sandbox.credentials sandbox.credentials.awsPairs.* \
        sandbox.credentials.envVars.* sandbox.credentials.files.* sandbox.credentials.sigv4 \
        sandbox.filesystem sandbox.ignoreViolations sandbox.network sandbox.network.tlsTerminate \
        sandbox.ripgrep skillOverrides spinnerVerbs sshConfigs.* statusLine voice worktree"),
    (Is(JsonType::String), "\
        $schema advisorModel agent apiKeyHelper attribution.commit attribution.pr \
        autoMemoryDirectory awsAuthRefresh awsCredentialExport claudeMd fileSuggestion.command \
        gcpAuthRefresh language minimumVersion model modelOverrides.* otelHeadersHelper \
        outputStyle plansDirectory pluginTrustMessage prUrlTemplate processWrapper \
        remote.defaultEnvironmentId requiredMaximumVersion requiredMinimumVersion \
        statusLine.command"),
    (Is(JsonType::Strings), "\
        allowedHttpHookUrls availableModels blockedMarketplaces claudeMdExcludes \
        companyAnnouncements fallbackModel httpHookAllowedEnvVars \
        permissions.additionalDirectories pluginSuggestionMarketplaces sandbox.excludedCommands \
        sandbox.filesystem.allowRead sandbox.filesystem.allowWrite sandbox.filesystem.denyRead \
        sandbox.filesystem.denyWrite sandbox.ignoreViolations.* sandbox.network.allowMachLookup \
        sandbox.network.allowUnixSockets sandbox.network.allowedDomains \
        sandbox.network.deniedDomains spinnerVerbs.verbs strictKnownMarketplaces \
        worktree.sparsePaths worktree.symlinkDirectories"),
    (Either(JsonType::Object, JsonType::Boolean), "attribution"),
    (Either(JsonType::Boolean, JsonType::Null), "enableAllProjectMcpServers"),
    (Either(JsonType::Boolean, JsonType::Strings), "enabledPlugins.*"),
    (Either(JsonType::Strings, JsonType::String), "disabledMcpjsonServers enabledMcpjsonServers forceLoginOrgUUID"),
    (Word("default acceptEdits plan auto dontAsk bypassPermissions manual"), "permissions.defaultMode"),
    (Word("disable"), "\
        disableAutoMode disableDeepLinkRegistration permissions.disableAutoMode permissions.disableBypassPermissionsMode"),
    (Word("command"), "fileSuggestion.type statusLine.type"),
    (Word("on name-only user-invocable-only off"), "skillOverrides.*"),
    (Word("latest stable"), "autoUpdatesChannel"),
    (Word("bash powershell"), "defaultShell"),
    (Word("first-wins merge"), "parentSettingsBehavior"),
    (Word("append replace"), "spinnerVerbs.mode"),
    (Word("default fullscreen"), "tui"),
    (Word("hold tap"), "voice.mode"),
    (Word("unrestricted small medium large"), "workflowSizeGuideline"),
    (Word("fresh head"), "worktree.baseRef"),
    (Keys("type command"), "fileSuggestion statusLine"),
    (Keys("mode verbs"), "spinnerVerbs"),
    (Keys("command"), "sandbox.ripgrep"),
    (Keys("path mode"), "sandbox.credentials.files.*"),
    (Keys("id name sshHost"), "sshConfigs.*"),
    (Count, "cleanupPeriodDays skillListingMaxDescChars"),
    (Fraction, "feedbackSurveyRate skillListingBudgetFraction"),
    (Positive, "skillListingBudgetFraction"),
];

/// Of a manifest, and of an entry of a marketplace [plugin-manifests, plugin-marketplaces].
pub const PLUGIN: Shapes = &[
    (Keys("name"), ""),
    (PluginName, "name"),
    (Is(JsonType::String), "version"),
    (Is(JsonType::Array), "dependencies"),
    (Is(JsonType::Boolean), "defaultEnabled"),
    (Keys("type title description"), "userConfig.*"),
    (Paths("", Inline::Never), "skills outputStyles"),
    (Paths("", Inline::Whole), "commands"),
    (Paths(".md", Inline::Never), "agents"),
    (Paths(".json", Inline::AnyItem), "hooks"),
    (Paths("", Inline::AnyItem), "mcpServers"),
];

/// [plugin-marketplaces]
pub const MARKETPLACE: Shapes = &[
    (Keys("name owner plugins"), ""),
    (Is(JsonType::Array), "plugins"),
];
