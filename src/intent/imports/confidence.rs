//! Words with an `@` that end like a file and name none: packages, handles, decorators and examples.

use super::importer::Importer;
use super::readings::PathReading;
use crate::intent::sentence::Sentence;
use crate::intent::vocabulary;
use crate::release;
use crate::syntax::Import;
use crate::syntax::manifests::PACKAGE_JSON;
use crate::text::is_space;

/// How sure we are that a missing file was meant to load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confidence {
    /// The sentence gives it as an example, or as a file that need not be there.
    Low,
    Medium,
    High,
}

const DOCUMENTS: &str = "md mdx mdc markdown txt rst adoc asciidoc";
const DATA: &str = "json jsonc yaml yml toml xml csv ini sql graphql proto prisma";
/// These also end the names of domains, libraries and methods.
const AMBIGUOUS: &str = "js css sh org rs py pl pm ml cc tf zip go r c h f ex for env log lock make patch diff text \
    config conf properties example html";

/// How far from an import the words of its sentence are looked for.
const BYTES_SEARCHED: usize = 40;

/// `None` if the word is no path at all. `named` is the part of it that looks like one.
pub fn confidence(
    importer: Importer<'_>,
    import: &Import,
    named: &PathReading,
) -> Option<Confidence> {
    let path = named.path.as_str();
    let is_explicit = path.starts_with(['.', '/', '~']);
    if !is_explicit && is_other_notation(importer, import, named) {
        return None;
    }
    if importer.is_outside_sentence(import) {
        // A list of dependencies has one on each line.
        let is_listed_package =
            !is_explicit && is_in_list(importer, import) && is_like_package(importer, path);
        if is_listed_package {
            return None;
        }
        // An address or a drive letter may mean something to another tool, or on another machine.
        return Some(if path.contains([':', '@']) {
            Confidence::Medium
        } else {
            Confidence::High
        });
    }
    let first_folder = path.split_once('/').map(|(first, _)| first);
    let is_plainly_path = is_explicit
        || has_extension(path, DOCUMENTS)
        || first_folder.is_some_and(|it| has_folder(importer, it));
    let could_be_name =
        has_extension(path, AMBIGUOUS) || (first_folder.is_some() && !has_extension(path, DATA));
    if !is_plainly_path && could_be_name {
        return None;
    }
    if is_hypothetical(importer, import, path) {
        return Some(Confidence::Low);
    }
    Some(if is_plainly_path {
        Confidence::High
    } else {
        Confidence::Medium
    })
}

/// `@app.patch("/")`, `@me@example.org`, `@server:notes.md`, `curl -d @body.json`, or a file in a dependency.
fn is_other_notation(importer: Importer<'_>, import: &Import, named: &PathReading) -> bool {
    let path = named.path.as_str();
    let is_call =
        importer.text[named.span.end..].starts_with('(') && !has_extension(path, DOCUMENTS);
    let word_before = sentence(importer, import)
        .before
        .split_whitespace()
        .next_back()
        .unwrap_or("");
    let is_option =
        word_before.starts_with('-') && word_before.ends_with(|c: char| c.is_ascii_alphabetic());
    let is_address = path.contains(['@', ':']) && !importer.is_outside_sentence(import);
    let is_dependency = path
        .split_once('/')
        .is_some_and(|(scope, _)| is_scope_of_dependency(importer, scope));
    is_call || is_option || is_address || is_dependency
}

fn is_like_package(importer: Importer<'_>, path: &str) -> bool {
    match path.split_once('/') {
        Some((scope, name)) => {
            !name.contains('/') && has_extension(name, "js css") && !has_folder(importer, scope)
        }
        None => has_extension(path, "js sh org"),
    }
}

fn is_scope_of_dependency(importer: Importer<'_>, scope: &str) -> bool {
    if has_folder(importer, scope) {
        return false;
    }
    let start_of_name = format!("\"@{scope}/");
    let mut manifests = importer
        .project
        .upwards(importer.folder())
        .filter_map(|it| importer.project.tree.source(&it.join(PACKAGE_JSON)));
    manifests.any(|manifest| manifest.text.contains(&start_of_name))
}

fn has_folder(importer: Importer<'_>, name: &str) -> bool {
    let mut places = importer.project.upwards(importer.folder());
    places.any(|place| importer.project.tree.folder(&place.join(name)).is_some())
}

fn has_extension(path: &str, list: &str) -> bool {
    release::extension(path).is_some_and(|extension| release::is_listed(list, extension))
}

fn is_in_list(importer: Importer<'_>, import: &Import) -> bool {
    sentence(importer, import).before.contains(|c| !is_space(c))
}

fn is_hypothetical(importer: Importer<'_>, import: &Import, path: &str) -> bool {
    let Sentence { before, after, .. } = sentence(importer, import);
    let last_words: Vec<&str> = before.split_inclusive(' ').rev().take(2).collect();
    let lead_in: String = last_words.into_iter().rev().collect();
    let stem = path.split_once('.').map_or(path, |(stem, _)| stem);
    vocabulary::SAMPLE_NAMES.has(stem)
        || vocabulary::BEFORE_EXAMPLE.are_in(&lead_in)
        || vocabulary::IF_PRESENT.are_in(before)
        || vocabulary::IF_PRESENT.are_in(after)
        || (vocabulary::IF.are_in(before) && vocabulary::EXISTS.start(after))
}

fn sentence<'a>(importer: Importer<'a>, import: &Import) -> Sentence<'a> {
    Sentence::within(importer.text, &import.word(), BYTES_SEARCHED)
}
