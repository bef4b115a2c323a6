use crate::checks::{Check, Finding};
use crate::loader::document::Document;
use crate::loader::kind::DocumentKind;
use crate::syntax::{Span, wording};
use crate::workspace::config::{Config, Level};

pub const CHECK: Check = Check {
    code: "invalid-config",
    level: Level::Error,
    summary: "`.claude-md-lsp.toml` cannot be read, or names an unknown key, level or code.",
    why: "The editor goes on with the defaults. `check` stops with exit status 2, so that CI does not pass on the wrong settings.",
    bad: "//- .claude-md-lsp.toml\n[checks]\nstale-paths = \"warning\"\n",
    good: "//- .claude-md-lsp.toml\n[checks]\nstale-path = \"warning\"\n",
    kinds: &[DocumentKind::Config],
    reads: &[],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let found = fault(&document.project.config).filter(|_| document.kind == DocumentKind::Config);
    found
        .map(|(span, message)| {
            Finding::new(if document.text().get(span.clone()).is_some() { span } else { 0..0 }, message)
        })
        .into_iter()
        .collect()
}

pub fn fault(config: &Config) -> Option<(Span, String)> {
    let unreadable = config.error.as_ref().map(|(span, reason)| {
        (span.clone(), format!("The configuration is not usable: {}.", wording::printable(reason)))
    });
    unreadable.or_else(|| {
        config
            .codes()
            .find(|(_, code)| crate::checks::find(code).is_none())
            .map(|(span, code)| (span, crate::checks::unknown(code)))
    })
}
