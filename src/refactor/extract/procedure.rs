//! Whether a section is the steps of a task, or a guide to one, which Claude needs only when it is given that task.

use super::section::{Section, has_any, is_any, starting_in, words};
use crate::syntax::{Span, lines};

const FEWEST_STEPS: usize = 3;
/// A longer line before the steps is no summary of them.
const LONGEST_LEAD_IN: usize = 160;

/// So many blocks of code and tokens make a guide of a section without numbered steps. A short one is worth its cost.
const FEWEST_BLOCKS: usize = 3;
const FEWEST_TOKENS: usize = 300;
/// A list of everyday commands is worth its cost up to this many tokens.
const MOST_TOKENS_OF_COMMANDS: usize = 1000;

/// With one of these, steps are to be taken unasked, and a skill would wait to be asked.
const UNASKED: &str = "always never every each before after critical mandatory must required protocol prevention \
                       强制 必须 必須 前 確認";
/// Under such a heading, numbered lines hold for all work, or only describe something.
const STANDING: &str = "important rule rules principle- guideline- convention- practices tips pitfalls policy priorit- \
                        invariant- flow pipeline architecture lifecycle works instructions checklist commit- \
                        contributing changes directive- work 规则 规范 原则 注意 原則 規則 規約 규칙 원칙 주의";
const TASKS: &str = "adding creating updating upgrading running release releases releasing deploy- publish- migrating \
                     migration installing installation setup setting debug- troubleshoot- onboarding runbook \
                     添加 新增 发布 部署 排查 手順 追加 リリース デプロイ 절차 추가 배포 릴리스";
/// A heading of these words alone names no task, so the one above it must.
const GENERIC: &str = "steps procedure process execution workflow development";
const ACTIONS: &str = "add announce apply ask back build bump call change check checkout choose clone commit configure \
                       confirm copy create cut define delete deploy download drain edit export extend find generate \
                       implement import install launch log make merge modify move notify open pick publish pull push put \
                       raise rebase regenerate register remove rename restart restore review revoke roll rotate run \
                       save select send set sign start stop submit switch tag test update upload validate verify wait \
                       watch wire write";
/// What starts with one of these is a norm, or something to know, and no step.
const NORMS: &str = "always never do don avoid prefer keep no only must read";

/// The skill's `description`, if the section is a procedure.
pub fn description(section: &Section<'_>) -> Option<String> {
    let is_generic = words(section.title()).iter().all(|word| is_any(word, GENERIC));
    let title = if is_generic { section.parent()?.title() } else { section.title() };
    let mut upwards = std::iter::successors(Some(*section), Section::parent);
    if has_any(title, STANDING) || upwards.any(|it| has_any(it.title(), UNASKED)) {
        return None;
    }
    let steps = steps(section);
    let lead_in = steps.first().map_or("", |first| lead_in(section, first));
    if has_any(lead_in, UNASKED) || opens_with_norm(section, &steps) {
        return None;
    }
    let is_task = has_any(title, TASKS) || title.to_lowercase().starts_with("how to ") || lead_in.starts_with("To ");
    let is_procedure = if is_task {
        is_list_of_steps(section, &steps) || is_guide(section)
    } else {
        !is_generic && is_list_of_steps(section, &steps) && 2 * starting_with(section, &steps, ACTIONS) > steps.len()
    };
    if !is_procedure && !is_manual_of_commands(section) {
        return None;
    }
    let topic = match section.parent() {
        Some(parent) if is_generic || parent.heading.level > 1 => format!("{}: {}", parent.title(), section.title()),
        _ => section.title().to_owned(),
    };
    let summary = if lead_in.is_empty() { String::new() } else { format!(" {lead_in}.") };
    Some(format!("{topic}.{summary} Use this for the project's steps before starting on that task."))
}

/// "Always write the test first", as the first line or the first step, holds whether or not Claude is asked.
fn opens_with_norm(section: &Section<'_>, steps: &[Span]) -> bool {
    let openings: Vec<Span> = [section.own_text()].into_iter().chain(steps.first().cloned()).collect();
    starting_with(section, &openings, "always never") > 0
}

/// Whether there are several, and they are a good part of the section.
fn is_list_of_steps(section: &Section<'_>, steps: &[Span]) -> bool {
    let [first, .., last] = steps else { return false };
    let is_good_part = 5 * (end_of_step(section, last) - first.start) >= 2 * section.text().trim_end().len();
    steps.len() >= FEWEST_STEPS && is_good_part && 3 * starting_with(section, steps, NORMS) <= steps.len()
}

fn starting_with(section: &Section<'_>, steps: &[Span], wanted: &str) -> usize {
    let first_word = |step: &Span| words(&section.document.text()[step.clone()]).into_iter().next();
    steps.iter().filter_map(first_word).filter(|word| is_any(word, wanted)).count()
}

/// Whether it is a long run of commands.
fn is_guide(section: &Section<'_>) -> bool {
    let blocks = starting_in(&section.markdown.code_blocks, section.extent());
    blocks.len() >= FEWEST_BLOCKS && section.size().tokens >= FEWEST_TOKENS && !has_norm(section)
}

/// Whether it is very long, and little else than the commands to build or test.
fn is_manual_of_commands(section: &Section<'_>) -> bool {
    let code: usize = starting_in(&section.markdown.code_blocks, section.extent()).iter().map(Span::len).sum();
    let is_long_code = section.size().tokens > MOST_TOKENS_OF_COMMANDS && 3 * code >= 2 * section.text().len();
    is_long_code && has_any(section.title(), "build building test testing commands") && !has_norm(section)
}

/// Whether a line of its prose may hold at other times too.
fn has_norm(section: &Section<'_>) -> bool {
    has_any(section.text(), "always never must mandatory 必须 必須 禁止 반드시")
}

/// The text of each step on its first line, for as long as the numbers go up.
fn steps(section: &Section<'_>) -> Vec<Span> {
    let text = section.document.text();
    let (mut steps, mut has_heading_steps) = (Vec::new(), false);
    let mut subsections = section.subsections().peekable();
    for line in lines::spans(text, section.own_text().start..section.extent().end) {
        let subsection = subsections.next_if(|it| it.extent().start == line.start);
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
        return own.extent().end;
    }
    let around = starting_in(&section.markdown.blocks, section.extent()).iter().find(|it| it.contains(&step.start));
    around.map_or(step.end, |block| block.end)
}

/// The line that announces the steps, without its colon.
fn lead_in<'a>(section: &Section<'a>, first: &Span) -> &'a str {
    let text = section.document.text();
    let before = &text[section.own_text().start..lines::line_at(text, first.start).start];
    let line = before.trim_end().lines().last().unwrap_or("").trim_matches(['*', ' ']);
    line.strip_suffix([':', '：']).filter(|line| line.len() <= LONGEST_LEAD_IN).unwrap_or("")
}
