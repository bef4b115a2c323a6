//! A rule's patterns, which are gitignore patterns with Claude Code's departures [glob-*].
//!
//! A path is matched one name at a time, so that a walk can share the work on a folder among all below it.

pub mod name_classes;
pub mod wildcard;

use self::wildcard::Segment;
use crate::syntax::frontmatter::paths::{Paths, Pattern};
use crate::syntax::limits::PATH_BYTES;
use crate::syntax::markdown::imports::is_escaped;

#[derive(Debug)]
pub(super) struct Glob {
    /// `None` is `**`: any number of folders.
    pub segments: Vec<Option<Segment>>,
    pub is_negation: bool,
    pub is_for_folders: bool,
}

impl Glob {
    fn parse(text: &str) -> Option<Glob> {
        if text.starts_with('#') || text.len() > PATH_BYTES {
            return None;
        }
        let (is_negation, text) = text
            .strip_prefix('!')
            .map_or((false, text), |rest| (true, rest));
        let text = if text.ends_with("\\ ") {
            text
        } else {
            text.trim_end_matches(' ')
        };
        let text = if text.is_empty() && is_negation {
            "**"
        } else {
            text
        };
        let (is_for_folders, text) = text
            .strip_suffix('/')
            .map_or((false, text), |rest| (true, rest));
        // An unclosed class matches nothing, except that with `**` at the very end it is a `*` [glob-unclosed-class].
        let unclosed = text.rfind('[').filter(|&at| {
            !text[at..].contains([']', '/'])
                && text.ends_with("**")
                && !is_for_folders
                && !text[..at].ends_with('\\')
        });
        // At the very end, `\*` is a `*` too [glob-final-escaped-star].
        let escaped = || {
            text.strip_suffix("\\*")
                .filter(|it| !is_for_folders && !is_escaped(it, it.len()))
        };
        let text = unclosed
            .map(|at| &text[..at])
            .or_else(escaped)
            .map_or(text.to_owned(), |it| format!("{it}*"));
        // Alone, `/**` is `/*`, so its negation takes back only what is at the top [glob-anchored-globstar].
        let text = if text == "/**" && !is_for_folders {
            "/*"
        } else {
            text.as_str()
        };
        let mut segments = if text.contains('/') {
            Vec::new()
        } else {
            vec![None]
        };
        for (at, name) in text
            .strip_prefix('/')
            .unwrap_or(text)
            .split('/')
            .enumerate()
        {
            match name {
                // At the start, `**/**/` is `**/*/` [glob-double-globstar].
                "**" if at == 1 && matches!(segments[..], [None]) => {
                    segments.push(Segment::parse("*"))
                }
                "**" if matches!(segments.last(), Some(None)) => {}
                "**" => segments.push(None),
                _ => segments.push(Some(Segment::parse(name)?)),
            }
        }
        // At the end `**` needs something below, unless a slash follows: `src/**/` matches `src` itself.
        if matches!(segments.last(), Some(None)) && !is_for_folders {
            segments.push(Segment::parse("*"));
        }
        Some(Glob {
            segments,
            is_negation,
            is_for_folders,
        })
    }
}

#[derive(Debug)]
pub struct Matcher {
    pub(super) globs: Vec<Glob>,
}

/// Where matching stands in one folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct MatchState {
    /// The folder or one above it has matched, and so has all below: no negation can take that back.
    pub is_all: bool,
    /// The glob and the segment that each live attempt has reached, in order.
    positions: Vec<(u32, u32)>,
}

impl MatchState {
    pub fn is_dead(&self) -> bool {
        !self.is_all && self.positions.is_empty()
    }
}

impl Matcher {
    pub fn of(paths: &Paths) -> Matcher {
        Matcher::new(&paths.patterns)
    }

    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a Pattern>) -> Matcher {
        Matcher::from_globs(
            patterns
                .into_iter()
                .flat_map(|pattern| &pattern.globs)
                .map(String::as_str),
        )
    }

    /// What one pattern names, be it to add those files or to take them back.
    pub fn named_by(pattern: &Pattern) -> Matcher {
        Matcher::from_globs(
            pattern
                .globs
                .iter()
                .map(|glob| glob.strip_prefix('!').unwrap_or(glob)),
        )
    }

    pub fn from_globs<'a>(globs: impl IntoIterator<Item = &'a str>) -> Matcher {
        Matcher {
            globs: globs.into_iter().filter_map(Glob::parse).collect(),
        }
    }

    /// Whether it matches the file at this relative path.
    pub fn matches(&self, path: &str) -> bool {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        self.matches_file(&self.state_in(folders), name)
    }

    pub fn state_in(&self, folder: &str) -> MatchState {
        let mut state = MatchState::default();
        for glob in 0..self.globs.len() as u32 {
            self.reach(&mut state, glob, 0);
        }
        folder
            .split('/')
            .filter(|name| !name.is_empty())
            .fold(state, |state, name| self.enter(&state, name))
    }

    pub fn enter(&self, state: &MatchState, folder: &str) -> MatchState {
        let mut next = MatchState {
            is_all: state.is_all,
            positions: Vec::new(),
        };
        if state.is_all {
            return next;
        }
        for &(glob, at) in &state.positions {
            let reached = match &self.globs[glob as usize].segments[at as usize] {
                None => at,
                Some(segment) if segment.matches(folder) => at + 1,
                Some(_) => continue,
            };
            if self.reach(&mut next, glob, reached) {
                next.is_all = !self.globs[glob as usize].is_negation;
            }
        }
        next
    }

    /// The last glob that matches decides.
    pub fn matches_file(&self, state: &MatchState, name: &str) -> bool {
        if state.is_all {
            return true;
        }
        let last_match = self
            .last_segments(state)
            .rfind(|(_, segment)| segment.matches(name));
        last_match.is_some_and(|(glob, _)| !glob.is_negation)
    }

    /// Whether a file directly in this folder can match.
    pub fn may_match_here(&self, state: &MatchState) -> bool {
        state.is_all || self.last_segments(state).any(|(glob, _)| !glob.is_negation)
    }

    fn last_segments<'a>(
        &'a self,
        state: &'a MatchState,
    ) -> impl DoubleEndedIterator<Item = (&'a Glob, &'a Segment)> {
        state.positions.iter().filter_map(|&(glob, at)| {
            let glob = &self.globs[glob as usize];
            match &glob.segments[at as usize..] {
                [Some(last)] if !glob.is_for_folders => Some((glob, last)),
                _ => None,
            }
        })
    }

    /// Adds a position, and the one after it if it is a `**`. Returns whether the glob is complete.
    fn reach(&self, state: &mut MatchState, glob: u32, mut at: u32) -> bool {
        while let Some(segment) = self.globs[glob as usize].segments.get(at as usize) {
            if state.positions.last().is_none_or(|&last| last < (glob, at)) {
                state.positions.push((glob, at));
            }
            if segment.is_some() {
                return false;
            }
            at += 1;
        }
        true
    }
}

/// The folders with which a glob starts, up to its first wildcard, as written but for escapes.
pub fn leading_folders(pattern: &str) -> Vec<String> {
    let mut names: Vec<&str> = pattern.trim_start_matches('/').split('/').collect();
    names.pop();
    let is_literal = |name: &&str| {
        matches!(Segment::parse(name), Some(Segment::Literal(_))) && !name.contains('{')
    };
    names
        .into_iter()
        .take_while(is_literal)
        .map(|name| name.replace('\\', ""))
        .collect()
}

/// A name or a path as a pattern that matches it literally. `None` if it holds what a pattern cannot.
pub fn escape(path: &str) -> Option<String> {
    let escaped = |c: char| {
        if "[]".contains(c) {
            format!("\\{c}")
        } else {
            c.to_string()
        }
    };
    let start = if path.starts_with(['!', '#']) {
        "\\"
    } else {
        ""
    };
    if path.contains(['{', '}', ',', '\\', '*', '?']) {
        return None;
    }
    Some(start.to_owned() + &path.chars().map(escaped).collect::<String>())
}
