use crate::checks::fix::{Fix, Goal};
use crate::checks::{Check, Finding, kinds};
use crate::loader::document::Document;
use crate::loader::settings::is_memory_folder;
use crate::release::{EXCLUDES_KEY, JsonType, MEMORY_ENABLED_KEY, MEMORY_FOLDER_KEY};
use crate::syntax::limits::EXAMINED;
use crate::syntax::settings::{Fault, Json, Member, Value};
use crate::syntax::wording::code;
use crate::syntax::{Edit, Span};
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "invalid-settings",
    level: Level::Error,
    summary: "A settings file is not strict JSON, has a value of the wrong type, or misspells a key about memory.",
    why: "One comment, trailing comma or known key of the wrong type makes Claude Code ignore the whole file, with its \
          excludes, hooks and permissions. A misspelled key does nothing. Other unknown keys are left alone.",
    bad: "//- .claude/settings.json\n{ \"autoMemory\": false }\n",
    good: "//- .claude/settings.json\n{ \"autoMemoryEnabled\": false }\n",
    kinds: kinds::SETTINGS,
    reads: &[],
    run,
};

const VOID: &str = "so Claude Code ignores this whole file";

/// Each key, with the names that people give it, in lower case and without separators.
const KEYS: [(&str, &[&str]); 3] = [
    (EXCLUDES_KEY, &["excludeclaudemd", "claudemdignore", "claudemdignores", "claudeexcludes"]),
    (MEMORY_ENABLED_KEY, &["automemory", "memoryenabled", "enableautomemory"]),
    (MEMORY_FOLDER_KEY, &["automemorydir", "automemorypath", "automemoryfolder", "memorydirectory"]),
];

fn run(document: &Document<'_>) -> Vec<Finding> {
    let Some(settings) = document.settings() else { return Vec::new() };
    let faults = settings.faults.iter().map(|fault| match fault {
        Fault::Syntax { span, reason } => syntax(document, span, reason, settings.root.as_ref()),
        Fault::Type { span, key, wanted } => wrong_type(document, span, key, *wanted),
    });
    let keys = settings
        .root
        .iter()
        .flat_map(|root| root.members().iter().take(EXAMINED).filter_map(move |member| key(document, root, member)));
    faults.chain(keys).take(EXAMINED).collect()
}

fn syntax(document: &Document<'_>, span: &Span, reason: &str, root: Option<&Json>) -> Finding {
    let mut commas = Vec::new();
    root.into_iter().for_each(|root| trailing_commas(document.text(), root, &mut commas));
    let title = if commas.len() == 1 { "Remove the trailing comma" } else { "Remove the trailing commas" };
    let fix =
        Fix::certain(title, commas.into_iter().map(|comma| document.change(Edit::replace(comma, ""))), Goal::Drops);
    let message = format!("This is not strict JSON ({}), {VOID}.", code(reason));
    Finding::new(span.clone(), message).with(Some(fix).filter(|fix| !fix.changes.is_empty()))
}

fn trailing_commas(text: &str, json: &Json, commas: &mut Vec<Span>) {
    let children = || json.items().iter().chain(json.members().iter().map(|member| &member.value));
    children().for_each(|child| trailing_commas(text, child, commas));
    let rest = children().next_back().map(|last| text[last.span.end..json.span.end].trim_start());
    commas
        .extend(rest.filter(|rest| rest.starts_with(',')).map(|rest| json.span.end - rest.len()).map(|at| at..at + 1));
}

fn wrong_type(document: &Document<'_>, span: &Span, key: &str, wanted: JsonType) -> Finding {
    let written = &document.text()[span.clone()];
    let (name, mended) = match wanted {
        JsonType::Array => ("a list", None),
        JsonType::Boolean => {
            ("`true` or `false`", ["\"true\"", "\"false\""].contains(&written).then(|| written.replace('"', "")))
        }
        JsonType::Number => ("a number", None),
        JsonType::Object => ("an object", None),
        JsonType::String => ("a string", None),
        JsonType::Strings => ("a list of strings", written.starts_with('"').then(|| format!("[{written}]"))),
    };
    let fix = |with: String| {
        Fix::certain(
            format!("Write {}", code(&with)),
            [document.change(Edit::replace(span.clone(), with))],
            Goal::Drops,
        )
    };
    Finding::new(span.clone(), format!("`{key}` must be {name}, {VOID}.")).with(mended.map(fix))
}

fn key(document: &Document<'_>, root: &Json, member: &Member) -> Option<Finding> {
    if let (MEMORY_FOLDER_KEY, Value::String(folder)) = (member.name.as_str(), &member.value.value) {
        let message = format!("`{MEMORY_FOLDER_KEY}` must be absolute or start with `~/`, so this one is ignored.");
        return (!is_memory_folder(folder)).then(|| Finding::new(member.value.span.clone(), message));
    }
    let plain = member.name.replace(['_', '-', '.'], "").to_ascii_lowercase();
    let is_near = |key: &str| plain.len() < 32 && strsim::damerau_levenshtein(&plain, &key.to_ascii_lowercase()) <= 2;
    let (right, _) = KEYS.iter().find(|(key, names)| is_near(key) || names.contains(&plain.as_str()))?;
    root.get(right).is_none().then_some(())?;
    let edit = Edit::replace(member.name_span.clone(), format!("\"{right}\""));
    let message =
        format!("Claude Code does not read {}, so it does nothing. The key is `{right}`.", code(&member.name));
    Some(Finding::new(member.name_span.clone(), message).with([Fix::certain(
        format!("Write `{right}`"),
        [document.change(edit)],
        Goal::Drops,
    )]))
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
                .claude/settings.json:1 «,» invalid-settings: This is not strict JSON (`Trailing commas are not allowed`), so Claude Code ignores this whole file.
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
                .claude/settings.json:1 «// note» invalid-settings: This is not strict JSON (`Comments are not allowed`), so Claude Code ignores this whole file.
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
                .claude/settings.json:1 «"**/a/**"» invalid-settings: `claudeMdExcludes` must be a list of strings, so Claude Code ignores this whole file.
                  ! Write `["**/a/**"]`
                .claude/settings.json:1 «"autoMemoryEnable"» invalid-settings: Claude Code does not read `autoMemoryEnable`, so it does nothing. The key is `autoMemoryEnabled`.
                  ! Write `autoMemoryEnabled`
                .claude/settings.json:1 «"notes"» invalid-settings: `autoMemoryDirectory` must be absolute or start with `~/`, so this one is ignored.
                //- .claude/settings.json
                { "claudeMdExcludes": ["**/a/**"], "autoMemoryEnabled": false, "autoMemoryDirectory": "notes", "other": 1 }
            "#]],
        );
    }
}
