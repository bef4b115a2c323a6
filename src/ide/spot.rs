//! What stands under the cursor.

use std::path::PathBuf;

use crate::checks::subject::Subject;
use crate::loader::targets::Target;
use crate::syntax::paths::Paths;
use crate::syntax::{Span, is_space, lines, links, touches};

pub enum Spot<'a> {
    Import(Target<'a>),
    /// One of the patterns, by its index, with the folder that they are relative to.
    Pattern(&'a Paths, usize, PathBuf),
    PathsKey(&'a Paths),
    /// A link, or a path in backticks or a table, to something that exists. With the fragment, if any.
    Mention(PathBuf, Option<Span>),
    Exclude(Span, &'a str),
    Script(PathBuf),
    /// The first line or the first heading, which stand for the whole file.
    Top(Span),
}

/// The imports of a file, also where they are not followed because it does not load.
pub fn imports<'a>(subject: &Subject<'a>) -> Vec<Target<'a>> {
    let source = subject.file.source.as_ref().filter(|_| subject.file.role == crate::loader::roles::Role::Instructions);
    source.map_or_else(Vec::new, |source| subject.model.targets(subject.real, source))
}

pub fn at<'a>(subject: &Subject<'a>, offset: usize) -> Option<Spot<'a>> {
    let import = || imports(subject).into_iter().find(|it| touches(&it.import.word(), offset)).map(Spot::Import);
    in_settings(subject, offset)
        .or_else(|| in_paths(subject, offset))
        .or_else(import)
        .or_else(|| mention(subject, offset))
        .or_else(|| top(subject, offset))
}

fn in_settings<'a>(subject: &Subject<'a>, offset: usize) -> Option<Spot<'a>> {
    let exclude = subject.settings()?.excludes().find(|(json, _)| touches(&json.span, offset));
    let script = || {
        subject.hook_scripts().into_iter().find(|(span, ..)| touches(span, offset)).map(|(.., path)| Spot::Script(path))
    };
    exclude.map(|(json, pattern)| Spot::Exclude(json.span.clone(), pattern)).or_else(script)
}

fn in_paths<'a>(subject: &Subject<'a>, offset: usize) -> Option<Spot<'a>> {
    let paths = subject.frontmatter()?.paths.as_ref()?;
    if touches(&paths.key, offset) {
        return Some(Spot::PathsKey(paths));
    }
    let exact = paths.patterns.iter().position(|it| touches(&it.span, offset));
    let index = exact.or_else(|| paths.patterns.iter().position(|it| touches(&it.string, offset)))?;
    Some(subject.base().map_or(Spot::PathsKey(paths), |base| Spot::Pattern(paths, index, base)))
}

fn mention<'a>(subject: &Subject<'a>, offset: usize) -> Option<Spot<'a>> {
    let (markdown, text) = (subject.markdown()?, subject.text());
    // A link's text leads where its destination does.
    let whole = |link: &Span| text[..link.start].rfind('[').unwrap_or(link.start)..link.end;
    let link = markdown.links.iter().find(|link| link.end >= offset).filter(|link| touches(&whole(link), offset));
    let in_code = || markdown.code_spans.iter().find(|span| touches(span, offset)).cloned();
    let in_table = || {
        let line = Some(lines::line_at(text, offset))
            .filter(|line| text[line.clone()].trim_start().starts_with('|') && line.start <= offset)?;
        let is_inside = |c: char| !is_space(c) && !"|*,()".contains(c);
        let start = line.start + text[line.start..offset].trim_end_matches(is_inside).len();
        Some(start..line.end - text[offset..line.end].trim_start_matches(is_inside).len())
            .filter(|it| text[it.clone()].contains(['/', '.']))
    };
    resolve(subject, link.cloned().or_else(in_code).or_else(in_table)?)
}

/// What a link's destination, or a path written like one, names.
fn resolve<'a>(subject: &Subject<'a>, span: Span) -> Option<Spot<'a>> {
    let (file, path) = links::file_of(subject.text(), &span)?;
    let found = subject.model.mentioned(subject.real, &path)?;
    let fragment = subject.text()[file.end..span.end].starts_with('#').then_some(file.end + 1..span.end);
    Some(Spot::Mention(found, fragment))
}

fn top<'a>(subject: &Subject<'a>, offset: usize) -> Option<Spot<'a>> {
    let heading = subject.markdown()?.headings.first().map(|heading| heading.span.clone());
    let mut spans = [lines::line_at(subject.text(), 0), subject.first_line()].into_iter().chain(heading);
    spans.find(|span| touches(span, offset.max(lines::start_of_text(subject.text())))).map(Spot::Top)
}
