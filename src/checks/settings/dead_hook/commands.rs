//! Commands that cannot start their script, or that read a variable which is never set.

use std::path::{Path, PathBuf};

use crate::checks::Finding;
use crate::checks::settings::hook_faults;
use crate::files::paths;
use crate::model::Document;
use crate::model::plugins::Plugin;
use crate::release::PLUGIN_FOLDER_PLACEHOLDER;
use crate::release::{self, UNSET_HOOK_VARIABLES};
use crate::syntax::Json;
use crate::syntax::limits::EXAMINED;
use crate::syntax::settings::SettingsFile;
use crate::syntax::settings::hooks::{Hook, HookRunner};
use crate::syntax::shell::scripts;
use crate::syntax::shell::scripts::{PROJECT_VARIABLE, Script};
use crate::syntax::shell::{Expansion, variables};
use crate::syntax::{Base, Role};
use crate::text::Span;
use crate::text::wording::code;

/// Windows starts these by their names.
const WINDOWS_EXTENSIONS: [&str; 4] = ["bat", "cmd", "exe", "ps1"];

pub fn findings(document: &Document<'_>, settings: &SettingsFile) -> Vec<Finding> {
    let mut findings = Vec::new();
    for hook in settings.hooks().take(EXAMINED) {
        findings.extend(split_path(document, &hook));
        findings.extend(backslashes(document, &hook));
        findings.extend(unset_variable(document, settings, &hook));
    }
    let sets_modes = settings.hooks().any(|hook| {
        hook.command
            .as_str()
            .is_some_and(|it| it.contains("chmod +x"))
    });
    let hooks = settings
        .hooks()
        .filter(|hook| hook.runner() != HookRunner::PowerShell);
    let scripts = hooks.flat_map(|hook| {
        hook.scripts()
            .into_iter()
            .map(move |script| (hook.runner(), script))
    });
    for (runner, (json, script)) in scripts.take(EXAMINED) {
        let span = json.span_of(document.text(), script.span.clone());
        let mut problem = unexpanded(runner, json, &script)
            .or_else(|| wrong_start(document, settings, json, &script));
        if let Some(path) = program(document, &script, &span) {
            if !sets_modes {
                problem = problem.or_else(|| not_executable(document, &path));
            }
            problem = problem.or_else(|| carriage_return(document, &path));
        }
        findings.extend(problem.map(|message| Finding::new(span, message)));
    }
    findings
}

fn split_path(document: &Document<'_>, hook: &Hook<'_>) -> Option<Finding> {
    if !hook_faults::has_space_in_project_path(document) {
        return None;
    }
    let (span, fix) = hook_faults::unquoted_project_variable(document, hook)?;
    let message = "This project's path has a space, where the shell splits it, so this hook fails. Quote the variable.";
    Some(Finding::new(span, message).with([fix]))
}

/// [hook-backslash-and-state-file]
fn backslashes(document: &Document<'_>, hook: &Hook<'_>) -> Option<Finding> {
    let command = hook
        .command
        .as_str()
        .filter(|_| hook.runner() == HookRunner::Shell)?;
    let (span, meant) = scripts::with_backslashes(command)?;
    let message = format!(
        "The shell drops these backslashes, so the script is not found. Write {}.",
        code(meant)
    );
    Some(Finding::new(
        hook.command.span_of(document.text(), span),
        message,
    ))
}

/// A path from a folder that this hook does not know, or does not run in [frontmatter-hooks, plugin-hooks].
fn wrong_start(
    document: &Document<'_>,
    file: &SettingsFile,
    json: &Json,
    script: &Script,
) -> Option<String> {
    let is_relative = !json.as_str()?[script.span.clone()].contains('$');
    let is_in = |plugin: &Plugin| {
        document
            .project
            .tree
            .file(&paths::join(&plugin.root, &script.path))
            .is_some()
    };
    let problem = match script.base {
        Base::Skill if document.is_skill() => "A hook does not get `CLAUDE_SKILL_DIR`",
        Base::Plugin
            if document.settings().is_some()
                && !is_in_env(document, file, "CLAUDE_PLUGIN_ROOT") =>
        {
            return Some("Settings do not get `CLAUDE_PLUGIN_ROOT`, so the script is not found. Write `$CLAUDE_PROJECT_DIR`.".to_owned());
        }
        Base::Working if is_relative && document.plugin().is_some_and(is_in) => {
            "A plugin's hook runs in its user's project"
        }
        _ => return None,
    };
    Some(format!(
        "{problem}, so the script is not found. Write its path from `{PLUGIN_FOLDER_PLACEHOLDER}`."
    ))
}

/// [hook-variables]
fn unset_variable(
    document: &Document<'_>,
    settings: &SettingsFile,
    hook: &Hook<'_>,
) -> Option<Finding> {
    let command = hook.command.as_str()?;
    let is_unset = |name: &&str| {
        command.contains(name)
            && !variables::may_set(command, name)
            && !is_in_env(document, settings, name)
    };
    let unset: Vec<&str> = UNSET_HOOK_VARIABLES.into_iter().filter(is_unset).collect();
    let has_fallback =
        |it: &Expansion<'_>| it.operation.len() > 1 && it.operation.starts_with(['-', '=']);
    let (Expansion { span, name, .. }, _) = hook
        .expansions()
        .into_iter()
        .find(|(it, _)| unset.contains(&it.name) && !has_fallback(it))?;
    let message = format!(
        "Claude Code never sets `${name}`, so it is empty. The tool's name and input come as JSON on standard input."
    );
    Some(Finding::new(
        hook.command.span_of(document.text(), span),
        message,
    ))
}

fn is_in_env(document: &Document<'_>, settings: &SettingsFile, name: &str) -> bool {
    let sets = |file: &SettingsFile| {
        file.root
            .as_ref()
            .is_some_and(|root| root.at(["env", name]).is_some())
    };
    let beside =
        [release::SETTINGS, release::LOCAL_SETTINGS].map(|file| document.folder().join(file));
    sets(settings)
        || beside
            .iter()
            .filter_map(|path| document.project.tree.source(path))
            .any(|source| sets(source.settings()))
        || document
            .model
            .loader
            .settings
            .files
            .iter()
            .any(|file| sets(file.source.settings()))
}

/// [hook-script-forms]
fn unexpanded(runner: HookRunner, json: &Json, script: &Script) -> Option<String> {
    let word = &json.as_str()?[script.span.clone()];
    let advice = match runner {
        HookRunner::Shell if word.starts_with("'$") => "Use double quotes",
        HookRunner::Direct if word.starts_with(PROJECT_VARIABLE) => {
            "With `args`, write `${CLAUDE_PROJECT_DIR}`"
        }
        _ => return None,
    };
    Some(format!(
        "The variable is not expanded here, so the script is not found. {advice}."
    ))
}

/// The real path of a script of the project that the system itself must start. An empty one has nothing to run.
fn program(document: &Document<'_>, script: &Script, span: &Span) -> Option<PathBuf> {
    let extension = release::extension(&script.path)
        .unwrap_or("")
        .to_ascii_lowercase();
    if !script.is_run_directly || WINDOWS_EXTENSIONS.contains(&extension.as_str()) {
        return None;
    }
    let tree = &document.project.tree;
    let reference = document
        .references(Role::Runs)
        .find(|it| it.whole == *span)?;
    let node = tree.file(&document.find(reference)?)?;
    if !document.project.contains(&node.real)
        || tree.read(&node).is_ok_and(|source| source.text.is_empty())
    {
        return None;
    }
    Some(node.real.to_path_buf())
}

/// [hook-script]
fn not_executable(document: &Document<'_>, path: &Path) -> Option<String> {
    let name = document.name(path);
    if cfg!(windows) && document.project.is_tracked_without_execute_bit(path) {
        let advice = "Set it with `git update-index --chmod=+x`";
        return Some(format!(
            "{name} has no execute bit in git, so it does not run on Linux or macOS. {advice}."
        ));
    }
    if !document.project.tree.file(path)?.lacks_execute_bit {
        return None;
    }
    Some(format!(
        "{name} has no execute bit, so it does not run. Set it with `chmod +x`, and commit that."
    ))
}

/// The system takes the carriage return for part of the interpreter's name, and a shell for part of its option.
fn carriage_return(document: &Document<'_>, path: &Path) -> Option<String> {
    // There git may add it on checkout, and no kernel reads the line.
    if cfg!(windows) {
        return None;
    }
    let source = document.project.tree.source(path)?;
    let line = source
        .text
        .strip_prefix("#!")?
        .split('\n')
        .next()?
        .strip_suffix('\r')?;
    let words: Vec<&str> = line.split_whitespace().collect();
    let fails = match words[..] {
        [_] => true,
        [env, _] if env.ends_with("/env") => true,
        [shell, ..] => shell.ends_with("/sh") || shell.ends_with("/bash"),
        [] => false,
    };
    if !fails {
        return None;
    }
    Some(format!(
        "{} has CRLF after its `#!` line, so it does not run. Save it with LF.",
        document.name(path)
    ))
}
