//! Patterns that cannot do what they say [glob-*].

use std::path::Path;

use crate::loader::matching::Search;
use crate::loader::pattern::{Matcher, leading_folders};
use crate::release::{self, MAX_BRACE_RESULTS};
use crate::syntax::limits::EXAMINED;
use crate::syntax::paths::{Paths, Pattern};
use crate::workspace::paths;
use crate::workspace::project::Project;

pub struct Fault {
    /// Follows the pattern in a sentence.
    pub problem: String,
    /// The pattern that says what was meant.
    pub mended: Option<String>,
}

const TYPOGRAPHIC: [char; 5] = ['“', '”', '‘', '’', '`'];

/// What stands between the brackets of a list that is read as text. `[**/*.ts, **/*.tsx]` is not valid YAML, and the
/// repair turns it into a string, brackets and all.
pub fn list_read_as_text<'a>(text: &'a str, paths: &Paths) -> Option<&'a str> {
    let is_one_string = paths.patterns.first()?.string == paths.value;
    if !is_one_string {
        return None;
    }
    text[paths.value.clone()].strip_prefix('[')?.strip_suffix(']')
}

/// Whether something is wrong with any of the patterns.
pub fn has_fault(project: &Project, base: &Path, all: &Paths) -> bool {
    (0..all.patterns.len()).any(|index| fault(project, base, all, index).is_some())
}

/// What is wrong with the pattern at `index`, if anything.
pub fn fault(project: &Project, base: &Path, all: &Paths, index: usize) -> Option<Fault> {
    let pattern = &all.patterns[index];
    let (sign, text) = pattern.text.split_at(usize::from(pattern.is_negation() && !pattern.text.starts_with("!(")));
    let found = if pattern.is_over_budget {
        Some((
            format!("expands past the {MAX_BRACE_RESULTS} results that a rule may have, so it matches nothing"),
            None,
        ))
    } else {
        let written = punctuation(text).or_else(|| foreign_syntax(text)).or_else(|| place(project, base, text));
        // A file may really have such a name.
        let written = written.filter(|_| !names_a_file(project, base, text));
        written.or_else(|| brackets(project, base, text)).map(|(problem, mended)| (problem.to_owned(), mended))
    };
    let found = found.map(|(problem, mended)| Fault { problem, mended: mended.map(|it| format!("{sign}{it}")) });
    found.or_else(|| {
        negation(project, base, all, index).map(|problem| Fault { problem: problem.to_owned(), mended: None })
    })
}

type Found = Option<(&'static str, Option<String>)>;

fn names_a_file(project: &Project, base: &Path, text: &str) -> bool {
    let literal = text.trim_start_matches('/').trim_end_matches("/**");
    let is_plain = !literal.contains(['[', '\\']) && literal.split('/').all(|name| !["", ".", ".."].contains(&name));
    is_plain && project.tree.exists(&paths::join(base, literal))
}

fn punctuation(text: &str) -> Found {
    let is_quote = |c: char| TYPOGRAPHIC.contains(&c) || c == '"' || c == '\'';
    if text.starts_with(is_quote) || text.ends_with(TYPOGRAPHIC) {
        return Some((
            "holds its quotes as part of the name, so it matches nothing",
            Some(text.trim_matches(is_quote).to_owned()),
        ));
    }
    if let Some((pattern, _)) = text.split_once(" #") {
        return Some((
            "holds the comment as part of the name, so it matches nothing",
            Some(pattern.trim_end().to_owned()),
        ));
    }
    if text.starts_with('#') {
        return Some(("is read as a comment, so it matches nothing", None));
    }
    let is_whole = |word: &&str| {
        let name = word.rsplit('/').next().unwrap_or(word);
        name.is_empty() || name.contains('*') || release::has_known_extension(name)
    };
    let words: Vec<&str> = text.split([' ', '\t', '\n', ';']).filter(|word| !["", "-"].contains(word)).collect();
    let is_joined = words.len() > 1
        && words.iter().all(is_whole)
        && words.iter().all(|it| it.matches('{').count() == it.matches('}').count());
    is_joined
        .then(|| ("is read as one pattern, so it matches nothing: only commas part patterns", Some(words.join(", "))))
}

fn foreign_syntax(text: &str) -> Found {
    let mut after_backslash = text.split('\\').skip(1);
    if after_backslash.any(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || c == '*')) {
        let problem = match text.ends_with("\\*") {
            true => "has backslashes, which do not part folders",
            false => "has backslashes, which do not part folders, so it matches nothing",
        };
        return Some((problem, Some(text.replace('\\', "/"))));
    }
    if text.contains(|c: char| c.is_control() && c != '\n') {
        return Some((
            "has backslashes, which YAML reads as escapes, so it matches nothing: use forward slashes",
            None,
        ));
    }
    if let Some(mended) = extglob(text) {
        return Some(("uses an extended glob, which Claude Code does not know, so it matches nothing", mended));
    }
    let groups = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    if groups.clone().any(|it| {
        !it.contains([',', '/']) && it.split_once("..").is_some_and(|(from, to)| !from.is_empty() && !to.is_empty())
    }) {
        return Some(("has a range in braces, which is not expanded: list each value", None));
    }
    if text.matches('{').count() != text.matches('}').count() {
        return Some(("has a brace without its partner, so it matches nothing", None));
    }
    if text.contains("[!") || text.contains("[^") {
        return Some(("has a class that is not negated: here `[!a]` matches `!` and `a`", None));
    }
    let bare = text.replace("\\[", "");
    bare.rfind('[')
        .filter(|&at| !bare[at..].contains(']'))
        .map(|_| ("has an unclosed `[`, so it matches nothing", None))
}

/// If there is an extended glob, the same pattern in braces where those can say it. `app/(shop)` is a plain name.
fn extglob(text: &str) -> Option<Option<String>> {
    text.match_indices('(').find_map(|(open, _)| {
        let (inside, rest) = text[open + 1..].split_once(')')?;
        let operator = text[..open].chars().next_back().filter(|c| "+@!?".contains(*c));
        (operator.is_some() || inside.contains('|')).then_some(())?;
        let (before, choices) = (&text[..open - usize::from(operator.is_some())], inside.replace('|', ","));
        let braces = match operator {
            Some('!') => return Some(None),
            Some('?') => format!("{{,{choices}}}"),
            _ => format!("{{{choices}}}"),
        };
        Some(extglob(rest).unwrap_or(Some(rest.to_owned())).map(|rest| format!("{before}{braces}{rest}")))
    })
}

fn place(project: &Project, base: &Path, text: &str) -> Found {
    if let Some(rest) = text.strip_prefix("./") {
        return Some(("matches nothing, because no path starts with `./`", Some(format!("/{rest}"))));
    }
    let globs = Pattern::detached(text).globs;
    let has = |name: &str| globs.iter().any(|glob| glob.split('/').any(|it| it == name));
    if has("..") {
        return Some(("matches nothing: patterns start at the folder that holds `.claude`, and cannot leave it", None));
    }
    if has(".") || text.contains("//") {
        let mended = text.replace("/./", "/").replace("//", "/");
        return Some((
            "matches nothing, because no path has `.` or nothing as a folder's name",
            Some(mended).filter(|it| it != text),
        ));
    }
    if let Some(rest) =
        text.strip_prefix(&paths::slashed(base)).filter(|rest| rest.starts_with('/') && base.parent().is_some())
    {
        let is_inside = leading_folders(text).first().is_some_and(|first| project.tree.exists(&base.join(first)));
        return (!is_inside).then(|| ("is an absolute path, so it matches nothing", Some(rest.to_owned())));
    }
    let has_drive = matches!(text.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
    let is_home = ["/Users/", "/home/"]
        .iter()
        .any(|it| text.starts_with(it) && !project.tree.exists(&paths::join(base, &it[1..])));
    let is_variable = ["$CLAUDE_", "${", "$HOME"].iter().any(|it| text.starts_with(it));
    (text.starts_with("~/") || has_drive || is_home || is_variable)
        .then_some(("matches nothing: patterns are relative to the folder that holds `.claude`", None))
}

/// `app/[id]/**`, where there is such a folder.
fn brackets(project: &Project, base: &Path, text: &str) -> Found {
    (text.contains('[') && !text.contains('\\')).then_some(())?;
    let escaped = text.replace('[', "\\[").replace(']', "\\]");
    let folders = leading_folders(&escaped).join("/");
    let is_there = (folders.contains('[') && project.tree.exists(&paths::join(base, &folders)))
        || Search::for_text(project, base, &escaped).is_some_and(|search| search.any());
    is_there.then_some(("has brackets, which match one character and not the name in brackets", Some(escaped)))
}

fn negation(project: &Project, base: &Path, all: &Paths, index: usize) -> Option<&'static str> {
    let (pattern, earlier) = (&all.patterns[index], &all.patterns[..index]);
    (pattern.is_negation() && index < EXAMINED).then_some(())?;
    if earlier.iter().all(Pattern::is_negation) {
        return Some("does nothing: it can only take back what a pattern before it matches");
    }
    let folders = leading_folders(&pattern.text[1..]).join("/");
    let so_far = &all.patterns[..=index];
    let is_kept = (!folders.is_empty() && Matcher::new(so_far).state_in(&folders).is_all) || {
        let searches = Search::named_by(project, base, pattern).zip(Search::for_patterns(project, base, so_far));
        searches.is_some_and(|(named, matched)| named.overlaps(&matched))
    };
    is_kept.then_some("does not take its files back: both it and the patterns before it must name files, as `src/**/*.ts` does, and not folders")
}
