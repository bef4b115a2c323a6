//! The skills and subagents that settings and lists of tools name: `Skill(deploy)`, `Agent(reviewer)`, `skillOverrides`.

use super::limits::EXAMINED;
use super::references::{Form, Reference};
use super::settings::Json;
use super::{Span, trimmed};
use crate::release::SKILL_OVERRIDES_KEY;

/// `form` is [`Form::SkillRule`] or [`Form::SubagentRule`].
pub fn in_settings(text: &str, root: &Json, form: Form) -> Vec<Reference> {
    let lists = ["allow", "ask", "deny"].into_iter().filter_map(|list| root.at(["permissions", list]));
    let rules = lists.flat_map(Json::items).filter(|rule| rule.as_str().is_some());
    let mut references: Vec<Reference> =
        rules.flat_map(|rule| in_rule(text, rule.span.start + 1..rule.span.end - 1, form)).collect();
    if form == Form::SkillRule {
        for member in root.get(SKILL_OVERRIDES_KEY).into_iter().flat_map(Json::members) {
            references.push(Reference::plain(form, member.name_span.start + 1..member.name_span.end - 1, &member.name));
        }
    }
    references.truncate(EXAMINED);
    references
}

/// The names in one rule, such as `Skill(deploy *)` or `Agent(worker, reviewer)`.
pub fn in_rule(text: &str, rule: Span, form: Form) -> Vec<Reference> {
    let tools: &[&str] = if form == Form::SkillRule { &["Skill"] } else { &["Agent", "Task"] };
    let Some((tool, names)) = text[rule.clone()].strip_suffix(')').and_then(|it| it.split_once('(')) else {
        return Vec::new();
    };
    if !tools.contains(&tool) {
        return Vec::new();
    }
    let mut references = Vec::new();
    let mut start = rule.start + tool.len() + 1;
    for piece in names.split(',') {
        let name = piece.strip_suffix(" *").or_else(|| piece.strip_suffix(":*")).unwrap_or(piece);
        let span = trimmed(text, start..start + name.len());
        references.push(Reference::plain(form, span.clone(), &text[span]));
        start += piece.len() + 1;
    }
    references
}
