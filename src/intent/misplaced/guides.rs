//! Whether anything leads Claude to a file such as `.claude/RULES.md`, which does not load by itself.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::files::reads::{self, Read};
use crate::files::{Tree, paths};
use crate::model::{Document, Model};
use crate::release::{DOT_CLAUDE, LOCAL_SETTINGS, SETTINGS, SKILL_MD, SKILLS};
use crate::syntax::Source;

/// In `.claude`, the folders whose files can tell Claude to read another.
const PROMPT_FOLDERS: [&str; 4] = ["commands", "agents", "hooks", "output-styles"];

/// For each name of a text file in lower case, the files that have it. Of a name with spaces, the last word counts.
struct Namers(FxHashMap<String, Vec<(PathBuf, Arc<Source>)>>);

/// Whether its name stands in the instructions of its folder, or in a setting, a hook, a command or a skill beside it.
/// This only silences, so the name need not be a reference that leads there.
pub fn is_named(document: &Document<'_>) -> bool {
    let is_dot_claude = |folder: &&Path| paths::name(folder) == DOT_CLAUDE;
    // A plugin has the same folders.
    let plugin = || {
        document
            .model
            .plugins()
            .iter()
            .map(|it| &*it.root)
            .filter(|root| paths::contains(root, document.path))
            .max_by_key(|it| it.as_os_str().len())
    };
    let dot_claude = document
        .path
        .ancestors()
        .find(is_dot_claude)
        .or_else(plugin)
        .unwrap_or(paths::parent(document.path));
    let name = paths::name(document.path);
    let folder = paths::name(paths::parent(document.path));
    let Some(key) = file_names(name).last() else {
        return false;
    };
    let whole = if name.eq_ignore_ascii_case(SKILL_MD) {
        format!("{folder}/{name}")
    } else {
        name.to_owned()
    };
    let is_whole = whole.to_lowercase() == key;
    reads::note(|| Some(Read::Word(key.clone())));
    let namers = document
        .model
        .memo(dot_claude, || namers(document.model, dot_claude));
    let mut files = namers.0.get(&key).into_iter().flatten();
    files.any(|(file, source)| {
        **file != *document.real && (is_whole || source.text.contains(&whole))
    })
}

/// Whether an instruction names the file's folder with a wildcard or a placeholder, as in `agents/tones/{name}.md`.
pub fn is_named_by_pattern(document: &Document<'_>) -> bool {
    let folder = paths::parent(document.path);
    let Some(dot_claude) = folder.ancestors().find(|it| paths::name(it) == DOT_CLAUDE) else {
        return false;
    };
    let start = format!("{}/", paths::name(folder));
    reads::note(|| Some(Read::Word(start.to_lowercase())));
    let has_pattern = |text: &str| {
        text.match_indices(&start)
            .any(|(at, it)| text[at + it.len()..].starts_with(['*', '{', '<', '$', '[']))
    };
    let files = document
        .model
        .launch()
        .iter()
        .map(|it| it.real.to_path_buf())
        .chain(prompts(&document.project.tree, dot_claude));
    files
        .filter_map(|it| document.project.tree.source(&it))
        .any(|it| has_pattern(&it.text))
}

fn namers(model: &Model, dot_claude: &Path) -> Namers {
    let tree = &model.project().tree;
    let visits = model
        .launch()
        .iter()
        .chain(model.scoped())
        .chain(model.nested_down_to(paths::parent(dot_claude)));
    let mut namers = FxHashMap::<String, Vec<_>>::default();
    for file in visits
        .map(|visit| visit.real.to_path_buf())
        .chain(prompts(tree, dot_claude))
    {
        let Some(source) = tree.source(&file) else {
            continue;
        };
        for name in file_names(&source.text).collect::<FxHashSet<_>>() {
            namers
                .entry(name)
                .or_default()
                .push((file.clone(), source.clone()));
        }
    }
    Namers(namers)
}

fn file_names(text: &str) -> impl Iterator<Item = String> {
    let words = text
        .split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c))
        .filter(|word| word.contains('.'));
    // A particle or the end of emphasis may follow the extension.
    words.map(|word| {
        word.trim_end_matches(|c: char| !c.is_ascii_alphabetic())
            .to_lowercase()
    })
}

fn prompts(tree: &Tree, dot_claude: &Path) -> Vec<PathBuf> {
    let mut files = vec![dot_claude.join(SETTINGS), dot_claude.join(LOCAL_SETTINGS)];
    let skills = dot_claude.join(SKILLS);
    files.extend(
        tree.list(&skills)
            .iter()
            .map(|skill| skills.join(skill).join(SKILL_MD)),
    );
    for folder in PROMPT_FOLDERS.map(|name| dot_claude.join(name)) {
        // A link may lead to a whole disk.
        if tree.folder(&folder).is_some_and(|node| !node.is_link) {
            files.extend(tree.descendants(&folder).into_iter().map(|(path, _)| path));
        }
    }
    files
}
