//! Replays the recordings under `tests/conformance/`, whose README has the format.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::scratch::{Scratch, items, slashed, text};

const NEED_CASE_TO_COUNT: &[&str] = &[
    "core-import-case",
    "file-names",
    "import-file-types",
    "import-paths",
    "place-folder-case",
    "place-wrong",
    "plugin-offers",
    "setup-name-case",
];
const NEED_FORM_TO_COUNT: &[&str] = &["names-unicode-forms"];
/// They turn on an execute bit or on how `#!` is read, or have a folder with the name of a Windows device.
const NEED_UNIX: &[&str] = &[
    "hook-script",
    "hook-script-forms",
    "project-name-device",
    "project-name-numbered-device",
];

#[test]
fn loads_what_claude_code_loaded() {
    replay("cases");
}

#[test]
fn reports_and_fixes_each_fault() {
    replay("faults");
}

#[test]
fn knows_which_hooks_run() {
    replay("hooks");
}

fn replay(folder: &str) {
    let entries = fs::read_dir(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/conformance")
            .join(folder),
    )
    .unwrap();
    let paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    let mut failures = Vec::new();
    for path in paths {
        let data = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        if !applies_here(path.file_stem().unwrap().to_str().unwrap(), &data) {
            continue;
        }
        let case = Case::lay_out(data);
        let mut found = case.loading_differences(&case.data["observed"]);
        found.extend(case.offer_differences(&case.data["observed"]));
        found.extend(case.text_differences(&case.data["observed"]));
        if case.data["expect"].is_array() {
            found.extend(case.diagnostic_differences(items(&case.data["expect"])));
        }
        if case.data["after_fix"].is_object() {
            let guesses: &[&str] = if case.data["unsafe_fix"] == true {
                &["--unsafe-fixes"]
            } else {
                &[]
            };
            case.scratch.json(&[&["check", "--fix"], guesses].concat());
            found.extend(
                case.loading_differences(&case.data["after_fix"])
                    .into_iter()
                    .chain(case.diagnostic_differences(&[])),
            );
        }
        failures.extend(
            found
                .into_iter()
                .map(|it| format!("{}: {it}", path.file_name().unwrap().display())),
        );
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// All were recorded on Linux.
fn applies_here(name: &str, data: &Value) -> bool {
    let are_same = |one, other| Scratch::bare("repo").takes_for_same(one, other);
    if NEED_CASE_TO_COUNT.contains(&name) && are_same("a", "A") {
        return false;
    }
    if NEED_FORM_TO_COUNT.contains(&name) && are_same("\u{e9}", "e\u{301}") {
        return false;
    }
    let has_links = entries(&data["symlinks"]).next().is_some();
    cfg!(unix) || !(has_links || NEED_UNIX.contains(&name))
}

struct Case {
    data: Value,
    scratch: Scratch,
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// A recording does not tell a command from a skill.
fn as_listed<'a>(offers: impl Iterator<Item = &'a Value>) -> Vec<String> {
    let line = |it: &Value| {
        let kind = text(&it["kind"]).replace("command", "skill");
        format!(
            "{kind} {} {} {} {}",
            it["name"], it["alias"], it["description"], it["tools"]
        )
    };
    let mut lines: Vec<String> = offers.map(line).collect();
    lines.sort();
    lines
}

/// Claude Code quotes a memory index line by line, between a note and a warning of its own.
fn unquoted(observed: &str) -> String {
    let quoted = observed.lines().filter_map(|line| line.strip_prefix("> "));
    let lines: Vec<&str> = quoted
        .take_while(|line| !line.starts_with("WARNING: MEMORY.md"))
        .collect();
    lines.join("\n").trim_end().to_owned()
}

/// A `MEMORY.md` can load without being on the disk.
fn real_path(path: &Path) -> PathBuf {
    let in_real_folder = || {
        dunce::canonicalize(path.parent().unwrap())
            .unwrap()
            .join(path.file_name().unwrap())
    };
    dunce::canonicalize(path).unwrap_or_else(|_| in_real_folder())
}

impl Case {
    fn lay_out(data: Value) -> Case {
        let mut case = Case {
            scratch: Scratch::bare(data["cwd"].as_str().unwrap_or("repo")),
            data,
        };
        for (name, content) in entries(&case.data["files"]) {
            let written = case.expand(content.as_str().unwrap_or_else(|| text(&content["text"])));
            let written = written.repeat(content["repeat"].as_u64().unwrap_or(1) as usize);
            let bytes = match content["encoding"].as_str() {
                Some("utf-16") => [0xfeff]
                    .into_iter()
                    .chain(written.encode_utf16())
                    .flat_map(u16::to_le_bytes)
                    .collect(),
                Some("utf-16-be") => written.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                Some("latin-1") => written.chars().map(|c| c as u8).collect(),
                None => written.into_bytes(),
                Some(other) => panic!("unknown encoding {other}"),
            };
            case.scratch
                .write(&format!("../{}", case.expand(name)), bytes);
            #[cfg(unix)]
            if content["executable"] == true {
                let path = case.scratch.top.join(case.expand(name));
                fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
                    .unwrap();
            }
        }
        #[cfg(unix)]
        entries(&case.data["symlinks"]).for_each(|(name, target)| {
            case.scratch
                .link(&format!("../{name}"), case.expand(text(target)))
        });
        let repositories = case.data.get("git").cloned().unwrap_or(json!(["repo"]));
        let repositories = items(&repositories)
            .iter()
            .map(|it| format!("{}/.git", text(it)));
        for folder in repositories.chain(
            items(&case.data["folders"])
                .iter()
                .map(|it| text(it).to_owned()),
        ) {
            fs::create_dir_all(case.scratch.top.join(folder)).unwrap();
        }
        case.scratch.variables = entries(&case.data["env"])
            .map(|(name, value)| (name.clone(), case.expand(text(value))))
            .collect();
        case
    }

    fn expand(&self, written: &str) -> String {
        let top = slashed(&self.scratch.top);
        written.replace("{ROOT}", &top).replace(
            "{ROOT_SLUG}",
            &top.replace(|c: char| !c.is_ascii_alphanumeric(), "-"),
        )
    }

    fn context(&self, file: Option<&str>) -> Value {
        let flags: Vec<String> = items(&self.data["args"])
            .iter()
            .map(|it| self.expand(text(it)))
            .collect();
        let mut arguments: Vec<&str> = ["context", "--text"]
            .into_iter()
            .chain(file)
            .chain(flags.iter().map(String::as_str))
            .collect();
        if self.data["approved"] == true {
            arguments.push("--approve-external");
        }
        if let Some(window) = self.data["window"].as_str() {
            arguments.extend(["--context-window", window]);
        }
        self.scratch.json(&arguments)
    }

    fn text_differences(&self, observed: &Value) -> Vec<String> {
        let mut found = Vec::new();
        for (name, seen) in entries(&observed["text"]) {
            let reads = entries(&observed["on_read"])
                .map(|(read, _)| Some(slashed(&self.scratch.top.join(read))));
            let answers: Vec<Value> = [None]
                .into_iter()
                .chain(reads)
                .map(|read| self.context(read.as_deref()))
                .collect();
            let mut loaded = answers
                .iter()
                .flat_map(|it| items(&it["launch"]).iter().chain(items(&it["on_read"])));
            let said = loaded
                .find(|it| Path::new(text(&it["path"])).ends_with(self.expand(name)))
                .map(|it| text(&it["text"]));
            let seen = if name.ends_with("MEMORY.md") {
                unquoted(text(seen))
            } else {
                self.expand(text(seen))
            };
            if said != Some(&seen) {
                found.push(format!("the text of {name} is {said:?}, not {seen:?}"));
            }
        }
        found
    }

    fn offer_differences(&self, observed: &Value) -> Vec<String> {
        let top = &self.scratch.top;
        let launch = observed.get("offered").map(|seen| ("offered", None, seen));
        let reads = entries(&observed["offered_on_read"]).map(|(read, seen)| {
            (
                "offered_on_read",
                Some(top.join(read).display().to_string()),
                seen,
            )
        });
        let mut found = Vec::new();
        for (key, file, seen) in launch.into_iter().chain(reads) {
            let answer = self.context(file.as_deref());
            // A machine may have managed files.
            let ours = items(&answer[key])
                .iter()
                .filter(|it| Path::new(text(&it["path"])).starts_with(top));
            let said = as_listed(ours);
            let seen = as_listed(items(seen).iter());
            if said != seen {
                found.push(format!("{key} {file:?}: {said:#?} is not {seen:#?}"));
            }
        }
        found
    }

    fn loading_differences(&self, observed: &Value) -> Vec<String> {
        let top = &self.scratch.top;
        let arranged = |paths: Vec<&Value>| {
            // A machine may have managed files.
            let real = paths
                .iter()
                .map(|it| real_path(&top.join(self.expand(text(it)))));
            let mut real: Vec<PathBuf> = real.filter(|it| it.starts_with(top)).collect();
            if self.data["ordered"] != true {
                real.sort();
            }
            real
        };
        let reads = entries(&observed["on_read"])
            .map(|(read, seen)| ("on_read", Some(top.join(read).display().to_string()), seen));
        let mut found = Vec::new();
        for (key, file, seen) in [("launch", None, &observed["launch"])]
            .into_iter()
            .chain(reads)
        {
            let answer = self.context(file.as_deref());
            let said = arranged(items(&answer[key]).iter().map(|it| &it["path"]).collect());
            let seen = arranged(items(seen).iter().collect());
            if said != seen {
                found.push(format!("{key} {file:?}: {said:?} is not {seen:?}"));
            }
        }
        for (read, offered) in entries(&observed["skills"]) {
            for skill in items(&self.data["skills"]) {
                let files = self
                    .scratch
                    .json(&["matches", top.join(text(skill)).to_str().unwrap()])["files"]
                    .take();
                let is_matched = items(&files)
                    .iter()
                    .any(|file| self.scratch.root.join(text(file)) == top.join(read));
                if is_matched != items(offered).contains(skill) {
                    found.push(format!("{skill} for {read}"));
                }
            }
        }
        found
    }

    fn diagnostic_differences(&self, expected: &[Value]) -> Vec<String> {
        let answer = self.scratch.json(&["check"]);
        let found = items(&answer["diagnostics"]);
        let meets = |it: &Value, wanted: &Value| {
            let has_code = text(&wanted["code"])
                .split('|')
                .any(|code| it["code"] == code);
            has_code
                && ["path", "line"]
                    .iter()
                    .all(|key| wanted.get(key).is_none_or(|value| *value == it[key]))
        };
        let missing = expected.iter().filter(|wanted| {
            wanted["optional"] != true && !found.iter().any(|it| meets(it, wanted))
        });
        let serious = found
            .iter()
            .filter(|it| it["severity"] == "error" || it["severity"] == "warning");
        let unexpected = serious.filter(|it| !expected.iter().any(|wanted| meets(it, wanted)));
        missing
            .map(|it| format!("missing {it}"))
            .chain(unexpected.map(|it| format!("unexpected {it}")))
            .collect()
    }
}

#[test]
fn a_command_is_stale_where_its_real_runner_fails() {
    let cases: Value = serde_json::from_str(include_str!("../conformance/runners.json")).unwrap();
    for case in items(&cases) {
        let scratch = Scratch::new(&[(
            ".claude-md-lsp.toml",
            "[checks]\nstale-command = \"warning\"\n",
        )]);
        for (name, content) in case["files"].as_object().unwrap() {
            scratch.write(name, text(content));
        }
        let commands = case["runs"].as_object().unwrap();
        scratch.write(
            "CLAUDE.md",
            commands
                .keys()
                .map(|it| format!("- `{it}`\n"))
                .collect::<String>(),
        );
        let found = scratch.check();
        for (index, (command, runs)) in commands.iter().enumerate() {
            let is_stale = found.contains(&format!("CLAUDE.md:{} stale-command", index + 1));
            assert_eq!(Some(!is_stale), runs.as_bool(), "{command}");
        }
    }
}
