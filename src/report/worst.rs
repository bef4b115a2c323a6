//! The file for which the most loads, scoped rules included. Its JSON is part of the interface.

use serde::Serialize;

use super::context::native;
use crate::model::{Loader, Model, Visit};
use crate::syntax::Size;

#[derive(Serialize)]
pub struct WorstCase {
    /// From the root.
    pub path: String,
    /// The absolute path, for an editor to open.
    pub file: String,
    /// The instruction files that have loaded once it is read, those of the launch among them.
    pub files: usize,
    pub lines: usize,
    /// Of the files alone.
    pub tokens: usize,
    pub listing_tokens: usize,
    pub total_tokens: usize,
}

/// The model must be whole. `loader` is its own, or the same with another context window. `None` without any file.
pub fn worst_case(model: &Model, loader: &Loader) -> Option<WorstCase> {
    let file = model.worst_file()?;
    let on_read = loader.on_read(&file);
    let applying = on_read.iter().filter(|visit| visit.applies_to(&file));
    let loaded: Vec<&Visit> = loader
        .launch
        .iter()
        .chain(applying)
        .filter(|visit| visit.loads())
        .collect();
    let Size { lines, tokens } = loaded.iter().map(|visit| visit.size()).sum();
    let listings = [
        loader.listing_at_launch(model.offers()),
        loader.listing_on_read(model.offers(), &file),
    ];
    let listing_tokens: usize = listings.iter().map(|listing| listing.size().tokens).sum();
    Some(WorstCase {
        path: model.project().show(&file),
        file: native(&file),
        files: loaded.len(),
        lines,
        tokens,
        listing_tokens,
        total_tokens: tokens + listing_tokens,
    })
}
