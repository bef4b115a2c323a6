use crate::checks::growth::Growth;
use crate::checks::{Check, Finding, is_passed_over};
use crate::model::{Document, DocumentKind};
use crate::project::Level;
use crate::text::wording::{self, grouped};

pub const CHECK: Check = Check {
    code: "context-growth",
    level: Level::Error,
    summary: "With `--since` or `--staged`: the change adds more than `max-growth-tokens` to what loads at launch.",
    why: "A file that is over its limit already can grow without a new finding. This gate is on the change itself. \
          `max-growth-tokens` has no default. What a change takes away counts against what it adds, and the finding \
          stands at the top of the file that adds most. A merge that is being committed is not judged.",
    bad: "//- .claude-md-lsp.toml\nmax-growth-tokens = 5\n//- .claude/rules/db.md (not yet committed)\n\
          Never edit a migration that has shipped.\n//- db/a.sql\n",
    good: "//- .claude-md-lsp.toml\nmax-growth-tokens = 5\n//- .claude/rules/db.md (not yet committed)\n\
           ---\npaths: \"db/**\"\n---\nNever edit a migration that has shipped.\n//- db/a.sql\n",
    kinds: &[
        DocumentKind::Instructions,
        DocumentKind::ImportedProse,
        DocumentKind::ImportedCode,
        DocumentKind::Skill,
        DocumentKind::Command,
        DocumentKind::Subagent,
    ],
    run,
};

const MOST_LISTED: usize = 4;

fn run(document: &Document<'_>) -> Vec<Finding> {
    let Some(most) = document.project.config.max_growth_tokens else {
        return Vec::new();
    };
    let growth = Growth::of(document.model);
    let added = growth.after.saturating_sub(growth.before);
    let mut files = growth.files.iter().map(|(file, _)| file.as_path());
    if added <= most || files.find(|it| !is_passed_over(document.model, it)) != Some(document.path)
    {
        return Vec::new();
    }
    let shares = growth
        .files
        .iter()
        .map(|(file, tokens)| format!("{} from {}", grouped(*tokens), document.name(file)));
    let message = format!(
        "This change adds about {} tokens at launch, over the limit of {}: {}. Scope the new text with `paths`, or move it to a skill.",
        grouped(added),
        grouped(most),
        wording::list(shares, MOST_LISTED)
    );
    vec![Finding::new(document.first_line(), message)]
}
