//! The files that a section can be scoped to. A wrong scope silently turns an instruction off, so no sentence is read:
//! it is what the cursor is on, or the one folder that holds all the paths which the section names.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Section;
use crate::files::paths;
use crate::glob::escape;
use crate::intent::places;
use crate::model::Document;
use crate::project::Project;
use crate::release::DOT_CLAUDE;
use crate::syntax::references::Syntax;
use crate::syntax::{Reference, Role, Source};
use crate::text::{Span, is_space, lines, touches};

/// A section that names more paths is given no folder.
const MOST_NAMES: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExtractScope {
    Folder(PathBuf),
    Pattern(String),
}

impl ExtractScope {
    /// The folder or the pattern that the cursor or all of the selection is on.
    pub fn at(document: &Document<'_>, span: &Span) -> Option<ExtractScope> {
        let source = document.source.as_ref()?;
        if let Some(pattern) = pattern_at(source, span) {
            return Some(pattern_place(
                document.project,
                pattern.trim_start_matches("./"),
            ));
        }
        let name = name_at(source, span)?;
        folder_place(document.project, document.find(name)?)
    }

    /// Whether there can be one. It needs no model.
    pub fn may_be_at(source: &Source, span: &Span) -> bool {
        pattern_at(source, span).is_some() || name_at(source, span).is_some()
    }

    /// From the root. `None` if a pattern cannot spell it.
    pub fn pattern(&self, project: &Project) -> Option<String> {
        match self {
            ExtractScope::Pattern(pattern) => Some(pattern.clone()),
            ExtractScope::Folder(folder) => {
                let path = escape(&paths::below(&project.root, folder)?)?;
                let anchor = if path.contains('/') { "" } else { "/" };
                Some(format!("{anchor}{path}/**"))
            }
        }
    }
}

/// The deepest folder that holds every path which the section names, if two or more of those are source.
pub fn common_folder(section: &Section<'_>) -> Option<ExtractScope> {
    let named = named_paths(section);
    let project = section.document.project;
    named
        .iter()
        .filter(|path| places::is_source(project, path))
        .nth(1)?;
    let folder = named
        .first()?
        .ancestors()
        .find(|above| named.iter().all(|path| paths::contains(above, path)))?;
    folder_place(project, folder.to_path_buf())
}

pub fn named_paths(section: &Section<'_>) -> BTreeSet<PathBuf> {
    let document = section.document;
    let extent = section.extent();
    let is_path = |it: &&Reference| {
        matches!(it.role, Role::Names | Role::Links) && !it.is_plain_word() && !it.path.is_empty()
    };
    let names: Vec<&Reference> = document
        .all_references()
        .filter(|it| extent.contains(&it.span.start))
        .filter(is_path)
        .collect();
    if names.len() > MOST_NAMES {
        return BTreeSet::new();
    }
    names
        .iter()
        .filter_map(|name| document.find(name))
        .collect()
}

fn folder_place(project: &Project, path: PathBuf) -> Option<ExtractScope> {
    let real = project.tree.folder(&path)?.real.to_path_buf();
    let from_root = paths::below(&project.root, &real)?;
    if from_root.is_empty()
        || from_root.split('/').any(|name| name == DOT_CLAUDE)
        || project.is_ignored(&real, true)
    {
        return None;
    }
    Some(ExtractScope::Folder(real))
}

fn name_at<'a>(source: &'a Source, span: &Span) -> Option<&'a Reference> {
    let mut names = source
        .references(Syntax::Markdown)
        .names_from(0)
        .filter(|name| name.role == Role::Names);
    names.find(|name| touches(&name.whole, span.start) && span.end <= name.whole.end)
}

fn pattern_at<'a>(source: &'a Source, span: &Span) -> Option<&'a str> {
    let text = &source.text;
    let line = lines::line_at(text, span.start);
    let is_gap = |c: char| is_space(c) || c == '`';
    let start = line.start
        + text[line.start..span.start.max(line.start)]
            .trim_end_matches(|c| !is_gap(c))
            .len();
    let word = text[start..line.end].split(is_gap).next()?;
    let is_in_code = text[..start].ends_with('`');
    let pattern = word
        .trim_start_matches(['(', '"', '\''])
        .trim_end_matches(['"', '\'', ')', ',', '.', ':', ';']);
    let is_pattern =
        is_glob(pattern) && (is_in_code || !is_emphasis(pattern)) && !pattern.contains(DOT_CLAUDE);
    (is_pattern && span.end <= start + word.len()).then_some(pattern)
}

fn is_glob(word: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || "*/._-{},".contains(c);
    let has_wildcard = word.contains("*.") || word.contains("/*") || word.contains("*/");
    has_wildcard && word.contains(char::is_alphanumeric) && word.chars().all(is_allowed)
}

fn is_emphasis(word: &str) -> bool {
    word.starts_with('*') && !word.starts_with("*.") && !word.starts_with("**/")
}

/// `src/api/**` is that folder.
fn pattern_place(project: &Project, pattern: &str) -> ExtractScope {
    let start = ["/**/*", "/**"]
        .iter()
        .find_map(|contents| pattern.strip_suffix(contents));
    let folder = start.and_then(|start| {
        folder_place(
            project,
            paths::join(&project.root, start.trim_start_matches('/')),
        )
    });
    folder.unwrap_or_else(|| ExtractScope::Pattern(pattern.to_owned()))
}
