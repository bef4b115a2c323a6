//! A file's frontmatter, read as Claude Code reads it: loose fences, and one repair of bad YAML.

pub mod fields;
pub mod paths;
pub mod yaml;
mod yaml_repair;

use self::fields::Field;
use self::paths::Paths;
use self::yaml::{Data, YamlNode};
use self::yaml_repair::Repair;
use super::Json;
use super::limits::{FRONTMATTER_BYTES, Limit, YAML_VALUES};
use super::settings::SettingsFile;
use crate::release::HOOKS_KEY;
use crate::text::{Span, is_space, lines, trimmed};

/// The keys with which other tools scope a rule, and near misses of `paths`.
pub const FOREIGN_KEYS: [&str; 6] = ["globs", "applyTo", "path", "Paths", "PATHS", "glob"];

/// Those with which Cursor, Windsurf and Kiro load a rule only on request.
pub const ON_REQUEST_KEYS: [&str; 3] = ["alwaysApply", "trigger", "inclusion"];

#[derive(Debug)]
pub struct Frontmatter {
    /// Between the fences.
    pub yaml: Span,
    /// Where the text after it starts.
    pub body: usize,
    pub validity: Validity,
    pub paths: Option<Paths>,
    /// The first of [`FOREIGN_KEYS`], read as if it were `paths`.
    pub foreign: Option<Paths>,
    /// Cursor's `alwaysApply: true`, or its like in another tool.
    pub always_apply: bool,
    /// The entry with which another tool loads a rule only on request, such as `alwaysApply: false`.
    pub on_request: Option<Span>,
    /// There are none if it is not valid.
    pub fields: Vec<Field>,
    /// All of it once more, if it has `hooks`, to be read as a settings file's are.
    pub hooks: Option<Box<SettingsFile>>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Validity {
    Valid,
    /// Valid after the repair. The span is the line of the first error.
    Repaired(Span),
    Broken {
        line: Span,
        reason: String,
    },
    Unread(Span, Limit),
}

/// Where a [`Frontmatter`] is.
pub(super) struct Fences {
    pub yaml: Span,
    pub body: usize,
}

impl Fences {
    /// It opens on the very first line and ends at the next `---`, even inside a line [frontmatter-fences].
    pub fn of(text: &str) -> Option<Fences> {
        let rest = text[lines::start_of_text(text)..].strip_prefix("---")?;
        let blank = rest.len() - rest.trim_start_matches(is_space).len();
        let start = text.len() - rest.len() + rest[..blank].rfind('\n')? + 1;
        let end = start + text[start..].find("---")?;
        let body = text.len() - text[end + 3..].trim_start_matches(is_space).len();
        Some(Fences {
            yaml: start..end,
            body,
        })
    }
}

impl Frontmatter {
    pub fn parse(text: &str) -> Option<Frontmatter> {
        let Fences { yaml, body } = Fences::of(text)?;
        let mut frontmatter = Frontmatter {
            yaml,
            body,
            validity: Validity::Valid,
            paths: None,
            foreign: None,
            always_apply: false,
            on_request: None,
            fields: Vec::new(),
            hooks: None,
        };
        frontmatter.validity = frontmatter.read(text);
        Some(frontmatter)
    }

    /// The `paths` that scope the file, if any do.
    pub fn scope(&self) -> Option<&Paths> {
        self.paths.as_ref().filter(|paths| paths.is_scope())
    }

    /// The last of two equal keys wins.
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().rfind(|field| field.key == key)
    }

    /// The end of the closing fence.
    pub fn end(&self) -> usize {
        self.yaml.end + 3
    }

    fn read(&mut self, text: &str) -> Validity {
        let start = self.yaml.start;
        let written = &text[self.yaml.clone()];
        let last = trimmed(text, self.yaml.clone()).end;
        let line = |at: usize| {
            trimmed(
                text,
                lines::line_at(text, text.floor_char_boundary(at.min(last))),
            )
        };
        if written.len() > FRONTMATTER_BYTES {
            return Validity::Unread(line(start), Limit::FrontmatterSize);
        }
        let (root, repair, validity) = match yaml::parse(written) {
            Ok(root) => (root, Repair::default(), Validity::Valid),
            Err(yaml::YamlError::TooDeep { at }) => {
                return Validity::Unread(line(start + at), Limit::Nesting);
            }
            // It parses, so Claude Code tries no repair [frontmatter-alias-cycle].
            Err(yaml::YamlError::Cycle { at }) => {
                return Validity::Broken {
                    line: line(start + at),
                    reason: "an alias refers to itself".to_owned(),
                };
            }
            Err(yaml::YamlError::Syntax { at, reason }) => {
                match Repair::attempt(written) {
                    Some((Ok(root), repair)) => {
                        (root, repair, Validity::Repaired(line(start + at)))
                    }
                    // An error that outlives the repair is the one to mend.
                    Some((Err(yaml::YamlError::Syntax { at, reason }), repair)) => {
                        return Validity::Broken {
                            line: line(start + repair.original(at)),
                            reason,
                        };
                    }
                    _ => {
                        return Validity::Broken {
                            line: line(start + at),
                            reason,
                        };
                    }
                }
            }
        };
        let locate =
            |span: &Span| start + repair.original(span.start)..start + repair.original(span.end);
        if let Some((key, value)) = root.entry("paths") {
            let Some(paths) = Paths::read(text, key, value, &locate) else {
                return Validity::Unread(line(start), Limit::YamlValues);
            };
            self.paths = Some(paths);
        }
        self.read_foreign_keys(text, &root, &locate);
        self.fields = fields::read(text, &root, &locate);
        if root.entry(HOOKS_KEY).is_some() {
            self.hooks = Json::from_yaml(&root, &locate, &mut { YAML_VALUES })
                .map(|root| Box::new(SettingsFile::of_frontmatter(text, root)));
        }
        validity
    }

    fn read_foreign_keys(&mut self, text: &str, root: &YamlNode, locate: &dyn Fn(&Span) -> Span) {
        let foreign = FOREIGN_KEYS.iter().find_map(|name| root.entry(name));
        self.foreign = foreign.and_then(|(key, value)| Paths::read(text, key, value, locate));
        let says_always = |value: &YamlNode| {
            matches!(value.data, Data::Boolean(true))
                || matches!(value.as_text(), Some("true" | "always" | "always_on"))
        };
        self.always_apply = ON_REQUEST_KEYS
            .iter()
            .filter_map(|key| root.entry(key))
            .any(|(_, value)| says_always(value));
        if let Some((key, value)) = on_request_entry(root) {
            let key = locate(&key.span);
            let value = locate(&value.span);
            // The value of an alias stands at its anchor, before the key.
            self.on_request = Some(key.start..value.end.max(key.end));
        }
    }
}

fn on_request_entry(root: &YamlNode) -> Option<(&YamlNode, &YamlNode)> {
    for name in ON_REQUEST_KEYS {
        let Some((key, value)) = root.entry(name) else {
            continue;
        };
        let is_on_request = match name {
            "alwaysApply" => matches!(value.data, Data::Boolean(false)),
            _ => matches!(value.as_text(), Some("manual" | "model_decision")),
        };
        if is_on_request {
            return Some((key, value));
        }
    }
    None
}

/// The first line within `span` that starts with this key. It finds keys in YAML that cannot be parsed.
pub fn key_line(text: &str, span: Span, key: &str) -> Option<Span> {
    if !text[span.clone()].contains(key) {
        return None;
    }
    let has_key = |line: &Span| {
        let rest = text[line.clone()]
            .trim_start_matches(['"', '\''])
            .strip_prefix(key);
        rest.is_some_and(|rest| rest.trim_start_matches(['"', '\'', ' ']).starts_with(':'))
    };
    lines::spans(text, span)
        .map(|line| trimmed(text, line))
        .find(has_key)
}

/// The whole lines of the entry whose key is at `key`, without the comments below it. The YAML need not be valid.
pub fn entry_lines(text: &str, yaml: &Span, key: usize) -> Span {
    let below = lines::spans(text, lines::next_line(text, key).min(yaml.end)..yaml.end);
    let is_filled = |line: &Span| {
        !text[line.clone()].trim_start().starts_with('#') && !text[line.clone()].trim().is_empty()
    };
    let goes_on =
        |line: &Span| text[line.clone()].starts_with([' ', '\t', '-', '*', '+', '•', ']']);
    let last = below.filter(is_filled).take_while(goes_on).last();
    let end = lines::next_line(text, last.map_or(key, |line| line.end));
    lines::line_at(text, key).start..end.min(yaml.end)
}
