//! The one place that opens a repository with `gix`.

use std::path::Path;

use tracing::debug;

/// A damaged header can claim any size.
const LARGEST_OBJECT: &str = "gitoxide.objects.allocLimit=1g";

/// Reads no configuration but the repository's own file, follows no `include` in it, and heeds no variable.
pub fn open(root: &Path) -> Option<gix::Repository> {
    let opened = gix::open_opts(
        root,
        gix::open::Options::isolated().config_overrides([LARGEST_OBJECT]),
    );
    opened
        .inspect_err(|error| debug!(?root, %error, "cannot open the repository"))
        .ok()
}

/// Whether the checked-out commit has this path. `None` if its objects cannot be read, as in a partial clone.
pub fn head_has(root: &Path, path: &str) -> Option<bool> {
    let repository = open(root)?;
    let entry = repository
        .head_tree()
        .ok()?
        .lookup_entry_by_path(path)
        .ok()?;
    Some(entry.is_some())
}
