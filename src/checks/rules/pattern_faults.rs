//! Patterns that cannot do what they say [glob-*].

use std::path::Path;

use crate::files::paths;
use crate::glob::{Matcher, leading_folders};
use crate::model::PatternSearch;
use crate::project::Project;
use crate::release::{self, MAX_BRACE_RESULTS};
use crate::syntax::frontmatter::paths::{Paths, Pattern};
use crate::syntax::limits::EXAMINED;

pub struct PatternFault {
    /// Follows the pattern in a sentence.
    pub problem: String,
    /// The pattern that says what was meant.
    pub mended: Option<String>,
}

impl PatternFault {
    fn new(problem: impl Into<String>) -> PatternFault {
        PatternFault {
            problem: problem.into(),
            mended: None,
        }
    }

    fn mended_as(self, pattern: impl Into<String>) -> PatternFault {
        PatternFault {
            mended: Some(pattern.into()),
            ..self
        }
    }
}

const TYPOGRAPHIC: [char; 5] = ['“', '”', '‘', '’', '`'];

/// What stands between the brackets of a list that is read as text. `[**/*.ts, **/*.tsx]` is not valid YAML, and the
/// repair turns it into a string, brackets and all.
pub fn list_read_as_text<'a>(text: &'a str, paths: &Paths) -> Option<&'a str> {
    let is_one_string = paths.patterns.first()?.string == paths.value;
    if !is_one_string {
        return None;
    }
    let items = text[paths.value.clone()].strip_prefix('[')?;
    items
        .strip_suffix(']')
        .or((!items.contains(']')).then_some(items))
}

/// Whether something is wrong with any of the patterns.
pub fn has_fault(project: &Project, base: &Path, all: &Paths) -> bool {
    (0..all.patterns.len()).any(|index| fault(project, base, all, index).is_some())
}

/// What is wrong with the pattern at `index`, if anything.
pub fn fault(project: &Project, base: &Path, all: &Paths, index: usize) -> Option<PatternFault> {
    let pattern = &all.patterns[index];
    if pattern.is_over_budget {
        let problem = format!(
            "expands past the {MAX_BRACE_RESULTS} results that a rule may have, so it matches nothing"
        );
        return Some(PatternFault::new(problem));
    }
    // `!(a|b)` is an extended glob.
    let has_sign = pattern.is_negation() && !pattern.text.starts_with("!(");
    let (sign, text) = pattern.text.split_at(usize::from(has_sign));
    let Some(mut fault) = spelling(project, base, text).or_else(|| brackets(project, base, text))
    else {
        return negation(project, base, all, index);
    };
    // The rest of a comment, or of a list read as text, would stay behind as patterns.
    let is_last_of_string = all
        .patterns
        .get(index + 1)
        .is_none_or(|next| next.string != pattern.string);
    let is_in_list = all
        .patterns
        .iter()
        .any(|other| other.string == pattern.string && other.text.starts_with('['));
    if text.contains(" #") && (!is_last_of_string || is_in_list) {
        fault.mended = None;
    }
    if let Some(mended) = &mut fault.mended {
        *mended = mended.replace(", ", &format!(", {sign}"));
        mended.insert_str(0, sign);
    }
    Some(fault)
}

fn spelling(project: &Project, base: &Path, text: &str) -> Option<PatternFault> {
    let fault = punctuation(text)
        .or_else(|| foreign_syntax(text))
        .or_else(|| location(project, base, text))?;
    // A file may really have such a name.
    let matches = || {
        text.contains(' ')
            && PatternSearch::for_text(project, base, text).is_some_and(|search| search.any())
    };
    if names_a_file(project, base, text) || matches() {
        return None;
    }
    Some(fault)
}

fn names_a_file(project: &Project, base: &Path, text: &str) -> bool {
    let literal = text.trim_start_matches('/').trim_end_matches("/**");
    let is_plain = !literal.contains(['[', '\\'])
        && literal
            .split('/')
            .all(|name| !["", ".", ".."].contains(&name));
    is_plain && project.tree.exists(&paths::join(base, literal))
}

fn punctuation(text: &str) -> Option<PatternFault> {
    let is_quote = |c: char| TYPOGRAPHIC.contains(&c) || c == '"' || c == '\'';
    if text.starts_with(is_quote) || text.ends_with(TYPOGRAPHIC) {
        let fault =
            PatternFault::new("holds its quotes as part of the name, so it matches nothing");
        return Some(fault.mended_as(text.trim_matches(is_quote)));
    }
    if text.starts_with("-\"") || text.starts_with("-'") {
        let fault = PatternFault::new(
            "is no item of a list, so it matches nothing: a `-` needs a space after it",
        );
        let items = text.split(is_quote).skip(1).step_by(2);
        return Some(fault.mended_as(Vec::from_iter(items).join(", ")));
    }
    if let Some((pattern, _)) = text.split_once(" #") {
        let fault =
            PatternFault::new("holds the comment as part of the name, so it matches nothing");
        return Some(fault.mended_as(pattern.trim_end()));
    }
    if text.starts_with('#') {
        return Some(PatternFault::new(
            "is read as a comment, so it matches nothing",
        ));
    }
    let words: Vec<&str> = text
        .split([' ', '\t', '\n', ';'])
        .filter(|word| !["", "-"].contains(word))
        .collect();
    if words.len() > 1 && words.iter().all(|word| looks_like_whole_pattern(word)) {
        let fault = PatternFault::new(
            "is read as one pattern, so it matches nothing: only commas part patterns",
        );
        return Some(fault.mended_as(words.join(", ")));
    }
    None
}

fn looks_like_whole_pattern(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    (name.is_empty() || name.contains('*') || release::has_known_extension(name))
        && has_paired_braces(word)
}

fn has_paired_braces(text: &str) -> bool {
    text.matches('{').count() == text.matches('}').count()
}

fn foreign_syntax(text: &str) -> Option<PatternFault> {
    let mut after_backslash = text.split('\\').skip(1);
    if after_backslash.any(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || c == '*')) {
        let consequence = if text.ends_with("\\*") {
            ""
        } else {
            ", so it matches nothing"
        };
        let fault = PatternFault::new(format!(
            "has backslashes, which do not part folders{consequence}"
        ));
        return Some(fault.mended_as(text.replace('\\', "/")));
    }
    if text.contains(|c: char| c.is_control() && c != '\n') {
        let problem = "has backslashes, which YAML reads as escapes, so it matches nothing: use forward slashes";
        return Some(PatternFault::new(problem));
    }
    if first_extended_glob(text).is_some() {
        let fault = PatternFault::new(
            "uses an extended glob, which Claude Code does not know, so it matches nothing",
        );
        return Some(PatternFault {
            mended: extended_globs_as_braces(text),
            ..fault
        });
    }
    let mut in_braces = text
        .split('{')
        .skip(1)
        .filter_map(|rest| rest.split_once('}'));
    if in_braces.any(|(inside, _)| is_range(inside)) {
        return Some(PatternFault::new(
            "has a range in braces, which is not expanded: list each value",
        ));
    }
    if !has_paired_braces(text) {
        return Some(PatternFault::new(
            "has a brace without its partner, so it matches nothing",
        ));
    }
    if text.contains("[!") || text.contains("[^") {
        return Some(PatternFault::new(
            "has a class that is not negated: here `[!a]` matches `!` and `a`",
        ));
    }
    let unescaped = text.replace("\\[", "");
    if unescaped
        .rsplit_once('[')
        .is_some_and(|(_, rest)| !rest.contains(']'))
    {
        return Some(PatternFault::new(
            "has an unclosed `[`, so it matches nothing",
        ));
    }
    None
}

/// `1..9`
fn is_range(text: &str) -> bool {
    !text.contains([',', '/'])
        && text
            .split_once("..")
            .is_some_and(|(from, to)| !from.is_empty() && !to.is_empty())
}

/// A pattern, taken apart at a group such as `+(a|b)`.
struct ExtendedGlob<'a> {
    before: &'a str,
    operator: Option<char>,
    choices: &'a str,
    after: &'a str,
}

/// `app/(shop)` is a plain name.
fn first_extended_glob(text: &str) -> Option<ExtendedGlob<'_>> {
    for (open, _) in text.match_indices('(') {
        let (choices, after) = text[open + 1..].split_once(')')?;
        let operator = text[..open]
            .chars()
            .next_back()
            .filter(|c| "+@!?".contains(*c));
        if operator.is_some() || choices.contains('|') {
            let before = &text[..open - usize::from(operator.is_some())];
            return Some(ExtendedGlob {
                before,
                operator,
                choices,
                after,
            });
        }
    }
    None
}

/// `None` if braces cannot say it.
fn extended_globs_as_braces(text: &str) -> Option<String> {
    let mut mended = String::new();
    let mut rest = text;
    while let Some(glob) = first_extended_glob(rest) {
        let empty_choice = match glob.operator {
            Some('!') => return None,
            Some('?') => ",",
            _ => "",
        };
        mended.push_str(&format!(
            "{}{{{empty_choice}{}}}",
            glob.before,
            glob.choices.replace('|', ",")
        ));
        rest = glob.after;
    }
    Some(mended + rest)
}

/// A pattern that is not a plain path from the folder that holds `.claude`.
fn location(project: &Project, base: &Path, text: &str) -> Option<PatternFault> {
    if let Some(rest) = text.strip_prefix("./") {
        return Some(
            PatternFault::new("matches nothing, because no path starts with `./`")
                .mended_as(format!("/{rest}")),
        );
    }
    let globs = Pattern::detached(text).globs;
    let has_folder = |name: &str| {
        globs
            .iter()
            .any(|glob| glob.split('/').any(|it| it == name))
    };
    if has_folder("..") {
        let problem = "matches nothing: patterns start at the folder that holds `.claude`, and cannot leave it";
        return Some(PatternFault::new(problem));
    }
    if has_folder(".") || text.contains("//") {
        let fault = PatternFault::new(
            "matches nothing, because no path has `.` or nothing as a folder's name",
        );
        let mended = text.replace("/./", "/").replace("//", "/");
        return Some(if mended == text {
            fault
        } else {
            fault.mended_as(mended)
        });
    }
    if let Some(rest) = text.strip_prefix(&paths::slashed(base))
        && rest.starts_with('/')
        && base.parent().is_some()
    {
        let is_inside = leading_folders(text)
            .first()
            .is_some_and(|first| project.tree.exists(&base.join(first)));
        if is_inside {
            return None;
        }
        return Some(
            PatternFault::new("is an absolute path, so it matches nothing").mended_as(rest),
        );
    }
    if starts_outside(project, base, text) {
        return Some(PatternFault::new(
            "matches nothing: patterns are relative to the folder that holds `.claude`",
        ));
    }
    None
}

fn starts_outside(project: &Project, base: &Path, text: &str) -> bool {
    let has_drive =
        matches!(text.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
    let is_in_project = |folder: &str| project.tree.exists(&paths::join(base, &folder[1..]));
    let is_on_a_disk = ["/Users/", "/home/", "/Volumes/"]
        .iter()
        .any(|folder| text.starts_with(folder) && !is_in_project(folder));
    let is_variable = ["$CLAUDE_", "${", "$HOME"]
        .iter()
        .any(|it| text.starts_with(it));
    text.starts_with("~/") || has_drive || is_on_a_disk || is_variable
}

/// `app/[id]/**`, where there is such a folder.
fn brackets(project: &Project, base: &Path, text: &str) -> Option<PatternFault> {
    if !text.contains('[') || text.contains('\\') {
        return None;
    }
    // The brackets of `*.[jt]s` are meant as a class.
    let escape = |name: &str| {
        if name.contains(".[") && !name.contains("..") {
            name.to_owned()
        } else {
            name.replace('[', "\\[").replace(']', "\\]")
        }
    };
    let escaped = text.split('/').map(escape).collect::<Vec<_>>().join("/");
    if escaped == text {
        return None;
    }
    let folders = leading_folders(&escaped).join("/");
    let names_a_folder = folders.contains('[') && project.tree.exists(&paths::join(base, &folders));
    if !names_a_folder && !PatternSearch::for_text(project, base, &escaped)?.any() {
        return None;
    }
    Some(
        PatternFault::new("has brackets, which match one character and not the name in brackets")
            .mended_as(escaped),
    )
}

fn negation(project: &Project, base: &Path, all: &Paths, index: usize) -> Option<PatternFault> {
    let pattern = &all.patterns[index];
    let earlier = &all.patterns[..index];
    if !pattern.is_negation() || index >= EXAMINED {
        return None;
    }
    if earlier.iter().all(Pattern::is_negation) {
        return Some(PatternFault::new(
            "does nothing: it can only take back what a pattern before it matches",
        ));
    }
    if !still_matches(project, base, pattern, &all.patterns[..=index]) {
        return None;
    }
    Some(PatternFault::new(
        "does not take its files back: both it and the patterns before it must name files, as `src/**/*.ts` does, and not folders",
    ))
}

/// Whether the patterns, of which the negation is the last, match a file that it names.
fn still_matches(project: &Project, base: &Path, negation: &Pattern, patterns: &[Pattern]) -> bool {
    let folders = leading_folders(&negation.text[1..]).join("/");
    if !folders.is_empty() && Matcher::new(patterns).state_in(&folders).is_all {
        return true;
    }
    let searches = PatternSearch::named_by(project, base, negation)
        .zip(PatternSearch::for_patterns(project, base, patterns));
    searches.is_some_and(|(named, matched)| named.overlaps(&matched))
}
