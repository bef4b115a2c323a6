use crate::checks::{Check, Finding};
use crate::model::{Document, DocumentKind};
use crate::project::Level;
use crate::release::LISTING_FRACTION_KEY;
use crate::text::wording::{count, grouped};

pub const CHECK: Check = Check {
    code: "listing-over-budget",
    level: Level::Info,
    summary: "The listing of skills and commands is over its budget, so some lose their descriptions.",
    why: "Claude chooses a skill by its description. The listing has 30,000 characters with a 1M context window and 8,000 \
          with 200K (`context-window`), of which built-in skills take about 6,300. The user's skills draw on the rest \
          first, then the project's, then commands. It is reported once, on the project's first file to lose its description.",
    bad: "//- .claude/settings.json\n{ \"skillListingBudgetFraction\": 0.002 }\n\
          //- .claude/skills/deploy/SKILL.md\n---\ndescription: Deploys the app.\n---\n",
    good: "//- .claude/skills/deploy/SKILL.md\n---\ndescription: Deploys the app.\n---\n",
    kinds: &[DocumentKind::Skill, DocumentKind::Command],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    finding(document).into_iter().collect()
}

fn finding(document: &Document<'_>) -> Option<Finding> {
    let listing = document.model.listing();
    let first = listing
        .over_budget()
        .find(|entry| document.project.contains(&entry.offer.real))?;
    if first.offer.real.as_os_str() != document.path.as_os_str() {
        return None;
    }
    let losers = match listing.over_budget().count() - 1 {
        0 => format!("this {}", first.offer.kind.noun()),
        others => format!(
            "this {} and {}",
            first.offer.kind.noun(),
            count(others, "other")
        ),
    };
    let message = format!(
        "The listing of skills needs {} characters and has {}, so Claude sees only the name of {losers}. Shorten \
         descriptions, set `disable-model-invocation` where only people invoke one, or raise `{LISTING_FRACTION_KEY}`.",
        grouped(listing.wanted),
        grouped(listing.budget)
    );
    let key = document
        .frontmatter()
        .and_then(|it| it.field("description"))
        .map(|field| field.key_span.clone());
    Some(Finding::new(
        key.unwrap_or_else(|| document.first_line()),
        message,
    ))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn once_on_the_first_that_loses_its_description() {
        let description = "word ".repeat(200);
        let skill = |name| {
            format!("//- .claude/skills/{name}/SKILL.md\n---\ndescription: {description}\n---\n")
        };
        let skills = ["a", "b", "C"].map(skill).concat();
        check(&skills, expect![""]);
        check(
            &format!("//- .claude-md-lsp.toml\ncontext-window = \"200k\"\n{skills}"),
            expect![[r#"
                .claude/skills/b/SKILL.md:2 «description» info[listing-over-budget]: The listing of skills needs 9,329 characters and has 8,000, so Claude sees only the name of this skill and 1 other. Shorten descriptions, set `disable-model-invocation` where only people invoke one, or raise `skillListingBudgetFraction`.
            "#]],
        );
    }
}
