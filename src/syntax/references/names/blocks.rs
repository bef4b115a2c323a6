//! Reads each part of a text in its own way: a block, a code span, and the prose between them.

use super::{FoundNames, commands, drawings, words};
use crate::release::is_listed;
use crate::syntax::shell::effects::REMOVERS;
use crate::syntax::shell::{self, Dialect, ShellToken, SimpleCommand};
use crate::syntax::{Form, Markdown, Reference};
use crate::text::{Span, is_space, lines};

#[derive(PartialEq, Eq)]
pub enum Language {
    ShellOrPlain,
    /// A path in such a block heads a sample, or belongs to one.
    Other,
}

const SHELL_OR_PLAIN: &str = "sh bash zsh fish shell shellscript console terminal shell-session sh-session powershell \
    pwsh ps1 cmd bat text txt plain plaintext none tree ascii";

/// The language of a code block, and its lines without the fences.
pub fn open(text: &str, block: &Span) -> (Language, Span) {
    let first = text[block.start..block.end].lines().next().unwrap_or("");
    let is_fenced = first.trim_start().starts_with("```") || first.trim_start().starts_with("~~~");
    if !is_fenced {
        return (
            Language::ShellOrPlain,
            lines::line_at(text, block.start).start..block.end,
        );
    }
    let name = first
        .trim_start()
        .trim_start_matches(['`', '~'])
        .split_whitespace()
        .next()
        .unwrap_or("");
    let is_read = name.is_empty() || is_listed(SHELL_OR_PLAIN, name);
    let language = if is_read {
        Language::ShellOrPlain
    } else {
        Language::Other
    };
    (
        language,
        lines::next_line(text, block.start).min(block.end)..block.end,
    )
}

pub(super) fn read(text: &str, content: Span, names: &mut FoundNames) {
    let lines = without_here_documents(text, content);
    let drawn = drawings::read(text, &lines, names);
    let mut folder = None;
    for (line, rest) in lines.into_iter().zip(drawn) {
        match rest {
            Some(annotation) => read_annotation(text, annotation, names),
            None if text[line.clone()].trim().is_empty() => folder = None,
            None => read_shell(text, line, &mut folder, names),
        }
    }
}

pub(super) fn read_code_span(text: &str, span: &Span, names: &mut FoundNames) {
    let is_one_word = !text[span.clone()].contains(is_space);
    // An import in backticks names its file. Any other word with an `@` may be a package.
    let is_shown_import =
        text[span.clone()].starts_with('@') && text[span.clone()].ends_with(".md");
    let word = span.start + usize::from(is_shown_import)..span.end;
    if is_one_word && let Some(reference) = words::path_in(Form::Code, text, word) {
        return names.add(reference);
    }
    if is_one_word {
        return;
    }
    if let Some(reference) = words::spaced_path(Form::Code, text, span.clone()) {
        names.add(reference);
    }
    read_shell(text, span.clone(), &mut None, names);
}

/// All of `body` that is not code, a comment, an import or the destination of a link.
pub(super) fn read_prose(text: &str, markdown: &Markdown, body: Span, names: &mut FoundNames) {
    let places = [
        &markdown.code_blocks,
        &markdown.code_spans,
        &markdown.comments,
        &markdown.links,
        &markdown.images,
    ];
    let mut skipped: Vec<Span> = places.into_iter().flatten().cloned().collect();
    skipped.extend(markdown.imports.iter().map(|import| import.word()));
    skipped.extend(
        markdown
            .definitions
            .iter()
            .map(|definition| definition.destination.clone()),
    );
    skipped.sort_by_key(|span| span.start);
    skipped.push(body.end..body.end);
    let mut done = body.start;
    let mut line = 0..0;
    let mut form = Form::Prose;
    for next in skipped {
        let gap = done..next.start.min(body.end).max(done);
        done = done.max(next.end);
        // A drawing here has lines that are not ASCII.
        if text[gap.clone()].is_ascii() && !words::may_hold_path(&text[gap.clone()]) {
            continue;
        }
        let pieces: Vec<Span> = lines::spans(text, gap).collect();
        let drawn = drawings::read_unfenced(text, &pieces, names);
        for (piece, rest) in pieces.into_iter().zip(drawn) {
            if piece.start >= line.end {
                line = lines::line_at(text, piece.start);
                form = if text[line.clone()].trim_start().starts_with('|') {
                    Form::TableCell
                } else {
                    Form::Prose
                };
            }
            match rest {
                Some(annotation) => read_annotation(text, annotation, names),
                None => read_words(form, text, piece, names),
            }
        }
    }
}

fn read_words(form: Form, text: &str, span: Span, names: &mut FoundNames) {
    if !words::may_hold_path(&text[span.clone()]) {
        return;
    }
    for mut word in words::split(text, span) {
        // The label of a link.
        if text[word.clone()].ends_with("](") {
            word.end -= 2;
        }
        if let Some(reference) = words::path_in(form, text, word) {
            names.add(reference);
        }
    }
}

/// A bare name beside an entry of a drawing is of a file in that entry, if of any.
fn read_annotation(text: &str, span: Span, names: &mut FoundNames) {
    let references =
        words::split(text, span).filter_map(|word| words::path_in(Form::Prose, text, word));
    for name in references.filter(|name| !name.is_bare()) {
        names.add(name);
    }
}

/// `folder` is where the last `cd` went.
fn read_shell(text: &str, line: Span, folder: &mut Option<String>, names: &mut FoundNames) {
    let mut outside_subshell = None;
    for token in shell::lex(text, line, Dialect::Loose) {
        match token {
            _ if names.is_full() => return,
            ShellToken::Comment(comment) => read_words(Form::Prose, text, comment, names),
            ShellToken::Command(command) => {
                read_arguments(text, &command, folder, names);
                names.0.extend(commands::read(&command, folder.as_deref()));
                if let Some(target) = commands::changed_folder(&command) {
                    if command.words[0].written.starts_with('(') {
                        outside_subshell = Some(folder.clone());
                    }
                    *folder = folder_after_cd(folder.as_deref(), target);
                }
            }
            ShellToken::Open | ShellToken::Close => {}
        }
    }
    if let Some(outside) = outside_subshell {
        *folder = outside;
    }
}

fn read_arguments(
    text: &str,
    command: &SimpleCommand<'_>,
    folder: &Option<String>,
    names: &mut FoundNames,
) {
    // What it deletes need not be there.
    if REMOVERS.contains(&command.program()) {
        return;
    }
    let packages = commands::packages(command);
    let mut before = "";
    for word in &command.words {
        let is_package = packages
            .binary_search_by_key(&word.span.start, |it| it.span.start)
            .is_ok();
        if !is_package && !is_output(before, word.written) {
            read_argument(text, &word.span, folder, names);
        }
        before = word.written;
    }
}

/// A file that the command writes need not be there.
fn is_output(before: &str, word: &str) -> bool {
    const BEFORE_OUTPUT: [&str; 9] = [
        ">",
        ">>",
        "2>",
        "tee",
        "touch",
        "-o",
        "--out",
        "--output",
        "--outfile",
    ];
    let flag = word.split_once('=').map_or("", |(flag, _)| flag);
    BEFORE_OUTPUT.contains(&before) || BEFORE_OUTPUT.contains(&flag) || word.starts_with('>')
}

fn read_argument(text: &str, word: &Span, folder: &Option<String>, names: &mut FoundNames) {
    let written = &text[word.clone()];
    // What follows a variable, or stands in a URL, is no path from here.
    if written.starts_with("\"$") || written.contains("://") {
        return;
    }
    let is_quoted = written.len() > 2
        && ['"', '\'']
            .iter()
            .any(|&it| written.starts_with(it) && written.ends_with(it));
    let spaced = if is_quoted {
        words::spaced_path(Form::Argument, text, word.start + 1..word.end - 1)
    } else {
        None
    };
    let parts = words::split(text, word.clone())
        .filter_map(|part| words::path_in(Form::Argument, text, part));
    for reference in spaced.into_iter().chain(parts) {
        names.add(Reference {
            within: folder.clone(),
            ..reference
        });
    }
}

/// In a block each `cd` is most often meant from the same place, so only one that goes up builds on the last.
fn folder_after_cd(folder: Option<&str>, target: &str) -> Option<String> {
    const LONGEST: usize = 256;
    let base = if target.starts_with("..") {
        folder.unwrap_or("")
    } else {
        ""
    };
    super::join(base, target)
        .filter(|it| it.len() <= LONGEST && words::is_plain(it) && !target.starts_with('/'))
}

/// The text of a here-document is a sample of some file.
fn without_here_documents(text: &str, content: Span) -> Vec<Span> {
    let mut kept = Vec::new();
    let mut terminator = None;
    for span in lines::spans(text, content) {
        let line = text[span.clone()].trim();
        if terminator.is_none() {
            terminator = shell::terminator(line);
            kept.push(span);
        } else if terminator.as_deref() == Some(line) {
            terminator = None;
        }
    }
    kept
}
