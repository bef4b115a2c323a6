//! The destinations of Markdown links that name files.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str};

use super::Span;

/// The relative path that a destination names, and where it is written: without a fragment, a query or a line number.
pub fn file_of(text: &str, destination: &Span) -> Option<(Span, String)> {
    let written = text[destination.clone()].split(['#', '?']).next()?;
    let is_line = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
    let written = match written.split_once(':') {
        Some((path, rest)) if is_line(rest) && path.contains(['.', '/']) => path,
        Some(_) => return None,
        None => written,
    };
    if written.is_empty() || written.starts_with(['/', '~', '@']) || starts_with_host(written) {
        return None;
    }
    let path = percent_decode_str(written).decode_utf8_lossy().replace('\\', "");
    Some((destination.start..destination.start + written.len(), path))
}

/// Whether this is a web address that lacks its scheme.
fn starts_with_host(destination: &str) -> bool {
    const DOMAINS: [&str; 5] = [".com", ".io", ".dev", ".net", ".ai"];
    let first = destination.split('/').next().unwrap_or(destination);
    first.starts_with("www.") || DOMAINS.iter().any(|domain| first.ends_with(domain) && first != *domain)
}

/// Whether only the disk can tell this path from a web address: `notes.org`, `docs.rs/serde`.
pub fn may_start_with_host(path: &str) -> bool {
    const DOMAINS: [&str; 12] = ["org", "app", "co", "me", "gov", "edu", "info", "uk", "de", "cn", "jp", "kr"];
    let first = path.split('/').next().unwrap_or(path);
    let Some(ending) = crate::release::extension(first) else { return false };
    let is_domain = ending.len() >= 2 && ending.bytes().all(|byte| byte.is_ascii_lowercase());
    DOMAINS.contains(&ending) || (is_domain && path.contains('/'))
}

/// How to write a path as a destination.
pub fn spell(path: &str) -> String {
    const RESERVED: &AsciiSet =
        &CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'#').add(b'?').add(b'%').add(b'\\');
    let spell = |c: char| match c.is_ascii() {
        true => percent_encoding::utf8_percent_encode(&c.to_string(), RESERVED).to_string(),
        false => c.to_string(),
    };
    path.chars().map(spell).collect()
}
