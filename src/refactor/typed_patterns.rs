//! Patterns that a person types as a scope. One that matches nothing would turn an instruction off, so it is refused.

use std::path::Path;

use crate::checks::rules::{pattern_faults, unmatched};
use crate::model::PatternSearch;
use crate::project::Project;
use crate::syntax::frontmatter::paths::{Paths, split_at_commas};
use crate::syntax::frontmatter::{Frontmatter, yaml};
use crate::text::wording::code;

/// One by one, as they will be written. `base` is where they start. The error is a sentence for the user.
pub fn checked(project: &Project, base: &Path, typed: &[String]) -> Result<Vec<String>, String> {
    let pieces = typed.iter().flat_map(|it| {
        split_at_commas(it)
            .into_iter()
            .map(|piece| it[piece].trim())
    });
    let patterns: Vec<String> = pieces
        .filter(|it| !it.is_empty())
        .map(str::to_owned)
        .collect();
    if patterns.is_empty() {
        return Err("Give a pattern, such as `src/api/**` or `*.sql`.".to_owned());
    }
    let text = format!("---\n{}\n---\n", entry(&patterns).join("\n"));
    let Some(paths) = read_back(&text, &patterns) else {
        return Err("Claude Code would read other patterns: a `---` ends the frontmatter, and braces need a partner.".to_owned());
    };
    if !paths.is_scope() {
        return Err("`**` is no scope: with it, the text loads always.".to_owned());
    }
    match (0..patterns.len()).find_map(|index| problem(project, base, &paths, index)) {
        Some(problem) => Err(problem),
        None => Ok(patterns),
    }
}

/// The lines of the key `paths`.
pub fn entry(patterns: &[String]) -> Vec<String> {
    let items = patterns.iter().map(|it| format!("  - {}", yaml::quote(it)));
    std::iter::once("paths:".to_owned()).chain(items).collect()
}

/// The `paths` of a text, if they are exactly these.
pub fn read_back(text: &str, patterns: &[String]) -> Option<Paths> {
    let paths = Frontmatter::parse(text)?.paths?;
    paths
        .patterns
        .iter()
        .map(|it| &it.text)
        .eq(patterns)
        .then_some(paths)
}

fn problem(project: &Project, base: &Path, paths: &Paths, index: usize) -> Option<String> {
    let pattern = &paths.patterns[index];
    let name = code(&pattern.text);
    if let Some(fault) = pattern_faults::fault(project, base, paths, index) {
        let advice = fault.mended.map(|it| format!(" Write {}.", code(it)));
        return Some(format!(
            "{name} {}.{}",
            fault.problem,
            advice.unwrap_or_default()
        ));
    }
    if PatternSearch::named_by(project, base, pattern).is_some_and(|it| it.any()) {
        return None;
    }
    let place = if base == &*project.root {
        String::new()
    } else {
        format!(" below {}", code(project.show(base) + "/"))
    };
    let advice = unmatched::mistyped(project, base, pattern)
        .map(|it| format!(" Did you mean {}?", code(it)));
    Some(format!(
        "{name} matches no file{place}.{}",
        advice.unwrap_or_default()
    ))
}
