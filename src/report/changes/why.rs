//! One file's change in words: what it did, what it does now, and the cause.

use std::path::Path;

use super::status::Status;
use crate::files::paths;
use crate::git::history::fate::PathAtCommit;
use crate::model::{EntryPoint, Skip, Visit, When};
use crate::project::revision::GitRevision;
use crate::report::reasons::{Reason, Tense};
use crate::syntax::frontmatter::{Validity, key_line};
use crate::text::lines;
use crate::text::wording::{self, code, count, grouped};

const MOST_NAMED: usize = 3;
/// Of the files that a rule has lost, so many are followed to see where they went.
const MOST_FOLLOWED: usize = 3;

/// The two sides have different paths if the file was renamed.
pub(super) fn message(
    revision: Option<&GitRevision>,
    old: &Status<'_>,
    new: &Status<'_>,
) -> String {
    if old.path == new.path {
        return change(revision, old, new);
    }
    let moved = format!("moved from {}", name(old, old.path));
    if old.whens() == new.whens() && old.tokens() == new.tokens() {
        return format!("{moved}, and {}", does(new));
    }
    format!("{moved}; {}", change(revision, old, new))
}

pub(super) fn moved_away(old: &Status<'_>, new: &Status<'_>) -> String {
    format!("{}, and moved to {}", did(old), name(new, new.path))
}

fn change(revision: Option<&GitRevision>, old: &Status<'_>, new: &Status<'_>) -> String {
    let (what, cause) = if old.stage().is_none() {
        let noun = new.offer().map_or("file", |offer| offer.kind.noun());
        (
            format!("a new {noun}, which {}", does(new)),
            how_reached(new),
        )
    } else if new.stage().is_none() {
        (format!("{}, and {}", did(old), how_gone(new)), None)
    } else if !old.is_active() {
        (format!("now {}", does(new)), why_started(old, new))
    } else if !new.is_active() {
        let does_not = if old.offer().is_some() {
            "is not"
        } else {
            "does not"
        };
        (
            format!("{}, and now {does_not}", did(old)),
            why_stopped(old, new),
        )
    } else if old.is_scoped()
        && new.is_scoped()
        && (old.whens() != new.whens() || old.matches_nothing() != new.matches_nothing())
    {
        (matches(old, new), why_other_files(revision, old, new))
    } else if old.whens() != new.whens() {
        (
            format!("{}, and now {}", did(old), does(new)),
            why_other_time(old, new),
        )
    } else {
        (does(new), Some(edits(old, new)))
    };
    match cause {
        Some(cause) => format!("{what}: {cause}"),
        None => what,
    }
}

fn did(status: &Status<'_>) -> String {
    format!(
        "{} {}",
        if status.offer().is_some() {
            "was offered"
        } else {
            "loaded"
        },
        when(status)
    )
}

fn does(status: &Status<'_>) -> String {
    format!(
        "{} {}",
        if status.offer().is_some() {
            "is offered"
        } else {
            "loads"
        },
        when(status)
    )
}

fn when(status: &Status<'_>) -> String {
    let whens = status.whens();
    match (whens.first(), status.file_count()) {
        (Some(When::Pattern { .. }), Some(0)) => "for no file".to_owned(),
        (Some(When::Pattern { .. }), Some(files)) => format!("for {}", count(files, "file")),
        (Some(When::Pattern { .. }), None) => "for matching files".to_owned(),
        (Some(When::Nested(_)), _) => format!("in {}", folders(status, &whens)),
        (Some(When::Installed), _) => "where its plugin is installed".to_owned(),
        _ if status.offer().is_some() => "at launch".to_owned(),
        _ => "always".to_owned(),
    }
}

fn folders(status: &Status<'_>, whens: &[When]) -> String {
    let folder = |when: &When| match when {
        When::Nested(folder) => Some(code(status.model.project().show(folder) + "/")),
        _ => None,
    };
    wording::list(whens.iter().filter_map(folder), MOST_NAMED)
}

fn matches(old: &Status<'_>, new: &Status<'_>) -> String {
    let before = old.file_count().unwrap_or(0);
    let after = new.file_count().unwrap_or(0);
    let before = if before == 0 {
        "no file".to_owned()
    } else {
        count(before, "file")
    };
    format!(
        "matched {before}, and now {}",
        if after == 0 {
            "none".to_owned()
        } else {
            grouped(after)
        }
    )
}

fn how_gone(new: &Status<'_>) -> String {
    match new.model.project().tree.file(new.path) {
        Some(node) => format!("is now a link to {}", name(new, &node.real)),
        None => "was deleted".to_owned(),
    }
}

/// What leads to a file that Claude Code does not look for by its own name.
fn how_reached(status: &Status<'_>) -> Option<String> {
    if let Some(importer) = importer(status) {
        return Some(format!("{} imports it", name(status, importer)));
    }
    Some(format!("{} leads to it", name(status, link(status)?)))
}

fn why_started(old: &Status<'_>, new: &Status<'_>) -> Option<String> {
    if let Some(reached) = how_reached(new) {
        return Some(reached);
    }
    Some(format!(
        "before, {}",
        why_inactive(old)?.clause(Tense::Past)
    ))
}

fn why_stopped(old: &Status<'_>, new: &Status<'_>) -> Option<String> {
    why_inactive(new)
        .map(|reason| reason.clause(Tense::Present))
        .or_else(|| lost_way(old, new))
}

/// Why Claude Code comes to the file, and passes it over.
fn why_inactive(status: &Status<'_>) -> Option<Reason> {
    let project = status.model.project();
    if let Some(offer) = status.offer() {
        return Some(Reason::of_offer(project, offer));
    }
    let mut skips = status
        .model
        .visits_of(status.path)
        .filter_map(|visit| visit.outcome.as_ref().err());
    Some(Reason::of_skip(
        project,
        skips.find(|skip| **skip != Skip::Repeat)?,
    ))
}

/// The import or the link that led to the file, and no longer does.
fn lost_way(old: &Status<'_>, new: &Status<'_>) -> Option<String> {
    if let Some(importer) = importer(old) {
        if new
            .model
            .visits_of(new.path)
            .any(|visit| visit.is_imported_by(importer))
        {
            return None;
        }
        let what = match (
            new.model.loading(importer),
            new.model.project().tree.has_real_file(importer),
        ) {
            (Some(_), _) => " no longer imports it",
            (None, true) => ", which imported it, no longer loads",
            (None, false) => ", which imported it, is gone",
        };
        return Some(name(old, importer) + what);
    }
    let link = link(old)?;
    if new.model.project().tree.real(link) == new.path {
        return None;
    }
    Some(format!("{} no longer leads to it", name(old, link)))
}

fn why_other_time(old: &Status<'_>, new: &Status<'_>) -> Option<String> {
    if new.is_scoped() {
        return lost_way(old, new)
            .or_else(|| Some(format!("its `paths` are {}", patterns(&new.patterns()))));
    }
    let new_importer = importer(new).filter(|it| importer(old) != Some(*it));
    if new_importer.is_some() && importer(old).is_none() {
        return how_reached(new);
    }
    if old.is_scoped() {
        return why_unscoped(new).or_else(|| how_reached(new));
    }
    if let Some(lost) = lost_way(old, new) {
        return Some(lost);
    }
    let old_whens = old.whens();
    let is_other_way = |visit: &&Visit| visit.loads() && !old_whens.contains(&When::of(visit));
    let (importer, _) = new
        .model
        .visits_of(new.path)
        .find(is_other_way)?
        .via
        .as_ref()?;
    Some(format!("{} imports it", name(new, importer)))
}

/// `None` if it still has `paths` that would scope it.
fn why_unscoped(status: &Status<'_>) -> Option<String> {
    let source = status.model.project().tree.source(status.path)?;
    let text = source.text.as_str();
    let Some(frontmatter) = source.frontmatter() else {
        let cause = if text[lines::start_of_text(text)..].starts_with("---") {
            "its frontmatter is not closed"
        } else if key_line(text, 0..text.len(), "paths").is_some() {
            "its frontmatter does not start on the first line"
        } else {
            "it no longer has frontmatter"
        };
        return Some(cause.to_owned());
    };
    let is_rule = status
        .visit
        .is_none_or(|visit| visit.entry == EntryPoint::Rule);
    let cause = match (
        &frontmatter.validity,
        &frontmatter.paths,
        &frontmatter.foreign,
    ) {
        (Validity::Broken { .. } | Validity::Unread(..), ..) => "its frontmatter is not valid YAML",
        (_, Some(paths), _) if !paths.is_scope() => "its `paths` no longer narrow it",
        (_, Some(_), _) if !is_rule && importer(status).is_none() => {
            "`paths` do not count in this place"
        }
        (_, Some(_), _) => return None,
        (_, None, Some(foreign)) => {
            return Some(format!(
                "Claude Code reads `paths`, not {}",
                code(text.get(foreign.key.clone())?)
            ));
        }
        (_, None, None) => "it no longer has `paths`",
    };
    Some(cause.to_owned())
}

fn why_other_files(
    revision: Option<&GitRevision>,
    old: &Status<'_>,
    new: &Status<'_>,
) -> Option<String> {
    let before = old.patterns();
    let after = new.patterns();
    let gained: Vec<&str> = after
        .iter()
        .copied()
        .filter(|it| !before.contains(it))
        .collect();
    let lost: Vec<&str> = before
        .iter()
        .copied()
        .filter(|it| !after.contains(it))
        .collect();
    match (gained.is_empty(), lost.is_empty()) {
        (false, false) => Some(format!(
            "its `paths` have {} in place of {}",
            patterns(&gained),
            patterns(&lost)
        )),
        (false, true) => Some(format!("its `paths` gained {}", patterns(&gained))),
        (true, false) => Some(format!("its `paths` lost {}", patterns(&lost))),
        (true, true) if before != after => Some("its `paths` are in another order".to_owned()),
        (true, true) if old.whens() != new.whens() => {
            Some("its `paths` count from another folder".to_owned())
        }
        (true, true) if new.matches_nothing() => where_files_went(revision?, old, new),
        (true, true) => Some(format!("{} is new", name(new, new.first_files(1).first()?))),
    }
}

fn where_files_went(revision: &GitRevision, old: &Status<'_>, new: &Status<'_>) -> Option<String> {
    let project = new.model.project();
    let base = &revision.history.head;
    let history = project.history()?;
    let files: Vec<String> = old
        .first_files(MOST_FOLLOWED)
        .iter()
        .map(|file| project.show(file))
        .collect();
    let first = files.first()?;
    if project.has_path(first) {
        return Some(format!("git now ignores {}", code(first)));
    }
    for path in &files {
        let Some(entry) = history.entry(base, path) else {
            continue;
        };
        let seen_at = PathAtCommit {
            path: path.clone(),
            entry,
            commit: base.clone(),
            tips: vec![history.head.clone()],
        };
        if let Some(today) = history.fate(project, &seen_at).path_today() {
            let (from, to) = moved_folder(path, today);
            return Some(format!("{} moved to {}", code(from), code(to)));
        }
    }
    let mut folders = first.match_indices('/').map(|(slash, _)| &first[..=slash]);
    let gone = folders
        .find(|folder| !project.has_path(folder))
        .unwrap_or(first);
    Some(format!("{} is gone", code(gone)))
}

/// Both paths without the last parts that they share: `db/a.sql` and `store/a.sql` give `db/` and `store/`.
fn moved_folder<'a>(mut from: &'a str, mut to: &'a str) -> (&'a str, &'a str) {
    let last_part = |path: &str| path.trim_end_matches('/').rfind('/').map(|slash| slash + 1);
    while let (Some(old), Some(new)) = (last_part(from), last_part(to))
        && from[old..] == to[new..]
    {
        (from, to) = (&from[..old], &to[..new]);
    }
    (from, to)
}

/// What differs in a file that loads or is offered when it was before.
fn edits(old: &Status<'_>, new: &Status<'_>) -> String {
    if let (Some(before), Some(after)) = (old.visit, new.visit) {
        let before = before.size().lines;
        let after = after.size().lines;
        if before == after {
            return "its text changed".to_owned();
        }
        return format!(
            "it went from {} to {}",
            grouped(before),
            count(after, "line")
        );
    }
    if old.visit.is_some() != new.visit.is_some() {
        return format!("before, it {}", did(old));
    }
    let (Some(before), Some(after)) = (old.listed(), new.listed()) else {
        return "its text changed".to_owned();
    };
    let mut edits = Vec::new();
    if (&before.name, &before.alias) != (&after.name, &after.alias) {
        let may_show = new.model.may_show(new.path, &new.model.project().root);
        let name = after.alias.as_ref().unwrap_or(&after.name);
        edits.push(if may_show {
            format!("its name is now {}", code(name))
        } else {
            "its name changed".to_owned()
        });
    }
    match (&before.description, &after.description) {
        (Some(_), None) if after.is_over_budget => {
            edits.push("the listing has no more room for its description".into())
        }
        (Some(_), None) => edits.push("a setting hides its description".into()),
        (None, Some(_)) => edits.push("its description is listed again".into()),
        _ if before.offer.description() != after.offer.description() => {
            edits.push("its description changed".into())
        }
        _ => {}
    }
    if new.noun() == "subagent" && before.offer.tools() != after.offer.tools() {
        edits.push("its tools changed".to_owned());
    }
    if edits.is_empty() {
        "its line in the listing changed".to_owned()
    } else {
        wording::list(edits, MOST_NAMED)
    }
}

fn importer<'a>(status: &Status<'a>) -> Option<&'a Path> {
    Some(&status.visit?.via.as_ref()?.0)
}

/// The name under which Claude Code finds the file, if that is a link to it or lies below one.
fn link<'a>(status: &Status<'a>) -> Option<&'a Path> {
    let path = status
        .visit
        .map(|visit| &*visit.path)
        .or_else(|| Some(&*status.offer()?.path))?;
    if path == status.path || !paths::contains(&status.model.project().root, path) {
        None
    } else {
        Some(path)
    }
}

fn patterns(patterns: &[&str]) -> String {
    wording::list(patterns.iter().map(code), MOST_NAMED)
}

fn name(status: &Status<'_>, path: &Path) -> String {
    code(status.model.project().show(path))
}
