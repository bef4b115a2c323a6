//! The destinations of Markdown links that name files.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str};

use crate::syntax::{Base, Form, Markdown, Reference, Role};
use crate::text::Span;

pub fn find(text: &str, markdown: &Markdown) -> Vec<Reference> {
    let inline = markdown
        .links
        .iter()
        .map(|destination| (Role::Links, destination));
    let images = markdown
        .images
        .iter()
        .map(|destination| (Role::Cites, destination));
    let definitions = markdown.definitions.iter().map(|it| {
        // `[^1]: Ibid.` and `[TODO]: later` only have the shape of one.
        let is_link = !it.uses.is_empty() && !text[it.span.clone()].starts_with("[^");
        (
            if is_link { Role::Links } else { Role::Cites },
            &it.destination,
        )
    });
    inline
        .chain(images)
        .chain(definitions)
        .filter_map(|(role, whole)| link(role, text, whole))
        .collect()
}

fn link(role: Role, text: &str, whole: &Span) -> Option<Reference> {
    let written = text[whole.clone()].split(['#', '?']).next()?;
    let written = match written.split_once(':') {
        Some((path, line))
            if line.starts_with(|c: char| c.is_ascii_digit()) && path.contains(['.', '/']) =>
        {
            path
        }
        Some(_) => return None,
        None => written,
    };
    let span = whole.start..whole.start + written.len();
    let fragment = text[span.end..whole.end]
        .starts_with('#')
        .then_some(span.end + 1..whole.end);
    let relative = written.strip_prefix('/').unwrap_or(written);
    let is_anchor = written.is_empty() && fragment.is_some();
    if !is_anchor
        && (relative.is_empty()
            || relative.starts_with(['/', '~', '@'])
            || starts_with_host(relative))
    {
        return None;
    }
    let path = percent_decode_str(written)
        .decode_utf8_lossy()
        .replace('\\', "");
    let link = Reference {
        role,
        whole: whole.clone(),
        fragment,
        ..Reference::new(Form::Link, span, path)
    };
    // From the root, it may as well be a page of a web site.
    Some(if written.starts_with('/') {
        Reference {
            role: Role::Cites,
            base: Base::Root,
            ..link
        }
    } else {
        link
    })
}

/// Whether this is a web address that lacks its scheme.
fn starts_with_host(destination: &str) -> bool {
    const DOMAINS: [&str; 5] = [".com", ".io", ".dev", ".net", ".ai"];
    let first = destination.split('/').next().unwrap_or(destination);
    first.starts_with("www.")
        || DOMAINS
            .iter()
            .any(|domain| first.ends_with(domain) && first != *domain)
}

/// Whether only the disk can tell this path from a web address: `notes.org`, `docs.rs/serde`.
pub fn may_start_with_host(path: &str) -> bool {
    const DOMAINS: [&str; 12] = [
        "org", "app", "co", "me", "gov", "edu", "info", "uk", "de", "cn", "jp", "kr",
    ];
    let first = path.split('/').next().unwrap_or(path);
    let Some(ending) = crate::release::extension(first) else {
        return false;
    };
    let is_domain = ending.len() >= 2 && ending.bytes().all(|byte| byte.is_ascii_lowercase());
    DOMAINS.contains(&ending) || (is_domain && path.contains('/'))
}

/// How to write a path as a destination.
pub fn spell(path: &str) -> String {
    const RESERVED: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'(')
        .add(b')')
        .add(b'<')
        .add(b'>')
        .add(b'#')
        .add(b'?')
        .add(b'%')
        .add(b'\\');
    let spell = |c: char| match c.is_ascii() {
        true => percent_encoding::utf8_percent_encode(&c.to_string(), RESERVED).to_string(),
        false => c.to_string(),
    };
    path.chars().map(spell).collect()
}
