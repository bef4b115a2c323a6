//! `.claude-md-lsp.toml`. It can name nothing to run and nothing to read.

use std::collections::BTreeMap;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::release::ContextWindow;
use crate::text::{Edit, Span, lines};

pub const FILE_NAME: &str = ".claude-md-lsp.toml";

const MAX_LINES: usize = 200;
const MAX_TOKENS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Hint,
    Info,
    Warning,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Level::Off => "off",
            Level::Hint => "hint",
            Level::Info => "info",
            Level::Warning => "warning",
            Level::Error => "error",
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub max_lines: usize,
    max_tokens: Option<usize>,
    pub max_context_lines: usize,
    pub max_context_tokens: Option<usize>,
    pub max_growth_tokens: Option<usize>,
    pub context_window: Option<ContextWindow>,
    exclude: Vec<Spanned<String>>,
    checks: BTreeMap<Spanned<String>, Level>,
    allow: BTreeMap<String, Vec<Spanned<String>>>,
    #[serde(skip)]
    excluded: Option<Gitignore>,
    /// Why the file could not be used. The rest is then the defaults.
    #[serde(skip)]
    pub error: Option<(Span, String)>,
}

impl Default for Config {
    fn default() -> Config {
        let (exclude, checks, allow) = Default::default();
        Config {
            max_lines: MAX_LINES,
            max_tokens: None,
            max_context_lines: 1000,
            max_context_tokens: None,
            max_growth_tokens: None,
            context_window: None,
            exclude,
            checks,
            allow,
            excluded: None,
            error: None,
        }
    }
}

impl Config {
    pub fn parse(text: &str) -> Config {
        Config::try_parse(text).unwrap_or_else(|(span, message)| Config::failed(span, message))
    }

    pub fn failed(span: Span, message: String) -> Config {
        Config {
            error: Some((span, message)),
            ..Config::default()
        }
    }

    fn try_parse(text: &str) -> Result<Config, (Span, String)> {
        let describe = |error: toml::de::Error| {
            let message = error
                .message()
                .replace("usize", "a whole number")
                .replace("a sequence", "a list");
            (
                error.span().unwrap_or(0..0),
                message.replace("field", "key").replace("variant", "level"),
            )
        };
        let mut config: Config = toml::from_str(text).map_err(describe)?;
        let mut builder = GitignoreBuilder::new(".");
        for pattern in &config.exclude {
            builder
                .add_line(None, pattern.get_ref())
                .map_err(|error| (pattern.span(), error.to_string()))?;
        }
        config.excluded = Some(builder.build().map_err(|error| (0..0, error.to_string()))?);
        Ok(config)
    }

    /// Of one file. Unless it is set, it grows with `max-lines`: whoever allows more lines means to allow their text.
    pub fn max_tokens(&self) -> usize {
        let for_lines = self.max_lines.saturating_mul(MAX_TOKENS / MAX_LINES);
        self.max_tokens.unwrap_or(for_lines.max(MAX_TOKENS))
    }

    pub fn sets_max_tokens(&self) -> bool {
        self.max_tokens.is_some()
    }

    pub fn level(&self, code: &str) -> Option<Level> {
        self.checks.get(code).copied()
    }

    /// `path` is relative to the root, here and below.
    pub fn excludes(&self, path: &str) -> bool {
        self.excluded.as_ref().is_some_and(|excluded| {
            excluded
                .matched_path_or_any_parents(path, false)
                .is_ignore()
        })
    }

    /// Whether `exclude` takes the path back with a `!`.
    pub fn includes(&self, path: &str) -> bool {
        self.excluded
            .as_ref()
            .is_some_and(|it| it.matched_path_or_any_parents(path, false).is_whitelist())
    }

    pub fn allows(&self, path: &str, code: &str) -> bool {
        self.allowed().any(|(name, codes)| {
            name == path && codes.iter().any(|allowed| allowed.get_ref() == code)
        })
    }

    /// The entries of `allow`: a path, and its codes.
    pub fn allowed(&self) -> impl Iterator<Item = (&str, &[Spanned<String>])> {
        self.allow
            .iter()
            .map(|(name, codes)| (name.trim_start_matches("./"), codes.as_slice()))
    }

    /// Every diagnostic code that the file names.
    pub fn codes(&self) -> impl Iterator<Item = (Span, &str)> {
        self.checks
            .keys()
            .chain(self.allow.values().flatten())
            .map(|code| (code.span(), code.get_ref().as_str()))
    }
}

/// The edit of a configuration's text that allows `code` in the file at `path`.
pub fn allow_edit(text: &str, path: &str, code: &str) -> Option<Edit> {
    let document = toml::de::DeTable::parse(text).ok()?;
    let key = toml::Value::from(path).to_string();
    let ending = lines::ending(text);
    let entry = format!("{key} = [\"{code}\"]");
    let Some(allow) = document.get_ref().get("allow") else {
        let gap = if text.trim().is_empty() { "" } else { ending };
        return Some(Edit::insert(
            text.len(),
            lines::appended(text, &format!("{gap}[allow]{ending}{entry}")),
        ));
    };
    match allow.get_ref().as_table()?.get(path) {
        Some(codes) => Some(Edit::insert(
            codes.span().start + 1,
            format!("\"{code}\", "),
        )),
        None if text[allow.span()].starts_with('{') => {
            Some(Edit::insert(allow.span().start + 1, format!(" {entry},")))
        }
        None if text[allow.span()].starts_with('[') => Some(Edit::insert(
            lines::line_at(text, allow.span().start).end,
            format!("{ending}{entry}"),
        )),
        None => Some(Edit::insert(
            lines::line_at(text, allow.span().start).start,
            format!("allow.{entry}{ending}"),
        )),
    }
}

/// The edit of a configuration's text that takes codes out of one entry of `allow`, or the entry with its last code.
/// `unwanted` are where the codes are written.
pub fn disallow_edit(text: &str, unwanted: &[Span]) -> Option<Edit> {
    let document = toml::de::DeTable::parse(text).ok()?;
    let entries = document.get_ref().get("allow")?.get_ref().as_table()?;
    let first = unwanted.first()?;
    let (key, list) = entries
        .iter()
        .find(|(_, list)| list.span().contains(&first.start))?;
    let codes: Vec<Span> = list
        .get_ref()
        .as_array()?
        .iter()
        .map(Spanned::span)
        .collect();
    if codes.iter().any(|code| !unwanted.contains(code)) {
        return crate::text::without_items(text, &codes, |code| unwanted.contains(code));
    }
    let first_line = lines::line_at(text, key.span().start);
    let last_line = lines::line_at(text, list.span().end);
    let before = text[first_line.start..key.span().start].trim();
    let after = text[list.span().end..last_line.end].trim();
    if ["", "allow."].contains(&before) && (after.is_empty() || after.starts_with('#')) {
        return Some(Edit::replace(
            first_line.start..lines::next_line(text, last_line.end),
            "",
        ));
    }
    // In an inline table the commas depend on the other entries, which may be going too.
    Some(Edit::replace(list.span(), "[]"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first format. It must keep opening as it is.
    #[test]
    fn reads_every_key() {
        let config = Config::parse(
            "\u{feff}max-lines = 5\r\nmax-context-lines = 9\r\nexclude = [\"templates/\"]\r\n[checks]\r\n\
             stale-path = \"warning\"\r\n[allow]\r\n\"a/[b].json\" = [\"nested-settings\"]",
        );
        assert_eq!(config.error, None);
        assert_eq!((config.max_lines, config.max_context_lines), (5, 9));
        assert!(config.excludes("x/templates/CLAUDE.md") && !config.excludes("CLAUDE.md"));
        assert_eq!(config.level("stale-path"), Some(Level::Warning));
        assert!(
            config.allows("a/[b].json", "nested-settings")
                && !config.allows("a/[b].json", "stale-path")
        );
    }

    #[test]
    fn an_allow_entry_fits_any_layout() {
        for text in [
            "",
            "max-lines = 5",
            "[allow]\n[checks]",
            "[allow]\na = []",
            "allow = { b = [] }",
            "allow.b = []",
        ] {
            let edited = crate::text::apply(text, &[allow_edit(text, "a", "x").unwrap()]).unwrap();
            assert!(Config::parse(&edited).allows("a", "x"), "{edited}");
        }
    }

    #[test]
    fn max_tokens_grows_with_max_lines_unless_it_is_set() {
        let texts = [
            "",
            "max-lines = 50",
            "max-lines = 500",
            "max-lines = 500\nmax-tokens = 7",
        ];
        assert_eq!(
            texts.map(|text| Config::parse(text).max_tokens()),
            [10_000, 10_000, 25_000, 7]
        );
    }
}
