//! What a permission rule names: `Read(./secrets/**)`, `Bash(./lint.sh:*)`, `Skill(deploy *)`, `Agent(worker, reviewer)`.

use crate::release::TOOLS_WITH_PATHS;
use crate::syntax::frontmatter::paths::split_at_commas;
use crate::syntax::limits::PATH_BYTES;
use crate::syntax::shell::scripts;
use crate::syntax::{Form, Reference, Role};
use crate::text::{Span, trimmed};

/// The tool, and what stands in the parentheses.
pub fn parts(rule: &str) -> Option<(&str, &str)> {
    rule.strip_suffix(')')?.split_once('(')
}

/// `locate` says where a span of the rule is written.
pub fn find(rule: &str, locate: impl Fn(Span) -> Span) -> Vec<Reference> {
    let Some((tool, inside)) = parts(rule).filter(|_| rule.len() <= PATH_BYTES) else {
        return Vec::new();
    };
    let start = tool.len() + 1;
    let in_parentheses = |span: Span| locate(start + span.start..start + span.end);
    let form = match tool {
        "Skill" => Form::SkillRule,
        "Agent" | "Task" => Form::SubagentRule,
        "Bash" => {
            let scripts = scripts::find(without_wildcard(inside)).into_iter();
            return scripts
                .map(|it| Reference {
                    role: Role::Permits,
                    ..it.reference(in_parentheses)
                })
                .collect();
        }
        _ if TOOLS_WITH_PATHS.contains(&tool) => {
            let pattern = Reference::new(Form::Permission, in_parentheses(0..inside.len()), inside);
            return vec![Reference {
                whole: locate(0..rule.len()),
                ..pattern
            }];
        }
        _ => return Vec::new(),
    };
    let name = |piece: Span| {
        let span = trimmed(
            inside,
            piece.start..piece.start + without_wildcard(&inside[piece]).len(),
        );
        Reference::new(form, in_parentheses(span.clone()), &inside[span])
    };
    split_at_commas(inside).into_iter().map(name).collect()
}

fn without_wildcard(text: &str) -> &str {
    [" *", ":*"]
        .iter()
        .find_map(|wildcard| text.strip_suffix(wildcard))
        .unwrap_or(text)
}
