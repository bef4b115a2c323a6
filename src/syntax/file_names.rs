//! The files that a text names, wherever they are.

use std::collections::BTreeSet;

use crate::release::is_listed;

/// Those of the files that may look like instructions, and be meant only for another file to name.
const NAMED_EXTENSIONS: &str = "md mdc mdx markdown txt yaml yml";
const NAME_BYTES: usize = 255;

/// The names of the text files that a text speaks of, in lower case.
pub fn find(text: &str) -> BTreeSet<String> {
    let is_in_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let mut names = BTreeSet::new();
    for dot in memchr::memchr_iter(b'.', text.as_bytes()) {
        let extension = text[dot + 1..].split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or("");
        if is_listed(NAMED_EXTENSIONS, extension) {
            let near = &text[text.ceil_char_boundary(dot.saturating_sub(NAME_BYTES))..dot];
            let stem = near.rsplit(|c| !is_in_name(c)).next().unwrap_or("");
            names.insert(format!("{stem}.{extension}").to_lowercase());
        }
    }
    names
}
