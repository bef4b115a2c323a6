use crate::checks::fix::{Fix, Goal};
use crate::checks::imports::unresolved_import;
use crate::checks::intent::guess::{self, Guess, Lookup, Spelling};
use crate::checks::{Check, Finding};
use crate::loader::document::Document;
use crate::loader::kind::DocumentKind;
use crate::loader::targets::Target;
use crate::loader::visit::Skip;
use crate::release;
use crate::syntax::imports::{self, Barrier, Import, Mention};
use crate::syntax::wording::code;
use crate::syntax::{BOM, Edit, is_space, lines};
use crate::workspace::config::Level;
use crate::workspace::disk::NodeKind;
use crate::workspace::paths;

pub const CHECK: Check = Check {
    code: "ignored-import",
    level: Level::Warning,
    summary: "The target of an import exists and will not load.",
    why: "Claude Code reads an `@` only at the start of a word, before an ASCII letter, a digit or `. _ - ~ /`, and not \
          in an HTML block or an unclosed code fence. It loads no folders, no globs, only certain file types, and \
          nothing over 4 MiB. Code spans, closed fences and comments are left alone: they are how to quote an import.",
    bad: "//- CLAUDE.md\nFollow the guide (@docs/guide.md).\n//- docs/guide.md\nKeep handlers small.\n",
    good: "//- CLAUDE.md\nFollow the guide: @docs/guide.md\n//- docs/guide.md\nKeep handlers small.\n",
    kinds: &[DocumentKind::Instructions, DocumentKind::ImportedProse],
    reads: &[],
    run,
};

const QUOTES: [(char, char); 7] =
    [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('`', '`'), ('<', '>'), ('(', ')')];

fn run(document: &Document<'_>) -> Vec<Finding> {
    let Some(markdown) = document.prose().filter(|_| document.kind.has_imports()) else {
        return Vec::new();
    };
    let targets = document.followed_imports().iter().filter(|target| !target.import.is_quoted);
    let refused = targets.filter_map(|target| refused(document, target));
    refused.chain(markdown.mentions.iter().filter_map(|mention| unread(document, mention))).collect()
}

pub fn is_keyword(import: &Import) -> bool {
    ["import", "include", "import:", "include:"].contains(&import.path.as_str())
}

/// An import that is read, and leads to what cannot load.
fn refused(document: &Document<'_>, target: &Target) -> Option<Finding> {
    let import = &target.import;
    let path = code(&import.path);
    let message = match &target.found {
        None if is_keyword(import) => return keyword(document, import),
        None if is_glob(document, import) => {
            format!("An import takes no glob, so nothing of {path} loads. Import each file.")
        }
        None => return None,
        Some((_, node)) if node.kind == NodeKind::Folder => {
            is_meant_folder(document, import).then_some(())?;
            format!(
                "{path} is a folder, so nothing loads. Import its files, or put the name in backticks to only mention it."
            )
        }
        Some((found, _)) => match document.model.import_outcome(&document.real, target)?.err()? {
            Skip::RefusedType => {
                let extension = code(format!(".{}", release::extension(paths::name(found))?));
                format!(
                    "Claude Code imports no {extension} files, so {path} does not load. Use a `.md` file, or ask Claude to read it."
                )
            }
            Skip::TooLarge => format!("{path} is over 4 MiB, so it does not load."),
            Skip::NotAFile => format!("{path} is not a regular file, so it does not load."),
            Skip::Unreadable(reason) => format!("{path} cannot be read ({reason}), so it does not load."),
            _ => return None,
        },
    };
    Some(Finding::new(import.span.clone(), message))
}

/// `@types/node` and `@app` name a package or an alias, even where there is such a folder.
fn is_meant_folder(document: &Document<'_>, import: &Import) -> bool {
    let path = import.path.as_str();
    let is_path = path.ends_with('/') || path.starts_with("./") || path.starts_with("../");
    let is_plain = !path.starts_with(['/', '~'])
        && path.contains(char::is_alphanumeric)
        && !unresolved_import::is_cut_by_tag(document, import);
    is_plain
        && (is_path || document.stands_alone(&import.word()))
        && unresolved_import::meant(document, import).is_none()
}

fn is_glob(document: &Document<'_>, import: &Import) -> bool {
    let Some(star) = import.path.find('*') else { return false };
    let folder = import.path[..star].rsplit_once('/').map_or("", |(folder, _)| folder);
    let names_files = release::has_known_extension(&import.path) || document.stands_alone(&import.word());
    let is_emphasis = unresolved_import::meant(document, import).is_some();
    names_files
        && !folder.is_empty()
        && !is_emphasis
        && document.project.tree.folder(&paths::join(document.folder(), folder)).is_some()
}

/// `@import docs/a.md`
fn keyword(document: &Document<'_>, import: &Import) -> Option<Finding> {
    let text = document.text();
    let start = text.len() - text[import.end..].trim_start_matches([' ', '\t']).len();
    let (guess, end) = quoted_guess(document, start)?;
    let with = format!("@{}", guess.replacement(document)?);
    let with = if end > guess.span.end { spaced(text, with.trim_end(), end) } else { with };
    let message = format!(
        "There is no {} keyword, so {} does not load.",
        document.quote(&import.span),
        document.name(&guess.file)
    );
    let title = format!("Write {}", code(with.trim_end()));
    let fix =
        Fix::certain(&title, [document.change(Edit::replace(import.span.start..end, with))], guess.goal(document));
    Some(
        Finding::new(import.span.start..end, format!("{message} {title}."))
            .with([fix.certain_if(guess.is_certain(document))]),
    )
}

/// The file named from `start` on, in quotes or not, and where its name ends. `None` if it loads anyway.
fn quoted_guess(document: &Document<'_>, start: usize) -> Option<(Guess, usize)> {
    let text = document.text();
    let quotes = QUOTES.iter().find(|(open, _)| text[start..].starts_with(*open));
    let guess = guess::nearby(document, start + quotes.map_or(0, |(open, _)| open.len_utf8()))?;
    let closing = match quotes {
        Some((_, close)) => text[guess.span.end..].starts_with(*close).then_some(close.len_utf8())?,
        None => 0,
    };
    let real = document.project.tree.real(&guess.file);
    let is_loaded = document
        .model
        .visits_of(&real)
        .any(|it| it.loads_at_launch() || (it.loads() && it.is_imported_by(&document.real)));
    let end = guess.span.end + closing;
    (!is_loaded && guess.lookup != Lookup::NoExtension).then_some((guess, end))
}

fn spaced(text: &str, import: &str, end: usize) -> String {
    format!("{import}{}", if text[end..].starts_with(|c| !is_space(c)) { " " } else { "" })
}

/// An `@` that is not read.
fn unread(document: &Document<'_>, mention: &Mention) -> Option<Finding> {
    let (text, at) = (document.text(), mention.span.start);
    let before = text[..at].chars().next_back().filter(|&c| !is_space(c) && c != BOM);
    let (guess, end) = quoted_guess(document, at + 1)?;
    // An address or a version has a letter before its `@`, and a tag is a bare word.
    let is_address =
        before.is_some_and(|c| c.is_ascii_alphanumeric()) && !guess.path.contains('/') && !guess.path.ends_with(".md");
    let is_alias = guess.path.starts_with('/') && !guess.path.ends_with(".md");
    if is_address || is_alias || !guess.path.contains(['/', '.']) || before == Some('/') {
        return None;
    }
    let file = document.name(&guess.file);
    let finding = |message: String| Finding::new(at..end, message);
    Some(match mention.barrier {
        Barrier::UnclosedFence => {
            finding(format!("A code fence above is never closed, so {file} does not load. Close the fence."))
        }
        Barrier::HtmlBlock => {
            let message = format!(
                "This stands in an HTML block, so {file} does not load. Put a blank line after the opening tag."
            );
            finding(message).with(blank_line(document, at, guess.goal(document)))
        }
        Barrier::Spelling => {
            let cause = match before {
                Some(before) => format!("The `@` follows {} and not a space", code(before.to_string())),
                None if end > guess.span.end => "An import takes no quotes".to_owned(),
                None if !imports::can_start_path(&guess.path) => {
                    "An import must start with an ASCII letter, a digit or `./`".to_owned()
                }
                None => "Claude Code does not read this `@`".to_owned(),
            };
            let fix = respell(document, at, before, &guess, end);
            let advice = fix.as_ref().map(|fix| format!(" {}.", fix.title)).unwrap_or_default();
            finding(format!("{cause}, so {file} does not load.{advice}")).with(fix)
        }
    })
}

fn respell(document: &Document<'_>, at: usize, before: Option<char>, guess: &Guess, end: usize) -> Option<Fix> {
    let text = document.text();
    let import = format!("@{}", guess.replacement(document)?.trim_end());
    let is_right = guess.lookup == Lookup::Right && end == guess.span.end && text[at..end] == import;
    let around = QUOTES[..4].iter().find(|(open, close)| before == Some(*open) && text[end..].starts_with(*close));
    let (start, end) = around.map_or((at, end), |(open, close)| (at - open.len_utf8(), end + close.len_utf8()));
    let needs_space = text[..start].ends_with(|c| !is_space(c));
    let title = match around {
        Some(_) if is_right => "Remove the quotes".to_owned(),
        None if is_right => "Set it off with spaces".to_owned(),
        _ => format!("Write {}{}", code(&import), if needs_space { " between spaces" } else { "" }),
    };
    let keeps_fragment = guess.spelling == Spelling::Right && text[end..].starts_with('#');
    let with = format!(
        "{}{}",
        if needs_space { " " } else { "" },
        if keeps_fragment { import } else { spaced(text, &import, end) }
    );
    Some(
        Fix::certain(title, [document.change(Edit::replace(start..end, with))], guess.goal(document))
            .certain_if(guess.is_certain(document)),
    )
}

/// Ends the HTML block after its last line of tags before the import.
fn blank_line(document: &Document<'_>, at: usize, goal: Goal) -> Option<Fix> {
    let text = document.text();
    let block = document.markdown()?.blocks.iter().rfind(|block| block.contains(&at))?;
    let above = lines::spans(text, block.start..lines::line_at(text, at).start.max(block.start));
    let tag = above.filter(|line| text[line.clone()].trim_start().starts_with('<')).last()?;
    let edit = Edit::insert(lines::next_line(text, tag.end), lines::ending(text));
    Some(Fix::certain("Put a blank line after the tag", [document.change(edit)], goal))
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
                CLAUDE.md:1 «@a.md» ignored-import: The `@` follows `(` and not a space, so `a.md` does not load. Set it off with spaces.
                  ! Set it off with spaces
                CLAUDE.md:1 «@b.md» ignored-import: The `@` follows `は` and not a space, so `b.md` does not load. Set it off with spaces.
                  ! Set it off with spaces
                CLAUDE.md:3 «@c.md» ignored-import: The `@` follows `"` and not a space, so `c.md` does not load. Remove the quotes.
                  ! Remove the quotes
                CLAUDE.md:3 «@"my d.md"» ignored-import: An import takes no quotes, so `my d.md` does not load. Write `@my\ d.md`.
                  ! Write `@my\ d.md`
                CLAUDE.md:3 «@문서/e.md» ignored-import: An import must start with an ASCII letter, a digit or `./`, so `문서/e.md` does not load. Write `@./문서/e.md`.
                  ! Write `@./문서/e.md`
                CLAUDE.md:5 «@import "f.md"» ignored-import: There is no `@import` keyword, so `f.md` does not load. Write `@f.md`.
                  ! Write `@f.md`
                //- CLAUDE.md
                See ( @a.md ). 詳細は @b.md を

                @c.md and @my\ d.md and @./문서/e.md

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
                CLAUDE.md:2 «@a.md» ignored-import: This stands in an HTML block, so `a.md` does not load. Put a blank line after the opening tag.
                  ! Put a blank line after the tag
                CLAUDE.md:3 «@b.md» ignored-import: This stands in an HTML block, so `b.md` does not load. Put a blank line after the opening tag.
                  ! Put a blank line after the tag
                CLAUDE.md:7 «@c.md» ignored-import: A code fence above is never closed, so `c.md` does not load. Close the fence.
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
                CLAUDE.md:1 «@docs/» ignored-import: `docs/` is a folder, so nothing loads. Import its files, or put the name in backticks to only mention it.
                CLAUDE.md:1 «@docs/*.md» ignored-import: An import takes no glob, so nothing of `docs/*.md` loads. Import each file.
                CLAUDE.md:1 «@a.prisma» ignored-import: Claude Code imports no `.prisma` files, so `a.prisma` does not load. Use a `.md` file, or ask Claude to read it.
                CLAUDE.md:1 «@big.md» ignored-import: `big.md` is over 4 MiB, so it does not load.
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
}
