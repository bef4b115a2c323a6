//! Completion of the path after an `@`.

use std::path::Path;

use super::item::{Item, ItemKind, MOST_ITEMS, has_letters};
use crate::files::{NodeKind, secrets};
use crate::model::Document;
use crate::syntax::limits::PATH_BYTES;
use crate::syntax::markdown::imports;
use crate::text::{Edit, Span, is_space, lines};
use crate::{git, release};

pub fn complete(document: &Document<'_>, offset: usize) -> Option<Vec<Item>> {
    let text = document.text();
    let markdown = document.markdown()?;
    if !document.kind.has_imports() || offset < markdown.body_start() {
        return None;
    }
    let start = start_of_path(text, offset)?;
    let at_sign = start - 1;
    if markdown.is_quoted(at_sign) {
        return None;
    }

    let unescaped = text[start..offset].replace("\\ ", " ");
    let (folders, name) = unescaped.split_at(unescaped.rfind('/').map_or(0, |slash| slash + 1));
    let written = markdown
        .imports
        .iter()
        .find(|it| it.span.start == at_sign && it.span.end > offset);
    let end = written.map_or(offset, |import| import.span.end);
    let typed = TypedImport {
        folders,
        name,
        span: start..end,
    };

    let folder = document
        .project
        .environment
        .locate(document.folder(), folders)?;
    let names = document.project.tree.list(&folder);
    let matching = names.iter().filter(|it| has_letters(it, typed.name));
    let mut items: Vec<Item> = matching
        .filter_map(|it| entry(document, &typed, &folder, it))
        .take(MOST_ITEMS)
        .collect();
    items.sort_by_key(|it| {
        (
            it.label.starts_with('.'),
            !it.label.ends_with(".md"),
            it.kind == ItemKind::File,
        )
    });
    for prefix in typed.ways_out() {
        if prefix.starts_with(typed.name) {
            items.extend(typed.item(text, prefix.to_string(), ItemKind::Folder));
        }
    }
    Some(items)
}

/// The import as far as it is typed.
struct TypedImport<'a> {
    /// Up to and including the last slash.
    folders: &'a str,
    /// What follows that.
    name: &'a str,
    /// What an item replaces.
    span: Span,
}

impl TypedImport<'_> {
    /// The steps out of the folder that make sense after what is typed.
    fn ways_out(&self) -> &'static [&'static str] {
        if self.folders.is_empty() {
            return &["../", "~/"];
        }
        let only_climbs = self
            .folders
            .split('/')
            .all(|name| ["", ".."].contains(&name));
        if only_climbs && !self.folders.starts_with('/') {
            &["../"]
        } else {
            &[]
        }
    }

    /// `None` if Claude Code would not read the name back as it is written.
    fn item(&self, text: &str, name: String, kind: ItemKind) -> Option<Item> {
        let path = format!("{}{name}", self.folders);
        let mut spelled = imports::spell(&path)?;
        let word = format!("@{spelled}");
        let read_back = imports::read(&word, 0..word.len())?;
        if !read_back.path.ends_with(&path) {
            return None;
        }
        if kind == ItemKind::File && text[self.span.end..].starts_with(char::is_alphanumeric) {
            spelled.push(' ');
        }
        let edit = Edit::replace(self.span.clone(), spelled);
        Some(Item {
            label: name,
            kind,
            detail: None,
            edit,
            filter: path.replace(' ', "\\ "),
        })
    }
}

/// The item for one name in `folder`, if it is worth importing or entering.
fn entry(
    document: &Document<'_>,
    typed: &TypedImport<'_>,
    folder: &Path,
    name: &str,
) -> Option<Item> {
    let path = folder.join(name);
    let node = document.project.tree.node(&path)?;
    if *node.real == *document.real || name == git::DOT_GIT {
        return None;
    }
    let is_loadable = release::is_loaded_type(name)
        && !secrets::is_secret(&path)
        && !secrets::is_secret(&node.real);
    match node.kind {
        NodeKind::File if is_loadable => {
            typed.item(document.text(), name.to_owned(), ItemKind::File)
        }
        NodeKind::Folder if !typed.name.is_empty() || !document.project.is_ignored(&path, true) => {
            typed.item(document.text(), format!("{name}/"), ItemKind::Folder)
        }
        _ => None,
    }
}

/// The offset after the `@` of the word that ends at the cursor, if Claude Code would read an import there.
fn start_of_path(text: &str, offset: usize) -> Option<usize> {
    let line = lines::line_at(text, offset).start.min(offset);
    let before = &text[text
        .ceil_char_boundary(offset.saturating_sub(PATH_BYTES))
        .max(line)..offset];
    let mut spaces = before
        .rmatch_indices(is_space)
        .filter(|(at, _)| !before[..*at].ends_with('\\'));
    let word = spaces
        .next()
        .map_or(before, |(at, space)| &before[at + space.len()..]);
    Some(
        offset
            - word
                .trim_start_matches(['*', '_', '['])
                .strip_prefix('@')?
                .len(),
    )
}
