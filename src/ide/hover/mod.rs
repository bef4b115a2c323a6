//! Hovers, as Markdown. Users' text is in code spans, in a fence, or escaped.

mod exclude;
mod import;
mod offer;
mod page;
mod pattern;

use self::page::{Address, MOST_LISTED, Page};
use super::cursor::{self, UnderCursor};
use super::describe;
use crate::model::Document;
use crate::text::Span;
use crate::text::wording::count;

/// The span that the hover is about, and its text.
pub fn hover(
    document: &Document<'_>,
    offset: usize,
    address: Address<'_>,
) -> Option<(Span, String)> {
    let mut page = Page::new(document, address);
    let span = match cursor::at(document, offset)? {
        UnderCursor::Import(target) => {
            import::write(&mut page, target);
            target.import.span.clone()
        }
        UnderCursor::Pattern(paths, index, base) => {
            pattern::write(&mut page, paths, index, &base);
            paths.patterns[index].span.clone()
        }
        UnderCursor::PathsKey(paths) => {
            write_file(&mut page);
            paths.key.clone()
        }
        UnderCursor::Top(span) | UnderCursor::OwnName(span) => {
            write_file(&mut page);
            span
        }
        UnderCursor::Exclude(reference) => {
            exclude::write(&mut page, &reference.path);
            reference.span.clone()
        }
        UnderCursor::Key(field) => {
            offer::write_key(&mut page, field);
            field.key_span.clone()
        }
        UnderCursor::Argument(argument) => {
            offer::write_argument(&mut page, argument.index);
            argument.span
        }
        UnderCursor::Path(reference, path) => {
            offer::write_reference(&mut page, reference, &path);
            reference.whole.clone()
        }
        UnderCursor::Command(_) => return None,
    };
    Some((span, page.finish()?))
}

fn write_file(page: &mut Page<'_>) {
    let Some(description) = describe::describe(page.document) else {
        return;
    };
    let Some(cost) = describe::own_cost(page.document) else {
        return;
    };
    if page.document.visit.is_some() || !page.document.is_offer() {
        page.add(format!("**{}** · {cost}", description.when));
        page.add(description.details.join(" "));
    }
    if let Some(offer) = page.document.offer() {
        offer::write(page, offer);
    }
    let Some(files) = description.files else {
        return;
    };
    let total = files.count();
    page.add(match total {
        0 => "It applies to no file that git does not ignore.".to_owned(),
        _ => format!("It applies to {}:", count(total, "file")),
    });
    page.add_files(&files.first(MOST_LISTED), total);
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::Fixture;

    fn check(text: &str, expected: expect_test::Expect) {
        let hover = Fixture::new(text)
            .at_cursor(|document, offset| super::hover(document, offset, &|_| "…".to_owned()));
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
                **Loads always, at launch** · 2 lines, ~5 tokens; with 1 import, 3 lines, ~7 tokens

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
                **Memory: loads when its own agent or project starts** · 3 lines, ~6 tokens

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
                [a.md](…) · 6 lines, ~12 tokens; with 1 import, 7 lines, ~14 tokens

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
    #[cfg(unix)]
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
