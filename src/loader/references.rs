//! The references of a document: where each one leads, and how it would spell another target.

use std::path::{Path, PathBuf};

use super::document::Document;
use crate::release::TRAILING_PUNCTUATION;
use crate::syntax::markdown::Markdown;
use crate::syntax::references::{self, Form, Reference};
use crate::syntax::{Edit, imports, lines, links};
use crate::workspace::paths;

impl Document<'_> {
    /// In the order of the text.
    pub fn references_of(&self, form: Form) -> Vec<Reference> {
        let text = self.text();
        let found = match form {
            Form::Import => Some(self.imports.iter().map(|target| references::import(&target.import)).collect()),
            Form::Pattern => self.frontmatter().and_then(|it| it.paths.as_ref()).map(references::patterns),
            Form::Link | Form::Image | Form::Definition | Form::RootLink | Form::Anchor => {
                let links = self.markdown().map(|markdown| references::links(text, markdown));
                links.map(|links| links.into_iter().filter(|link| link.form == form).collect())
            }
            Form::Code => self.markdown().map(|markdown| references::code_spans(text, markdown)),
            Form::TableCell | Form::Prose | Form::Argument | Form::Drawing | Form::Command => {
                self.names().map(|names| references::named(names, form))
            }
            Form::Exclude => self.settings().map(references::excludes),
            Form::HookScript => self.settings_owner().and(self.settings()).map(|it| references::hook_scripts(text, it)),
            Form::Mention | Form::SkillPath | Form::Preload | Form::Agent | Form::SubagentType | Form::Invocation => {
                Some(self.offer_references(form))
            }
            Form::SkillRule | Form::SubagentRule => Some(self.rules(form)),
        };
        found.unwrap_or_default()
    }

    /// The path that a reference is looked up at first, whether or not anything is there. A glob has none.
    pub fn expected_path(&self, reference: &Reference) -> Option<PathBuf> {
        self.expected_path_from(reference, self.location())
    }

    /// The same, if the reference stood in the file `holder`.
    pub fn expected_path_from(&self, reference: &Reference, holder: &Path) -> Option<PathBuf> {
        let (folder, path) = (paths::parent(holder), &reference.path);
        match reference.form {
            Form::Import => self.project.environment.locate(folder, path),
            Form::Link | Form::Image | Form::Definition | Form::Code | Form::TableCell => {
                Some(paths::join(folder, path))
            }
            Form::Prose | Form::Argument | Form::Drawing => Some(paths::join(folder, path)),
            Form::RootLink if self.project.contains(holder) => Some(paths::join(&self.project.root, &path[1..])),
            Form::Mention => self
                .resolve_mention(reference)
                .or_else(|| self.project.environment.locate(self.working_folders()[0], path)),
            Form::SkillPath => Some(paths::join(self.skill_folder_from(holder), path.trim_start_matches('/'))),
            Form::Preload | Form::Agent | Form::SubagentType | Form::Invocation => None,
            Form::SkillRule | Form::SubagentRule => None,
            Form::Anchor => Some(holder.to_path_buf()),
            Form::HookScript => Some(paths::join(paths::parent(folder), path)),
            Form::RootLink | Form::Pattern | Form::Exclude | Form::Command => None,
        }
    }

    /// The path that references start from. Settings count where their name is, and Markdown where its text is.
    pub fn location(&self) -> &Path {
        if self.settings().is_some() { self.path } else { &self.real }
    }

    /// The file or folder that a reference leads to, if it is there.
    pub fn resolve(&self, reference: &Reference) -> Option<PathBuf> {
        match reference.form {
            Form::Link | Form::Image | Form::Definition | Form::Code => {
                self.model.mentioned(&self.real, &reference.path)
            }
            Form::TableCell | Form::Prose | Form::Argument | Form::Drawing => {
                self.resolve_name(self.names()?.starting_at(reference.span.start)?)
            }
            Form::Command => None,
            Form::RootLink => self
                .expected_path(reference)
                .filter(|path| self.project.contains(path) && self.project.tree.exists(path)),
            Form::Mention => self.resolve_mention(reference),
            Form::Preload
            | Form::Agent
            | Form::SubagentType
            | Form::Invocation
            | Form::SkillRule
            | Form::SubagentRule => Some(self.named_offer(reference)?.real.to_path_buf()),
            Form::Import | Form::SkillPath | Form::Anchor | Form::HookScript | Form::Pattern | Form::Exclude => {
                self.expected_path(reference).filter(|path| self.project.tree.node(path).is_some())
            }
        }
    }

    /// The edit that makes a reference lead to `target` from the file `holder`, in the author's style.
    /// `None` if this form cannot spell it. A name in passing has `respell_name`, and that of a skill is no path.
    pub fn respell(&self, reference: &Reference, holder: &Path, target: &Path) -> Option<Edit> {
        let from = |folder: &Path| styled_like(&reference.path, paths::relative(folder, target));
        let folder = paths::parent(holder);
        let written = match reference.form {
            Form::Import => return self.respell_import(reference, from(folder), target),
            Form::RootLink if self.project.contains(target) => format!("/{}", links::spell(&from(&self.project.root))),
            Form::Link | Form::Image | Form::Definition | Form::RootLink | Form::Anchor => links::spell(&from(folder)),
            Form::Mention => return self.respell_mention(reference, holder, target),
            Form::SkillPath => self.spell_skill_path(reference, from(self.skill_folder_from(holder)))?,
            Form::HookScript => self.spell_script(reference, &from(paths::parent(folder)))?,
            _ => return None,
        };
        Some(Edit::replace(reference.span.clone(), written))
    }

    fn respell_import(&self, reference: &Reference, relative: String, target: &Path) -> Option<Edit> {
        let from_home = self.project.environment.home.as_deref().and_then(|home| paths::below(home, target));
        let path = match from_home {
            Some(rest) if reference.path.starts_with("~/") => format!("~/{rest}"),
            _ if reference.path.starts_with('/') => paths::slashed(target),
            _ => relative,
        };
        // Claude Code drops punctuation only after `.md`.
        let has_punctuation = self.text()[reference.span.end..reference.whole.end].starts_with(TRAILING_PUNCTUATION);
        let gap = if has_punctuation && !path.ends_with(".md") { " " } else { "" };
        let written = imports::spell(&path)? + gap;

        // Markdown takes `__tests__` for bold text, except in a list item [import-markdown].
        let line = lines::line_at(self.text(), reference.whole.start);
        let fills_line = self.text()[line].trim_end() == &self.text()[reference.whole.clone()];
        if fills_line && !survives_markdown(&written) {
            return Some(Edit::replace(reference.whole.start..reference.span.end, format!("- @{written}")));
        }
        Some(Edit::replace(reference.span.clone(), written))
    }

    /// Changes only the path in the command's word, so that quotes and `$CLAUDE_PROJECT_DIR` stay.
    fn spell_script(&self, reference: &Reference, path: &str) -> Option<String> {
        let word: String = serde_json::from_str(&format!("\"{}\"", &self.text()[reference.span.clone()])).ok()?;
        let escaped = reference.path.replace(' ', "\\ ");
        let (before, after) = word.rsplit_once(&reference.path).or_else(|| word.rsplit_once(&escaped))?;
        if path.contains(['"', '\'', '$', '`', '\\']) {
            return None;
        }
        // The shell looks for a bare name on the `PATH`.
        let start = if before.contains('/') || path.contains('/') { "" } else { "./" };
        let is_in_quotes = before.matches(['"', '\'']).count() % 2 == 1;
        let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/._-+@".contains(c));
        let quote = if is_in_quotes || is_plain { "" } else { "\"" };
        let json = serde_json::to_string(&format!("{before}{quote}{start}{path}{quote}{after}")).ok()?;
        Some(json[1..json.len() - 1].to_owned())
    }
}

/// Whether a path is read whole after an `@` in a paragraph.
fn survives_markdown(written: &str) -> bool {
    let text = format!("@{}", written.trim_end());
    Markdown::parse(&text).imports.iter().any(|import| import.end == text.len())
}

/// Keeps a leading `./` and a trailing slash.
pub(super) fn styled_like(old: &str, new: String) -> String {
    if new.is_empty() {
        return "./".to_owned();
    }
    let start = if old.starts_with("./") && !new.starts_with("..") { "./" } else { "" };
    let end = if old.ends_with('/') { "/" } else { "" };
    format!("{start}{new}{end}")
}
