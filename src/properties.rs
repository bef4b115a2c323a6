//! What must hold for any input. The property tests below and the targets in `fuzz/` both run these.

use std::sync::Arc;

use crate::files::{FileCache, Tree};
use crate::glob::{self, Matcher};
use crate::model::instructions::excludes::{self, Excludes};
use crate::project::config::{self, Config};
use crate::syntax::frontmatter::paths::Pattern;
use crate::syntax::references::Syntax;
use crate::syntax::settings::SettingsFile;
use crate::syntax::{self, Json, Markdown, suppressions};
use crate::text::Span;

#[track_caller]
fn assert_inside<'a>(text: &str, spans: impl IntoIterator<Item = &'a Span>) {
    for span in spans {
        assert!(
            text.get(span.clone()).is_some(),
            "{span:?} is not a piece of {text:?}"
        );
    }
}

/// Every span is a piece of the text, and every import starts with an `@`.
pub fn markdown(text: &str) {
    let facts = Markdown::parse(text);
    for spans in [
        &facts.links,
        &facts.code_spans,
        &facts.code_blocks,
        &facts.comments,
        &facts.blocks,
    ] {
        assert_inside(text, spans);
    }
    assert_inside(
        text,
        facts
            .headings
            .iter()
            .flat_map(|it| [&it.title, &it.span, &it.section]),
    );
    assert_inside(
        text,
        facts
            .definitions
            .iter()
            .flat_map(|it| [&it.span, &it.destination])
            .chain(&facts.images),
    );
    assert_inside(
        text,
        crate::intent::statements::find(text, &facts.paragraphs)
            .iter()
            .map(|it| &it.span),
    );
    assert_inside(text, facts.mentions.iter().map(|it| &it.span));
    for import in &facts.imports {
        assert_inside(
            text,
            import.fragment.iter().chain([&import.span, &import.word()]),
        );
        assert!(
            text[import.span.clone()].starts_with('@'),
            "{import:?} in {text:?}"
        );
    }
    assert_eq!(
        facts.content.text(text).is_empty(),
        facts.content.size.lines == 0,
        "{text:?}"
    );
    let prescan = syntax::Source::new(text.to_owned()).prescan();
    assert_eq!(prescan.is_empty, facts.content.is_empty(), "{text:?}");
    assert_eq!(
        prescan.has_scope,
        facts
            .frontmatter
            .as_ref()
            .is_some_and(|it| it.scope().is_some()),
        "{text:?}"
    );
    assert!(prescan.may_import || facts.imports.is_empty(), "{text:?}");
    references(text, Syntax::Markdown);
    assert_inside(text, &facts.content.first_line_over(text, 2, 20));
    assert!(!suppressions::lookup(text, &facts)("a", 0) || text.contains(suppressions::MARKER));
    for paths in facts
        .frontmatter
        .iter()
        .flat_map(|it| it.paths.iter().chain(&it.foreign))
    {
        assert_inside(
            text,
            paths
                .dropped
                .iter()
                .map(|(span, _)| span)
                .chain([&paths.key, &paths.value]),
        );
        for pattern in &paths.patterns {
            assert_inside(text, [&pattern.span, &pattern.string]);
            assert_inside(
                text,
                pattern.rewrite(text, "*").as_ref().map(|edit| &edit.span),
            );
        }
    }
}

/// The same, for text that stands between the fences.
pub fn frontmatter(yaml: &str) {
    markdown(&format!("---\n{yaml}\n---\nText.\n"));
}

fn references(text: &str, syntax: Syntax) {
    for reference in &syntax::Source::new(text.to_owned()).references(syntax).0 {
        assert_inside(
            text,
            reference
                .fragment
                .iter()
                .chain([&reference.span, &reference.whole]),
        );
    }
}

/// Every span of a settings file is a piece of the text, those of its hooks' scripts too.
pub fn settings(text: &str) {
    fn visit(text: &str, json: &Json) {
        assert_inside(
            text,
            json.members()
                .iter()
                .map(|it| &it.name_span)
                .chain([&json.span]),
        );
        for script in json
            .as_str()
            .into_iter()
            .flat_map(syntax::shell::scripts::find)
        {
            assert_inside(text, [&json.span_of(text, script.span)]);
        }
        for (expansion, _) in json
            .as_str()
            .into_iter()
            .flat_map(crate::syntax::shell::variables::expansions)
        {
            assert_inside(text, [&json.span_of(text, expansion.span)]);
        }
        let values = json.members().iter().map(|member| &member.value);
        for child in json.items().iter().chain(values) {
            visit(text, child);
        }
    }
    references(text, Syntax::Settings);
    if let Some(root) = &SettingsFile::parse(text).root {
        visit(text, root);
    }
}

/// An error points into the configuration, and an edit of it can be applied.
pub fn configuration(text: &str) {
    assert_inside(
        text,
        Config::parse(text).error.as_ref().map(|(span, _)| span),
    );
    if let Some(edit) = config::allow_edit(text, "a.md", "broken-link") {
        assert!(crate::text::apply(text, &[edit]).is_some(), "{text:?}");
    }
}

/// A pattern on the first line and a path on the second. What matches a folder matches all below it, and an escaped
/// path matches itself.
pub fn patterns(text: &str) {
    let (text, path) = text.split_once('\n').unwrap_or((text, "src/a.ts"));
    let matcher = Matcher::new([&Pattern::detached(text)]);
    assert!(matcher.matches(&format!("{path}/a")) || !matcher.state_in(path).is_all);
    let is_path = path.len() < 1000
        && path
            .split('/')
            .all(|name| !name.is_empty() && name.trim() == name);
    if is_path && let Some(escaped) = glob::escape(path) {
        assert!(
            Matcher::new([&Pattern::detached(&escaped)]).matches(path),
            "{escaped:?} misses {path:?}"
        );
    }
    // An absolute exclude would look at the disk.
    if !text.trim_start_matches(['!', '.']).starts_with(['/', '\\']) {
        let is_excluded = Excludes::new(&Tree::new(Arc::new(FileCache::of_disk(None))), [text])
            .matches("/".as_ref());
        assert!(
            !is_excluded
                || text.contains(['*', '?', '[', '{', '('])
                || excludes::can_match_absolute(text)
        );
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fixture::{Fixture, seeded};
    use crate::model::PatternSearch;

    /// Text made of these pieces, which `·` separates.
    fn made_of(pieces: &'static str, most: usize) -> impl Strategy<Value = String> {
        prop::collection::vec(
            prop::sample::select(Vec::from_iter(pieces.split('·'))),
            0..most,
        )
        .prop_map(|it| it.concat())
    }

    const MARKDOWN: &str = "@·@a.md·./한·#· ·  ·\t·\n·\n\n·- ·> ·# ·`·```·*·**·[·](·)·<a_b>·<!--·-->·\\·.·😀·&amp;·===";
    const YAML: &str =
        "paths:·globs: · ·\t·\n·\r\n·\n  - ·\"·'·[·]·{·}·,·**/*.ts·한·&a ·*a·!·|·>·#·: ·\\·7";
    const JSON: &str = "{·}·[·]·\"·\"a\":·,·\"bash ./한.sh\"·\"\\u00e9 \\\"$CLAUDE_PROJECT_DIR\\\"/a.sh\"·//·\n·1·\u{feff}";
    const TOML: &str =
        "[allow]·allow·[checks]·exclude·\"a.md\"· = ·[·]·{·}·\"[\"·\"한\"·.·\n·\r\n·#·1·\u{feff}";

    fn paths_in_a_tree() -> impl Strategy<Value = String> {
        "((a|b|ab|A|a\\.ts)/){0,3}(x|b\\.ts|B\\.TS|ab\\.md)"
    }

    /// Only the syntax in which Claude Code and git agree.
    fn plain_patterns() -> impl Strategy<Value = Vec<String>> {
        let name = "(a|b|ab|x|\\*|\\?|a\\*|\\*\\.ts|\\[ab\\]|\\*b\\.\\*)";
        let glob =
            prop::string::string_regex(&format!("!?/?(({name}|\\*\\*)/){{0,2}}{name}/?")).unwrap();
        prop::collection::vec(glob.prop_map(|it| it.replace("**/**/", "**/")), 1..4)
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn the_parsers_keep_their_spans_inside_the_text(
            body in made_of(MARKDOWN, 30), yaml in made_of(YAML, 16), json in made_of(JSON, 12), toml in made_of(TOML, 10),
        ) {
            markdown(&body);
            markdown(&format!("\u{feff}{}", body.replace('\n', "\r")));
            frontmatter(&yaml);
            settings(&json);
            configuration(&toml);
        }

        #[test]
        fn line_ends_change_no_import_and_no_size(body in made_of(MARKDOWN, 30)) {
            let read = |text: &str| {
                let facts = Markdown::parse(text);
                (facts.imports.into_iter().map(|it| it.path).collect::<Vec<_>>(), facts.content.size)
            };
            prop_assert_eq!(read(&body), read(&body.replace('\n', "\r\n")));
        }

        #[test]
        fn any_pattern_compiles(text in made_of("a·É·/·*·**·?·[·]·-·{·}·,·!·\\· ·#·(·|·)·\n", 14)) {
            patterns(&text);
        }

        #[test]
        fn plain_patterns_match_as_in_git(globs in plain_patterns(), path in paths_in_a_tree()) {
            let git = crate::git::ignore::compile(globs.iter().map(String::as_str));
            let lower = path.to_lowercase();
            let folders = lower.match_indices('/').map(|(at, _)| (&lower[..at], true));
            let expected = folders.chain([(&*lower, false)]).any(|(it, is_folder)| git.matched(it, is_folder).is_ignore());
            prop_assert_eq!(Matcher::from_globs(globs.iter().map(String::as_str)).matches(&path), expected);
        }
    }

    proptest! {
            #![proptest_config(seeded(200))]

            #[test]
            fn the_index_finds_what_matching_each_file_does(
                globs in plain_patterns(), files in prop::collection::btree_set(paths_in_a_tree(), 20),
            ) {
                let fixture = Fixture::new(&files.iter().map(|file| format!("//- {file}\n")).collect::<String>());
                let project = fixture.model.project();
    let globs = Vec::from_iter(globs.iter().map(|it| Pattern::detached(it)));
                let search = PatternSearch::for_patterns(project, &project.root, &globs).unwrap();
                let all = PatternSearch::for_text(project, &project.root, "*").unwrap().first(usize::MAX);
                let expected: Vec<_> = all.into_iter().filter(|it| search.matcher.matches(&fixture.show(it))).collect();
                prop_assert_eq!((search.count(), search.first(usize::MAX)), (expected.len(), expected));
            }
        }
}
