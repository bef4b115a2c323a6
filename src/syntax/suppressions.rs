//! `claude-md-lsp: allow CODE` comments.

use super::Markdown;
use super::limits::NESTING;
use crate::text::{Edit, Span, lines, trimmed};

pub const MARKER: &str = "claude-md-lsp:";

#[derive(Debug, PartialEq, Eq)]
pub struct Suppression {
    /// Where the code is written.
    pub code: Span,
    /// The whole comment, from its `<!--` or `#`.
    pub comment: Span,
    /// A diagnostic that starts in here is silenced.
    pub covers: Span,
    /// It may also be the first word of the author's reason, such as `auto-generated`.
    pub may_be_reason: bool,
}

pub fn find(text: &str, markdown: &Markdown) -> Vec<Suppression> {
    let mut found = Vec::new();
    if memchr::memmem::find(text.as_bytes(), MARKER.as_bytes()).is_none() {
        return found;
    }
    for comment in &markdown.comments {
        let inside = comment.start + 4..(comment.end - 3).max(comment.start + 4);
        read(
            text,
            comment,
            inside,
            || block_after(text, markdown, comment),
            &mut found,
        );
    }
    let yaml = markdown
        .frontmatter
        .as_ref()
        .map_or(0..0, |frontmatter| frontmatter.yaml.clone());
    for line in lines::spans(text, yaml.clone()) {
        let Some(marker) = text[line.clone()].find(MARKER) else {
            continue;
        };
        let Some(before) = text[line.start..line.start + marker]
            .trim_end()
            .strip_suffix('#')
        else {
            continue;
        };
        let covers = || {
            if before.trim().is_empty() {
                entry_after(text, &line, yaml.end)
            } else {
                line.clone()
            }
        };
        read(
            text,
            &(line.start + before.len()..line.end),
            line.start + marker..line.end,
            covers,
            &mut found,
        );
    }
    found
}

/// Tells whether a code is allowed at an offset, without going through every comment.
pub fn lookup<'a>(text: &'a str, markdown: &Markdown) -> impl Fn(&str, usize) -> bool + use<'a> {
    let by_code = |it: Suppression| (&text[it.code], it.covers.start, it.covers.end);
    let mut allowed: Vec<(&str, usize, usize)> =
        find(text, markdown).into_iter().map(by_code).collect();
    allowed.sort_unstable();
    // With nested ranges gone, the last range that starts before an offset is the only one to look at.
    allowed.dedup_by(|(code, _, end), (outer_code, _, outer_end)| {
        code == outer_code && end <= outer_end
    });
    move |wanted, at| {
        let started = allowed.partition_point(|&(code, start, _)| (code, start) <= (wanted, at));
        allowed[..started]
            .last()
            .is_some_and(|&(code, _, end)| code == wanted && at < end)
    }
}

fn read(
    text: &str,
    whole: &Span,
    inside: Span,
    covers: impl FnOnce() -> Span,
    found: &mut Vec<Suppression>,
) {
    let comment = trimmed(text, inside);
    let Some(rest) = text[comment.clone()].strip_prefix(MARKER) else {
        return;
    };
    let mut start = comment.end - rest.len();
    let words = rest.split([' ', '\t', '\r', '\n', ',']).map(|word| {
        let span = start..start + word.len();
        start = span.end + 1;
        span
    });
    let mut words = words.filter(|word| !word.is_empty());
    let covers = match words.next().map(|verb| &text[verb]) {
        Some("allow") => covers(),
        Some("allow-file") => 0..text.len() + 1,
        _ => return,
    };
    for (index, code) in words.enumerate() {
        let word = &text[code.clone()];
        let is_code = word.starts_with(|c: char| c.is_ascii_lowercase())
            && (index == 0 || word.contains('-'));
        // Whatever follows the codes is the author's reason.
        if !is_code {
            break;
        }
        let before = text[..code.start].trim_end();
        let after = text[code.end..comment.end].trim_start();
        let is_in_list = before.ends_with(',') && (after.is_empty() || after.starts_with(','));
        let may_be_reason = index > 0 && !is_in_list;
        found.push(Suppression {
            code,
            comment: whole.clone(),
            covers: covers.clone(),
            may_be_reason,
        });
    }
}

/// The edit that takes a comment out: with its line if it stands alone, and with a blank line that would be one too many.
pub fn removal(text: &str, comment: &Span) -> Edit {
    let first = lines::line_at(text, comment.start);
    let last = lines::line_at(text, comment.end);
    let before = &text[first.start..comment.start];
    let after = &text[comment.end..last.end];
    if !after.trim().is_empty() {
        let is_attached = before.ends_with(|c: char| !c.is_whitespace());
        let end = if is_attached {
            comment.end
        } else {
            last.end - after.trim_start().len()
        };
        return Edit::replace(comment.start..end, "");
    }
    if !before.trim_matches([' ', '\t', '>']).is_empty() {
        return Edit::replace(first.start + before.trim_end().len()..last.end, "");
    }
    let next = lines::next_line(text, last.end);
    let above = &text[lines::start_of_text(text)..first.start];
    let follows_blank = above
        .lines()
        .next_back()
        .is_none_or(|line| line.trim().is_empty());
    let below = text[next..lines::line_at(text, next).end].trim();
    let precedes_blank = below.is_empty();
    // It is all that parts two paragraphs, or a paragraph from a rule that would make it a heading.
    let opens_block = ["- ", "* ", "#", "```", "<!--", "1. "]
        .iter()
        .any(|start| below.starts_with(start));
    let follows_fence = above.lines().next_back().is_some_and(|line| {
        line.trim() == "---" || line.starts_with('#') || line.starts_with("<!--")
    });
    if text[comment.clone()].starts_with("<!--")
        && !follows_blank
        && !follows_fence
        && !precedes_blank
        && !opens_block
    {
        return Edit::replace(comment.clone(), "");
    }
    Edit::replace(
        first.start..if follows_blank && precedes_blank {
            lines::next_line(text, next)
        } else {
            next
        },
        "",
    )
}

/// The comment's own line and, if nothing else stands there, the next block that is not a comment.
fn block_after(text: &str, markdown: &Markdown, comment: &Span) -> Span {
    let line = lines::line_at(text, comment.start).start..lines::line_at(text, comment.end).end;
    let is_alone = text[line.start..comment.start]
        .trim_matches([' ', '\t', '>'])
        .is_empty()
        && text[comment.end..line.end].trim().is_empty();
    if !is_alone {
        return line;
    }
    let later = markdown
        .blocks
        .partition_point(|block| block.start < comment.end);
    let around = markdown.blocks[..later]
        .last()
        .filter(|block| block.end > lines::next_line(text, comment.end));
    let is_text = |block: &&Span| !text[(*block).clone()].trim_start().starts_with("<!--");
    let block = around.or_else(|| markdown.blocks[later..].iter().take(NESTING).find(is_text));
    line.start..block.map_or(line.end, |block| block.end)
}

/// The YAML line after a comment, with the lines that belong to it.
fn entry_after(text: &str, comment: &Span, end: usize) -> Span {
    let depth = |line: &Span| {
        let line = &text[line.clone()];
        2 * (line.len() - line.trim_start().len()) + usize::from(line.trim_start().starts_with('-'))
    };
    let is_entry = |line: &Span| text[line.clone()].trim_start().starts_with(|c| c != '#');
    let mut entries =
        lines::spans(text, lines::next_line(text, comment.end).min(end)..end).filter(is_entry);
    let Some(first) = entries.next() else {
        return comment.clone();
    };
    let last_nested = entries
        .take_while(|line| depth(line) > depth(&first))
        .last();
    comment.start..last_nested.unwrap_or(first).end
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn the_first_format() {
        check(
            r"
//- CLAUDE.md
<!-- claude-md-lsp: allow unresolved-import, broken-link Generated later -->

@a.md [b](b.md)

@c.md

@d.md <!-- claude-md-lsp: allow unresolved-import -->
//- api/CLAUDE.md
@e.md

<!-- claude-md-lsp: allow-file unresolved-import -->
//- .claude/rules/a.md
---
paths:
  # claude-md-lsp: allow invalid-paths
  - ./a
  - ./b # claude-md-lsp: allow invalid-paths
  - ../c
---
Text.
",
            expect![[r#"
                .claude/rules/a.md:6 «../c» error[invalid-paths]: `../c` matches nothing: patterns start at the folder that holds `.claude`, and cannot leave it.
                CLAUDE.md:5 «@c.md» error[unresolved-import]: `c.md` does not exist, so nothing loads. Mend the path, create the file or remove the import.
                  ? Create `c.md`
            "#]],
        );
    }
}
