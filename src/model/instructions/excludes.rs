//! `claudeMdExcludes`: shell globs, matched with letter case against whole absolute paths [excludes-*].

use std::path::Path;

use globset::{GlobBuilder, GlobSet};

use crate::files::{Tree, paths};
use crate::release::MAX_BRACE_RESULTS;
use crate::syntax::frontmatter::paths::expand;
use crate::syntax::limits::PATH_BYTES;

/// Patterns past these are left out: the globs that all of them come to, and those that start with `!`.
const MOST_GLOBS: usize = 4000;
const MOST_NEGATED: usize = 16;

#[derive(Clone, Default)]
pub struct Excludes {
    listed: GlobSet,
    /// Each `!pattern` excludes all that it does not match.
    negated: Vec<GlobSet>,
}

impl Excludes {
    pub fn new<'a>(tree: &Tree, patterns: impl IntoIterator<Item = &'a str>) -> Excludes {
        let mut listed = Vec::new();
        let mut negated = Vec::new();
        for pattern in patterns
            .into_iter()
            .filter(|it| !it.is_empty() && it.len() <= PATH_BYTES)
        {
            match pattern
                .strip_prefix('!')
                .filter(|rest| !rest.starts_with('('))
            {
                Some(rest) if negated.len() < MOST_NEGATED => {
                    negated.push(compile(&spellings(tree, rest)))
                }
                None if listed.len() < MOST_GLOBS => listed.extend(spellings(tree, pattern)),
                _ => {}
            }
        }
        Excludes {
            listed: compile(&listed),
            negated,
        }
    }

    pub fn matches(&self, path: &Path) -> bool {
        (!self.listed.is_empty() && self.listed.is_match(path))
            || self.negated.iter().any(|it| !it.is_match(path))
    }
}

/// Whether the pattern can match a path that starts at the root of a disk.
pub fn can_match_absolute(pattern: &str) -> bool {
    let pattern = pattern.replace('\\', "/");
    let starts_well = |it: &String| {
        let it = it.trim_start_matches("./");
        let has_drive =
            matches!(it.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
        has_drive
            || it == "**"
            || ["/", "**/", "*/**", "!", "(", "@("]
                .iter()
                .any(|start| it.starts_with(start))
    };
    expand(&pattern, MAX_BRACE_RESULTS).is_none_or(|results| results.iter().any(starts_well))
}

fn compile(globs: &[String]) -> GlobSet {
    let build = |glob: &String| {
        GlobBuilder::new(glob)
            .literal_separator(true)
            .backslash_escape(true)
            .build()
            .ok()
    };
    GlobSet::new(globs.iter().filter_map(build)).unwrap_or_default()
}

/// The globs that together mean what the pattern does to Claude Code [excludes-syntax].
fn spellings(tree: &Tree, pattern: &str) -> Vec<String> {
    let pattern = pattern.replace('\\', "/");
    let pattern = pattern.trim_start_matches("./");
    let pattern = pattern
        .strip_prefix("*/**")
        .map_or(pattern.to_owned(), |rest| format!("**{rest}"));
    let mut forms = vec![pattern.clone()];
    forms.extend(with_links_resolved(tree, &pattern));
    forms.dedup();
    let expanded = forms
        .iter()
        .filter_map(|form| expand(&as_braces(form), MAX_BRACE_RESULTS))
        .flatten();
    let mut globs: Vec<String> = expanded.map(|glob| escape_braces(&glob)).collect();
    globs.extend(
        globs
            .clone()
            .iter()
            .filter_map(|glob| glob.strip_suffix("/**").map(str::to_owned)),
    );
    globs.extend(forms.iter().map(|form| globset::escape(form)));
    globs
}

/// The fixed start of an absolute pattern counts with its links resolved, too.
fn with_links_resolved(tree: &Tree, pattern: &str) -> Option<String> {
    let first_wildcard = pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len());
    let (fixed, rest) = pattern.split_at(pattern[..first_wildcard].rfind('/')?);
    if !Path::new(fixed).is_absolute() || pattern.starts_with("//") {
        return None;
    }
    let folder = tree.folder(&paths::normalize(Path::new(fixed)))?;
    Some(paths::slashed(&folder.real) + rest)
}

/// Braces that are left after expansion are literal.
fn escape_braces(glob: &str) -> String {
    glob.replace('{', "\\{")
        .replace('}', "\\}")
        .replace(OPEN, "\\{")
        .replace(CLOSE, "\\}")
}

/// Stand-ins for braces that hold no choice, and so are literal.
const OPEN: char = '\u{1}';
const CLOSE: char = '\u{2}';

/// Rewrites `@(a|b)` and `(a|b)` as `{a,b}`, `{a..c}` as a class, and `[!a]`, which does not negate, as `[a!]`.
/// `[id]` is both a class and that very name.
fn as_braces(pattern: &str) -> String {
    let mut result = String::new();
    let mut rest = pattern;
    while let Some(at) = rest.find(['(', '{', '[']) {
        let close = match rest.as_bytes()[at] {
            b'(' => ')',
            b'{' => '}',
            _ => ']',
        };
        let inside = rest[at + 1..]
            .split_once(close)
            .map(|(inside, _)| inside)
            .filter(|it| !it.contains(['(', '{']));
        let rewritten = inside.and_then(|inside| match (close, inside.as_bytes()) {
            (')', _) => Some(format!("{{{}}}", inside.replace('|', ","))),
            ('}', [from, b'.', b'.', to]) => Some(format!("[{}-{}]", *from as char, *to as char)),
            ('}', _) if !inside.contains(',') => Some(format!("{OPEN}{inside}{CLOSE}")),
            (']', [b'!', _, ..]) => Some(format!("[{}!]", &inside[1..])),
            (']', [_, ..]) if !inside.contains(|c| "-*+?.^${}(|)[,".contains(c)) => {
                Some(format!("{{[{inside}],\\[{inside}\\]}}"))
            }
            _ => None,
        });
        let Some((inside, rewritten)) = inside.zip(rewritten) else {
            result.push_str(&rest[..=at]);
            rest = &rest[at + 1..];
            continue;
        };
        result.push_str(if close == ')' {
            rest[..at].trim_end_matches('@')
        } else {
            &rest[..at]
        });
        result.push_str(&rewritten);
        rest = &rest[at + inside.len() + 2..];
    }
    result + rest
}
