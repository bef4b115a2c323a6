//! What became of a path, in words.

use std::time::SystemTime;

use crate::git::history::History;
use crate::git::history::fate::{Fate, FateKind, PathAtCommit, Removal};
use crate::text::wording::{self, code};

/// "`src/db.ts` moved to `src/store/db.ts` in 3f2a1c9, 4 months ago"
pub fn fate(history: &History, seen_at: &PathAtCommit, fate: &Fate) -> String {
    let quote = |path: &str| {
        code(if seen_at.entry.is_folder() {
            format!("{path}/")
        } else {
            path.to_owned()
        })
    };
    let name = quote(&seen_at.path);
    let when = when(history, &fate.removal, seen_at);
    match (fate.outcome, &fate.later_paths[..]) {
        (FateKind::Moved, [today]) => format!("{name} moved to {}{when}", quote(today)),
        (FateKind::Moved, [.., today]) => {
            format!("{name} moved{when}, and is now {}", quote(today))
        }
        (FateKind::MostlyMoved, [today]) => {
            format!(
                "{name} was split{when}, and most of it is in {}",
                quote(today)
            )
        }
        (FateKind::Split, [folder]) => {
            format!("{name} gave way to the folder {}{when}", code(folder))
        }
        (FateKind::Deleted, []) => format!("{name} was deleted{when}"),
        (FateKind::Deleted, _) => format!("{name} moved{when}, and was later deleted"),
        _ => format!("{name} was moved or deleted{when}"),
    }
}

/// What follows the verb: " in 3f2a1c9, 4 months ago".
pub fn when(history: &History, removal: &Removal, seen_at: &PathAtCommit) -> String {
    let commit = match removal {
        Removal::Committed { commit, .. } => commit,
        Removal::Uncommitted => return " since the last commit".to_owned(),
        Removal::Unknown => return format!(" after {}", seen_at.commit.short_name()),
    };
    let now = SystemTime::UNIX_EPOCH
        .elapsed()
        .map_or(0, |it| it.as_secs());
    let age = history
        .time(commit)
        .map(|time| now.saturating_sub(time.max(0).unsigned_abs()));
    format!(
        " in {}{}",
        commit.short_name(),
        age.map_or(String::new(), |age| format!(", {}", wording::ago(age)))
    )
}
