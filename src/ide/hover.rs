//! Hovers, as Markdown. Users' text is in code spans, in a fence, or escaped.

use std::path::{Path, PathBuf};

use super::context::why_not;
use super::cursor::{self, UnderCursor};
use super::{describe, pattern_hover};
use crate::checks::imports::unresolved_import;
use crate::loader::document::Document;
use crate::loader::excludes::Excludes;
use crate::loader::matching::Search;
use crate::loader::targets::Target;
use crate::syntax::wording::{code, count, grouped, longest_backticks, printable};
use crate::syntax::{Span, lines};
use crate::workspace::disk::{Node, NodeKind};
use crate::workspace::{paths, secrets};

const MOST_LISTED: usize = 20;
const PREVIEW_LINES: usize = 8;
const PREVIEW_WIDTH: usize = 100;

/// Gives a file's address, fit for a Markdown link.
pub type Address<'a> = &'a dyn Fn(&Path) -> String;

/// A hover in the making.
pub(super) struct Page<'a> {
    pub document: &'a Document<'a>,
    address: Address<'a>,
    paragraphs: Vec<String>,
}

pub fn hover(document: &Document<'_>, offset: usize, address: Address<'_>) -> Option<(Span, String)> {
    let mut page = Page { document, address, paragraphs: Vec::new() };
    let span = match cursor::at(document, offset)? {
        UnderCursor::Import(target) => page.import(target).map(|()| target.import.span.clone()),
        UnderCursor::Pattern(paths, index, base) => {
            pattern_hover::write(&mut page, paths, index, &base);
            Some(paths.patterns[index].span.clone())
        }
        UnderCursor::PathsKey(paths) => page.file().map(|()| paths.key.clone()),
        UnderCursor::Top(span) => page.file().map(|()| span),
        UnderCursor::Exclude(exclude) => page.exclude(&exclude.path).map(|()| exclude.span),
        UnderCursor::Path(..) => None,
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
        let name = self.document.project.show(path);
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || "/.- ".contains(c));
        format!("[{}]({})", if is_plain { name } else { code(name) }, (self.address)(path))
    }

    fn file(&mut self) -> Option<()> {
        let description = describe::describe(self.document)?;
        self.add(format!("**{}** · {}", description.when, describe::own_cost(self.document)?));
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

    fn import(&mut self, target: &Target) -> Option<()> {
        let document = self.document;
        let Some((path, node)) = &target.found else {
            unresolved_import::named_file(document, &target.import).filter(|_| !target.import.is_quoted)?;
            let wanted = document.project.environment.locate(document.folder(), &target.import.path)?;
            self.add(format!("**Does not load**: {} does not exist.", document.name(&wanted)));
            return Some(());
        };
        (node.kind != NodeKind::Folder || target.import.path.contains('/')).then_some(())?;
        let link = self.link(path);
        match document.model.import_outcome(&document.real, target) {
            Some(Ok(visit)) => {
                self.add(format!("{link} · {}", describe::cost(document, visit)));
                let is_own =
                    visit.via.as_ref().is_some_and(|(by, span)| **by == *document.real && *span == target.import.span);
                let aside = if is_own { "" } else { " It loads another way, so this import adds nothing." };
                let whole =
                    if target.import.fragment.is_some() { " The whole file loads, not only the section." } else { "" };
                self.add(format!("**Loads {}.**{aside}{whole}", describe::when(document, visit)));
            }
            Some(Err(skip)) => {
                self.add(format!("{link}\n\n**Does not load.** {}", why_not(&document.model.loader, skip).1))
            }
            None => self.add(format!("{link}\n\n**Does not load** from here, because this file does not.")),
        }
        self.add(preview(document, path, node, target.import.fragment.as_ref()).unwrap_or_default());
        Some(())
    }

    fn exclude(&mut self, pattern: &str) -> Option<()> {
        let excludes = Excludes::new(&self.document.project.tree, [pattern]);
        let visits = self
            .document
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
        let is_void = !self.document.settings()?.faults.is_empty();
        self.add(if is_void { "This file is not valid, so none of it is in effect." } else { "" });
        Some(())
    }
}

fn preview(document: &Document<'_>, path: &Path, node: &Node, fragment: Option<&Span>) -> Option<String> {
    let may_show = document.model.may_show(&node.real, &document.real) && !secrets::is_secret(path);
    let source = (may_show && crate::release::is_loaded_type(paths::name(path)))
        .then(|| document.project.tree.read(node).ok())??;
    let (text, markdown) = (source.text.as_str(), source.markdown());
    let heading = fragment.and_then(|it| markdown.heading_named(text, &document.text()[it.clone()]));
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

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::Fixture;

    fn check(text: &str, expected: expect_test::Expect) {
        let hover =
            Fixture::new(text).at_cursor(|document, offset| super::hover(document, offset, &|_| "…".to_owned()));
        expected.assert_eq(&hover.flatten().map(|(_, text)| text).unwrap_or_default());
    }

    #[test]
    fn patterns() {
        check(
            r#"
//- .claude/rules/a.md
---
paths: "sr$0c/**"
---
Text.
//- src/a.ts
Text.
//- src/b/c.ts
Text.
//- src/a.test.ts
Text.
//- pkg/src/d.ts
Text.
"#,
            expect![[r#"
                `src/**` matches **4 files**

                It also matches `pkg/src/`; write `/src/**` for the top one only.

                - [pkg/src/d.ts](…)
                - [src/a.test.ts](…)
                - [src/a.ts](…)
                - [src/b/c.ts](…)"#]],
        );
        check(
            r#"
//- .claude/rules/a.md
---
paths: "/src/$0*"
---
Text.
//- src/a.ts
Text.
//- src/b/c.ts
Text.
//- src/a.test.ts
Text.
//- pkg/src/d.ts
Text.
"#,
            expect![[r#"
                `/src/*` matches **3 files**

                It matches the folders in `/src/` too, and so every file below them.

                - [src/a.test.ts](…)
                - [src/a.ts](…)
                - [src/b/c.ts](…)"#]],
        );
        check(
            r#"
//- .claude/rules/a.md
---
paths: ["/src/**/*.ts", "!$0*.test.ts"]
---
Text.
//- src/a.ts
Text.
//- src/b/c.ts
Text.
//- src/a.test.ts
Text.
//- pkg/src/d.ts
Text.
"#,
            expect![[r#"
                `!*.test.ts` takes back **1 file**

                - [src/a.test.ts](…)"#]],
        );
        check(
            r#"
//- .claude/rules/a.md
---
paths: "./$0src"
---
Text.
//- src/a.ts
Text.
//- src/b/c.ts
Text.
//- src/a.test.ts
Text.
//- pkg/src/d.ts
Text.
"#,
            expect![[r#"
                `./src` matches **0 files**

                It matches nothing, because no path starts with `./`. Write `/src`."#]],
        );
        check(
            r#"
//- .claude/rules/a.md
---
paths: "dist/$0**"
---
Text.
//- .gitignore
dist
"#,
            expect![[r#"
                `dist/**` matches **0 files**

                Files that git ignores and files in submodules match too, and are not listed."#]],
        );
    }

    #[test]
    fn whole_files() {
        check(
            r"
//- .claude/rules/a.md
---
pa$0ths: [/src/b, pkg]
---
Text.
//- src/a.ts
Text.
//- src/b/c.ts
Text.
//- src/a.test.ts
Text.
//- pkg/src/d.ts
Text.
",
            expect![[r#"
                **Loads when Claude reads a matching file** · 1 line, ~2 tokens

                It applies to 2 files:

                - [pkg/src/d.ts](…)
                - [src/b/c.ts](…)"#]],
        );
        check(
            r"
//- CLAUDE.md
# Sh$0op
@a.md
//- a.md
Text.
",
            expect![[r#"
                **Loads always, at launch** · 2 lines, ~4 tokens; with 1 import, 3 lines, ~6 tokens

                It applies to every file."#]],
        );
        check(
            r"
//- pkg/CLAUDE.md
$0Text.
//- src/a.ts
Text.
//- src/b/c.ts
Text.
//- src/a.test.ts
Text.
//- pkg/src/d.ts
Text.
",
            expect![[r#"
                **Loads when Claude reads a file in `pkg/`** · 1 line, ~2 tokens

                It applies to 2 files:

                - [pkg/CLAUDE.md](…)
                - [pkg/src/d.ts](…)"#]],
        );
        check(
            r"
//- AGENTS.md
$0Text.
//- CLAUDE.md
Text.
",
            expect![[r#"
                **Does not load** · 1 line, ~2 tokens

                `CLAUDE.md` turns `AGENTS.md` off."#]],
        );
        check(
            r"
//- .claude/agent-memory/a/MEMORY.md
# Me$0mory

- One
",
            expect![[r#"
                **Memory: loads when its own agent or project starts** · 3 lines, ~5 tokens

                It uses 3 of 200 lines (1%) and 15 of 25,000 characters (0%)."#]],
        );
    }

    #[test]
    fn imports() {
        check(
            r"
//- CLAUDE.md
@a$0.md#two
//- a.md
# One
@b.md
# Two
```sh
make
```
//- b.md
Text.
",
            expect![[r#"
                [a.md](…) · 6 lines, ~9 tokens; with 1 import, 7 lines, ~11 tokens

                **Loads always, at launch.** The whole file loads, not only the section.

                ````markdown
                # Two
                ```sh
                make
                ```
                ````"#]],
        );
        check(
            r"
//- CLAUDE.md
@go$0ne.md
",
            expect!["**Does not load**: `gone.md` does not exist."],
        );
        check(
            r"
//- CLAUDE.md
@a$0.mdx
//- a.mdx
Text.
",
            expect![[r#"
                [a.mdx](…)

                **Does not load.** Claude Code does not load this type of file."#]],
        );
    }

    #[test]
    fn excludes() {
        check(
            r#"
//- .claude/settings.json
{ "claudeMdExcludes": ["**/o$0ld/**"] }
//- old/CLAUDE.md
Text.
//- old/.claude/rules/a.md
Text.
//- new/CLAUDE.md
Text.
"#,
            expect![[r#"
                `**/old/**` excludes **2 files**:

                - [old/.claude/rules/a.md](…)
                - [old/CLAUDE.md](…)"#]],
        );
    }

    #[test]
    #[cfg(unix)]
    fn no_secret_and_no_outside_text() {
        check(
            r"
//- CLAUDE.md
@.e$0nv
//- .env
KEY=1
",
            expect![[r#"
                [.env](…) · 1 line, ~2 tokens

                **Loads always, at launch.**"#]],
        );
        check(
            r"
//- CLAUDE.md
@a$0.md
//- a.md -> ../private.md
//- ../private.md
Hidden.
",
            expect![[r#"
                [a.md](…)

                **Does not load.** It is outside the working directory, and needs the user's approval."#]],
        );
    }

    #[test]
    fn names_stay_text() {
        check(
            r#"
//- .claude/rules/a.md
---
paths: "*.t$0s"
---
Text.
//- [x](command:y).ts
Text.
//- `a`*b*.ts
Text.
"#,
            expect![[r#"
                `*.ts` matches **2 files**

                - [`[x](command:y).ts`](…)
                - [`` `a`*b*.ts ``](…)"#]],
        );
    }

    #[test]
    fn nothing_elsewhere() {
        check(
            r"
//- CLAUDE.md
# Shop
Plain te$0xt
",
            expect![[""]],
        );
        check(
            r"
//- CLAUDE.md
# Shop
@Serv$0ice
",
            expect![[""]],
        );
        check(
            r"
//- README.md
# Ti$0tle
",
            expect![[""]],
        );
    }
}
