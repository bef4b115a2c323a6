//! The value of `paths`: strings split at commas, with their braces expanded.

use super::yaml::{self, Data, Style, YamlNode};
use crate::release::MAX_BRACE_RESULTS;
use crate::syntax::limits::{BRACE_BYTES, YAML_VALUES};
use crate::text::{Edit, Span, is_space, trimmed};

#[derive(Debug)]
pub struct Paths {
    pub key: Span,
    pub value: Span,
    pub patterns: Vec<Pattern>,
    /// Values that are not strings, which Claude Code drops.
    pub dropped: Vec<(Span, Dropped)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dropped {
    Boolean,
    Number,
    Mapping,
    Tag,
}

#[derive(Debug)]
pub struct Pattern {
    pub text: String,
    /// The pattern alone where it is written as it reads, else its whole string.
    pub span: Span,
    /// What is matched: the results of brace expansion, each without a trailing `/**`.
    pub globs: Vec<String>,
    /// Its braces would pass the rule's budget, so they are not expanded.
    pub is_over_budget: bool,
    /// The YAML string that holds it, with its quotes.
    pub string: Span,
    style: Style,
}

impl Paths {
    /// `None` if aliases make the value too large to follow.
    pub fn read(
        text: &str,
        key: &YamlNode,
        value: &YamlNode,
        locate: &dyn Fn(&Span) -> Span,
    ) -> Option<Paths> {
        let key = locate(&key.span);
        let whole = locate(&value.span);
        let mut paths = Paths {
            key,
            value: whole,
            patterns: Vec::new(),
            dropped: Vec::new(),
        };
        let mut pending = vec![value];
        let mut values = 0;
        let mut budget = MAX_BRACE_RESULTS;
        while let Some(node) = pending.pop() {
            let span = locate(&node.span);
            values += 1;
            match &node.data {
                Data::List(items) => pending.extend(items.iter().rev().map(AsRef::as_ref)),
                Data::Text(value, style) => {
                    values += value.len() / 16;
                    paths.add_string(text, span, value, *style, &mut budget);
                }
                Data::Boolean(_) => paths.dropped.push((span, Dropped::Boolean)),
                Data::Number => paths.dropped.push((span, Dropped::Number)),
                Data::Map(_) => paths.dropped.push((span, Dropped::Mapping)),
                Data::Tag => paths.dropped.push((span, Dropped::Tag)),
                Data::Nothing => {}
            }
            if values + pending.len() > YAML_VALUES {
                return None;
            }
        }
        Some(paths)
    }

    /// With no pattern, or only `**`, a rule loads always [frontmatter-values].
    pub fn is_scope(&self) -> bool {
        self.patterns
            .iter()
            .flat_map(|pattern| &pattern.globs)
            .any(|glob| glob != "**")
    }

    /// Whether the author asks for every file, be it by a pattern or by none.
    pub fn means_every_file(&self) -> bool {
        let is_all = |glob: &String| ["**", "*", "**/*", "**/*.*", "*.*"].contains(&glob.as_str());
        if !self.is_scope() {
            return true;
        }
        let mut globs = self.patterns.iter().flat_map(|pattern| &pattern.globs);
        globs.any(is_all) && !self.patterns.iter().any(Pattern::is_negation)
    }

    fn add_string(
        &mut self,
        text: &str,
        string: Span,
        value: &str,
        style: Style,
        budget: &mut usize,
    ) {
        let written = &text[string.clone()];
        // A value that the repair put in quotes has none in the file.
        let style = if style == Style::Double && written == value {
            Style::Plain
        } else {
            style
        };
        let quote = usize::from(matches!(style, Style::Single | Style::Double));
        let inside = written
            .get(quote..written.len().saturating_sub(quote))
            .unwrap_or("");
        let mut done = 0;
        for piece in split_at_commas(value) {
            let pattern = &value[trimmed(value, piece)];
            if pattern.is_empty() {
                continue;
            }
            let span = match inside[done..].find(pattern) {
                Some(at) => {
                    let start = string.start + quote + done + at;
                    done += at + pattern.len();
                    start..start + pattern.len()
                }
                None => string.clone(),
            };
            self.patterns.push(Pattern {
                span,
                string: string.clone(),
                style,
                ..Pattern::new(pattern, budget)
            });
        }
    }
}

impl Pattern {
    /// A pattern that stands in no file.
    pub fn detached(text: &str) -> Pattern {
        Pattern::new(text, &mut { MAX_BRACE_RESULTS })
    }

    fn new(text: &str, budget: &mut usize) -> Pattern {
        let has_braces = first_group(text).is_some();
        let expanded = if has_braces {
            expand(text, *budget)
        } else {
            None
        };
        let is_over_budget = has_braces && expanded.is_none();
        if let Some(results) = &expanded {
            *budget -= results.len();
        }
        let mut globs = expanded.unwrap_or_else(|| vec![text.to_owned()]);
        for glob in &mut globs {
            if let Some(folder) = glob.strip_suffix("/**") {
                glob.truncate(folder.len());
            }
        }
        globs.retain(|glob| !glob.is_empty());
        Pattern {
            text: text.to_owned(),
            span: 0..0,
            globs,
            is_over_budget,
            string: 0..0,
            style: Style::Plain,
        }
    }

    pub fn is_negation(&self) -> bool {
        self.text.starts_with('!')
    }

    pub fn has_nested_braces(&self) -> bool {
        first_group(&self.text)
            .is_some_and(|group| self.text[group.start + 1..group.end].contains('{'))
    }

    /// The edit that writes `new` in this pattern's place, quoted as YAML needs it there.
    pub fn rewrite(&self, text: &str, new: &str) -> Option<Edit> {
        let is_verbatim = text[self.span.clone()] == self.text;
        let in_place = |with: String| Some(Edit::replace(self.span.clone(), with));
        match self.style {
            Style::Single if is_verbatim => in_place(new.replace('\'', "''")),
            Style::Double if is_verbatim => {
                in_place(new.replace('\\', "\\\\").replace('"', "\\\""))
            }
            Style::Block if is_verbatim => in_place(new.to_owned()),
            Style::Plain if is_verbatim && yaml::is_safe_plain(new) => in_place(new.to_owned()),
            Style::Block => None,
            _ => Some(self.rewrite_whole_string(text, new)),
        }
    }

    fn rewrite_whole_string(&self, text: &str, new: &str) -> Edit {
        let written = &text[self.string.clone()];
        let parsed = if self.style == Style::Plain {
            None
        } else {
            yaml::parse(written).ok()
        };
        let value = parsed
            .as_ref()
            .and_then(|node| node.as_text())
            .unwrap_or(written);
        Edit::replace(
            self.string.clone(),
            yaml::quote(&value.replacen(&self.text, new, 1)),
        )
    }
}

/// The pieces between commas that are outside braces.
pub fn split_at_commas(text: &str) -> Vec<Span> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut depth = 0_isize;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'{' => depth += 1,
            b'}' => depth -= 1,
            b',' if depth == 0 => {
                pieces.push(start..at);
                start = at + 1;
            }
            _ => {}
        }
    }
    pieces.push(start..text.len());
    pieces
}

/// The results of brace expansion in order, or `None` if there are more than `most` [glob-brace-budget].
pub fn expand(pattern: &str, most: usize) -> Option<Vec<String>> {
    // A group with one choice adds work and no result, so the work needs a bound of its own.
    let mut work = BRACE_BYTES;
    let mut results = Vec::new();
    let mut pending = vec![pattern.to_owned()];
    while let Some(text) = pending.pop() {
        let Some(group) = first_group(&text) else {
            results.push(text);
            continue;
        };
        let inside = &text[group.start + 1..group.end - 1];
        let choices = split_at_commas(inside);
        work = work.checked_sub(choices.len() * text.len())?;
        if results.len() + pending.len() + choices.len() > most {
            return None;
        }
        let with = |choice: Span| {
            [
                &text[..group.start],
                inside[choice].trim_matches(is_space),
                &text[group.end..],
            ]
            .concat()
        };
        pending.extend(choices.into_iter().rev().map(with));
    }
    Some(results)
}

/// The first `{` with its matching `}`, unless nothing stands between them.
fn first_group(text: &str) -> Option<Span> {
    let start = text.find('{')?;
    let mut depth = 0;
    let length = text[start..].bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })?;
    if length <= 1 {
        return None;
    }
    Some(start..start + length + 1)
}
