//! The difference between the deliveries of two models: which text starts or stops reaching Claude, when, and at what cost.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Delivery, Model, OfferKind, When};
use crate::files::Moves;
use crate::text::lines;

pub struct Effect<'a> {
    /// Every file that reaches Claude on either side, by its real path.
    pub files: BTreeMap<PathBuf, FileEffect<'a>>,
}

#[derive(Default)]
pub struct FileEffect<'a> {
    pub before: Vec<Delivery<'a>>,
    pub after: Vec<Delivery<'a>>,
}

impl<'a> Effect<'a> {
    /// A file or a folder that `moves` takes elsewhere goes by its new path.
    pub fn between(before: &'a Model, after: &'a Model, moves: &Moves) -> Effect<'a> {
        let mut files = BTreeMap::<PathBuf, FileEffect<'_>>::new();
        for real in before.delivered_files().collect::<FxHashSet<_>>() {
            let mut deliveries = before.deliveries(real);
            deliveries
                .iter_mut()
                .for_each(|delivery| delivery.when.follow(moves));
            files.entry(moves.place_of(real)).or_default().before = deliveries;
        }
        for real in after.delivered_files().collect::<FxHashSet<_>>() {
            files.entry(real.to_path_buf()).or_default().after = after.deliveries(real);
        }
        Effect { files }
    }

    /// What only the budget of the listing does to a file is no change of its own.
    pub fn changed(&self) -> impl Iterator<Item = (&Path, &FileEffect<'a>)> {
        let all = self.files.iter().map(|(real, file)| (real.as_path(), file));
        all.filter(|(_, file)| {
            file.changes_when() || file.changes_name() || file.changes_text(|_| true)
        })
    }
}

impl FileEffect<'_> {
    /// Whether it is only ever a skill, a command or a subagent.
    pub fn is_of_offer(&self) -> bool {
        self.before
            .iter()
            .chain(&self.after)
            .all(|delivery| delivery.offer().is_some())
    }

    pub fn changes_when(&self) -> bool {
        fn times<'s>(side: &'s [Delivery<'_>]) -> impl Iterator<Item = (&'s When, Option<bool>)> {
            side.iter()
                .map(|it| (&it.when, it.offer().map(|offer| offer.is_manual)))
        }
        !times(&self.before).eq(times(&self.after))
    }

    /// Whether Claude can no longer invoke it by a name that it had, or can by a new one.
    pub fn changes_name(&self) -> bool {
        fn names<'s>(side: &[Delivery<'s>]) -> Option<(OfferKind, &'s str, Option<&'s str>)> {
            side.iter()
                .find_map(Delivery::offer)
                .map(|it| (it.kind, it.name.as_str(), it.alias()))
        }
        names(&self.before) != names(&self.after)
    }

    /// Whether Claude is given other lines, in the deliveries that `counts` picks. How they end does not count.
    pub fn changes_text(&self, counts: fn(&Delivery<'_>) -> bool) -> bool {
        let [before, after] =
            [&self.before, &self.after].map(|side| side.first().and_then(Delivery::source));
        let text = |side: &[Delivery<'_>]| {
            let mut texts: Vec<String> = side
                .iter()
                .filter(|it| counts(it))
                .map(Delivery::text)
                .collect();
            texts.dedup();
            let text = texts.join("\n");
            lines::spans(&text, 0..text.len())
                .map(|line| text[line].trim_end().to_owned())
                .collect::<Vec<_>>()
        };
        !before
            .zip(after)
            .is_some_and(|(old, new)| Arc::ptr_eq(old, new))
            && text(&self.before) != text(&self.after)
    }
}
