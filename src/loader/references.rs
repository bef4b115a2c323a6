//! The references of a document: where each one leads, and how it would spell another target.

use std::path::{Path, PathBuf};

use super::document::Document;
use crate::release::TRAILING_PUNCTUATION;
use crate::syntax::references::{self, Form, Reference};
use crate::syntax::{Edit, imports, links};
use crate::workspace::paths;

impl Document<'_> {
    /// In the order of the text.
    pub fn references_of(&self, form: Form) -> Vec<Reference> {
        let text = self.text();
        let found = match form {
            Form::Import => Some(self.imports.iter().map(|target| references::import(&target.import)).collect()),
            Form::Pattern => self.frontmatter().and_then(|it| it.paths.as_ref()).map(references::patterns),
            Form::Link => self.markdown().map(|markdown| references::links(text, markdown)),
            Form::Code => self.markdown().map(|markdown| references::code_spans(text, markdown)),
            Form::TableCell => self.markdown().map(|_| references::table_cells(text)),
            Form::Word => self.markdown().map(|_| references::words(text)),
            Form::Exclude => self.settings().map(references::excludes),
            Form::HookScript => self.settings_owner().and(self.settings()).map(|it| references::hook_scripts(text, it)),
        };
        found.unwrap_or_default()
    }

    /// The path that a reference is looked up at first, whether or not anything is there. A glob has none.
    pub fn expected_path(&self, reference: &Reference) -> Option<PathBuf> {
        match reference.form {
            Form::Import => self.project.environment.locate(self.folder(), &reference.path),
            Form::Link | Form::Code | Form::TableCell | Form::Word => Some(paths::join(self.folder(), &reference.path)),
            Form::HookScript => Some(paths::join(self.settings_owner()?, &reference.path)),
            Form::Pattern | Form::Exclude => None,
        }
    }

    /// The file or folder that a reference leads to, if it is there.
    pub fn resolve(&self, reference: &Reference) -> Option<PathBuf> {
        match reference.form {
            Form::Link | Form::Code | Form::TableCell | Form::Word => self.model.mentioned(&self.real, &reference.path),
            Form::Import | Form::HookScript | Form::Pattern | Form::Exclude => {
                self.expected_path(reference).filter(|path| self.project.tree.node(path).is_some())
            }
        }
    }

    /// The edit that makes a reference lead to `target` from a file in `folder`, in the author's style.
    /// `None` if this form cannot spell it.
    pub fn respell(&self, reference: &Reference, folder: &Path, target: &Path) -> Option<Edit> {
        let relative = styled_like(&reference.path, paths::relative(folder, target));
        let written = match reference.form {
            Form::Import => self.spell_import(reference, relative, target)?,
            Form::Link => links::spell(&relative),
            Form::Code | Form::TableCell | Form::Word | Form::HookScript | Form::Pattern | Form::Exclude => {
                return None;
            }
        };
        Some(Edit::replace(reference.span.clone(), written))
    }

    fn spell_import(&self, reference: &Reference, relative: String, target: &Path) -> Option<String> {
        let from_home = self.project.environment.home.as_deref().and_then(|home| paths::below(home, target));
        let path = match from_home {
            Some(rest) if reference.path.starts_with("~/") => format!("~/{rest}"),
            _ if reference.path.starts_with('/') => paths::slashed(target),
            _ => relative,
        };
        // Claude Code drops punctuation only after `.md`.
        let has_punctuation = self.text()[reference.span.end..reference.whole.end].starts_with(TRAILING_PUNCTUATION);
        let gap = if has_punctuation && !path.ends_with(".md") { " " } else { "" };
        Some(imports::spell(&path)? + gap)
    }
}

/// Keeps a leading `./` and a trailing slash.
fn styled_like(old: &str, new: String) -> String {
    if new.is_empty() {
        return "./".to_owned();
    }
    let start = if old.starts_with("./") && !new.starts_with("..") { "./" } else { "" };
    let end = if old.ends_with('/') { "/" } else { "" };
    format!("{start}{new}{end}")
}
