//! Paths that stand for a name which the reader is to fill in. Imports and links share this.

use crate::intent::vocabulary;

/// `docs/<topic>.md`, `[name].md`, `NNNN_name.md`, `YYYY-MM-DD.md`, `your-file.md`, `path/to/a.md`
pub fn is_placeholder(path: &str) -> bool {
    let has_marker = path.contains(['<', '>', '{', '}', '*', '$', '…']) || path.contains("...");
    let has_brackets = path
        .split_once('[')
        .is_some_and(|(_, rest)| rest.contains(']'));
    let has_variable = path.contains("%s") || path.contains("/:") || path.contains("??");
    if has_marker || has_brackets || has_variable {
        return true;
    }
    let words: Vec<&str> = path.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let names_thing = |pair: &[&str]| {
        vocabulary::NAMED_THINGS.has(pair[0]) && pair[1].eq_ignore_ascii_case("name")
    };
    words.iter().any(|word| is_stand_in(word))
        || words.windows(2).any(names_thing)
        || vocabulary::FOR_A_NAME.are_in(&words.join(" "))
}

fn is_stand_in(word: &str) -> bool {
    // The `v` of `vX.Y.Z` and the zeros of `00XX`.
    let bare = word.trim_start_matches(['v', '0']);
    let is_run_of =
        |letter: u8| bare.len() >= 2 && bare.bytes().all(|byte| byte.eq_ignore_ascii_case(&letter));
    // `nn` is a common name for a neural network.
    let is_number =
        ["N", "X"].contains(&bare) || is_run_of(b'x') || (is_run_of(b'n') && bare != "nn");
    let is_date =
        word.to_ascii_lowercase().starts_with("yyyy") || word.eq_ignore_ascii_case("yymmdd");
    is_number || is_date || word.ends_with("XXX")
}

#[cfg(test)]
mod tests {
    use super::is_placeholder;

    #[test]
    fn common_shapes() {
        let paths = "adr/NNNN_name.md log/YYYY-MM-DD.md yyyymmdd.md SPEC-XXX/spec.md 00XX-title.md your-file.md \
            [name].md <topic>.md {a}.md $DIR/a.md ./path/to/a.md phase-N.md vX.Y.Z.md specs/feature-name/a.md";
        for path in paths.split(' ') {
            assert!(is_placeholder(path), "{path}");
        }
    }

    #[test]
    fn real_names() {
        for path in
            "adr/0002_queues.md log/2025-01-02.md nn/layers.md x.md names.md main.cxx paths/todo.md"
                .split(' ')
        {
            assert!(!is_placeholder(path), "{path}");
        }
    }
}
