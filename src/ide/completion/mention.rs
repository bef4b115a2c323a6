//! Completion of the path after an `@` or `${CLAUDE_SKILL_DIR}/` in a skill or a command.

use std::path::Path;

use super::item::{Item, ItemKind, MOST_ITEMS, has_letters};
use crate::files::{NodeKind, secrets};
use crate::git;
use crate::model::Document;
use crate::release::SKILL_FOLDER_PLACEHOLDER;
use crate::syntax::references::prompts;
use crate::syntax::{Form, Reference};
use crate::text::{Edit, Span, is_space, lines};

/// The path as far as it is typed.
struct TypedMention<'a> {
    form: Form,
    /// Up to and including the last slash.
    folders: &'a str,
    name: &'a str,
    /// What an item replaces.
    span: Span,
    is_quoted: bool,
}

pub fn complete(document: &Document<'_>, offset: usize) -> Option<Vec<Item>> {
    if !document.is_offer() || document.is_subagent() || offset < document.body_start() {
        return None;
    }
    let typed = TypedMention::ending(document.text(), offset)?;
    let start = match typed.form {
        Form::SkillPath if document.is_skill() => document.skill_folder(),
        Form::Mention if !document.kind.has_imports() => document.working_folders().first()?,
        _ => return None,
    };
    let folder = document.project.environment.locate(start, typed.folders)?;
    let names = document.project.tree.list(&folder);
    let matching = names.iter().filter(|name| has_letters(name, typed.name));
    let mut items: Vec<Item> = matching
        .filter_map(|name| entry(document, &typed, &folder, name))
        .take(MOST_ITEMS)
        .collect();
    items.sort_by_key(|item| item.label.starts_with('.'));
    Some(items)
}

fn entry(
    document: &Document<'_>,
    typed: &TypedMention<'_>,
    folder: &Path,
    name: &str,
) -> Option<Item> {
    let path = folder.join(name);
    let node = document.project.tree.node(&path)?;
    if node.real == document.real || name == git::DOT_GIT {
        return None;
    }
    match node.kind {
        NodeKind::File if !secrets::is_secret(&path) && !secrets::is_secret(&node.real) => {
            typed.item(document.text(), name.to_owned(), ItemKind::File)
        }
        NodeKind::Folder if !typed.name.is_empty() || !document.project.is_ignored(&path, true) => {
            typed.item(document.text(), format!("{name}/"), ItemKind::Folder)
        }
        _ => None,
    }
}

impl TypedMention<'_> {
    fn ending(text: &str, offset: usize) -> Option<TypedMention<'_>> {
        let line = lines::line_at(text, offset);
        let before = &text[line.start.min(offset)..offset];
        let word = before.rsplit(is_space).next()?;
        let starts_word = |head: &str| head.is_empty() || head.ends_with(is_space);
        let (form, path, is_quoted) = match before.rsplit_once("@\"") {
            Some((head, path)) if starts_word(head) && !path.contains('"') => {
                (Form::Mention, path, true)
            }
            _ => match word.split_once(SKILL_FOLDER_PLACEHOLDER) {
                Some((_, rest)) => (Form::SkillPath, rest.strip_prefix('/')?, false),
                None => (Form::Mention, word.strip_prefix('@')?, false),
            },
        };
        let rest = &text[offset..line.end.max(offset)];
        let rest_of_word = rest
            .split(|c: char| !c.is_alphanumeric() && !"._-/".contains(c))
            .next()?;
        let length = match rest.find('"') {
            Some(closing) if is_quoted => closing,
            _ => rest_of_word.trim_end_matches('.').len(),
        };
        let (folders, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        Some(TypedMention {
            form,
            folders,
            name,
            span: offset - path.len()..offset + length,
            is_quoted,
        })
    }

    /// `None` if Claude Code would not read the name back as it is written.
    fn item(&self, text: &str, name: String, kind: ItemKind) -> Option<Item> {
        let path = format!("{}{name}", self.folders);
        // A folder is judged with a file in it, since the user types on.
        let whole = if kind == ItemKind::Folder {
            format!("{path}a")
        } else {
            path.clone()
        };
        let reads_back = |found: Vec<Reference>| found.iter().any(|it| it.path == whole);
        let closing = if kind == ItemKind::Folder || text[self.span.end..].starts_with('"') {
            ""
        } else {
            "\""
        };
        let written = match self.form {
            Form::SkillPath
                if reads_back(prompts::skill_paths(
                    &format!("{SKILL_FOLDER_PLACEHOLDER}/{whole}"),
                    0,
                )) =>
            {
                path.clone()
            }
            Form::SkillPath => return None,
            _ if !self.is_quoted && reads_back(prompts::mentions(&format!("@{whole}"), 0)) => {
                path.clone()
            }
            _ if !reads_back(prompts::mentions(&format!("@\"{whole}\""), 0)) => return None,
            _ if self.is_quoted => format!("{path}{closing}"),
            _ => format!("\"{path}{closing}"),
        };
        Some(Item {
            label: name,
            kind,
            detail: None,
            edit: Edit::replace(self.span.clone(), written),
            filter: path,
        })
    }
}
