//! Matchers that can match no tool's name. A name that we do not know may be a new tool's or a server's.

use regex_automata::meta::Regex;
use regex_syntax::ast::{self, Ast, ErrorKind};
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::checks::settings::hook_faults::respelled;
use crate::checks::{Finding, Fix, Goal};
use crate::model::Document;
use crate::model::OfferKind;
use crate::release::{BUILT_IN_SUBAGENTS, HOOK_TOOL_EVENTS, TOOLS};
use crate::syntax::Json;
use crate::syntax::limits::{EXAMINED, MATCHER_BYTES};
use crate::syntax::settings::SettingsFile;
use crate::text::Edit;
use crate::text::wording::code;

const SEPARATORS: [char; 2] = ['|', ','];
const LARGEST_AUTOMATON: usize = 100_000;

pub fn findings(document: &Document<'_>, settings: &SettingsFile) -> Vec<Finding> {
    let of_group = |(event, group): (&str, &Json)| match event {
        "SubagentStart" | "SubagentStop" => without_prefix(document, group.get("matcher")?),
        _ if HOOK_TOOL_EVENTS.contains(&event) => finding(document, group.get("matcher")?),
        _ => None,
    };
    settings
        .hook_groups()
        .take(EXAMINED)
        .filter_map(of_group)
        .collect()
}

/// A matcher that takes only the short names of its plugin's subagents [plugin-subagent-matcher].
fn without_prefix(document: &Document<'_>, json: &Json) -> Option<Finding> {
    let plugin = document.plugin()?;
    let matcher = json.as_str().filter(|it| it.len() <= MATCHER_BYTES)?;
    let offers = document
        .model
        .offers()
        .iter()
        .filter(|it| it.kind == OfferKind::Subagent && it.claude_folder == plugin.root);
    let own: Vec<&str> = offers.map(|it| it.name.as_str()).take(EXAMINED).collect();
    let takes = |known: &[&str]| match is_list(matcher) {
        true => names(matcher).any(|name| known.contains(&name)),
        false => parse(matcher).is_none_or(|it| matches_any(&it, known)),
    };
    if takes(&own) || takes(&BUILT_IN_SUBAGENTS) {
        return None;
    }
    let meant = own.iter().find(|name| {
        name.split_once(':')
            .is_some_and(|(_, short)| takes(&[short]))
    })?;
    let message = format!(
        "A matcher sees this plugin's subagent as {}, so these hooks never run for it.",
        code(meant)
    );
    Some(Finding::new(json.span.clone(), message))
}

fn finding(document: &Document<'_>, json: &Json) -> Option<Finding> {
    let matcher = json.as_str()?;
    if matcher.len() > MATCHER_BYTES || can_match(matcher) {
        return None;
    }
    let problem = format!(
        "{} matches no tool, so these hooks never run.",
        code(matcher)
    );
    let Some(meant) = in_right_case(matcher) else {
        let advice = "A matcher sees only the tool's name, such as `Edit|Write`. A hook's `if` can test the input.";
        return Some(Finding::new(
            json.span.clone(),
            format!("{problem} {advice}"),
        ));
    };
    let change = document.change(Edit::replace(
        json.span.clone(),
        respelled(document, &json.span, &meant),
    ));
    // Beside the right spelling, this one may be for another tool that reads the file.
    let mut matchers = document
        .hooks()?
        .hook_groups()
        .filter_map(|(_, group)| group.get("matcher")?.as_str());
    let fix = Fix::safe(format!("Write {}", code(&meant)), [change], Goal::Keeps)
        .safe_if(!matchers.any(|it| it == meant));
    Some(Finding::new(json.span.clone(), format!("{problem} Letter case counts.")).with([fix]))
}

/// [hook-matcher, hook-matcher-forms, hook-sound]
fn can_match(matcher: &str) -> bool {
    if ["", "*"].contains(&matcher) {
        return true;
    }
    if is_list(matcher) {
        return names(matcher)
            .any(|name| !name.contains(' ') && tool_in_any_case(name).is_none_or(|it| it == name));
    }
    // JavaScript has no flags inside an expression.
    if matcher.starts_with("(?i)") {
        return false;
    }
    match &ast::parse::Parser::new().parse(matcher) {
        Ok(Ast::Alternation(alternation)) => {
            let text = |part: &Ast| &matcher[part.span().start.offset..part.span().end.offset];
            alternation
                .asts
                .iter()
                .any(|part| alternative_can_match(text(part)))
        }
        Ok(_) => alternative_can_match(matcher),
        Err(error) => !is_error_in_javascript(error),
    }
}

fn is_list(matcher: &str) -> bool {
    matcher
        .bytes()
        .all(|byte| is_name_byte(byte) || b"|, ".contains(&byte))
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-".contains(&byte)
}

fn names(list: &str) -> impl Iterator<Item = &str> {
    list.split(SEPARATORS)
        .map(str::trim)
        .filter(|name| !name.is_empty())
}

fn tool_in_any_case(name: &str) -> Option<&'static str> {
    TOOLS
        .iter()
        .copied()
        .find(|tool| tool.eq_ignore_ascii_case(name))
}

/// `None` unless it is a list of known tools.
fn in_right_case(matcher: &str) -> Option<String> {
    if !is_list(matcher) {
        return None;
    }
    let mut mended = String::new();
    for part in matcher.split_inclusive(SEPARATORS) {
        let name = names(part).next()?;
        mended += &part.replace(name, tool_in_any_case(name)?);
    }
    Some(mended)
}

/// The parser also refuses some of what JavaScript takes, such as a lookahead.
fn is_error_in_javascript(error: &ast::Error) -> bool {
    match error.kind() {
        ErrorKind::GroupUnclosed | ErrorKind::GroupUnopened => !error.pattern().contains('['),
        ErrorKind::RepetitionMissing => {
            error.pattern()[error.span().start.offset..].starts_with(['*', '+', '?'])
        }
        _ => false,
    }
}

fn alternative_can_match(expression: &str) -> bool {
    let Some(parsed) = parse(expression) else {
        return true;
    };
    if matches_any(&parsed, TOOLS) {
        return true;
    }
    let is_anchored = expression.starts_with('^') && expression.ends_with('$');
    let is_miscased = is_anchored
        && parse(&format!("(?i){expression}")).is_some_and(|it| matches_any(&it, TOOLS));
    fits_in_name(&parsed) && !is_miscased && !tests_input(expression.trim_start_matches('^'))
}

fn parse(expression: &str) -> Option<Hir> {
    regex_syntax::ParserBuilder::new()
        .unicode(false)
        .utf8(false)
        .build()
        .parse(expression)
        .ok()
}

/// One that is too large to try is taken to match.
fn matches_any(expression: &Hir, names: &[&str]) -> bool {
    let config = Regex::config()
        .utf8_empty(false)
        .nfa_size_limit(Some(LARGEST_AUTOMATON));
    let Ok(regex) = Regex::builder()
        .configure(config)
        .build_from_hir(expression)
    else {
        return true;
    };
    names.iter().any(|name| regex.is_match(*name))
}

/// Whether it can match with only the characters that names have.
fn fits_in_name(expression: &Hir) -> bool {
    match expression.kind() {
        HirKind::Literal(literal) => literal.0.iter().copied().all(is_name_byte),
        HirKind::Class(Class::Bytes(class)) => class
            .iter()
            .any(|range| (range.start()..=range.end()).any(is_name_byte)),
        HirKind::Repetition(repetition) => repetition.min == 0 || fits_in_name(&repetition.sub),
        HirKind::Capture(capture) => fits_in_name(&capture.sub),
        HirKind::Concat(parts) => parts.iter().all(fits_in_name),
        HirKind::Alternation(parts) => parts.iter().any(fits_in_name),
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Unicode(_)) => true,
    }
}

/// Whether it goes on after a tool's name as a permission rule does: `Bash(git:*)`. `Task(Create|Stop)` does not.
fn tests_input(expression: &str) -> bool {
    if expression.starts_with("Bash.*") {
        return true;
    }
    let Some((name, rest)) = expression.split_once('(') else {
        return false;
    };
    let Some(tool) = tool_in_any_case(name) else {
        return false;
    };
    let starts_other_tools = TOOLS
        .iter()
        .any(|other| *other != tool && other.starts_with(tool));
    let may_continue_name = rest.starts_with(|c: char| c.is_ascii_uppercase() || "_?".contains(c));
    !(starts_other_tools && may_continue_name)
}

#[cfg(test)]
mod tests {
    use super::can_match;

    /// Each hook of the case leaves a mark under its number if it runs for Bash.
    #[test]
    fn agrees_with_the_recording() {
        let path = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/conformance/hooks/hook-matcher-forms.json"
        );
        let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
        let case = json(&std::fs::read_to_string(path).unwrap());
        let settings = json(
            case["files"]["repo/.claude/settings.json"]
                .as_str()
                .unwrap(),
        );
        let ran = case["observed"]["after"]["echo"]["ran"].as_array().unwrap();
        for (number, group) in settings["hooks"]["PreToolUse"]
            .as_array()
            .unwrap()
            .iter()
            .enumerate()
        {
            let matcher = group["matcher"].as_str().unwrap();
            assert_eq!(
                can_match(matcher),
                ran.contains(&number.to_string().into()),
                "{matcher}"
            );
        }
    }

    #[test]
    fn what_may_match_another_tool() {
        for matcher in [
            "bash|Edit",
            "NewTool",
            "mcp__my-docs__.*",
            ".*write.*",
            "edit.*",
            "Task(Create|Later)",
            "Task(Later)",
            "Notebook.*",
            r"mcp__\w+__(get|list)_",
            "(a{1000}){1000}",
        ] {
            assert!(can_match(matcher), "{matcher}");
        }
    }

    #[test]
    fn what_is_about_the_input() {
        for matcher in [
            "Write(src/*.ts)",
            "Edit(*.scss)",
            r"\.py$",
            "Bash(yarn *|npm *)",
            "Skill(deploy)",
            r"git\s+push",
        ] {
            assert!(!can_match(matcher), "{matcher}");
        }
    }
}
