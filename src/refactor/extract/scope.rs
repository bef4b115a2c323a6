//! For which files an extracted section should load.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::loader::document::Document;
use crate::loader::effect::When;
use crate::loader::pattern::escape;
use crate::syntax::Span;
use crate::syntax::references::Form;
use crate::workspace::paths;
use crate::workspace::project::Project;

/// More files than this in one folder stand for the folder.
const MOST_SIBLINGS: usize = 2;

pub struct Choice {
    /// The folder whose `.claude` gets the rule.
    pub base: PathBuf,
    pub patterns: Vec<String>,
}

/// The best first. A file that has a scope hands it on. In any other, the paths that the section names give one.
pub fn choices(document: &Document<'_>, section: &Span) -> Vec<Choice> {
    let (project, Some(visit)) = (document.project, document.visit) else { return Vec::new() };
    let root = project.root.to_path_buf();
    if visit.loads_at_launch() {
        // The proof refuses a narrower scope for a section with imports, since those would still load always.
        let mut scopes = vec![named_patterns(document, section), Vec::new()];
        scopes.dedup();
        return scopes.into_iter().map(|patterns| Choice { base: root.clone(), patterns }).collect();
    }
    // One rule cannot stand for a file that loads in several ways.
    let mut loadings = document.model.all_visits_of(&document.real).filter(|it| it.loads());
    if loadings.any(|other| When::of(other) != When::of(visit)) {
        return Vec::new();
    }
    if let (Some(base), Some(scope)) = (&visit.base, visit.paths()) {
        let patterns = scope.patterns.iter().map(|pattern| pattern.text.clone()).collect();
        return vec![Choice { base: base.to_path_buf(), patterns }];
    }
    let Some(folder) = &visit.folder else { return Vec::new() };
    let mut choices = Vec::new();
    if document.base().is_none() {
        choices.extend(pattern_for(project, folder).map(|pattern| Choice { base: root, patterns: vec![pattern] }));
    }
    // What a rule at the root imports loads always, but not so in the folder's own rules.
    choices.push(Choice { base: folder.to_path_buf(), patterns: Vec::new() });
    choices
}

fn named_patterns(document: &Document<'_>, section: &Span) -> Vec<String> {
    let project = document.project;
    let is_source = |path: &PathBuf| {
        let is_ignored = project.is_ignored(path, project.tree.folder(path).is_some());
        **path != *project.root && !paths::name(path).ends_with(".md") && !is_ignored
    };
    let words = document.references_of(Form::Word).into_iter().filter(|word| section.contains(&word.span.start));
    let named: BTreeSet<PathBuf> = words.filter_map(|word| document.resolve(&word)).filter(is_source).collect();

    let mut places = BTreeSet::<&Path>::new();
    for path in &named {
        let folder = paths::parent(path);
        let siblings = named.iter().filter(|other| paths::parent(other) == folder).count();
        places.insert(if siblings > MOST_SIBLINGS && *folder != *project.root { folder } else { path });
    }
    let outermost = places.iter().filter(|place| !place.ancestors().skip(1).any(|above| places.contains(above)));
    outermost.filter_map(|place| pattern_for(project, place)).collect()
}

/// The pattern for a file, or for all in a folder, from the root.
fn pattern_for(project: &Project, place: &Path) -> Option<String> {
    let path = escape(&paths::below(&project.root, place)?)?;
    let anchor = if path.contains('/') { "" } else { "/" };
    let contents = if project.tree.folder(place).is_some() { "/**" } else { "" };
    Some(format!("{anchor}{path}{contents}"))
}
