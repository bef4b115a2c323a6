//! Whether a path in a text is meant as one of this project, and not as an example or as output.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::sentence::Sentence;
use super::{installed, vocabulary};
use crate::files::paths;
use crate::model::Document;
use crate::release::{AGENTS, COMMANDS, HOOKS_FOLDER, SKILLS};
use crate::syntax::references::{Form, Reference, Role};
use crate::text::span_at;

/// The bare names of Markdown files that a skill, a command or a subagent is told to make.
pub fn written_notes<'a>(document: &'a Document<'_>) -> FxHashSet<&'a str> {
    const WORDS_BEFORE: usize = 4;
    if !document.is_offer() {
        return FxHashSet::default();
    }
    let text = document.text();
    let is_made = |name: &&Reference| {
        Sentence::line(text, &name.span)
            .words_before()
            .take(WORDS_BEFORE)
            .any(|it| vocabulary::MAKING.has(it))
    };
    let notes = document
        .references(Role::Names)
        .filter(|name| name.is_anywhere() && name.plain_path().ends_with(".md"));
    notes.filter(is_made).map(Reference::plain_path).collect()
}

/// Advice on how to name files is full of names that some file of the project once had.
/// A name with a folder in it is more often meant, so it takes a plainer sign.
pub fn may_be_example(document: &Document<'_>, name: &Reference) -> bool {
    let signs = if name.is_bare() {
        vocabulary::ABOUT_ANY_FILE
    } else {
        vocabulary::ABOUT_NAMING
    };
    let text = document.text();
    let span = &name.span;
    let headings = document
        .markdown()
        .into_iter()
        .flat_map(|markdown| &markdown.headings);
    let titles = headings
        .filter(|heading| heading.section.contains(&span.start))
        .map(|heading| heading.title.clone());
    let context = titles
        .chain([span.clone()])
        .map(|it| Sentence::line(text, &it));
    let words = context.flat_map(|sentence| sentence.whole.split_whitespace());
    let mut words = words.map(|word| word.trim_matches(|c: char| !c.is_alphabetic()));
    words.any(|word| signs.has(word))
}

/// Whether its place shows that it need not be there.
pub fn is_illustration(document: &Document<'_>, name: &Reference) -> bool {
    let is_in_block = || {
        document
            .markdown()
            .is_some_and(|it| it.code_block_at(name.span.start).is_some())
    };
    (name.is_plain_word() && is_in_block())
        || is_sample_argument(document, name)
        || points_to_new_place(document, name)
        || is_in_shell_test(document, name)
}

/// `[ -f notes.md ]` asks, and works with either answer.
fn is_in_shell_test(document: &Document<'_>, name: &Reference) -> bool {
    let line = Sentence::line(document.text(), &name.span);
    let is_opened = line
        .before
        .rsplit_once("[ ")
        .is_some_and(|(_, rest)| rest.starts_with(['-', '!', '"', '$']) && !rest.contains(']'));
    is_opened && line.after.contains(" ]")
}

/// `docs/old.md` → `wiki/new.md`, which is elsewhere. An arrow between two files of the project may be a flow of data.
fn points_to_new_place(document: &Document<'_>, name: &Reference) -> bool {
    let next = document.reference_list().names_from(name.whole.end).next();
    next.is_some_and(|next| {
        let between =
            document.text()[name.whole.end..next.span.start].trim_matches(['`', '*', ' ']);
        let is_like = paths::ending(next.last_part()) == paths::ending(name.last_part());
        let is_here = || document.find(next).is_some();
        ["→", "->", "⇒", "=>"].contains(&between) && is_like && !is_here()
    })
}

/// Whether it shows what may be given to a skill or a command: it follows that one's name, or `$ARGUMENTS`.
fn is_sample_argument(document: &Document<'_>, name: &Reference) -> bool {
    let text = document.text();
    let before = Sentence::line(text, &name.span).before;
    let start = name.span.start - before.len();
    let all = &document.reference_list().0;
    let on_line = all[all.partition_point(|it| it.span.start < start)..]
        .iter()
        .take_while(|it| it.span.end <= name.span.start);
    let is_call = |it: &&Reference| {
        it.form == Form::Invocation && !text[it.span.end..name.span.start].contains(['`', '|'])
    };
    let is_own = |it: &Reference| {
        document
            .named_offer(it)
            .is_some_and(|offer| offer.real == document.real)
    };
    let is_in_code = || {
        document.markdown().is_some_and(|it| {
            it.code_block_at(name.span.start).is_some()
                || span_at(&it.code_spans, name.span.start).is_some()
        })
    };
    (document.is_offer() && before.contains("$ARGUMENTS"))
        || on_line
            .filter(is_call)
            .any(|it| is_own(it) || (is_in_code() && document.named_offer(it).is_some()))
}

/// Whether the name was written for this path, from the root, and did not only happen to fit it.
pub fn is_meant_for(document: &Document<'_>, name: &Reference, path: &str) -> bool {
    let project = document.project;
    let path = paths::join(&project.root, path);
    let is_bundled = document.is_skill() && paths::contains(document.folder(), &path);
    let is_generic = name.is_bare() && !is_bundled && !installed::is_about_this_project(document);
    // A sample follows the layout that the text describes for any project.
    let is_copy_in_sample = project
        .samples_around(paths::parent(&path))
        .is_some_and(|samples| {
            let names_them = name
                .plain_path()
                .split('/')
                .any(|it| it == paths::name(&samples));
            !names_them && !paths::contains(&samples, &document.real) && !is_bundled
        });
    !is_generic
        && !is_copy_in_sample
        && !is_of_any_module(document, name, &path)
        && is_plugins_own(document, name, &path)
}

/// `model/constants.ts` is of no module in particular, where many have a `model/`.
fn is_of_any_module(document: &Document<'_>, name: &Reference, path: &Path) -> bool {
    const FEWEST_MODULES: usize = 3;
    let is_tail = || !document.resolver().readings(name).any(|it| it == path);
    let folder = name.plain_path().rsplit_once('/').map(|(folder, _)| folder);
    name.entry.is_none()
        && folder.is_some_and(|it| document.project.paths_ending(it).len() >= FEWEST_MODULES)
        && is_tail()
}

/// A plugin speaks of other people's projects, which have a `plan.md` too. True of any other document.
fn is_plugins_own(document: &Document<'_>, name: &Reference, path: &Path) -> bool {
    let Some(plugin) = document.plugin() else {
        return true;
    };
    let is_below = |folder: &Path| paths::contains(folder, path);
    // Where the plugin is the whole repository, its authors' own files are in it too.
    let is_part = plugin.root != document.project.root
        || [SKILLS, COMMANDS, AGENTS, HOOKS_FOLDER]
            .iter()
            .any(|it| is_below(&plugin.root.join(it)));
    (document.is_skill() && document.folder() != &*plugin.root && is_below(document.folder()))
        || (!name.is_bare() && is_part && is_below(&plugin.root))
}
