//! Symbolic links that lead nowhere here, in words.

use crate::loader::references::dead_links::DeadLink;
use crate::loader::references::resolve::Resolution;
use crate::syntax::wording::code;
use crate::workspace::paths;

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
