//! What makes `.claude-md-lsp.toml` unusable. It is judged here because only this layer knows the diagnostic codes.

use crate::project::config::Config;
use crate::text::{Span, wording};

/// Where the first fault is, and a sentence about it.
pub fn fault(config: &Config) -> Option<(Span, String)> {
    if let Some((span, reason)) = &config.error {
        return Some((
            span.clone(),
            format!(
                "The configuration is not usable: {}.",
                wording::printable(reason)
            ),
        ));
    }
    let (span, code) = config
        .codes()
        .find(|(_, code)| super::find(code).is_none())?;
    Some((span, super::unknown(code)))
}
