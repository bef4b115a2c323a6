//! The versions that a manifest asks for, and those that a text names.

use super::manifests::{PACKAGE_JSON, stem_of};
use super::settings::SettingsFile;
use super::settings::json::Json;
use super::{Markdown, Source};
use crate::text::Span;

type VersionReader = fn(&Source) -> Option<Vec<Requirement>>;

/// The files that hold versions, by name.
pub const READERS: [(&str, VersionReader); 9] = [
    (PACKAGE_JSON, of_npm),
    ("Cargo.toml", of_cargo),
    ("pyproject.toml", of_python),
    ("go.mod", of_go),
    ("global.json", |it| {
        toolchain(
            "net",
            SettingsFile::root_of(&it.text)?
                .at(["sdk", "version"])?
                .as_str()?,
        )
    }),
    (".nvmrc", |it| {
        Some(vec![Requirement::new("node", &it.text, 1)?])
    }),
    (".node-version", |it| {
        Some(vec![Requirement::new("node", &it.text, 1)?])
    }),
    (".python-version", |it| toolchain("python", &it.text)),
    (".ruby-version", |it| toolchain("ruby", &it.text)),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    /// As [`key`] gives it.
    pub name: String,
    /// Those that count: the first, or two of a toolchain whose first seldom changes.
    pub numbers: Vec<u32>,
}

/// `Next.js 14`
#[derive(Debug)]
pub struct NamedVersion {
    /// From the last word of the name to the end of the number.
    pub span: Span,
    pub number: Span,
    /// What it may be the version of, the longest name first.
    pub names: Vec<String>,
    pub numbers: Vec<u32>,
}

impl Requirement {
    fn new(name: &str, specification: &str, counted: usize) -> Option<Requirement> {
        // A path, a tag or a protocol says no version.
        let start = specification
            .trim()
            .trim_start_matches(['^', '~', '>', '=', 'v', ' ']);
        let mut numbers = numbers_of(start);
        numbers.truncate(counted);
        (!numbers.is_empty()).then(|| Requirement {
            name: key(name),
            numbers,
        })
    }

    /// As far as both say.
    pub fn compare(&self, numbers: &[u32]) -> std::cmp::Ordering {
        let shared = self.numbers.len().min(numbers.len());
        self.numbers[..shared].cmp(&numbers[..shared])
    }
}

pub fn required<'a>(file_name: &str, source: &'a Source) -> &'a [Requirement] {
    let read = |it: &Source| READERS.iter().find(|(name, _)| *name == file_name)?.1(it);
    source.derived::<Vec<Requirement>>(|it| read(it).unwrap_or_default())
}

/// Without case and punctuation, and without the ending by which `Next.js` differs from `next`.
fn key(name: &str) -> String {
    let letters = name
        .replace(|c: char| !c.is_ascii_alphanumeric(), "")
        .to_ascii_lowercase();
    let stem = ["js", "css", "lang"]
        .iter()
        .find_map(|it| letters.strip_suffix(it));
    stem.filter(|it| it.len() > 1)
        .unwrap_or(&letters)
        .to_owned()
}

fn numbers_of(text: &str) -> Vec<u32> {
    let digits = text
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .next()
        .unwrap_or("");
    digits.split('.').map_while(|it| it.parse().ok()).collect()
}

fn toolchain(name: &str, specification: &str) -> Option<Vec<Requirement>> {
    Some(vec![Requirement::new(
        name,
        specification.trim_start_matches("ruby-"),
        2,
    )?])
}

fn of_npm(source: &Source) -> Option<Vec<Requirement>> {
    let root = SettingsFile::root_of(&source.text)?;
    let members = |key: &str| root.get(key).map_or(&[][..], Json::members);
    let mut found = Vec::new();
    for library in members("dependencies")
        .iter()
        .chain(members("devDependencies"))
    {
        let is_known_by_stem = library.name.ends_with("/core") || library.name.ends_with("/test");
        let name = if is_known_by_stem {
            stem_of(&library.name)
        } else {
            &library.name
        };
        found.extend(
            library
                .value
                .as_str()
                .and_then(|it| Requirement::new(name, it, 1)),
        );
    }
    let engines = members("engines")
        .iter()
        .filter_map(|it| Some((it.name.as_str(), it.value.as_str()?)));
    let manager = root
        .get("packageManager")
        .and_then(|it| it.as_str()?.split_once('@'));
    found.extend(
        engines
            .chain(manager)
            .filter_map(|(name, it)| Requirement::new(name, it, 1)),
    );
    Some(found)
}

fn of_cargo(source: &Source) -> Option<Vec<Requirement>> {
    let root: toml::Value = toml::from_str(&source.text).ok()?;
    let mut found = Vec::new();
    for top in [Some(&root), root.get("workspace")].into_iter().flatten() {
        let rust = top
            .get("package")
            .and_then(|it| it.get("rust-version")?.as_str());
        found.extend(rust.and_then(|it| Requirement::new("rust", it, 2)));
        for (name, value) in top
            .get("dependencies")
            .and_then(toml::Value::as_table)
            .into_iter()
            .flatten()
        {
            let version = value.get("version").unwrap_or(value).as_str();
            found.extend(version.and_then(|it| Requirement::new(name, it, 1)));
        }
    }
    Some(found)
}

fn of_python(source: &Source) -> Option<Vec<Requirement>> {
    let root: toml::Value = toml::from_str(&source.text).ok()?;
    let project = root.get("project")?;
    let python = project
        .get("requires-python")
        .and_then(|it| Requirement::new("python", it.as_str()?, 2));
    let library = |entry: &toml::Value| {
        let (name, version) = entry
            .as_str()?
            .split_at(entry.as_str()?.find(['>', '=', '~'])?);
        Requirement::new(name.split('[').next()?, version, 1)
    };
    let libraries = project
        .get("dependencies")
        .and_then(toml::Value::as_array)
        .into_iter()
        .flatten();
    Some(libraries.filter_map(library).chain(python).collect())
}

fn of_go(source: &Source) -> Option<Vec<Requirement>> {
    let lines = source
        .text
        .lines()
        .filter_map(|it| it.strip_prefix("go ").or(it.strip_prefix("toolchain go")));
    Some(
        lines
            .filter_map(|it| Requirement::new("go", it, 2))
            .collect(),
    )
}

/// Outside code blocks and comments: a word, a space, an `@`, a colon or a table's bar, and a number.
pub fn named(text: &str, markdown: &Markdown) -> Vec<NamedVersion> {
    let bytes = text.as_bytes();
    let starts_number = |&at: &usize| {
        bytes[at].is_ascii_digit() && !bytes[at - 1].is_ascii_digit() && bytes[at - 1] != b'.'
    };
    let is_in_prose = |it: &NamedVersion| {
        markdown.code_block_at(it.span.start).is_none()
            && crate::text::span_at(&markdown.comments, it.span.start).is_none()
    };
    let starts = (markdown.body_start().max(1)..text.len()).filter(starts_number);
    starts
        .filter_map(|at| named_at(text, at))
        .filter(is_in_prose)
        .collect()
}

fn named_at(text: &str, at: usize) -> Option<NamedVersion> {
    const LONGEST: usize = 100;
    let after = &text[at..text.floor_char_boundary(at + LONGEST)];
    let written = after
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .next()?
        .trim_end_matches('.');
    let rest = after[written.len()..]
        .trim_start_matches(".x")
        .trim_start_matches(['*', '`']);
    let is_range = rest.starts_with(['/', '-', '–', '~', '〜'])
        || rest.trim_start().starts_with('+') && !rest.starts_with(" + ");
    if is_range || rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '%') {
        return None;
    }
    let start = text.ceil_char_boundary(at.saturating_sub(LONGEST));
    let before = &text[start..at];
    let before = before.strip_suffix(['v', '^', '~']).unwrap_or(before);
    let words = before.trim_end_matches([' ', '@', ':', '|', '(', '*', '`']);
    if words.len() == before.len() {
        return None;
    }
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || ".-_/@".contains(c);
    let last = words.trim_end_matches(is_in_name).len();
    let first = words[..last]
        .strip_suffix(' ')
        .map_or(last, |it| it.trim_end_matches(is_in_name).len());
    if !words[last..].contains(|c: char| c.is_ascii_alphabetic()) || words.ends_with('.') {
        return None;
    }
    Some(NamedVersion {
        span: start + last..at + written.len(),
        number: at..at + written.len(),
        names: vec![key(&words[first..]), key(&words[last..])],
        numbers: numbers_of(written),
    })
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    #[test]
    fn versions_in_a_text() {
        let source = Source::new(
            "Next.js 14, **Tailwind CSS** v3.4 and `react@18.2.0`. 파이썬: Python 3.11을 쓴다.\n\n| Go | 1.22.x |\n\n\
             Vue 3 + Vite 5\n\nNode 18+, Node 18-20, Node >= 18, vite 5s, in Rust. 2 more\n\n```\nRuby 3\n```\n"
                .to_owned(),
        );
        let show = |it: NamedVersion| {
            format!(
                "{} {:?} {:?}\n",
                &source.text[it.span], it.names, it.numbers
            )
        };
        let found: String = named(&source.text, source.markdown())
            .into_iter()
            .map(show)
            .collect();
        expect![[r#"
            Next.js 14 ["next", "next"] [14]
            CSS** v3.4 ["tailwind", "css"] [3, 4]
            react@18.2.0 ["react", "react"] [18, 2, 0]
            Python 3.11 ["python", "python"] [3, 11]
            Go | 1.22 ["go", "go"] [1, 22]
            Vue 3 ["vue", "vue"] [3]
            Vite 5 ["vite", "vite"] [5]
        "#]]
        .assert_eq(&found);
    }

    #[test]
    fn versions_in_manifests() {
        let files = [
            (
                PACKAGE_JSON,
                r#"{"dependencies": {"@angular/core": "^17.1.0", "@types/node": "20", "ui": "workspace:*"}, "engines": {"node": ">=18.2"}, "packageManager": "pnpm@9.1.0"}"#,
            ),
            (
                "Cargo.toml",
                "[workspace.package]\nrust-version = \"1.80\"\n[dependencies]\ntauri = { version = \"2.1\" }\n",
            ),
            (
                "pyproject.toml",
                "[project]\nrequires-python = \">=3.11\"\ndependencies = [\"Django[argon2]~=5.0\", \"rich\"]\n",
            ),
            ("go.mod", "module a\r\n\r\ngo 1.22.3\r\n"),
            (".nvmrc", "lts/*\n"),
            (".ruby-version", "ruby-3.3.1\n"),
            ("global.json", r#"{"sdk": {"version": "8.0.100"}}"#),
        ];
        let show = |(name, text): (&str, &str)| {
            let source = Source::new(text.to_owned());
            let all = required(name, &source)
                .iter()
                .map(|it| format!(" {}{:?}", it.name, it.numbers));
            format!("{name}:{}\n", all.collect::<String>())
        };
        expect![[r#"
            package.json: angular[17] typesnode[20] node[18] pnpm[9]
            Cargo.toml: tauri[2] rust[1, 80]
            pyproject.toml: django[5] python[3, 11]
            go.mod: go[1, 22]
            .nvmrc:
            .ruby-version: ruby[3, 3]
            global.json: net[8, 0]
        "#]]
        .assert_eq(&files.map(show).concat());
    }
}
