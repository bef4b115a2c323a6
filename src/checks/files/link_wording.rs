//! Symbolic links that lead nowhere here, in words.

use crate::files::paths;
use crate::model::Resolution;
use crate::model::references::dead_links::DeadLink;
use crate::text::wording::code;

/// Ends a sentence that starts with the link's name and "is".
pub fn describe(link: &DeadLink) -> String {
    let target = code(paths::slashed(&link.written));
    match link.target {
        Resolution::OnAnotherMachine => {
            format!("a symbolic link to {target}, so it loads only on a machine that has that file")
        }
        _ => format!("a symbolic link to {target}, which leads nowhere"),
    }
}
