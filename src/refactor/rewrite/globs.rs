//! Globs as lists of names: how to spell one after a move, or from another folder.

use crate::glob::escape;
use crate::glob::wildcard::Segment;

const ANY_FOLDERS: &str = "**";

pub struct GlobNames<'a> {
    /// A glob that matches at any depth starts with `**`, written or not.
    names: Vec<&'a str>,
    pub has_implied_start: bool,
    has_slash_first: bool,
}

impl<'a> GlobNames<'a> {
    pub fn parse(text: &'a str) -> GlobNames<'a> {
        let has_implied_start = matches_at_any_depth(text);
        let mut names = if has_implied_start {
            vec![ANY_FOLDERS]
        } else {
            Vec::new()
        };
        names.extend(text.strip_prefix('/').unwrap_or(text).split('/'));
        GlobNames {
            names,
            has_implied_start,
            has_slash_first: text.starts_with('/'),
        }
    }

    /// Spellings that name `new` where this one names `old`, the closest to the author's first.
    /// There are none if it does not name `old`, or fits `new` as it is.
    pub fn moved(&self, old: &str, new: &str) -> Vec<String> {
        let old: Vec<&str> = old.split('/').collect();
        let new: Vec<&str> = new.split('/').collect();
        let Some(length) = (1..=self.names.len())
            .rev()
            .find(|&length| self.names_path(length, &old))
        else {
            return Vec::new();
        };
        let (head, tail) = self.names.split_at(length);
        if fits(head, &new) {
            return Vec::new();
        }
        let with = |kept: &[&str], names: &[&str]| {
            let names = escape(&names.join("/"))?;
            Some([kept, &[names.as_str()], tail].concat().join("/"))
        };
        let literals = head
            .iter()
            .rev()
            .take_while(|name| is_literal(name))
            .count();
        let unchanged = old
            .iter()
            .zip(&new[..new.len() - 1])
            .take_while(|(one, other)| one == other)
            .count();
        let changed = old.len() - unchanged;

        let mut spellings = Vec::new();
        let in_place = if changed <= literals {
            with(&head[..length - changed], &new[unchanged..])
        } else {
            None
        };
        let is_written_for_any_depth =
            head[0] == ANY_FOLDERS && literals == length - 1 && !self.has_implied_start;
        if is_written_for_any_depth || in_place.is_none() && head[0] == ANY_FOLDERS && literals > 0
        {
            spellings.extend(with(
                &[ANY_FOLDERS],
                &new[new.len().saturating_sub(literals)..],
            ));
        }
        spellings.extend(in_place);
        let mut spellings: Vec<String> = spellings.iter().map(|it| self.styled(it)).collect();
        spellings.extend(with(&[], &new).map(|exact| anchored(&exact)));
        spellings
    }

    /// Whether the first `length` names stand for this path, and more than a wildcard says so.
    fn names_path(&self, length: usize, path: &[&str]) -> bool {
        let last = self.names[length - 1];
        let leads_to_name =
            last != ANY_FOLDERS && self.names[length..].iter().any(|name| is_literal(name));
        (is_literal(last) || leads_to_name) && fits(&self.names[..length], path)
    }

    fn styled(&self, glob: &str) -> String {
        match glob.strip_prefix("**/") {
            Some(rest) if self.has_implied_start => rest.to_owned(),
            _ if self.has_slash_first => format!("/{glob}"),
            _ => anchored(glob),
        }
    }

    /// The glob from a folder above, from which `way` leads to its own.
    pub fn seen_from_above(&self, way: &str) -> Option<String> {
        Some(format!("{}/{}", escape(way)?, self.names.join("/")))
    }

    /// The glob from the folder that `way` leads down to. `None` if it needs no change, or matches nothing there.
    pub fn seen_from_below(&self, way: &str) -> Option<String> {
        let mut rest = &self.names[..];
        for folder in way.split('/') {
            match rest {
                [] | [ANY_FOLDERS, ..] => break,
                [name, others @ ..] if fits(&[name], &[folder]) => rest = others,
                _ => return None,
            }
        }
        match rest {
            _ if rest.len() == self.names.len() => None,
            // With `**` alone a rule would have no scope.
            [] | [""] | [ANY_FOLDERS] => Some("**/*".to_owned()),
            _ => Some(anchored(&rest.join("/"))),
        }
    }
}

/// Claude Code drops a final `/**` before it looks for a slash.
fn matches_at_any_depth(glob: &str) -> bool {
    !glob
        .trim_end_matches("/**")
        .trim_end_matches('/')
        .contains('/')
}

fn anchored(glob: &str) -> String {
    if matches_at_any_depth(glob) {
        format!("/{glob}")
    } else {
        glob.to_owned()
    }
}

fn is_literal(name: &str) -> bool {
    !name.is_empty()
        && !name.contains('{')
        && matches!(Segment::parse(name), Some(Segment::Literal(_)))
}

/// Whether the names match all of the path.
fn fits(names: &[&str], path: &[&str]) -> bool {
    // For each length, whether the names so far match that much of the path.
    let mut reached: Vec<bool> = (0..=path.len()).map(|length| length == 0).collect();
    for &name in names {
        if name == ANY_FOLDERS {
            let shortest = reached.iter().position(|&it| it).unwrap_or(reached.len());
            reached[shortest..].fill(true);
            continue;
        }
        let Some(segment) = Segment::parse(name) else {
            return false;
        };
        let longer = path
            .iter()
            .zip(&reached)
            .map(|(folder, &is_reached)| is_reached && segment.matches(folder));
        reached = std::iter::once(false).chain(longer).collect();
    }
    reached[path.len()]
}
