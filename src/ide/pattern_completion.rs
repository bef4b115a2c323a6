//! Completion in frontmatter. It goes by lines, since YAML is seldom valid while it is being typed.

use std::collections::BTreeMap;
use std::path::Path;

use super::completion::{Item, ItemKind, MOST_ITEMS, has_letters};
use crate::loader::document::Document;
use crate::loader::matching::Search;
use crate::loader::pattern::{escape, leading_folders};
use crate::loader::visit::Entry;
use crate::syntax::wording::count;
use crate::syntax::{Edit, Span, lines, yaml};
use crate::workspace::index::ending;
use crate::workspace::paths;

const MOST_EXTENSIONS: usize = 8;
/// The commonest extensions are taken from so many folders.
const FOLDERS_SAMPLED: usize = 2000;

pub fn complete(document: &Document<'_>, offset: usize) -> Option<Vec<Item>> {
    let text = document.text();
    let first =
        Some(lines::line_at(text, 0)).filter(|line| text[line.clone()].trim_end() == "---" && offset > line.end)?;
    let end = document.frontmatter().map_or(text.len(), |it| it.yaml.end);
    let line =
        Some(lines::line_at(text, offset)).filter(|line| offset <= end && !text[line.clone()].starts_with("---"))?;
    // A rule with no text yet does not load, and has no base of its own.
    let is_new_rule = document.kind.has_imports() && document.entries().any(|visit| visit.entry == Entry::Rule);
    let owner =
        || document.path.ancestors().find(|it| paths::name(it) == crate::release::DOT_CLAUDE).map(paths::parent);
    let base = document.base().or_else(|| {
        Some(owner().filter(|it| document.project.contains(it)).unwrap_or(&document.project.root).to_path_buf())
            .filter(|_| is_new_rule)
    })?;
    let before = &text[line.start..offset];
    let above: Vec<&str> = lines::spans(text, first.end..line.start).map(|line| &text[line]).collect();
    if "paths".starts_with(before) {
        let has_key = lines::spans(text, first.end..end).any(|line| text[line].starts_with("paths:"));
        let edit = Edit::replace(line.start..offset, "paths: ");
        let detail = Some("Load only when Claude reads a matching file".to_owned());
        return Some(Vec::from_iter((!has_key).then(|| Item {
            label: "paths".to_owned(),
            kind: ItemKind::Key,
            detail,
            edit,
            filter: "paths".to_owned(),
        })));
    }
    let key = above
        .iter()
        .rfind(|line| line.starts_with(char::is_alphabetic))
        .filter(|_| before.starts_with([' ', '\t', '-']));
    let value = match before.strip_prefix("paths: ") {
        Some(value) => value,
        None => key.filter(|key| key.starts_with("paths:")).and_then(|key| {
            let item = before.trim_start().strip_prefix("- ");
            item.or_else(|| key.contains('[').then_some(before))
        })?,
    };
    let token = Token::ending(text, offset - value.len()..offset, line.end);
    Some(
        candidates(document, &base, &token.typed(text, offset))?
            .into_iter()
            .filter_map(|it| token.item(text, offset, it))
            .collect(),
    )
}

/// The pattern that is being typed.
struct Token {
    span: Span,
    quote: Option<char>,
    is_closed: bool,
    /// It follows a comma in a string without quotes, so it cannot get quotes of its own.
    is_bare_tail: bool,
}

impl Token {
    fn ending(text: &str, value: Span, line_end: usize) -> Token {
        let written = &text[value.clone()];
        let is_list = written.trim_start().starts_with('[') || !text[..value.start].ends_with(' ');
        let (mut start, mut quote, mut depth, mut is_bare_tail) = (0, None, 0, false);
        for (at, c) in written.char_indices() {
            match c {
                '"' | '\'' if quote.is_none() && at == start => (quote, start) = (Some(c), at + 1),
                _ if quote == Some(c) => (quote, start) = (None, at + 1),
                ' ' | '\t' | '!' if at == start => start += 1,
                '[' if at == start && quote.is_none() => start += 1,
                '{' => depth += 1,
                '}' => depth -= 1,
                ',' if depth == 0 => (start, is_bare_tail) = (at + 1, !is_list),
                _ => {}
            }
        }
        let rest = &text[value.end..line_end];
        let length =
            rest.find(|c| Some(c) == quote || c == ',' || (quote.is_none() && " ]".contains(c))).unwrap_or(rest.len());
        let is_bare_tail = is_bare_tail || written[..start].ends_with('!');
        Token {
            span: value.start + start..value.end + length,
            quote,
            is_closed: quote.is_some_and(|it| rest.contains(it)),
            is_bare_tail,
        }
    }

    fn typed(&self, text: &str, offset: usize) -> String {
        let typed = &text[self.span.start..offset];
        if self.quote == Some('"') { typed.replace("\\\\", "\\") } else { typed.to_owned() }
    }

    fn item(&self, text: &str, offset: usize, (pattern, kind, files): (String, ItemKind, usize)) -> Option<Item> {
        let mut written = match self.quote {
            Some('"') => pattern.replace('\\', "\\\\").replace('"', "\\\""),
            Some(_) => pattern.replace('\'', "''"),
            None if self.is_bare_tail => Some(pattern.clone()).filter(|it| !it.contains(": ") && !it.contains(" #"))?,
            None => yaml::quote(&pattern),
        };
        written.extend(self.quote.filter(|_| !self.is_closed));
        // The candidates are already narrowed, and must survive the editor's own filter.
        let filter = format!("{}{pattern}", &text[self.span.start..offset]);
        Some(Item {
            label: pattern,
            kind,
            detail: Some(count(files, "file")),
            edit: Edit::replace(self.span.clone(), written),
            filter,
        })
    }
}

/// The folders, file types and files below the folders that are typed so far.
fn candidates(document: &Document<'_>, base: &Path, typed: &str) -> Option<Vec<(String, ItemKind, usize)>> {
    let (project, index) = (document.project, document.project.index()?);
    let typed = typed.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(typed);
    let folders = leading_folders(typed);
    let id = index.find(&paths::below(&project.root, &paths::join(base, &folders.join("/")))?)?;
    let anchor = if typed.starts_with('/') { "/" } else { "" };
    let way = anchor.to_owned() + &escape(&folders.iter().map(|name| format!("{name}/")).collect::<String>())?;
    let begun = typed.trim_start_matches('/').splitn(folders.len() + 1, '/').last().unwrap_or("");

    let mut endings = BTreeMap::<&str, usize>::new();
    let sample = index.subtree(id).step_by(index.subtree(id).len().div_ceil(FOLDERS_SAMPLED));
    for name in sample.flat_map(|id| index.folders[id].files()).filter(|name| !name.starts_with('.')) {
        *endings.entry(ending(name)).or_default() += 1;
    }
    let mut endings: Vec<_> =
        endings.into_iter().filter(|(it, _)| !it.is_empty() && it.chars().all(char::is_alphanumeric)).collect();
    endings.sort_by_key(|(_, files)| std::cmp::Reverse(*files));
    let types = endings
        .iter()
        .map(|(it, _)| (format!("**/*.{it}"), ItemKind::Pattern))
        .filter(|(it, _)| has_letters(it, begun));
    let mut children: Vec<&str> = index.children(id).map(|child| index.folders[child].name()).collect();
    children.sort_by_key(|name| name.starts_with('.'));
    let children = children.into_iter().filter_map(|name| Some((format!("{}/**", escape(name)?), ItemKind::Folder)));
    let all = (!folders.is_empty()).then(|| ("**".to_owned(), ItemKind::Folder));
    let files = index.folders[id]
        .files()
        .filter(|_| !begun.is_empty())
        .filter_map(|name| Some((escape(name)?, ItemKind::File)));
    let names = all
        .into_iter()
        .chain(children)
        .chain(types.take(MOST_EXTENSIONS))
        .chain(files)
        .filter(|(it, _)| has_letters(it, begun));

    let counted = |pattern: String, kind| Some((Search::for_text(project, base, &pattern)?.count(), pattern, kind));
    let mut found = Vec::new();
    for (name, kind) in names.take(MOST_ITEMS) {
        let (files, pattern, _) = counted(format!("{way}{name}"), kind)?;
        // `src/**` also matches `pkg/src/`. Where that makes a difference, the exact one comes first.
        let exact = (way.is_empty() && kind != ItemKind::Pattern).then(|| counted(format!("/{name}"), kind)).flatten();
        found.extend(exact.filter(|(fewer, ..)| *fewer < files).map(|(files, pattern, kind)| (pattern, kind, files)));
        found.extend((files > 0).then_some((pattern, kind, files)));
    }
    Some(found)
}
