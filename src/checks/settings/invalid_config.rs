use crate::checks::{Check, Finding, config};
use crate::model::{Document, DocumentKind};
use crate::project::Level;

pub const CHECK: Check = Check {
    code: "invalid-config",
    level: Level::Error,
    summary: "`.claude-md-lsp.toml` cannot be read, or names an unknown key, level or code.",
    why: "The editor goes on with the defaults. `check` stops with exit status 2, so that CI does not pass on the wrong settings.",
    bad: "//- .claude-md-lsp.toml\n[checks]\nstale-paths = \"warning\"\n",
    good: "//- .claude-md-lsp.toml\n[checks]\nstale-path = \"warning\"\n",
    kinds: &[DocumentKind::Config],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    // A configuration that an instruction file imports is checked as that import.
    if document.kind != DocumentKind::Config {
        return Vec::new();
    }
    let Some((span, message)) = config::fault(&document.project.config) else {
        return Vec::new();
    };
    let is_in_text = document.text().get(span.clone()).is_some();
    vec![Finding::new(if is_in_text { span } else { 0..0 }, message)]
}
