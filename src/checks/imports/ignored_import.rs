use std::path::Path;

use super::unquoted_imports;
use crate::checks::{Check, Finding, Fix, Goal};
use crate::files::{NodeKind, paths};
use crate::intent::imports::guess::{Guess, Lookup};
use crate::intent::imports::importer::{self, Importer};
use crate::intent::imports::readings::Spelling;
use crate::model::{Document, DocumentKind, Skip, Target};
use crate::project::Level;
use crate::release;
use crate::syntax::Import;
use crate::syntax::markdown::imports::{self, Barrier, Mention};
use crate::text::wording::code;
use crate::text::{BOM, Edit, Span, is_space, lines};

pub const CHECK: Check = Check {
    code: "ignored-import",
    level: Level::Warning,
    summary: "The target of an import exists and will not load.",
    why: "Claude Code reads an `@` only at the start of a word, before an ASCII letter, a digit or `. _ - ~ /`, and not \
          in an HTML block or an unclosed code fence. It loads no folders, no globs, only certain file types, and \
          nothing over 4 MiB. Code spans, closed fences and comments are left alone: they are how to quote an import. \
          So are a folder that a sentence points to, and the `@import` of a stylesheet. Inside a sentence, the fix is \
          unsafe for `@import`, for an import in quotes and for an `@` in the middle of a word.",
    bad: "//- CLAUDE.md\nFollow the guide (@docs/guide.md).\n//- docs/guide.md\nKeep handlers small.\n",
    good: "//- CLAUDE.md\nFollow the guide: @docs/guide.md\n//- docs/guide.md\nKeep handlers small.\n",
    kinds: &[DocumentKind::Instructions, DocumentKind::ImportedProse],
    run,
};

const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
/// These may enclose a path too. Around a whole import they mean something, so a fix keeps them.
const BRACKETS: [(char, char); 3] = [('`', '`'), ('<', '>'), ('(', ')')];

fn run(document: &Document<'_>) -> Vec<Finding> {
    let Some(markdown) = document.prose() else {
        return Vec::new();
    };
    let refused = unquoted_imports(document).filter_map(|target| refused(document, target));
    let unread = markdown
        .mentions
        .iter()
        .filter_map(|mention| unread(document, mention));
    refused.chain(unread).collect()
}

/// An import that is read, and leads to what cannot load.
fn refused(document: &Document<'_>, target: &Target) -> Option<Finding> {
    let import = &target.import;
    let path = code(&import.path);
    let message = match &target.found {
        None if importer::is_keyword(import) => return keyword(document, import),
        None if is_glob(document, import) => {
            let message =
                format!("An import takes no glob, so nothing of {path} loads. Import each file.");
            // In a sentence it may only say where to look.
            let level = if Importer::of(document).is_outside_sentence(import) {
                Level::Warning
            } else {
                Level::Info
            };
            return Some(Finding::new(import.span.clone(), message).at_most(level));
        }
        None => return None,
        Some((found, node)) if node.kind != NodeKind::Folder => {
            why_refused(document, target, found)?
        }
        Some(_) if is_meant_as_folder(document, import) => format!(
            "{path} is a folder, so nothing loads. Import its files, or put the name in backticks to only mention it."
        ),
        Some(_) => return None,
    };
    Some(Finding::new(import.span.clone(), message))
}

fn why_refused(document: &Document<'_>, target: &Target, file: &Path) -> Option<String> {
    let Some(Err(skip)) = document.model.import_outcome(&document.real, target) else {
        return None;
    };
    let path = code(&target.import.path);
    let message = match skip {
        Skip::RefusedType => {
            let extension = code(format!(".{}", release::extension(paths::name(file))?));
            format!(
                "Claude Code imports no {extension} files, so {path} does not load. Use a `.md` file, or ask Claude to read it."
            )
        }
        Skip::TooLarge => format!("{path} is over 4 MiB, so it does not load."),
        Skip::NotAFile => format!("{path} is not a regular file, so it does not load."),
        Skip::Unreadable(reason) => {
            format!("{path} cannot be read ({reason}), so it does not load.")
        }
        _ => return None,
    };
    Some(message)
}

/// `@types/node` and `@app` name a package or an alias, even where there is such a folder. In a sentence, a folder
/// only says where to look.
fn is_meant_as_folder(document: &Document<'_>, import: &Import) -> bool {
    let importer = Importer::of(document);
    let path = import.path.as_str();
    if path.starts_with(['/', '~'])
        || !path.contains(char::is_alphanumeric)
        || importer.is_cut_by_tag(import)
    {
        return false;
    }
    if !importer.is_outside_sentence(import) {
        return false;
    }
    let is_path = path.ends_with('/') || path.starts_with("./") || path.starts_with("../");
    (is_path || document.stands_alone(&import.word())) && importer.meant_file(import).is_none()
}

fn is_glob(document: &Document<'_>, import: &Import) -> bool {
    let Some((before_star, _)) = import.path.split_once('*') else {
        return false;
    };
    let Some((folder, _)) = before_star.rsplit_once('/') else {
        return false;
    };
    let names_files =
        release::has_known_extension(&import.path) || document.stands_alone(&import.word());
    if folder.is_empty() || !names_files {
        return false;
    }
    let is_emphasis = Importer::of(document).meant_file(import).is_some();
    !is_emphasis
        && document
            .project
            .tree
            .folder(&paths::join(document.folder(), folder))
            .is_some()
}

/// `@import docs/a.md`
fn keyword(document: &Document<'_>, import: &Import) -> Option<Finding> {
    let text = document.text();
    let path_start = text.len() - text[import.end..].trim_start_matches([' ', '\t']).len();
    let (guess, end) = unloaded_file_at(document, path_start)?;
    let span = import.span.start..end;
    let stands_alone = document.stands_alone(&span);
    // CSS, Sass and several template languages have such a keyword.
    let is_stylesheet = matches!(
        release::extension(&guess.path),
        Some("css" | "scss" | "sass" | "less")
    );
    if is_stylesheet || (!stands_alone && !guess.path.ends_with(".md")) {
        return None;
    }
    let mut replacement = format!("@{}", guess.replacement(document)?);
    let is_quoted = end > guess.span.end;
    if is_quoted {
        replacement = format!("{}{}", replacement.trim_end(), space_needed_at(text, end));
    }
    let title = format!("Write {}", code(replacement.trim_end()));
    let message = format!(
        "There is no {} keyword, so {} does not load.",
        document.quote(&import.span),
        document.name(&guess.file)
    );
    let fix = guess
        .fix_by(document, title, Edit::replace(span.clone(), replacement))
        .safe_if(stands_alone && document.is_entry());
    Some(Finding::new(span, message).advising(fix))
}

/// The file named from `start` on, in quotes or not, and where its name ends. `None` if it loads anyway.
fn unloaded_file_at(document: &Document<'_>, start: usize) -> Option<(Guess, usize)> {
    let text = document.text();
    let quotes = QUOTES
        .iter()
        .chain(&BRACKETS)
        .find(|(open, _)| text[start..].starts_with(*open));
    let path_start = start + quotes.map_or(0, |(open, _)| open.len_utf8());
    let guess = Importer::of(document).guess_at(path_start)?;
    let mut end = guess.span.end;
    if let Some((_, close)) = quotes {
        if !text[end..].starts_with(*close) {
            return None;
        }
        end += close.len_utf8();
    }
    if guess.lookup == Lookup::NoExtension || loads_anyway(document, &guess.file) {
        return None;
    }
    Some((guess, end))
}

fn loads_anyway(document: &Document<'_>, file: &Path) -> bool {
    let real = document.project.tree.real(file);
    let mut visits = document.model.visits_of(&real);
    visits.any(|visit| {
        visit.loads_at_launch() || (visit.loads() && visit.is_imported_by(&document.real))
    })
}

/// What keeps the text at `end` from being read as part of an import that ends there.
fn space_needed_at(text: &str, end: usize) -> &'static str {
    if text[end..].starts_with(|c| !is_space(c)) {
        " "
    } else {
        ""
    }
}

/// An `@` that is not read.
fn unread(document: &Document<'_>, mention: &Mention) -> Option<Finding> {
    let at = mention.span.start;
    let (guess, end) = unloaded_file_at(document, at + 1)?;
    if !is_meant_as_import(attached_before(document.text(), at), &guess.path) {
        return None;
    }
    let file = document.name(&guess.file);
    let finding = match mention.barrier {
        Barrier::UnclosedFence => {
            let message = format!(
                "A code fence above is never closed, so {file} does not load. Close the fence."
            );
            Finding::new(at..end, message)
        }
        Barrier::HtmlBlock => {
            let finding = Finding::new(
                at..end,
                format!("This stands in an HTML block, so {file} does not load."),
            );
            match end_html_block(document, at) {
                Some(fix) => finding.advising_in("Put a blank line after the opening tag", fix),
                None => finding,
            }
        }
        Barrier::Spelling => misspelled(document, at..end, &guess),
    };
    Some(finding)
}

/// The character before the `@`, unless the `@` starts a word.
fn attached_before(text: &str, at: usize) -> Option<char> {
    text[..at]
        .chars()
        .next_back()
        .filter(|&c| !is_space(c) && c != BOM)
}

fn is_meant_as_import(before: Option<char>, path: &str) -> bool {
    let is_markdown = path.ends_with(".md");
    let is_address_or_version =
        before.is_some_and(|c| c.is_ascii_alphanumeric()) && !path.contains('/') && !is_markdown;
    let is_alias = path.starts_with('/') && !is_markdown;
    let is_tag = !path.contains(['/', '.']);
    let is_inside_path = before == Some('/');
    !(is_address_or_version || is_alias || is_tag || is_inside_path)
}

fn misspelled(document: &Document<'_>, span: Span, guess: &Guess) -> Finding {
    let cause = match attached_before(document.text(), span.start) {
        Some(before) => format!(
            "The `@` follows {} and not a space",
            code(before.to_string())
        ),
        None if span.end > guess.span.end => "An import takes no quotes".to_owned(),
        None if !imports::can_start_path(&guess.path) => {
            "An import must start with an ASCII letter, a digit or `./`".to_owned()
        }
        None => "Claude Code does not read this `@`".to_owned(),
    };
    let finding = Finding::new(
        span.clone(),
        format!("{cause}, so {} does not load.", document.name(&guess.file)),
    );
    // `pkg@docs/a.md` and `file=@a.json` may be an address, a version or an argument, and `#@a.md` is switched off.
    let word = document.text()[..span.start]
        .rsplit(is_space)
        .next()
        .unwrap_or("");
    let is_inside_word =
        word.contains(['=', '/', '#']) || word.ends_with(|c: char| c.is_ascii_alphanumeric());
    match respell(document, span, guess) {
        Some(fix) => finding.advising(fix.safe_if(!is_inside_word)),
        None => finding,
    }
}

fn respell(document: &Document<'_>, span: Span, guess: &Guess) -> Option<Fix> {
    let text = document.text();
    let import = format!("@{}", guess.replacement(document)?.trim_end());
    let is_path_right =
        guess.lookup == Lookup::Right && span.end == guess.span.end && text[span.clone()] == import;
    let with_quotes = with_quotes(text, &span);
    let is_quoted = with_quotes.is_some();
    let replaced = with_quotes.unwrap_or(span);
    let needs_space_before = text[..replaced.start].ends_with(|c| !is_space(c));
    let title = if is_path_right && is_quoted {
        "Remove the quotes".to_owned()
    } else if is_path_right {
        "Set it off with spaces".to_owned()
    } else if needs_space_before {
        format!("Write {} between spaces", code(&import))
    } else {
        format!("Write {}", code(&import))
    };
    let keeps_fragment = guess.spelling == Spelling::Right && text[replaced.end..].starts_with('#');
    let before = if needs_space_before { " " } else { "" };
    let after = if keeps_fragment {
        ""
    } else {
        space_needed_at(text, replaced.end)
    };
    // Quotes are also how people show an import without making one.
    let is_shown = (is_quoted || text[..replaced.start].ends_with(QUOTES.map(|(open, _)| open)))
        && !document.stands_alone(&replaced);
    Some(
        guess
            .fix_by(
                document,
                title,
                Edit::replace(replaced, format!("{before}{import}{after}")),
            )
            .safe_if(!is_shown),
    )
}

/// The span with the quotes around it, if there are any.
fn with_quotes(text: &str, span: &Span) -> Option<Span> {
    let before = &text[..span.start];
    let after = &text[span.end..];
    let (open, close) = QUOTES
        .iter()
        .find(|(open, close)| before.ends_with(*open) && after.starts_with(*close))?;
    Some(span.start - open.len_utf8()..span.end + close.len_utf8())
}

/// Ends the HTML block after its last line of tags before the import.
fn end_html_block(document: &Document<'_>, at: usize) -> Option<Fix> {
    let text = document.text();
    let markdown = document.markdown()?;
    let block = markdown.blocks.iter().rfind(|block| block.contains(&at))?;
    let own_line_start = lines::line_at(text, at).start.max(block.start);
    let lines_above = lines::spans(text, block.start..own_line_start);
    let last_tag = lines_above
        .filter(|line| text[line.clone()].trim_start().starts_with('<'))
        .last()?;
    if !text[last_tag.clone()].contains('>') {
        return None;
    }
    let edit = Edit::insert(lines::next_line(text, last_tag.end), lines::ending(text));
    let freed = markdown
        .mentions
        .iter()
        .filter(|mention| (last_tag.end..block.end).contains(&mention.span.start));
    let files = freed.filter_map(|mention| unloaded_file_at(document, mention.span.start + 1));
    let goal = Goal::LoadsAll(
        files
            .map(|(guess, _)| document.project.tree.real(&guess.file))
            .collect(),
    );
    let is_quoted = ["<pre", "<code"]
        .iter()
        .any(|tag| text[block.start..at].to_ascii_lowercase().contains(tag));
    let is_in_sample = text[block.start..at].contains("<example");
    let is_nested = lines::line_at(text, block.start).start < block.start;
    Some(
        Fix::safe(
            "Put a blank line after the tag",
            [document.change(edit)],
            goal,
        )
        .safe_if(!is_quoted && !is_nested && !is_in_sample),
    )
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn spelling() {
        check(
            r#"
//- CLAUDE.md
See (@a.md). 詳細は@b.mdを

"@c.md" and @"my d.md" and @문서/e.md

@import "f.md"
//- a.md
Text.
//- b.md
Text.
//- c.md
Text.
//- my d.md
Text.
//- 문서/e.md
Text.
//- f.md
Text.
"#,
            expect![[r#"
                CLAUDE.md:1 «@a.md» warning[ignored-import]: The `@` follows `(` and not a space, so `a.md` does not load. Set it off with spaces.
                  ! Set it off with spaces
                CLAUDE.md:1 «@b.md» warning[ignored-import]: The `@` follows `は` and not a space, so `b.md` does not load. Set it off with spaces.
                  ! Set it off with spaces
                CLAUDE.md:3 «@c.md» warning[ignored-import]: The `@` follows `"` and not a space, so `c.md` does not load. Remove the quotes.
                  ? Remove the quotes
                CLAUDE.md:3 «@"my d.md"» warning[ignored-import]: An import takes no quotes, so `my d.md` does not load. Write `@my\ d.md`.
                  ! Write `@my\ d.md`
                CLAUDE.md:3 «@문서/e.md» warning[ignored-import]: An import must start with an ASCII letter, a digit or `./`, so `문서/e.md` does not load. Write `@./문서/e.md`.
                  ! Write `@./문서/e.md`
                CLAUDE.md:5 «@import "f.md"» warning[ignored-import]: There is no `@import` keyword, so `f.md` does not load. Write `@f.md`.
                  ! Write `@f.md`
                //- CLAUDE.md
                See ( @a.md ). 詳細は @b.md を

                "@c.md" and @my\ d.md and @./문서/e.md

                @f.md
            "#]],
        );
    }

    #[test]
    fn blocks() {
        check(
            r"
//- CLAUDE.md
<context>
@a.md
@b.md
</context>

```sh
@c.md
//- a.md
Text.
//- b.md
Text.
//- c.md
Text.
",
            expect![[r#"
                CLAUDE.md:2 «@a.md» warning[ignored-import]: This stands in an HTML block, so `a.md` does not load. Put a blank line after the opening tag.
                  ! Put a blank line after the tag
                CLAUDE.md:3 «@b.md» warning[ignored-import]: This stands in an HTML block, so `b.md` does not load. Put a blank line after the opening tag.
                  ! Put a blank line after the tag
                CLAUDE.md:7 «@c.md» warning[ignored-import]: A code fence above is never closed, so `c.md` does not load. Close the fence.
                //- CLAUDE.md
                <context>

                @a.md
                @b.md
                </context>

                ```sh
                @c.md
            "#]],
        );
    }

    #[test]
    fn targets_that_cannot_load() {
        check(
            r"
//- CLAUDE.md
@docs/ @docs/*.md @a.prisma @big.md
//- big.md (900000 times)
Text
//- docs/a.md
Text.
//- a.prisma
Text.
",
            expect![[r#"
                CLAUDE.md:1 «@docs/» warning[ignored-import]: `docs/` is a folder, so nothing loads. Import its files, or put the name in backticks to only mention it.
                CLAUDE.md:1 «@docs/*.md» warning[ignored-import]: An import takes no glob, so nothing of `docs/*.md` loads. Import each file.
                CLAUDE.md:1 «@a.prisma» warning[ignored-import]: Claude Code imports no `.prisma` files, so `a.prisma` does not load. Use a `.md` file, or ask Claude to read it.
                CLAUDE.md:1 «@big.md» warning[ignored-import]: `big.md` is over 4 MiB, so it does not load.
            "#]],
        );
    }

    #[test]
    fn quotations_and_addresses() {
        check(
            r"
//- CLAUDE.md
`(@a.md)` <!-- @a.md --> me@b.json \@a.md @docs and (@c.md) @c.md

```
@a.md
```
//- a.md
Text.
//- b.json
Text.
//- c.md
Text.
//- docs/x.md
Text.
",
            expect![[""]],
        );
    }

    #[test]
    fn pointers_and_other_languages() {
        check(
            r#"
//- CLAUDE.md
Each feature has a page in @specs/ that you can look up.

Start each stylesheet with @import "css/base.css";

Some tools write @include specs/a.md for this.

@specs/
//- specs/a.md
Text.
//- css/base.css
a {}
"#,
            expect![[r#"
                CLAUDE.md:5 «@include specs/a.md» warning[ignored-import]: There is no `@include` keyword, so `specs/a.md` does not load. Write `@specs/a.md`.
                  ? Write `@specs/a.md`
                CLAUDE.md:7 «@specs/» warning[ignored-import]: `specs/` is a folder, so nothing loads. Import its files, or put the name in backticks to only mention it.
            "#]],
        );
    }
}
