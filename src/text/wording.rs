//! Small pieces of English that messages, hovers and reports share.

/// `1 file`, `1,200 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(number),
        if number == 1 { "" } else { "s" }
    )
}

pub fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `~520 tokens`, `~2.1k tokens`.
pub fn tokens(number: usize) -> String {
    match number {
        0..1000 => format!("~{}", count(number, "token")),
        _ => format!("~{} tokens", rounded(number)),
    }
}

/// `520`, `2.1k`.
pub fn rounded(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{:.1}k", number as f64 / 1000.0),
    }
}

/// `today`, `3 days ago`, `4 months ago`.
pub fn ago(seconds: u64) -> String {
    let days = usize::try_from(seconds / 86_400).unwrap_or(usize::MAX);
    match days {
        0 => "today".to_owned(),
        1..60 => format!("{} ago", count(days, "day")),
        60..730 => format!("{} ago", count(days / 30, "month")),
        _ => format!("{} ago", count(days / 365, "year")),
    }
}

/// `a, b and c`, or `a, b and 4 more` past `most` items.
pub fn list(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    if items.len() > most {
        let more = items.split_off(most).len();
        items.push(format!("{} more", grouped(more)));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Users' text as a code span that it cannot break out of, in Markdown or in a terminal.
pub fn code(text: impl AsRef<str>) -> String {
    const MOST: usize = 200;
    let text = text.as_ref();
    let mut shown = printable(&text[..text.floor_char_boundary(MOST)]);
    if text.len() > MOST {
        shown.push('…');
    }
    let ticks = "`".repeat(longest_backticks(&shown) + 1);
    let pad = if ticks.len() > 1 || shown.is_empty() {
        " "
    } else {
        ""
    };
    format!("{ticks}{pad}{shown}{pad}{ticks}")
}

pub fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// The text with line breaks, terminal escapes and direction overrides made visible.
pub fn printable(text: &str) -> String {
    text.chars().map(visible).collect()
}

pub fn visible(c: char) -> char {
    match c {
        '\0'..='\x1f' => {
            char::from_u32(0x2400 + u32::from(c)).unwrap_or(char::REPLACEMENT_CHARACTER)
        }
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ => c,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_lists() {
        assert_eq!(
            [count(1, "file"), count(1_002_003, "file")],
            ["1 file", "1,002,003 files"]
        );
        assert_eq!([tokens(520), tokens(2140)], ["~520 tokens", "~2.1k tokens"]);
        let ages = [0, 1, 59, 125, 800].map(|days| ago(days * 86_400));
        assert_eq!(
            ages,
            [
                "today",
                "1 day ago",
                "59 days ago",
                "4 months ago",
                "2 years ago"
            ]
        );
        let names = || ["a", "b", "c"].map(String::from);
        assert_eq!(
            [list(names(), 3), list(names(), 1)],
            ["a, b and c", "a and 2 more"]
        );
    }

    #[test]
    fn users_text_stays_text() {
        assert_eq!(code("a`[x](command:y)"), "`` a`[x](command:y) ``");
        assert_eq!(code("a\n::error\x1b[2J\u{202e}"), "`a␊::error␛[2J\u{fffd}`");
    }
}
