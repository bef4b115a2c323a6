//! The explanation of each diagnostic, for `explain` and for `docs/diagnostics.md`.

use super::Check;

/// The files of an example, each with its heading and its text.
pub fn files(example: &str) -> impl Iterator<Item = (&str, &str)> {
    example
        .split("//- ")
        .skip(1)
        .map(|file| file.split_once('\n').unwrap_or((file, "")))
}

/// Markdown that also reads well in a terminal.
pub fn explain(check: &Check) -> String {
    let Check {
        code, summary, why, ..
    } = check;
    let level = check.level.name();
    let bad = show_example(check.bad);
    let good = show_example(check.good);
    format!("## {code}\n\nLevel: {level}. {summary}\n\n{why}\n\nBad:\n\n{bad}\nGood:\n\n{good}")
}

/// An indented code block, with a bar before the text of each file.
fn show_example(example: &str) -> String {
    let mut block = String::new();
    for (name, text) in files(example) {
        block += &format!("    {name}\n");
        for line in text.lines() {
            block += &format!("    │ {line}\n");
        }
    }
    block
}

#[cfg(test)]
mod tests {
    use crate::checks::CHECKS;
    use crate::checks::baseline::Baseline;
    use crate::fixture::Fixture;

    #[test]
    fn each_bad_example_has_its_fault_alone_and_each_good_one_has_none() {
        for check in CHECKS {
            let codes = |example: &str| {
                let is_off = check.level == crate::project::Level::Off;
                let config = if is_off {
                    format!(
                        "//- .claude-md-lsp.toml\nchecks.{} = \"hint\"\n",
                        check.code
                    )
                } else {
                    String::new()
                };
                let fixture = Fixture::new(&format!("{example}{config}"));
                if let Ok(baseline) = Baseline::since(fixture.model.project(), "HEAD") {
                    baseline.measure_growth(&fixture.model);
                }
                let reports = crate::checks::check_all(&fixture.model, |_| true);
                let mut codes: Vec<_> = reports
                    .iter()
                    .flat_map(|it| &it.diagnostics)
                    .map(|it| it.code)
                    .collect();
                codes.dedup();
                codes
            };
            assert_eq!(
                (codes(check.bad), codes(check.good)),
                (vec![check.code], vec![])
            );
        }
    }

    /// `UPDATE_EXPECT=1 cargo test` rewrites it.
    #[test]
    fn the_reference_is_current() {
        let row = |it: &&super::Check| {
            format!(
                "| [`{0}`](#{0}) | {1} | {2} |\n",
                it.code,
                it.level.name(),
                it.summary
            )
        };
        let page = format!(
            "# Diagnostics\n\n<!-- Generated from src/checks/ by `UPDATE_EXPECT=1 cargo test`. -->\n\n\
             [Configuration](usage.md#configuration) sets the level of each, or allows one in one place.\n\n\
             | Code | Level | Finds |\n|---|---|---|\n{}\n{}",
            CHECKS.iter().map(row).collect::<String>(),
            CHECKS
                .iter()
                .map(|it| super::explain(it))
                .collect::<Vec<_>>()
                .join("\n")
        );
        expect_test::expect_file!["../../docs/diagnostics.md"].assert_eq(&page);
    }
}
