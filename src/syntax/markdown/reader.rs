//! From the parser's events to the facts of [`Markdown`].

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Parser, Tag, TagEnd};

use super::content::Content;
use super::definitions::{LinkDefinitions, destination_in};
use super::imports::{self, Barrier, Import, Mention};
use super::{Heading, Markdown};
use crate::syntax::limits::{Limit, MENTIONS};
use crate::text::{BOM, Span, is_space, lines, trimmed};

/// `adapted` stands for the part `body` of the text, byte for byte.
pub(super) fn read(text: &str, adapted: &str, body: Span, facts: Markdown) -> Markdown {
    let start = body.start;
    let mut reader = MarkdownReader {
        text,
        facts,
        ..MarkdownReader::default()
    };
    if start == 0 {
        reader.heading_after_byte_order_mark();
    }
    let mut events = Parser::new(adapted).into_offset_iter();
    let mut definitions = LinkDefinitions::new(text, start, events.reference_definitions());
    while let Some((event, span)) = events.next() {
        definitions.note_use(&event, &span, events.reference_definitions());
        reader.event(event, start + span.start..start + span.end);
    }
    reader.facts.definitions = definitions.finish();
    reader.finish(body)
}

/// A place in which an `@` is no import.
struct Unscanned {
    span: Span,
    /// `None` in code, comments and link targets, which are how people quote an `@`.
    barrier: Option<Barrier>,
}

#[derive(Default)]
struct MarkdownReader<'a> {
    text: &'a str,
    facts: Markdown,
    /// For each open quote or list item, whether its paragraphs are scanned as they stand.
    containers: Vec<bool>,
    /// The inline text of the open paragraph or heading, and its text runs.
    inline: Option<Span>,
    runs: Vec<Span>,
    /// Inside a code block, an HTML block, an image or an autolink, whose text is not scanned.
    opaque: usize,
    unscanned: Vec<Unscanned>,
    /// The comments that do not reach the model.
    removed: Vec<Span>,
}

impl MarkdownReader<'_> {
    fn event(&mut self, event: Event<'_>, span: Span) {
        match event {
            Event::Start(tag) => self.start(tag, span),
            Event::End(tag) => self.end(tag, span),
            _ if self.opaque > 0 => {}
            Event::Rule => self.end_paragraph(),
            Event::Text(_) => self.text_run(span),
            Event::Code(_) => {
                let ticks = self.text[span.clone()]
                    .bytes()
                    .take_while(|&byte| byte == b'`')
                    .count();
                self.facts
                    .code_spans
                    .push(trimmed(self.text, span.start + ticks..span.end - ticks));
                self.quoting(span);
            }
            Event::InlineHtml(_) => {
                if self.text[span.clone()].starts_with("<!--") {
                    self.facts.comments.push(span.clone());
                }
                self.quoting(span);
            }
            _ => self.extend(span),
        }
    }

    fn start(&mut self, tag: Tag<'_>, span: Span) {
        if let Tag::Image {
            link_type: LinkType::Inline,
            ..
        } = tag
        {
            self.facts.images.extend(link_target(self.text, &span));
        }
        match tag {
            Tag::Image { .. }
            | Tag::Link {
                link_type: LinkType::Autolink | LinkType::Email,
                ..
            } => {
                self.opaque += 1;
                self.quoting(span);
            }
            Tag::Link { .. } if self.opaque > 0 => self.opaque += 1,
            Tag::Link { link_type, .. } => {
                if link_type == LinkType::Inline
                    && let Some(target) = link_target(self.text, &span)
                {
                    self.unscanned.push(Unscanned {
                        span: target.start..span.end,
                        barrier: None,
                    });
                    self.facts.links.push(target);
                }
                self.extend(span);
            }
            Tag::Emphasis => self.emphasis(span, 1),
            Tag::Strong => self.emphasis(span, 2),
            block => {
                self.end_paragraph();
                self.facts.blocks.push(span.clone());
                match block {
                    Tag::Item | Tag::BlockQuote(_) => self.containers.push(block == Tag::Item),
                    Tag::CodeBlock(kind) => self.code_block(&kind, span),
                    Tag::HtmlBlock => self.html_block(span),
                    _ => {}
                }
            }
        }
    }

    fn end(&mut self, tag: TagEnd, span: Span) {
        match tag {
            TagEnd::CodeBlock | TagEnd::HtmlBlock | TagEnd::Image | TagEnd::Link => {
                self.opaque = self.opaque.saturating_sub(1);
            }
            TagEnd::Paragraph => self.end_paragraph(),
            // After a list inside it, an item's paragraphs are read like any other [import-list-paragraphs].
            TagEnd::List(_) => {
                if let Some(is_raw) = self.containers.last_mut() {
                    *is_raw = false;
                }
            }
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.end_paragraph();
                self.containers.pop();
            }
            TagEnd::Heading(level) => {
                let span = trimmed(self.text, span);
                let title = self.inline.take().unwrap_or(span.end..span.end);
                self.scan_runs();
                if self.containers.is_empty() {
                    self.facts.headings.push(Heading {
                        level: level as u8,
                        title,
                        section: span.clone(),
                        span,
                    });
                }
            }
            _ => {}
        }
    }

    /// More stars before than after make no emphasis, so the run goes on [import-list-paragraphs].
    fn emphasis(&mut self, span: Span, stars: usize) {
        let text = self.text;
        if let Some(run) = self.runs.last_mut()
            && run.end == span.start
        {
            let follows_star =
                text[..run.end].ends_with('*') && !imports::is_escaped(text, run.end - 1);
            if follows_star && text[span.start..].starts_with('*') {
                run.end += stars;
            }
        }
        self.extend(span);
    }

    fn extend(&mut self, span: Span) {
        let inline = self.inline.get_or_insert(span.clone());
        inline.end = inline.end.max(span.end);
    }

    fn quoting(&mut self, span: Span) {
        self.unscanned.push(Unscanned {
            span: span.clone(),
            barrier: None,
        });
        self.extend(span);
    }

    /// The parser splits text at escapes and at markup that came to nothing. Claude Code's runs do not end there.
    fn text_run(&mut self, mut span: Span) {
        if self.text[..span.start].ends_with('\\')
            && self.runs.last().is_none_or(|run| run.end < span.start)
        {
            span.start -= 1;
        }
        span = self.text.floor_char_boundary(span.start)..self.text.ceil_char_boundary(span.end);
        self.extend(span.clone());
        match self.runs.last_mut() {
            Some(run) if run.end >= span.start => run.end = span.end,
            _ => self.runs.push(span),
        }
    }

    fn end_paragraph(&mut self) {
        let Some(paragraph) = self.inline.take() else {
            return;
        };
        // The source of a paragraph directly in a list item is scanned as it stands, and then its runs [import-markdown].
        if self.containers.last() == Some(&true) {
            self.facts
                .imports
                .extend(imports::scan_raw(self.text, paragraph.clone()));
        }
        self.scan_runs();
        self.facts.paragraphs.push(paragraph);
    }

    fn scan_runs(&mut self) {
        for run in self.runs.drain(..) {
            self.facts.imports.extend(imports::scan(self.text, run));
        }
    }

    fn code_block(&mut self, kind: &CodeBlockKind<'_>, span: Span) {
        self.opaque += 1;
        if kind.is_fenced() && !is_closed_fence(&self.text[span.clone()]) {
            self.unscanned.push(Unscanned {
                span,
                barrier: Some(Barrier::UnclosedFence),
            });
        } else {
            self.facts.code_blocks.push(span.clone());
            self.unscanned.push(Unscanned {
                span,
                barrier: None,
            });
        }
    }

    fn html_block(&mut self, span: Span) {
        self.opaque += 1;
        let comments = comments_in(self.text, span.clone());
        let first = trimmed(self.text, span.clone()).start;
        let opens_with_comment = self.text[first..].starts_with("<!--");
        if opens_with_comment && self.text[span.clone()].contains("-->") {
            self.comment_block(span, &comments);
        } else {
            let is_code = ["<pre", "<script", "<style"]
                .iter()
                .any(|tag| self.text[first..].starts_with(tag));
            let barrier = if opens_with_comment || is_code {
                None
            } else {
                Some(Barrier::HtmlBlock)
            };
            self.unscanned.push(Unscanned { span, barrier });
        }
        self.unscanned
            .extend(comments.iter().map(|comment| Unscanned {
                span: comment.clone(),
                barrier: None,
            }));
        self.facts.comments.extend(comments);
    }

    /// What stands beside the comments of such a block is scanned as it is, and loads [import-html, comments-stripped].
    fn comment_block(&mut self, span: Span, comments: &[Span]) {
        let starts = std::iter::once(span.start).chain(comments.iter().map(|comment| comment.end));
        let ends = comments
            .iter()
            .map(|comment| comment.start)
            .chain([span.end]);
        let mut is_blank = true;
        let mut follows_word = false;
        for rest in starts
            .zip(ends)
            .map(|(start, end)| start..end)
            .filter(|rest| !rest.is_empty())
        {
            let found = imports::scan_raw(self.text, rest.clone());
            self.facts
                .imports
                .extend(found.filter(|import| !(follows_word && import.span.start == rest.start)));
            follows_word = !self.text[rest.clone()].ends_with(is_space);
            is_blank &= self.text[rest].chars().all(is_space);
        }
        if !self.containers.is_empty() {
            return;
        }
        if is_blank {
            let start = lines::line_at(self.text, span.start).start;
            let after = self.text[span.end..].trim_start_matches(['\r', '\n']);
            self.removed.push(start..self.text.len() - after.len());
        } else {
            self.removed.extend_from_slice(comments);
        }
    }

    /// Claude Code sees a paragraph there, but the author's outline has a heading.
    fn heading_after_byte_order_mark(&mut self) {
        let span = lines::line_at(self.text, 0);
        let level = self.text[span.clone()]
            .bytes()
            .take_while(|&byte| byte == b'#')
            .count();
        if self.text.starts_with(BOM)
            && (1..=6).contains(&level)
            && self.text[span.start + level..].starts_with(' ')
        {
            let title = trimmed(self.text, span.start + level..span.end);
            self.facts.headings.push(Heading {
                level: level as u8,
                title,
                section: span.clone(),
                span,
            });
        }
    }

    fn finish(mut self, parsed: Span) -> Markdown {
        self.unscanned.sort_by_key(|place| place.span.start);
        let mut seen = rustc_hash::FxHashSet::default();
        self.facts
            .imports
            .retain(|import| seen.insert(import.span.clone()));
        self.classify_mentions(parsed.clone());
        close_sections(self.text, &mut self.facts.headings);
        self.facts.content = Content::new(self.text, parsed.start..self.text.len(), &self.removed);
        self.limit_mentions();
        let facts = &mut self.facts;
        // A large project keeps thousands of these.
        facts.imports.shrink_to_fit();
        facts.blocks.shrink_to_fit();
        facts.paragraphs.shrink_to_fit();
        facts.headings.shrink_to_fit();
        facts.code_spans.shrink_to_fit();
        self.facts
    }

    fn limit_mentions(&mut self) {
        let facts = &mut self.facts;
        let first_over = match (facts.imports.get(MENTIONS), facts.mentions.get(MENTIONS)) {
            (Some(import), _) => import.word(),
            (None, Some(mention)) => mention.span.clone(),
            (None, None) => return,
        };
        facts.excess = Some((first_over, Limit::Mentions));
        facts.imports.truncate(MENTIONS);
        facts.mentions.truncate(MENTIONS);
    }

    /// Marks the imports that stand in code, and records every other `@` that is not quoted.
    fn classify_mentions(&mut self, parsed: Span) {
        let text = self.text;
        let mut order: Vec<&mut Import> = self.facts.imports.iter_mut().collect();
        order.sort_by_key(|import| import.span.start);
        let mut imports = order.into_iter().peekable();
        let mut ahead = self.unscanned.iter().peekable();
        let mut around: Vec<&Unscanned> = Vec::new();
        let mut done = 0;
        for at in
            memchr::memchr_iter(b'@', &text.as_bytes()[parsed.clone()]).map(|at| parsed.start + at)
        {
            while let Some(place) = ahead.next_if(|place| place.span.start <= at) {
                around.push(place);
            }
            around.retain(|place| at < place.span.end);
            let barrier = around
                .last()
                .map_or(Some(Barrier::Spelling), |innermost| innermost.barrier);
            while let Some(import) = imports.next_if(|import| import.span.start == at) {
                import.is_quoted = barrier.is_none();
                done = import.end;
            }
            if let Some(barrier) = barrier
                && at >= done
                && !imports::is_escaped(text, at)
            {
                done = text[at..]
                    .find(is_space)
                    .map_or(text.len(), |length| at + length);
                self.facts.mentions.push(Mention {
                    span: at..done,
                    barrier,
                });
            }
        }
    }
}

fn close_sections(text: &str, headings: &mut [Heading]) {
    let mut next_of_level = [text.len(); 7];
    for heading in headings.iter_mut().rev() {
        let start = lines::line_at(text, heading.span.start).start;
        heading.section = start..next_of_level[usize::from(heading.level)];
        next_of_level[usize::from(heading.level)..].fill(start);
    }
}

fn comments_in(text: &str, block: Span) -> Vec<Span> {
    let mut comments = Vec::new();
    let mut done = block.start;
    while let Some(start) = text[done..block.end].find("<!--").map(|at| done + at) {
        let Some(length) = text[start + 4..block.end].find("-->") else {
            break;
        };
        done = start + 4 + length + 3;
        comments.push(start..done);
    }
    comments
}

fn is_closed_fence(block: &str) -> bool {
    let block = block.trim();
    let fence = block.chars().next().unwrap_or('`');
    let length = block.chars().take_while(|&c| c == fence).count();
    block.rsplit_once(['\n', '\r']).is_some_and(|(_, last)| {
        let last = last.trim_start_matches([' ', '\t', '>']);
        last.len() >= length && last.chars().all(|c| c == fence)
    })
}

/// The destination of `[text](destination "title")`, without angle brackets.
fn link_target(text: &str, link: &Span) -> Option<Span> {
    let unclosed = text.get(link.clone())?.strip_suffix(')')?;
    let start = link.start + unclosed.rfind("](")? + 2;
    destination_in(text, start..link.end - 1)
}
