//! What loads at launch, cut into sections that do not overlap, each with Extract's ways to stop paying for it.
//! Its JSON is part of the interface.

use std::cmp::Reverse;

use serde::Serialize;

use crate::model::{Document, EntryPoint, Model, Visit};
use crate::refactor::extract::{self, ChoiceKind, ExtractChoice, Section};
use crate::syntax::Size;
use crate::text::lines::LineIndex;
use crate::text::{Span, trimmed};

/// A file with more headings than this is listed as one section.
const MOST_HEADINGS: usize = 1000;

#[derive(Serialize)]
pub struct RankedSection {
    /// From the root.
    pub path: String,
    /// The absolute path, for an editor to open.
    pub file: String,
    pub line: usize,
    /// `None` for a whole file, and for what stands before its first heading.
    pub heading: Option<String>,
    pub lines: usize,
    pub tokens: usize,
    /// The best first.
    pub moves: Vec<Move>,
}

#[derive(Serialize)]
pub struct Move {
    /// That of the code action.
    pub title: String,
    pub kind: ChoiceKind,
    pub to: String,
    pub patterns: Vec<String>,
    pub files: Option<usize>,
    pub saved_tokens: usize,
}

/// The heaviest first.
pub fn ranked(model: &Model) -> Vec<RankedSection> {
    let loading = model.launch().iter().filter(|visit| visit.loads());
    let mut sections: Vec<RankedSection> =
        loading.flat_map(|visit| of_file(model, visit)).collect();
    sections.sort_by_key(|section| Reverse(section.tokens));
    sections
}

fn of_file(model: &Model, visit: &Visit) -> Vec<RankedSection> {
    let row = |line: usize, heading: Option<&str>, size: Size, moves: Vec<Move>| RankedSection {
        path: model.project().show(&visit.real),
        file: super::context::native(&visit.real),
        line,
        heading: heading.map(str::to_owned),
        lines: size.lines,
        tokens: size.tokens,
        moves,
    };
    let whole_file = || vec![row(1, None, visit.size(), Vec::new())];
    let Some(document) = Document::open(model, &visit.real) else {
        return whole_file();
    };
    let Some(markdown) = document.prose() else {
        return whole_file();
    };
    // Only the start of the memory index may load.
    if visit.entry == EntryPoint::Memory || !(1..=MOST_HEADINGS).contains(&markdown.headings.len())
    {
        return whole_file();
    }

    let text = document.text();
    let index = LineIndex::new(document.text());
    let size = |span: Span| markdown.content.size_within(text, &span);
    let mut rows = Vec::new();
    let preamble = markdown.body_start()..markdown.headings[0].section.start;
    if size(preamble.clone()).tokens > 0 {
        let (line, _) = index.line_and_column(trimmed(text, preamble.clone()).start);
        rows.push(row(line, None, size(preamble), Vec::new()));
    }
    let all: Vec<(Section<'_>, Vec<ExtractChoice>)> = Section::all(&document)
        .map(|it| (it, extract::for_common_folder(&it)))
        .collect();
    let mut done = 0;
    for (at, (section, choices)) in all.iter().enumerate() {
        if section.extent().start < done {
            continue;
        }
        let has_movable_part = all[at + 1..]
            .iter()
            .zip(&section.headings()[1..])
            .any(|((_, it), _)| !it.is_empty());
        let is_split = choices.is_empty() && (has_movable_part || is_title(section));
        let first_part = section.headings().get(1).filter(|_| is_split);
        done = first_part.map_or(section.extent().end, |part| part.section.start);
        let (line, _) = index.line_and_column(section.heading.span.start);
        let moves = choices
            .iter()
            .map(|choice| as_move(section, choice))
            .collect();
        rows.push(row(
            line,
            Some(section.title()),
            size(section.extent().start..done),
            moves,
        ));
    }
    rows
}

fn is_title(section: &Section<'_>) -> bool {
    section.heading.level == 1 || section.is_whole_file()
}

fn as_move(section: &Section<'_>, choice: &ExtractChoice) -> Move {
    Move {
        title: choice.title(section),
        kind: choice.kind,
        to: section.document.project.show(&choice.to),
        patterns: choice.patterns.clone(),
        files: choice.files,
        saved_tokens: choice.saved,
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::Fixture;

    #[test]
    fn sections_do_not_overlap_and_split_only_for_a_move() {
        let fixture = Fixture::new(
            "//- CLAUDE.md\n@notes.md @a.ts\n# Shop\n\n## Style\n\nShort.\n\n### Names\n\nLong ones, and never a single letter.\n\n\
             ## Parts\n\nTwo.\n\n### API (`api/`)\n\nKeep `api/a.ts` and `api/b.ts` small.\n\n### Rest\n\nAsk.\n\
             //- notes.md\nNo headings.\n//- a.ts\n# no heading\n//- api/a.ts\n//- api/b.ts\n//- api/CLAUDE.md\n# Nested\nLater.\n\
             //- ~/.claude/CLAUDE.md\n# Mine\n\nHi.\n\n## API (`api/`)\n\nMine alone.\n",
        );
        let mut output = String::new();
        for it in super::ranked(&fixture.model) {
            let moves: Vec<&str> = it.moves.iter().map(|it| it.to.as_str()).collect();
            output += &format!(
                "{} {}:{} {:?} {moves:?}\n",
                it.tokens, it.path, it.line, it.heading
            );
        }
        expect![[r#"
            59 CLAUDE.md:2 Some("Shop") [".claude/rules/shop.md", "api/CLAUDE.md"]
            11 ~/.claude/CLAUDE.md:5 Some("API (`api/`)") []
            6 CLAUDE.md:1 None []
            5 ~/.claude/CLAUDE.md:1 Some("Mine") []
            5 notes.md:1 None []
            5 a.ts:1 None []
        "#]]
        .assert_eq(&output);
    }
}
