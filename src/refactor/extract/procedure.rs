//! Whether a section is the steps of a task, which Claude needs only when it is given that task.

use super::section::{Section, has_any, is_any, starting_in, words};
use crate::syntax::{Span, lines};

const FEWEST_STEPS: usize = 3;
/// A longer line before the steps is no summary of them.
const LONGEST_LEAD_IN: usize = 160;

/// Under such a heading, numbered lines hold for all work, or only describe something.
const STANDING: &str = "always never every before after critical mandatory must required important rule rules principle- \
                        guideline- convention- practices tips pitfalls policy priorit- invariant- flow pipeline \
                        architecture lifecycle works instructions checklist commit- development contributing changes \
                        规则 规范 原则 注意 强制 必须 必須 原則 規則 規約 前 규칙 원칙 주의";
const TASKS: &str = "adding creating writing updating upgrading releas- deploy- publish- migrat- install- setup setting \
                     debug- troubleshoot- onboarding procedure steps runbook how \
                     添加 新增 步骤 发布 部署 手順 追加 リリース デプロイ 절차 추가 배포 릴리스";
const ACTIONS: &str = "add announce apply ask back build bump call change check checkout choose clone commit configure \
                       confirm copy create cut define delete deploy download drain edit export extend find generate \
                       implement import install launch log make merge modify move notify open pick publish pull push put \
                       raise rebase regenerate register remove rename restart restore review revoke roll rotate run \
                       save select send set sign start stop submit switch tag test update upload validate verify wait \
                       watch wire write";
const NORMS: &str = "always never do don avoid prefer keep no only must";

/// The skill's `description`, if the section is a procedure.
pub fn description(section: &Section<'_>) -> Option<String> {
    let steps = steps(section);
    let (first, last) = (steps.first()?, steps.last()?);
    let is_most_of_section = 2 * (end_of_step(section, last) - first.start) >= section.text().trim_end().len();
    if steps.len() < FEWEST_STEPS || !is_most_of_section || has_any(section.title(), STANDING) {
        return None;
    }
    let text = section.document.text();
    let lead_in = lead_in(section, first);
    if has_any(lead_in, "always never every each must before after") {
        return None;
    }
    let starting_with = |wanted: &str| {
        let first_words = steps.iter().filter_map(|step| words(&text[step.clone()]).into_iter().next());
        first_words.filter(|word| is_any(word, wanted)).count()
    };
    let is_task = has_any(section.title(), TASKS) || lead_in.starts_with("To ");
    let is_actions = 2 * starting_with(ACTIONS) > steps.len() && !has_any(section.title(), "workflow");
    if !(is_task || is_actions) || 3 * starting_with(NORMS) > steps.len() {
        return None;
    }
    let summary = if lead_in.is_empty() { String::new() } else { format!(" {lead_in}.") };
    Some(format!("{}.{summary} Use this for the project's steps before starting on that task.", topic(section)))
}

/// The text of each step on its first line, for as long as the numbers go up.
fn steps(section: &Section<'_>) -> Vec<Span> {
    let text = section.document.text();
    let (mut steps, mut has_heading_steps) = (Vec::new(), false);
    let mut subsections = section.subsections().peekable();
    for line in lines::spans(text, section.own_text().start..section.span().end) {
        let subsection = subsections.next_if(|it| it.span().start == line.start);
        let step = numbered(&text[line.clone()]);
        match (subsection, step) {
            (Some(_), Some((number, rest))) if number == steps.len() + 1 => {
                has_heading_steps = true;
                steps.push(line.end - rest.len()..line.end);
            }
            (Some(_), _) if has_heading_steps => {}
            // The steps under any other heading are that subsection's own.
            (Some(it), _) if !steps.is_empty() || !has_any(it.title(), "steps procedure") => break,
            (None, Some((number, rest))) if !has_heading_steps && (number == 1 || number == steps.len() + 1) => {
                steps.push(line.end - rest.len()..line.end);
            }
            _ => {}
        }
    }
    steps
}

/// `1. Text`, `1) Text` or `Step 1: Text`, also as a heading, a comment or in bold.
fn numbered(line: &str) -> Option<(usize, &str)> {
    let line = line.strip_prefix(['#', '*']).map_or(line, |rest| rest.trim_start_matches(['#', '*', ' ']));
    let line = line.strip_prefix("Step ").unwrap_or(line);
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = line[..line.len() - rest.len()].parse().ok()?;
    Some((number, rest.strip_prefix(['.', ')', ':'])?.strip_prefix([' ', '*'])?))
}

fn end_of_step(section: &Section<'_>, step: &Span) -> usize {
    if let Some(own) = section.subsections().find(|it| it.heading.span.contains(&step.start)) {
        return own.span().end;
    }
    let around = starting_in(&section.markdown.blocks, section.span()).iter().find(|it| it.contains(&step.start));
    around.map_or(step.end, |block| block.end)
}

/// The line that announces the steps, without its colon.
fn lead_in<'a>(section: &Section<'a>, first: &Span) -> &'a str {
    let text = section.document.text();
    let before = &text[section.own_text().start..lines::line_at(text, first.start).start];
    let line = before.trim_end().lines().last().unwrap_or("").trim_matches(['*', ' ']);
    line.strip_suffix([':', '：']).filter(|line| line.len() <= LONGEST_LEAD_IN).unwrap_or("")
}

/// A heading such as "Setup" says little without the one above it.
fn topic(section: &Section<'_>) -> String {
    match section.parent().filter(|parent| parent.heading.level > 1) {
        Some(parent) => format!("{}: {}", parent.title(), section.title()),
        None => section.title().to_owned(),
    }
}
