use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::intent::sentence::Sentence;
use crate::intent::vocabulary;
use crate::model::{Document, DocumentKind};
use crate::project::Level;
use crate::syntax::Markdown;
use crate::syntax::prompt::{self, Argument};
use crate::text::{Edit, Span};

pub const CHECK: Check = Check {
    code: "shifted-argument",
    level: Level::Warning,
    summary: "A command or a skill counts its arguments from `$1`, which is the second.",
    why: "`$0` is the first argument, so each value lands one place early and the last place stays as written. A skill is \
          checked only if it has `argument-hint`. Fences, prices, awk, SQL and escapes are left alone. The fix is unsafe, \
          since a `$1` may belong to any other notation.",
    bad: "//- .claude/commands/fix.md\nFix issue $1.\n",
    good: "//- .claude/commands/fix.md\nFix issue $ARGUMENTS[0].\n",
    kinds: kinds::INVOKED,
    run,
};

/// How much of a line is read on each side of a `$`.
const BYTES_SEARCHED: usize = 120;

fn run(document: &Document<'_>) -> Vec<Finding> {
    finding(document).into_iter().collect()
}

fn finding(document: &Document<'_>) -> Option<Finding> {
    let text = document.text();
    if !text.contains("$1") {
        return None;
    }
    let markdown = document.markdown()?;
    let hint = document.field("argument-hint");
    let takes_arguments = hint.is_some() || document.is_any_of(&[DocumentKind::Command]);
    if !takes_arguments || document.field("arguments").is_some() || text.contains("$ARGUMENTS[0]") {
        return None;
    }
    let mut arguments = prompt::arguments(text, markdown.body_start());
    if arguments
        .iter()
        .any(|argument| argument.index == 0 && !is_price(text, &argument.span))
    {
        return None;
    }
    arguments.retain(|it| {
        it.index > 0 && !is_price(text, &it.span) && !is_other_notation(text, &it.span)
    });
    let first = arguments
        .iter()
        .find(|it| it.index == 1 && !is_fenced(markdown, &it.span))?;

    let shifted = in_sequence(&arguments);
    let edits = shifted
        .iter()
        .map(|it| Edit::replace(it.span.clone(), format!("${}", it.index - 1)));
    let fix = Fix::guess(
        "Count the arguments from `$0`",
        edits.map(|edit| document.change(edit)),
        Goal::Keeps,
    );
    let message = "`$1` is the second argument, and nothing here uses the first. Count from `$0`.";
    Some(Finding::new(first.span.clone(), message).with([fix]))
}

/// After `$1` and `$2`, a `$50` is money.
fn in_sequence(arguments: &[Argument]) -> Vec<&Argument> {
    let is_used = |index: usize| arguments.iter().any(|argument| argument.index == index);
    let last = (1..).take_while(|&index| is_used(index)).count();
    arguments
        .iter()
        .filter(|argument| argument.index <= last)
        .collect()
}

fn is_fenced(markdown: &Markdown, span: &Span) -> bool {
    markdown.code_block_at(span.start).is_some()
}

fn is_price(text: &str, span: &Span) -> bool {
    let Sentence { before, after, .. } = Sentence::within(text, span, BYTES_SEARCHED);
    let next = after
        .strip_prefix([' ', '/'])
        .and_then(|it| it.split(|c: char| !c.is_alphanumeric()).next());
    let is_rate = after
        .strip_prefix(['/', '-', '–'])
        .is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    let previous = before
        .trim_end_matches([' ', ':', '*'])
        .rsplit(' ')
        .next()
        .unwrap_or("");
    let is_about_money =
        vocabulary::ABOUT_MONEY.are_in(before) || vocabulary::ABOUT_MONEY.are_in(after);
    let is_among_amounts = [before, after].iter().any(|it| it.contains('$'));
    is_rate
        || before.ends_with(['~', '≈'])
        || next.is_some_and(|word| vocabulary::AFTER_PRICE.has(word))
        || vocabulary::BEFORE_PRICE.has(previous)
        || (is_about_money && (is_among_amounts || vocabulary::BEFORE_AMOUNT.has(previous)))
}

fn is_other_notation(text: &str, span: &Span) -> bool {
    let Sentence { before, after, .. } = Sentence::within(text, span, BYTES_SEARCHED);
    let code_before = before.rsplit('`').next().unwrap_or("");
    let is_in_code = before.matches('`').count() % 2 == 1;
    let near = if is_in_code {
        format!("{before}${after}")
    } else {
        format!("{code_before}$")
    };
    let is_awk = near.contains("print $") || near.contains("awk '");
    // A shell has no spaces around its `=`, and a query does.
    let is_compared = [" = ", " < ", " > ", " <= ", " >= ", " <> ", " != "]
        .iter()
        .any(|it| code_before.ends_with(it));
    is_awk || (is_in_code && (is_compared || vocabulary::OTHER_NOTATIONS.are_in(&near)))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn counts_from_zero() {
        check(
            r"
//- .claude/commands/fix.md
---
argument-hint: [issue] [priority]
---
Fix issue $1 with priority $2, for $50 at most.
//- .claude/commands/view.md
Run `gh issue view $1`.
//- .claude/commands/explain.md
Write about $1.
",
            expect![[r#"
                .claude/commands/explain.md:1 «$1» warning[shifted-argument]: `$1` is the second argument, and nothing here uses the first. Count from `$0`.
                  ? Count the arguments from `$0`
                .claude/commands/fix.md:4 «$1» warning[shifted-argument]: `$1` is the second argument, and nothing here uses the first. Count from `$0`.
                  ? Count the arguments from `$0`
                .claude/commands/view.md:1 «$1» warning[shifted-argument]: `$1` is the second argument, and nothing here uses the first. Count from `$0`.
                  ? Count the arguments from `$0`
            "#]],
        );
    }

    #[test]
    fn prices_and_other_notations() {
        check(
            r#"
//- .claude/commands/cost.md
A run costs $1. It is $1.50, \$1, ~$1, $1/month, $1-5 or $1 per user.
Pricing: $1/$5
Sum up with `awk '{ print $1, $2 }'`, and use parameterized queries (`$1`).

```sh
name="$1"
```
//- .claude/commands/both.md
Move $ARGUMENTS[0] to $1.
//- .claude/commands/named.md
---
arguments: [issue]
---
Fix $issue, then $1.
//- .claude/skills/spacing/SKILL.md
---
description: Explains the tokens.
---
`$1` is 4px.
"#,
            expect![""],
        );
    }
}
