use super::fix::{Fix, Goal};
use super::{Check, Finding, Subject, pattern_faults, quoting};
use crate::syntax::paths::{Dropped, Paths, Pattern};
use crate::syntax::wording::code;
use crate::syntax::{Edit, Span, lines, yaml};
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "invalid-paths",
    level: Level::Error,
    summary: "A value of `paths` has the wrong type, or a pattern cannot do what it says.",
    why: "Patterns are gitignore patterns with braces, relative to the folder that holds `.claude`. `./`, `../`, absolute \
          paths, backslashes and extended globs match nothing, `[id]` is a class, and `!` cannot take files back from \
          a matched folder. Values that are not strings are dropped.",
    bad: "//- .claude/rules/api.md\n---\npaths: \"./src/api/**\"\n---\nKeep handlers small.\n//- src/api/users.ts\n",
    good: "//- .claude/rules/api.md\n---\npaths: \"/src/api/**\"\n---\nKeep handlers small.\n//- src/api/users.ts\n",
    run,
};

fn run(subject: &Subject<'_>) -> Vec<Finding> {
    let Some((paths, base)) = subject.paths() else { return Vec::new() };
    if let Some(finding) = list_read_as_text(subject, paths) {
        return vec![finding];
    }
    let faults = paths.patterns.iter().enumerate().filter_map(|(index, pattern)| {
        let fault = pattern_faults::fault(subject.project, &base, paths, index)?;
        let advice = fault.mended.as_ref().map(|it| format!(" Write {}.", code(it))).unwrap_or_default();
        let finding = Finding::new(pattern.span.clone(), format!("{} {}.{advice}", code(&pattern.text), fault.problem));
        Some(finding.with(fault.mended.and_then(|mended| rewrite(subject, pattern, &mended))))
    });
    faults.chain(paths.dropped.iter().map(|(span, kind)| dropped(subject, paths, span, *kind))).collect()
}

pub(super) fn rewrite(subject: &Subject<'_>, pattern: &Pattern, with: &str) -> Option<Fix> {
    let edit = subject.change(pattern.rewrite(subject.text(), with)?);
    Some(Fix::certain(format!("Write {}", code(with)), [edit], Goal::Scopes(with.to_owned())))
}

/// `[**/*.ts, **/*.tsx]` is not valid YAML, and the repair turns it into a string, brackets and all.
pub(super) fn list_read_as_text(subject: &Subject<'_>, paths: &Paths) -> Option<Finding> {
    paths.patterns.first().filter(|first| first.string == paths.value)?;
    let inside = subject.text()[paths.value.clone()].strip_prefix('[')?.strip_suffix(']')?;
    let list = quoting::list_items(inside).map(|items| format!("[{}]", items.join(", ")));
    let advice = list.as_ref().map_or("Quote each pattern".to_owned(), |list| format!("Write {}", code(list)));
    let message = format!(
        "This list is not valid YAML, so it is read as text, with its brackets as part of the patterns. {advice}."
    );
    let fix = |list| {
        Fix::certain(
            "Quote each pattern",
            [subject.change(Edit::replace(paths.value.clone(), list))],
            Goal::Scopes(String::new()),
        )
    };
    Some(Finding::new(paths.value.clone(), message).with(list.map(fix)))
}

fn dropped(subject: &Subject<'_>, paths: &Paths, span: &Span, kind: Dropped) -> Finding {
    let text = subject.text();
    let span = span.start..span.end.min(lines::line_at(text, span.start).end).max(span.start);
    // Of `!src/*.{ts,js}`, YAML takes the start for a tag and the rest for a mapping.
    let line = lines::line_at(text, span.start).start.min(span.start);
    let tag = text[line..span.start].trim_start().strip_prefix("- ").filter(|tag| tag.starts_with('!'));
    let (span, kind) = tag.map_or((span.clone(), kind), |tag| (span.start - tag.len()..span.end, Dropped::Tag));
    let written = &text[span.clone()];
    let (what, is_pattern) = match kind {
        Dropped::Boolean => ("a boolean", false),
        Dropped::Number => ("a number", true),
        Dropped::Mapping => ("a mapping", written.starts_with('{') && !written.contains(": ")),
        Dropped::Tag => ("a tag", true),
    };
    let result = if paths.is_scope() { "it is dropped" } else { "it is dropped and the rule loads always" };
    let quoted = yaml::quote(written);
    let advice = if is_pattern {
        format!("Write {}", code(&quoted))
    } else {
        "Give `paths` a string or a list of strings".to_owned()
    };
    let finding = Finding::new(span.clone(), format!("To YAML {} is {what}, so {result}. {advice}.", code(written)));
    let fix = Fix::certain(
        "Quote the pattern",
        [subject.change(Edit::replace(span, quoted))],
        Goal::Scopes(written.to_owned()),
    );
    finding.with(is_pattern.then_some(fix))
}
