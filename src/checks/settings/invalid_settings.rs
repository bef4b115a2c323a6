use super::json_faults;
use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::intent::{nearest, vocabulary};
use crate::model::Document;
use crate::model::instructions::settings::is_memory_folder;
use crate::model::offers::names::letters_of;
use crate::project::Level;
use crate::release::{EXCLUDES_KEY, MEMORY_ENABLED_KEY, MEMORY_FOLDER_KEY};
use crate::syntax::limits::EXAMINED;
use crate::syntax::settings::json::Member;
use crate::syntax::{Json, JsonValue};
use crate::text::Edit;
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "invalid-settings",
    level: Level::Error,
    summary: "A settings file is not strict JSON, has a wrong value, or misspells a key about memory.",
    why: "One comment, trailing comma or wrong value, such as `\"defaultMode\": \"ask\"`, makes Claude Code ignore the whole file, with its \
          excludes, hooks and permissions. So does a malformed hook of `PreToolUse` or `PermissionRequest`, or what \
          may be one in the wrong place. A misspelled key does nothing. Its fix is safe only if letter case or separators \
          alone differ. Other unknown keys are left alone.",
    bad: "//- .claude/settings.json\n{ \"autoMemory\": false }\n",
    good: "//- .claude/settings.json\n{ \"autoMemoryEnabled\": false }\n",
    kinds: kinds::SETTINGS,
    run,
};

/// Each key, with the names that people give it, in lower case and without separators.
const KEYS: [(&str, &[&str]); 3] = [
    (
        EXCLUDES_KEY,
        &[
            "excludeclaudemd",
            "claudemdignore",
            "claudemdignores",
            "claudeexcludes",
        ],
    ),
    (
        MEMORY_ENABLED_KEY,
        &["automemory", "memoryenabled", "enableautomemory"],
    ),
    (
        MEMORY_FOLDER_KEY,
        &[
            "automemorydir",
            "automemorypath",
            "automemoryfolder",
            "memorydirectory",
        ],
    ),
];

fn run(document: &Document<'_>) -> Vec<Finding> {
    let Some(settings) = document.settings() else {
        return Vec::new();
    };
    let loss = settings.loss();
    let faults = settings.faults.iter().take(EXAMINED).map(|fault| {
        let (span, problem, fix) = json_faults::describe(document, settings.root.as_ref(), fault);
        Finding::new(
            span,
            format!("{problem}, so Claude Code ignores this whole file{loss}."),
        )
        .with(fix)
    });
    let mut findings: Vec<Finding> = faults.collect();
    if let Some(root) = &settings.root {
        let members = root.members().iter().take(EXAMINED);
        findings.extend(members.filter_map(|member| ignored_member(document, root, member)));
    }
    findings.truncate(EXAMINED);
    findings
}

fn ignored_member(document: &Document<'_>, root: &Json, member: &Member) -> Option<Finding> {
    if let (MEMORY_FOLDER_KEY, JsonValue::String(folder)) =
        (member.name.as_str(), &member.value.value)
    {
        if is_memory_folder(folder) {
            return None;
        }
        let message = format!(
            "`{MEMORY_FOLDER_KEY}` must be absolute or start with `~/`, so this one is ignored."
        );
        return Some(Finding::new(member.value.span.clone(), message));
    }
    let meant = meant_key(&member.name)?;
    if root.get(meant).is_some() {
        return None;
    }
    let problem = format!(
        "Claude Code does not read {}, so it does nothing.",
        code(&member.name)
    );
    if is_opposite(&member.name) {
        return Some(Finding::new(
            member.name_span.clone(),
            format!("{problem} `{meant}` means the opposite."),
        ));
    }
    let change = document.change(Edit::replace(
        member.name_span.clone(),
        format!("\"{meant}\""),
    ));
    let spellings = root
        .members()
        .iter()
        .filter(|it| letters_of(&it.name) == letters_of(meant));
    let fix = Fix::safe(format!("Write `{meant}`"), [change], Goal::AppliesSettings)
        .safe_if(nearest::is_respelling(&member.name, meant) && spellings.count() == 1);
    Some(
        Finding::new(
            member.name_span.clone(),
            format!("{problem} The key is `{meant}`."),
        )
        .with([fix]),
    )
}

fn is_opposite(written: &str) -> bool {
    written.to_ascii_lowercase().starts_with("no") || vocabulary::OPPOSITES.are_part_of(written)
}

/// JSON has no comments, so people switch a key off with a mark: `_key`, `//key`, `x-key` or `key2`.
fn is_switched_off(written: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    !written.starts_with(is_letter)
        || !written.ends_with(is_letter)
        || written.starts_with(['x', 'X'])
}

fn meant_key(written: &str) -> Option<&'static str> {
    if is_switched_off(written) {
        return None;
    }
    let written = written.replace('.', "");
    let by_other_name = || {
        Some(
            KEYS.iter()
                .find(|(_, names)| names.contains(&letters_of(&written).as_str()))?
                .0,
        )
    };
    nearest::among(&written, KEYS.map(|(key, _)| key), |_| 2).or_else(by_other_name)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn syntax() {
        check(
            r#"
//- .claude/settings.json
{ "a": [1,], "b": 2, }
"#,
            expect![[r#"
                .claude/settings.json:1 «,» error[invalid-settings]: This is not strict JSON (`Trailing commas are not allowed`), so Claude Code ignores this whole file.
                  ! Remove the trailing commas
                //- .claude/settings.json
                { "a": [1], "b": 2 }
            "#]],
        );
        check(
            r"
//- .claude/settings.json
{ // note
}
",
            expect![[r#"
                .claude/settings.json:1 «// note» error[invalid-settings]: This is not strict JSON (`Comments are not allowed`), so Claude Code ignores this whole file.
            "#]],
        );
    }

    #[test]
    fn keys() {
        check(
            r#"
//- .claude/settings.json
{ "claudeMdExcludes": "**/a/**", "autoMemoryEnable": false, "autoMemoryDirectory": "notes", "other": 1 }
"#,
            expect![[r#"
                .claude/settings.json:1 «"**/a/**"» error[invalid-settings]: `claudeMdExcludes` must be a list of strings, so Claude Code ignores this whole file.
                  ! Write `["**/a/**"]`
                .claude/settings.json:1 «"autoMemoryEnable"» error[invalid-settings]: Claude Code does not read `autoMemoryEnable`, so it does nothing. The key is `autoMemoryEnabled`.
                  ? Write `autoMemoryEnabled`
                .claude/settings.json:1 «"notes"» error[invalid-settings]: `autoMemoryDirectory` must be absolute or start with `~/`, so this one is ignored.
                //- .claude/settings.json
                { "claudeMdExcludes": ["**/a/**"], "autoMemoryEnable": false, "autoMemoryDirectory": "notes", "other": 1 }
            "#]],
        );
    }

    #[test]
    fn a_key_never_gets_another_meaning() {
        check(
            r#"
//- .claude/settings.json
{ "claudeMdIncludes": ["**/a/**"], "noAutoMemoryEnabled": true, "_claudeMdExcludes": [], "//autoMemoryEnabled": false }
"#,
            expect![[r#"
                .claude/settings.json:1 «"claudeMdIncludes"» error[invalid-settings]: Claude Code does not read `claudeMdIncludes`, so it does nothing. `claudeMdExcludes` means the opposite.
                .claude/settings.json:1 «"noAutoMemoryEnabled"» error[invalid-settings]: Claude Code does not read `noAutoMemoryEnabled`, so it does nothing. `autoMemoryEnabled` means the opposite.
            "#]],
        );
    }

    #[test]
    fn a_wrong_value_says_what_is_lost() {
        check(
            r#"
//- .claude/settings.json
{ "permissions": { "defaultMode": "acceptedits", "deny": ["Read(a)", "Read(b)"] }, "statusLine": { "command": "date" },
  "skillOverrides": { "배포": false }, "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "date" }] }] } }
"#,
            expect![[r#"
                .claude/settings.json:1 «"acceptedits"» error[invalid-settings]: `permissions.defaultMode` must be `default` or `acceptEdits` or `plan` or `auto` or `dontAsk` or `bypassPermissions` or `manual`, so Claude Code ignores this whole file: none of its 2 deny rules or 1 hook applies.
                  ? Write `"acceptEdits"`
                .claude/settings.json:1 «{ "command": "date" }» error[invalid-settings]: `statusLine` must have `type`, so Claude Code ignores this whole file: none of its 2 deny rules or 1 hook applies.
                .claude/settings.json:2 «false» error[invalid-settings]: `skillOverrides.배포` must be `on` or `name-only` or `user-invocable-only` or `off`, so Claude Code ignores this whole file: none of its 2 deny rules or 1 hook applies.
            "#]],
        );
    }
}
