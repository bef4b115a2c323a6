//! `context --sections` as text.

use super::tree::figures;
use super::{BOLD, DIM};
use crate::report::sections::RankedSection;
use crate::syntax::Size;
use crate::text::wording::{self, count, printable};

pub fn text(sections: &[RankedSection]) -> String {
    let Some(heaviest) = sections.first() else {
        return format!("{BOLD}At launch{BOLD:#}: nothing\n");
    };
    let total = wording::tokens(sections.iter().map(|section| section.tokens).sum());
    let mut output = format!(
        "{BOLD}At launch{BOLD:#}: {}, {total}, without the listing of skills\n",
        count(sections.len(), "section")
    );
    for section in sections {
        let figures = figures(
            Size {
                lines: section.lines,
                tokens: section.tokens,
            },
            heaviest.tokens,
        );
        let heading = section
            .heading
            .as_deref()
            .map(|it| format!("  {}", printable(it)))
            .unwrap_or_default();
        output += &format!(
            "{figures}  {}:{}{heading}\n",
            printable(&section.path),
            section.line
        );
        if let Some(best) = section.moves.first() {
            output += &format!("{:16}{DIM}└ {}{DIM:#}\n", "", best.title);
        }
    }
    let saved: usize = sections
        .iter()
        .filter_map(|section| section.moves.first())
        .map(|best| best.saved_tokens)
        .sum();
    if saved > 0 {
        output += &format!(
            "\nThese moves would save {}, if each section is only about that folder. Make one with `extract`, or on its heading in the editor.\n",
            wording::tokens(saved)
        );
    }
    output
}
