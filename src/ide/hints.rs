//! Inlay hints and the code lens.

use super::{describe, pattern_hover};
use crate::checks::subject::Subject;
use crate::loader::targets::Target;
use crate::syntax::wording::count;
use crate::syntax::{Span, touches};

/// Each hint with the offset that it follows.
pub fn inlay_hints(subject: &Subject<'_>, within: &Span) -> Vec<(usize, String)> {
    let mut hints = Vec::new();
    if let Some((paths, base)) = subject.paths() {
        for (index, pattern) in paths
            .patterns
            .iter()
            .enumerate()
            .filter(|(_, it)| touches(within, it.span.start) || touches(within, it.span.end))
        {
            let is_last = paths.patterns.get(index + 1).is_none_or(|next| next.string != pattern.string);
            let is_block = subject.text()[pattern.string.clone()].contains('\n');
            let sign = if pattern.is_negation() { "minus " } else { "" };
            let label =
                pattern_hover::files_of(subject, paths, index, &base).map(|it| format!("{sign}{}", count(it, "file")));
            hints.extend(
                label.map(|label| (if is_last && !is_block { pattern.string.end } else { pattern.span.end }, label)),
            );
        }
    }
    let targets = subject.targets.iter().filter(|target| touches(within, target.import.end) && target.file().is_some());
    hints.extend(targets.filter_map(|target| import_hint(subject, target)));
    hints
}

fn import_hint(subject: &Subject<'_>, target: &Target<'_>) -> Option<(usize, String)> {
    let own = subject.model.visits_by(subject.real, target).find(|visit| visit.loads());
    let label = match own.map(|visit| subject.model.with_imports(visit)) {
        Some((1, size)) => size.to_string(),
        Some((files, size)) => format!("{size} in {}", count(files, "file")),
        None if subject.model.fate(subject.real, target)?.is_ok() => "already loaded".to_owned(),
        None => "does not load".to_owned(),
    };
    Some((target.import.fragment.as_ref().map_or(target.import.span.end, |it| it.end), label))
}

/// When the file loads and what it costs, as plain text.
pub fn lens(subject: &Subject<'_>) -> Option<String> {
    let description = describe::describe(subject)?;
    let files = description.files.map(|search| format!(" ({})", count(search.count(), "file"))).unwrap_or_default();
    Some(format!("{}{files} · {}", description.when.replace('`', ""), describe::own_cost(subject)?))
}
