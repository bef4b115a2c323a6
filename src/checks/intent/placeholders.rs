//! Paths that stand for a name which the reader is to fill in. Imports and links share this.

use crate::release::is_listed;

/// Words that stand for a name, in any letter case.
const STAND_INS: [&str; 9] =
    ["your", "yourfile", "yourname", "filename", "filepath", "somefile", "myfile", "placeholder", "xyz"];
/// The same, where two words or two folders follow each other.
const STAND_IN_PAIRS: [[&str; 2]; 6] =
    [["path", "to"], ["some", "file"], ["some", "path"], ["my", "file"], ["file", "path"], ["mm", "dd"]];
/// What `feature-name` and `MODULE_NAME` name.
const NAMED_THINGS: &str = "agent app branch command component feature file folder module package plan plugin project \
    rule service skill spec task topic";

/// `docs/<topic>.md`, `[name].md`, `NNNN_name.md`, `YYYY-MM-DD.md`, `your-file.md`, `path/to/a.md`
pub fn is_placeholder(path: &str) -> bool {
    let has_marker = path.contains(['<', '>', '{', '}', '*', '$', '…']) || path.contains("...");
    let has_brackets = path.split_once('[').is_some_and(|(_, rest)| rest.contains(']'));
    let has_variable = path.contains("%s") || path.contains("/:") || path.contains("??");
    if has_marker || has_brackets || has_variable {
        return true;
    }
    let words: Vec<&str> = path.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    words.iter().any(|word| is_stand_in(word)) || words.windows(2).any(|pair| is_stand_in_pair(pair[0], pair[1]))
}

fn is_stand_in(word: &str) -> bool {
    // The `v` of `vX.Y.Z` and the zeros of `00XX`.
    let bare = word.trim_start_matches(['v', '0']);
    let is_run_of = |letter: u8| bare.len() >= 2 && bare.bytes().all(|byte| byte.eq_ignore_ascii_case(&letter));
    // `nn` is a common name for a neural network.
    let is_number = ["N", "X"].contains(&bare) || is_run_of(b'x') || (is_run_of(b'n') && bare != "nn");
    let is_date = word.to_ascii_lowercase().starts_with("yyyy") || word.eq_ignore_ascii_case("yymmdd");
    is_number || is_date || word.ends_with("XXX") || STAND_INS.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn is_stand_in_pair(first: &str, second: &str) -> bool {
    if second.eq_ignore_ascii_case("name") {
        return is_listed(NAMED_THINGS, first);
    }
    STAND_IN_PAIRS.iter().any(|[one, other]| one.eq_ignore_ascii_case(first) && other.eq_ignore_ascii_case(second))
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
        for path in "adr/0002_queues.md log/2025-01-02.md nn/layers.md x.md names.md main.cxx paths/todo.md".split(' ')
        {
            assert!(!is_placeholder(path), "{path}");
        }
    }
}
