//! Which file the author meant by a word that loads nothing.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

use crate::checks::fix::{Fix, Goal};
use crate::loader::document::Document;
use crate::release;
use crate::syntax::{Edit, Span, imports, is_space, lines, wording};
use crate::workspace::paths;
use crate::workspace::project::Project;

/// A name is taken to hold at most this many unescaped spaces.
const MOST_SPACES: usize = 5;
/// A longer word is not worth a guess.
const LONGEST_WORD: usize = 400;

/// What is wrong with how a path is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Right,
    Attached,
    LineNumber,
    Space,
    Backslash,
    Percent,
}

/// What is wrong with where a path leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup {
    Right,
    Case,
    /// The same letters in another Unicode form, as macOS stores them.
    Form,
    FromAbove,
    NoExtension,
    Moved,
}

#[derive(Clone, Debug)]
pub struct Guess {
    /// The text that names the file.
    pub span: Span,
    pub file: PathBuf,
    pub spelling: Spelling,
    pub lookup: Lookup,
    /// The path as it was read.
    pub path: String,
}

/// The file that the text from `start` on is meant to name, where that needs no search of the project.
pub fn nearby(document: &Document<'_>, start: usize) -> Option<Guess> {
    let readings = readings(document.text(), start);
    let located = readings.into_iter().filter_map(|(span, path, spelling)| {
        let (file, lookup) = locate(document.project, document.folder(), &path)?;
        Some(Guess { span, file, spelling, lookup, path })
    });
    // A file that names itself is not trying to import itself.
    located
        .filter(|it| document.project.tree.real(&it.file) != *document.real)
        .min_by_key(|it| it.lookup != Lookup::Right)
}

/// The files elsewhere in the project that have this path's name, narrowed to those that share most of its folders.
pub fn moved(project: &Project, path: &str) -> Vec<PathBuf> {
    let name = path.rsplit('/').next().unwrap_or(path);
    let mut found = project.index().map(|index| index.files_named(name)).unwrap_or_default();
    let shared = |it: &String| it.rsplit('/').zip(path.rsplit('/')).take_while(|(one, other)| one == other).count();
    let most = found.iter().map(shared).max().unwrap_or(0);
    found.retain(|it| shared(it) == most && most > 0);
    found.iter().map(|it| paths::join(&project.root, it)).filter(|it| project.tree.file(it).is_some()).collect()
}

impl Guess {
    /// The text that should replace `span`.
    pub fn replacement(&self, document: &Document<'_>) -> Option<String> {
        let relative = paths::relative(document.folder(), &self.file);
        let path = match self.lookup {
            Lookup::Right => self.path.clone(),
            _ if self.path.starts_with("./") && !relative.starts_with("../") => format!("./{relative}"),
            _ => relative,
        };
        let rest = &document.text()[self.span.end..];
        let needs_space = self.spelling != Spelling::Right && rest.starts_with(|c| !is_space(c) && c != '#');
        Some(imports::spell(&path)? + if needs_space { " " } else { "" })
    }

    pub fn fix(&self, document: &Document<'_>) -> Option<Fix> {
        let with = self.replacement(document)?;
        let title = match (self.spelling, self.lookup) {
            (Spelling::Attached | Spelling::LineNumber, Lookup::Right) => "Put a space after the path".to_owned(),
            _ => format!("Write {}", wording::code(format!("@{}", with.trim_end()))),
        };
        let edit = document.change(Edit::replace(self.span.clone(), with));
        Some(Fix::certain(title, [edit], self.goal(document)).certain_if(self.is_certain(document)))
    }

    pub fn goal(&self, document: &Document<'_>) -> Goal {
        Goal::Loads(document.project.tree.real(&self.file))
    }

    /// A line number asks for less than the whole file, a file of the same name may be another file, and a
    /// template's path is meant for wherever it is copied.
    pub fn is_certain(&self, document: &Document<'_>) -> bool {
        let is_copied = self.lookup == Lookup::FromAbove && document.project.is_sample(&document.real);
        self.spelling != Spelling::LineNumber && self.lookup != Lookup::Moved && !is_copied
    }
}

/// The ways to read a path that starts at `start`, the likeliest first.
pub fn readings(text: &str, start: usize) -> Vec<(Span, String, Spelling)> {
    let rest = &text[start..text.floor_char_boundary(start + LONGEST_WORD)];
    let line = &rest[..lines::line_at(rest, 0).end];
    let ends = line.match_indices(is_space).map(|(at, _)| at).filter(|&at| !line[..at].ends_with('\\'));
    let mut found = Vec::new();
    for (spaces, end) in ends.chain([line.len()]).take(MOST_SPACES + 1).enumerate() {
        let word = line[..end].split('#').next().unwrap_or("");
        if found.iter().any(|(_, path, _): &(Span, String, Spelling)| release::has_known_extension(path)) {
            break;
        }
        for length in cuts(word) {
            let written = word[..length].replace("\\ ", " ");
            let tail = &word[length..];
            let spelling = match tail.strip_prefix(':') {
                _ if spaces > 0 => Spelling::Space,
                Some(number) if number.trim_start_matches('L').starts_with(|c: char| c.is_ascii_digit()) => {
                    Spelling::LineNumber
                }
                _ if tail.is_empty() => Spelling::Right,
                _ => Spelling::Attached,
            };
            let mut add = |path: String, spelling| found.push((start..start + length, path, spelling));
            if written.contains('\\') {
                add(written.replace('\\', "/"), Spelling::Backslash);
                add(written.replace('\\', ""), Spelling::Backslash);
            } else if spaces == 0 || written.contains(' ') {
                add(written.clone(), spelling);
            }
            if written.contains('%') {
                add(percent_decode_str(&written).decode_utf8_lossy().into_owned(), Spelling::Percent);
            }
        }
    }
    found
}

/// Where a file's name may end in a word: at its end, before closing punctuation, or after a known extension.
fn cuts(word: &str) -> Vec<usize> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || "_-/".contains(c);
    let bare = word.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '/').len();
    let after_extension = word.match_indices(|c| !is_name(c)).map(|(at, _)| at).filter(|&at| {
        let continues = word[at..].strip_prefix('.').is_some_and(|rest| rest.starts_with(is_name));
        !continues && release::has_known_extension(&word[..at])
    });
    let mut cuts: Vec<usize> = [word.len(), bare].into_iter().chain(after_extension).filter(|&cut| cut > 0).collect();
    cuts.sort_unstable_by_key(|&cut| std::cmp::Reverse(cut));
    cuts.dedup();
    cuts
}

/// The file that a path from `folder` is meant to name. Mistakes are looked for inside the project only.
pub fn locate(project: &Project, folder: &Path, path: &str) -> Option<(PathBuf, Lookup)> {
    let is_file = |it: &PathBuf| project.tree.file(it).is_some();
    let exact = project.environment.locate(folder, path).filter(|_| !path.ends_with('/'))?;
    let is_near = project.contains(&exact) || !project.contains(folder);
    if is_near && is_file(&exact) {
        return Some((exact, Lookup::Right));
    }
    // `@license` and `@version` are tags in a comment, whatever files the project has.
    let is_word = !path.contains(['/', '.']);
    if let Some(found) = respelled(project, &exact).filter(|it| is_near && !is_word && is_file(it)) {
        let is_form = paths::slashed(&found).nfc().eq(paths::slashed(&exact).nfc());
        return Some((found, if is_form { Lookup::Form } else { Lookup::Case }));
    }
    let with_extension = |it: &PathBuf| Some(it.with_file_name(format!("{}.md", paths::name(it)))).filter(is_file);
    let is_bare = release::extension(paths::name(&exact)).is_none() && !(is_word && path.contains(char::is_lowercase));
    if let Some(found) = with_extension(&exact).filter(|_| is_near && is_bare && !project.tree.exists(&exact)) {
        return Some((found, Lookup::NoExtension));
    }
    let below = path.trim_start_matches('/');
    let bare = below.trim_start_matches("../");
    let above = folder.ancestors().take_while(|it| project.contains(it));
    let others = above.flat_map(|it| [paths::join(it, below), paths::join(it, bare)]).filter(|it| project.contains(it));
    let found = others
        .filter(|_| !is_word || path.starts_with(char::is_uppercase))
        .find_map(|it| respelled(project, &it).filter(is_file));
    found.filter(|it| !is_word || paths::name(it) == path).map(|it| (it, Lookup::FromAbove))
}

/// The path as the disk spells it, if that differs in letter case or Unicode form at most.
fn respelled(project: &Project, path: &Path) -> Option<PathBuf> {
    if project.tree.exists(path) {
        return Some(path.to_path_buf());
    }
    let folder = respelled(project, path.parent()?)?;
    let fold = |name: &str| name.to_lowercase().nfc().collect::<String>();
    let (name, listing) = (paths::name(path), project.tree.list(&folder));
    let wanted = fold(name);
    let is_same = |it: &&String| if it.is_ascii() { it.eq_ignore_ascii_case(&wanted) } else { fold(it) == wanted };
    listing.iter().filter(is_same).min_by_key(|it| *it != name).map(|name| folder.join(name))
}
