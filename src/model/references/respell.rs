//! How a reference would spell another target, in its author's style.

use std::path::Path;

use crate::files::paths;
use crate::model::Resolver;
use crate::release::{SKILL_FOLDER_PLACEHOLDER, TRAILING_PUNCTUATION};
use crate::syntax::markdown::imports;
use crate::syntax::references::links;
use crate::syntax::references::names::{self, drawings};
use crate::syntax::{Base, Form, Markdown, Reference};
use crate::text::{Edit, is_space, lines};

impl Resolver<'_> {
    /// The edit that makes a reference, which stood for `old`, lead to `new`. `None` if it cannot be spelled there.
    pub fn respell(&self, reference: &Reference, old: &Path, new: &Path) -> Option<Edit> {
        if reference.is_in_passing() {
            return self.respell_name(reference, old, new);
        }
        let text = self.document.text();
        let relative = styled_like(
            &reference.path,
            paths::relative(&self.first_start(reference)?, new),
        );
        let written = match reference.form {
            Form::Import => return self.respell_import(reference, relative, new),
            Form::Mention => return self.respell_mention(reference, relative, new),
            Form::Link if reference.base == Base::Root && self.project.contains(new) => {
                format!("/{}", links::spell(&relative))
            }
            Form::Link => links::spell(&relative),
            Form::Script if reference.base == Base::File => return None,
            Form::PluginPart => {
                let is_inside = !relative.starts_with("..") && is_one_word(&relative, true);
                is_inside.then_some(relative)?
            }
            Form::Script => self.spell_script(reference, &relative)?,
            _ => {
                let is_quoted = text[..reference.whole.start].ends_with('"');
                is_one_word(&relative, is_quoted).then_some(relative)?
            }
        };
        Some(Edit::replace(reference.span.clone(), written))
    }

    fn respell_import(
        &self,
        reference: &Reference,
        relative: String,
        target: &Path,
    ) -> Option<Edit> {
        let from_home = self
            .project
            .environment
            .home
            .as_deref()
            .and_then(|home| paths::below(home, target));
        let path = match from_home {
            Some(rest) if reference.path.starts_with("~/") => format!("~/{rest}"),
            _ if reference.path.starts_with('/') => paths::slashed(target),
            _ => relative,
        };
        // Claude Code drops punctuation only after `.md`.
        let has_punctuation = self.document.text()[reference.span.end..reference.whole.end]
            .starts_with(TRAILING_PUNCTUATION);
        let gap = if has_punctuation && !path.ends_with(".md") {
            " "
        } else {
            ""
        };
        let written = imports::spell(&path)? + gap;

        // Markdown takes `__tests__` for bold text, except in a list item [import-markdown].
        let line = lines::line_at(self.document.text(), reference.whole.start);
        let fills_line =
            self.document.text()[line].trim_end() == &self.document.text()[reference.whole.clone()];
        if fills_line && !survives_markdown(&written) {
            return Some(Edit::replace(
                reference.whole.start..reference.span.end,
                format!("- @{written}"),
            ));
        }
        Some(Edit::replace(reference.span.clone(), written))
    }

    /// One that finds nothing today is spelt from the skill's folder where it can be, which holds wherever Claude starts.
    fn respell_mention(
        &self,
        mention: &Reference,
        relative: String,
        target: &Path,
    ) -> Option<Edit> {
        let document = self.document;
        let folder = self.starts(Base::Skill)[0];
        let is_bundled = document.is_skill()
            && paths::contains(folder, target)
            && !paths::slashed(folder).contains(is_space);
        let path = if is_bundled && document.find(mention).is_none() {
            format!(
                "{SKILL_FOLDER_PLACEHOLDER}/{}",
                paths::relative(folder, target)
            )
        } else {
            relative
        };
        if path == "./"
            || path.contains(['"', '#', '\n', '\r'])
            || mention.path.starts_with(['/', '~'])
        {
            return None;
        }
        let before = &document.text()[mention.whole.start + 1..mention.span.start];
        let after = &document.text()[mention.span.end..mention.whole.end];
        let is_word =
            !path.contains(is_space) && path.ends_with(|c: char| c.is_ascii_alphanumeric());
        if is_word || before.starts_with('"') {
            return Some(Edit::replace(mention.span.clone(), path));
        }
        Some(Edit::replace(
            mention.whole.clone(),
            format!("@\"{before}{path}{after}\""),
        ))
    }

    /// Only the path in the command's word changes, so that quotes and `$CLAUDE_PROJECT_DIR` stay.
    fn spell_script(&self, script: &Reference, path: &str) -> Option<String> {
        let before = &self.document.text()[script.whole.start..script.span.start];
        // The shell looks for a bare name on the `PATH`.
        let start = if before.contains('/') || path.contains('/') {
            ""
        } else {
            "./"
        };
        let is_quoted = before.matches(['"', '\'']).count() % 2 == 1;
        if is_one_word(path, is_quoted) {
            return Some(format!("{start}{path}"));
        }
        // What quotes mean in frontmatter depends on the style of the string around them.
        let quote = if is_quoted { "" } else { "\\\"" };
        let can_be_quoted = !path.contains(|c: char| "\"'$`\\".contains(c) || c.is_control());
        (can_be_quoted && !self.document.kind.is_markdown())
            .then(|| format!("{quote}{start}{path}{quote}"))
    }

    /// An entry of a drawing cannot leave the folder that it is drawn in.
    fn respell_name(&self, name: &Reference, old: &Path, new: &Path) -> Option<Edit> {
        let text = self.document.text();
        let written = &text[name.span.clone()];
        let spelled = if name.entry.as_ref().is_some_and(|entry| !entry.is_top) {
            styled_like(
                written,
                below(&self.moves.place_of(start_of(written, old)?), new)?,
            )
        } else {
            self.spell_name(name, old, new)?
        };
        if !names::can_spell(name.form, written, &spelled) {
            return None;
        }
        if name.entry.is_some() {
            return Some(drawings::aligned_edit(text, &name.span, &spelled));
        }
        Some(Edit::replace(name.span.clone(), spelled))
    }

    /// From where the author started if that still leads there, else from the root, else from the file.
    fn spell_name(&self, name: &Reference, old: &Path, new: &Path) -> Option<String> {
        let written = &name.path;
        let old_folder = self.document.folder();
        let from_file = paths::relative(paths::parent(&self.holder), new);
        let mut spellings = Vec::new();
        if let Some(start) = start_of(written, old) {
            let is_tail = !paths::contains(start, old_folder);
            if is_tail {
                spellings.push(name.plain_path().to_owned());
            }
            spellings.extend(below(&self.moves.place_of(start), new));
        } else {
            let start = old_folder
                .ancestors()
                .find(|base| paths::join(base, written) == old)
                .filter(|it| *it != old_folder);
            spellings.push(start.map_or(from_file.clone(), |it| {
                paths::relative(&self.moves.place_of(it), new)
            }));
        }
        // After a `cd`, a path from the root would be looked up in the wrong place.
        if name.within.is_none() {
            spellings.extend(
                below(&self.project.root, new)
                    .into_iter()
                    .chain([from_file]),
            );
        }
        let leads_there = |path: &String| {
            self.find(&Reference {
                path: path.clone(),
                ..name.clone()
            })
            .as_deref()
                == Some(new)
        };
        spellings
            .into_iter()
            .map(|path| styled_like(written, path))
            .find(leads_there)
    }
}

fn below(folder: &Path, path: &Path) -> Option<String> {
    Some(
        paths::below(folder, path)
            .filter(|rest| !rest.is_empty())?
            .into_owned(),
    )
}

fn is_one_word(path: &str, is_quoted: bool) -> bool {
    path.chars()
        .all(|c| c.is_alphanumeric() || "/._-+@".contains(c) || (c == ' ' && is_quoted))
}

/// The folder from which `written` leads down to `path`.
fn start_of<'a>(written: &str, path: &'a Path) -> Option<&'a Path> {
    let written = Path::new(written.trim_start_matches("./"));
    if !path.ends_with(written) {
        return None;
    }
    path.ancestors().nth(written.components().count())
}

/// Whether a path is read whole after an `@` in a paragraph.
fn survives_markdown(written: &str) -> bool {
    let text = format!("@{}", written.trim_end());
    Markdown::parse(&text)
        .imports
        .iter()
        .any(|import| import.end == text.len())
}

/// Keeps a leading `./` and a trailing slash.
fn styled_like(old: &str, new: String) -> String {
    if new.is_empty() {
        return "./".to_owned();
    }
    let start = if old.starts_with("./") && !new.starts_with("..") {
        "./"
    } else {
        ""
    };
    let end = if old.ends_with('/') { "/" } else { "" };
    format!("{start}{new}{end}")
}
