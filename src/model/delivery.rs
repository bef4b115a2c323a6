//! Text that reaches Claude, whichever of the two loaders brings it.

use std::path::Path;
use std::sync::Arc;

use super::offers::listing::Listed;
use super::{Model, Offer, OfferKind, Visit};
use crate::files::Moves;
use crate::syntax::frontmatter::paths::Paths;
use crate::syntax::{Size, Source};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum When {
    Launch,
    /// Claude reads a file below this folder.
    Nested(Arc<Path>),
    /// Claude reads a file that these globs match, from `base`.
    Pattern {
        base: Arc<Path>,
        globs: Vec<String>,
    },
    /// The plugin that the project ships is installed.
    Installed,
    /// A skill, a command or a subagent is used.
    OnUse,
}

#[derive(Clone)]
pub struct Delivery<'a> {
    pub when: When,
    pub part: Delivered<'a>,
}

#[derive(Clone)]
pub enum Delivered<'a> {
    /// The file without its frontmatter and its block comments.
    Instructions(&'a Visit),
    /// Its name, with the line that tells Claude of it. There is none if only the user can invoke it.
    Listing(&'a Offer, Option<Box<Listed>>),
    /// All that follows the frontmatter, comments too.
    Prompt(&'a Offer),
}

impl<'a> Delivery<'a> {
    pub fn visit(&self) -> Option<&'a Visit> {
        if let Delivered::Instructions(visit) = self.part {
            Some(visit)
        } else {
            None
        }
    }

    pub fn offer(&self) -> Option<&'a Offer> {
        match self.part {
            Delivered::Instructions(_) => None,
            Delivered::Listing(offer, _) | Delivered::Prompt(offer) => Some(offer),
        }
    }

    pub fn listed(&self) -> Option<&Listed> {
        if let Delivered::Listing(_, listed) = &self.part {
            listed.as_deref()
        } else {
            None
        }
    }

    /// Whether Claude gets it without anyone's asking for it.
    pub fn is_unasked(&self) -> bool {
        self.visit().is_some() || self.listed().is_some()
    }

    pub fn source(&self) -> Option<&'a Arc<Source>> {
        self.visit()
            .map_or_else(|| self.offer()?.source.as_ref(), Visit::source)
    }

    /// Of a listing, this is all that there is to say, whatever the budget leaves of it.
    pub fn text(&self) -> String {
        match (&self.part, self.source()) {
            (Delivered::Instructions(_), Some(source)) => {
                source.markdown().content.text(&source.text)
            }
            (Delivered::Listing(offer, _), _) if offer.kind == OfferKind::Subagent => {
                format!("{} (Tools: {})", offer.description(), offer.tools())
            }
            (Delivered::Listing(offer, _), _) => offer.description(),
            (Delivered::Prompt(offer), _) => offer.prompt().to_owned(),
            (_, None) => String::new(),
        }
    }

    /// What every conversation pays for these.
    pub fn launch_tokens(deliveries: &[Delivery<'_>]) -> usize {
        let at_launch = deliveries.iter().filter(|it| it.when == When::Launch);
        at_launch.map(|it| it.size().tokens).sum()
    }

    pub fn size(&self) -> Size {
        match &self.part {
            Delivered::Instructions(visit) => visit.size(),
            Delivered::Listing(_, listed) => {
                listed.as_deref().map(Listed::size).unwrap_or_default()
            }
            Delivered::Prompt(offer) => Size::of(offer.prompt()),
        }
    }
}

impl When {
    pub(super) fn follow(&mut self, moves: &Moves) {
        if let When::Nested(folder) | When::Pattern { base: folder, .. } = self {
            *folder = moves.place_of(folder).into();
        }
    }

    pub fn matching(base: Arc<Path>, scope: &Paths) -> When {
        When::Pattern {
            base,
            globs: scope
                .patterns
                .iter()
                .flat_map(|pattern| pattern.globs.clone())
                .collect(),
        }
    }

    pub fn of(visit: &Visit) -> When {
        match (&visit.base, visit.paths(), &visit.folder) {
            (Some(base), Some(scope), _) => When::matching(base.clone(), scope),
            (_, _, Some(folder)) => When::Nested(folder.clone()),
            _ => When::Launch,
        }
    }
}

impl Model {
    /// The real paths of the files that reach Claude. One may come several times.
    pub fn delivered_files(&self) -> impl Iterator<Item = &Arc<Path>> {
        let loading = self
            .visits
            .iter()
            .filter(|visit| visit.loads())
            .map(|visit| &visit.real);
        loading.chain(
            self.offers()
                .iter()
                .filter(|offer| offer.is_offered())
                .map(|offer| &offer.real),
        )
    }

    /// Each way in which a file reaches Claude: as instructions, the soonest first, and then as an offer.
    pub fn deliveries(&self, real: &Path) -> Vec<Delivery<'_>> {
        let loading = self.visits_of(real).filter(|visit| visit.loads());
        let mut all: Vec<_> = loading
            .map(|it| Delivery {
                when: When::of(it),
                part: Delivered::Instructions(it),
            })
            .collect();
        if let Some(
            offer @ Offer {
                outcome: Ok(when), ..
            },
        ) = self.offer_of(real)
        {
            let listed = self
                .listing()
                .entry_of(offer)
                .cloned()
                .or_else(|| self.loader.listed_on_read(offer));
            all.push(Delivery {
                when: when.clone(),
                part: Delivered::Listing(offer, listed.map(Box::new)),
            });
            all.push(Delivery {
                when: When::OnUse,
                part: Delivered::Prompt(offer),
            });
        }
        all
    }
}
