//! Hovers, as Markdown. Users' text is in code spans, in a fence, or escaped.

use std::path::{Path, PathBuf};

use super::context::why_not;
use super::spot::{self, Spot};
use super::{describe, pattern_hover};
use crate::checks::subject::Subject;
use crate::checks::unresolved_import;
use crate::loader::excludes::Excludes;
use crate::loader::matching::Search;
use crate::loader::targets::Target;
use crate::syntax::wording::{code, count, grouped, longest_backticks, printable};
use crate::syntax::{Span, lines};
use crate::workspace::disk::{Kind, Node};
use crate::workspace::paths;

const MOST_LISTED: usize = 20;
const PREVIEW_LINES: usize = 8;
const PREVIEW_WIDTH: usize = 100;

/// Gives a file's address, fit for a Markdown link.
pub type Address<'a> = &'a dyn Fn(&Path) -> String;

/// A hover in the making.
pub(super) struct Page<'a> {
    pub subject: &'a Subject<'a>,
    address: Address<'a>,
    paragraphs: Vec<String>,
}

pub fn hover(subject: &Subject<'_>, offset: usize, address: Address<'_>) -> Option<(Span, String)> {
    let mut page = Page { subject, address, paragraphs: Vec::new() };
    let span = match spot::at(subject, offset)? {
        Spot::Import(target) => page.import(&target).map(|()| target.import.span.clone()),
        Spot::Pattern(paths, index, base) => {
            pattern_hover::write(&mut page, paths, index, &base);
            Some(paths.patterns[index].span.clone())
        }
        Spot::PathsKey(paths) => page.file().map(|()| paths.key.clone()),
        Spot::Top(span) => page.file().map(|()| span),
        Spot::Exclude(span, pattern) => page.exclude(pattern).map(|()| span),
        Spot::Mention(..) | Spot::Script(_) => None,
    };
    Some((span?, page.paragraphs.join("\n\n")))
}

impl Page<'_> {
    pub fn add(&mut self, paragraph: impl Into<String>) {
        self.paragraphs.extend(Some(paragraph.into()).filter(|it| !it.is_empty()));
    }

    pub fn add_files(&mut self, search: &Search<'_>) {
        self.add_list(&search.first(MOST_LISTED), search.count());
    }

    fn add_list(&mut self, files: &[PathBuf], all: usize) {
        let mut items: Vec<String> =
            files.iter().take(MOST_LISTED).map(|file| format!("- {}", self.link(file))).collect();
        items.extend((all > items.len()).then(|| format!("- and {} more", grouped(all - items.len()))));
        self.add(items.join("\n"));
    }

    /// A name with markup in it goes into a code span, which every editor shows without backslashes.
    fn link(&self, path: &Path) -> String {
        let name = self.subject.project.show(path);
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || "/.- ".contains(c));
        format!("[{}]({})", if is_plain { name } else { code(name) }, (self.address)(path))
    }

    fn file(&mut self) -> Option<()> {
        let description = describe::describe(self.subject)?;
        self.add(format!("**{}** · {}", description.when, describe::own_cost(self.subject)?));
        self.add(description.details.join(" "));
        if let Some(search) = &description.files {
            self.add(match search.count() {
                0 => "It applies to no file that git does not ignore.".to_owned(),
                all => format!("It applies to {}:", count(all, "file")),
            });
            self.add_files(search);
        }
        Some(())
    }

    fn import(&mut self, target: &Target<'_>) -> Option<()> {
        let subject = self.subject;
        let Some((path, node)) = &target.found else {
            unresolved_import::named_file(subject, target.import).filter(|_| !target.import.is_quoted)?;
            let wanted = subject.project.environment.locate(subject.folder(), &target.import.path)?;
            self.add(format!("**Does not load**: {} does not exist.", subject.name(&wanted)));
            return Some(());
        };
        (node.kind != Kind::Folder || target.import.path.contains('/')).then_some(())?;
        let link = self.link(path);
        match subject.model.fate(subject.real, target) {
            Some(Ok(visit)) => {
                self.add(format!("{link} · {}", describe::cost(subject, visit)));
                let is_own =
                    visit.via.as_ref().is_some_and(|(by, span)| **by == *subject.real && *span == target.import.span);
                let aside = if is_own { "" } else { " It loads another way, so this import adds nothing." };
                let whole =
                    if target.import.fragment.is_some() { " The whole file loads, not only the section." } else { "" };
                self.add(format!("**Loads {}.**{aside}{whole}", describe::when(subject, visit)));
            }
            Some(Err(skip)) => {
                self.add(format!("{link}\n\n**Does not load.** {}", why_not(&subject.model.loader, skip).1))
            }
            None => self.add(format!("{link}\n\n**Does not load** from here, because this file does not.")),
        }
        self.add(preview(subject, path, node, target.import.fragment.as_ref()).unwrap_or_default());
        Some(())
    }

    fn exclude(&mut self, pattern: &str) -> Option<()> {
        let excludes = Excludes::new(&self.subject.project.files, [pattern]);
        let visits = self
            .subject
            .model
            .entire()?
            .visits
            .iter()
            .filter(|it| it.scope.is_excludable() && excludes.matches(it.reported_path()));
        let mut files: Vec<PathBuf> = visits.map(|visit| visit.path.to_path_buf()).collect();
        files.sort();
        files.dedup();
        self.add(match files.len() {
            0 => format!(
                "{} **excludes no instruction file** here. It is matched against absolute paths.",
                code(pattern)
            ),
            all => format!("{} excludes **{}**:", code(pattern), count(all, "file")),
        });
        self.add_list(&files, files.len());
        let is_void = !self.subject.settings()?.faults.is_empty();
        self.add(if is_void { "This file is not valid, so none of it is in effect." } else { "" });
        Some(())
    }
}

fn preview(subject: &Subject<'_>, path: &Path, node: &Node, fragment: Option<&Span>) -> Option<String> {
    let may_show = subject.model.may_show(&node.real, subject.real) && !paths::is_secret(path);
    let source = (may_show && crate::release::is_loaded_type(paths::name(path)))
        .then(|| subject.project.files.read(node).ok())??;
    let (text, markdown) = (source.text.as_str(), source.markdown());
    let heading = fragment.and_then(|it| markdown.heading_named(text, &subject.text()[it.clone()]));
    let start = heading.map_or(markdown.body_start().max(lines::start_of_text(text)), |heading| heading.section.start);
    let line =
        |span: Span| printable(&text[span].chars().take(PREVIEW_WIDTH).collect::<String>().replace('\t', "    "));
    let mut rest = lines::spans(text, start..text.len()).map(line);
    let shown = rest.by_ref().take(PREVIEW_LINES).collect::<Vec<_>>().join("\n");
    let fence = "`".repeat(longest_backticks(&shown).max(2) + 1);
    let language = if paths::name(path).ends_with(".md") { "markdown" } else { "text" };
    let more = if rest.next().is_some() { "\n…" } else { "" };
    (!shown.trim().is_empty()).then(|| format!("{fence}{language}\n{}{more}\n{fence}", shown.trim_end()))
}
