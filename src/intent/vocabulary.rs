//! Every list of words that we read for their meaning.
//!
//! A word may silence a finding, lower its level, or put an unsafe fix first. It never makes a fix safe or chooses a
//! scope, and a finding that a word can silence has no safe fix: a language that we do not know may cost a false alarm,
//! and never a damaged file. `refactor/wordless_tests.rs` holds us to that. Mend a false alarm with evidence that works
//! in any language, and not with another word.

/// Phrases in lower case, with `|` between them. One that ends in `*` is the start of a word.
#[derive(Clone, Copy)]
pub struct Words(&'static str);

// Examples, and what need not be there

pub const BEFORE_EXAMPLE: Words =
    Words("e.g|for example|for instance|such as|example:|syntax|create|generate|例|예:");
pub const BEFORE_SAMPLE_BLOCK: Words = Words("example*|syntax|e.g");
pub const IF_PRESENT: Words = Words(
    "if it exists|if exists|if present|if available|if any|if there is|when present|optional*",
);
pub const IF: Words = Words("if");
pub const EXISTS: Words = Words("exist*|if present");
pub const SAMPLE_NAMES: Words = Words("file|foo|bar|example|name|path");
pub const ANY_USER: Words =
    Words("user|username|you|me|name|node|app|ubuntu|runner|vscode|deploy|pi|ec2-user");
pub const ABOUT_NAMING: Words = Words("naming");
pub const ABOUT_ANY_FILE: Words = Words(
    "e.g|example|examples|like|such|naming|convention|conventions|pattern|patterns|avoid|never|bad",
);
pub const MAKING: Words = Words("create|generate|write");
pub const WRITING: Words =
    Words("mkdir|touch|create*|write*|save*|append*|store*|exist*|if present");

// What stands for a name or a command

pub const FOR_A_NAME: Words = Words(
    "your|yourfile|yourname|filename|filepath|somefile|myfile|placeholder|xyz|path to|some file|some path|my file|\
     file path|mm dd",
);
/// What `feature-name` and `MODULE_NAME` name.
pub const NAMED_THINGS: Words = Words(
    "agent|app|branch|command|component|feature|file|folder|module|package|plan|plugin|project|rule|service|skill|spec|\
     task|topic",
);
pub const FOR_A_COMMAND: Words =
    Words("command|cmd|commands|shell command|bash command|your command|...|…");

// The past

pub const RECORD_FILES: Words = Words("changelog|changes|history|news");
pub const RECORD_FOLDERS: Words = Words("adr|adrs|decisions|plans");
pub const RECORD_TITLES: Words = Words(
    "changelog|change log|history|version history|recent changes|recent updates|release notes",
);
pub const REMOVAL: Words = Words("removed|deleted|moved|renamed|replaced|formerly|no longer");
/// Many of these have other uses, and count only where they are new on a line.
pub const OF_THE_PAST: Words = Words(
    "used to|there is no|not exist*|previously|is gone|are gone|retired|deprecated|superseded|the old|old path*|old name*|\
     old location*|merged into|split into|folded into|retiré*|supprimé*|déplacé*|renommé*|entfernt*|gelöscht*|verschoben*|\
     umbenannt*|eliminad*|movid*|renombrad*|rimoss*|удал*|перенес*|削除|廃止|移動|移行|删除|移除|已迁移|废弃|삭제|제거|이동",
);

// Whether Claude is to read or change a file

pub const NEGATIONS: Words = Words(
    "not|never|no|don't|dont|doesn't|shouldn't|mustn't|cannot|can't|isn't|nor|avoid|instead of|rather than|unlike|except|\
     nicht|kein|keine|pas|jamais|não|nunca|non|не",
);
pub const READING: Words =
    Words("read|load|follow|use|open|import|consult|look at|refer to|rely on|apply");
pub const DISMISSALS: Words = Words("ignore|disregard|skip");
pub const DISMISSING_IT: Words = Words("ignore it|disregard it");
pub const REFUSING_IT: Words = Words("do not read it|don't read it|never read it");
pub const LINKING_VERBS: Words = Words("is|was|does|doesn't|should|must");
pub const RETIRED: Words = Words(
    "deprecated|obsolete|outdated|out of date|stale|legacy|ignored|not for|not meant|not intended|not apply|\
     doesn't apply|not be read|not be loaded|no longer",
);
pub const OTHER_TOOLS: Words = Words(
    "codex|cursor|copilot|gemini|windsurf|aider|opencode|cline|jules|devin|other tools|other agents|other assistants|\
     other ai|other coding|another tool|another agent|non claude",
);
/// With one of these, the other tools are named as fellow readers.
pub const SHARING: Words = Words(
    "claude|all|both|every|shared|share|shares|same|too|also|as well|source of truth|canonical",
);
pub const WITHOUT_CLAUDE: Words = Words("non claude|not claude|only");
pub const ONLY: Words = Words("only");
pub const POINTERS: Words = Words("see|read|follow|refer|consult|check");
pub const ARTICLES: Words = Words("the|any|our|root|file");
pub const UPKEEP: Words = Words("update*|sync*|mirror*|identical");
pub const FORBIDDING: Words = Words("never|not|don't|don’t");
pub const READ: Words = Words("read");
pub const EDITING: Words = Words("edit|modify|touch|change|write");
pub const FILLERS: Words =
    Words("or|and|the|any|file|files|in|under|inside|to|manually|directly|ever|anything");

// Other uses of `$1` and `/name`

pub const AFTER_PRICE: Words = Words(
    "per|each|million|billion|thousand|usd|cad|aud|dollar|dollars|month|mo|year|yr|day|hour|hr|min|minute|user|seat|gb|\
     mtok|request|call|run",
);
pub const BEFORE_PRICE: Words =
    Words("cost|costs|costing|price|priced|pay|pays|spend|spent|budget|than|worth|every");
pub const BEFORE_AMOUNT: Words = Words("about|around|over|only|under");
pub const ABOUT_MONEY: Words = Words("cost*|price*|pricing|tokens");
pub const OTHER_NOTATIONS: Words = Words(
    "awk|print $|sed|case $|case \"$|--replace|.replace(|regex*|capture group*|backreference*|parameterized|select|sql*|\
     mysql|psql|postgres*",
);
pub const BEFORE_ROUTE: Words = Words("route|endpoint|path|page|url");
pub const BEFORE_PLACE: Words = Words("is|at");

// Keys of JSON, which has no comments

pub const REMARKS: Words = Words("comment|description|note|disable|version|example");
/// Two letters are enough to turn a key around.
pub const OPPOSITES: Words = Words("inclu|unable|sable");

impl Words {
    /// Whether this is one of them, in any letter case.
    pub fn has(self, word: &str) -> bool {
        self.phrases()
            .any(|phrase| phrase.eq_ignore_ascii_case(word))
    }

    pub fn are_in(self, text: &str) -> bool {
        self.found_in(text).next().is_some()
    }

    /// Those that stand in the text as whole words.
    pub fn found_in(self, text: &str) -> impl Iterator<Item = &'static str> {
        let text = text.to_lowercase();
        self.phrases()
            .filter(move |phrase| places(phrase, &text).next().is_some())
    }

    pub fn start(self, text: &str) -> bool {
        let text = text.trim_start().to_lowercase();
        self.phrases()
            .any(|phrase| places(phrase, &text).next() == Some(0))
    }

    pub fn end(self, text: &str) -> bool {
        let text = text.trim_end().to_lowercase();
        self.phrases()
            .any(|phrase| places(phrase, &text).any(|at| at + phrase.len() == text.len()))
    }

    /// Whether one of them is a part of a name in which no space parts the words.
    pub fn are_part_of(self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.phrases().any(|phrase| name.contains(phrase))
    }

    fn phrases(self) -> impl Iterator<Item = &'static str> {
        #[cfg(test)]
        if ARE_EMPTIED.get() {
            return "".split_terminator(['|']);
        }
        // For pieces so short, a set of characters is a quicker pattern than one.
        self.0.split_terminator(['|'])
    }
}

#[cfg(test)]
thread_local! {
    pub static ARE_EMPTIED: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

fn places<'a>(phrase: &'a str, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    let stem = phrase.trim_end_matches('*');
    text.match_indices(stem)
        .map(|(at, _)| at)
        .filter(move |&at| {
            let starts_inside = is_one_word(&text[..at], phrase);
            let ends_inside = is_one_word(phrase, &text[at + stem.len()..]);
            !starts_inside && !ends_inside
        })
}

/// Whether a word runs on from one text into the other. In Chinese, Japanese and Korean one may end anywhere.
fn is_one_word(before: &str, after: &str) -> bool {
    let is_spaced_letter = |c: char| c.is_alphanumeric() && c < '\u{2e80}';
    before.ends_with(is_spaced_letter) && after.starts_with(is_spaced_letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_found_as_whole_words() {
        let words = Words("no longer|удал*|삭제|e.g");
        for text in [
            "It is **No longer** used",
            "файл удалён",
            "파일을삭제했다",
            "(e.g., this)",
        ] {
            assert!(words.are_in(text), "{text}");
        }
        for text in ["piano longer", "неудалённый", "the.gap"] {
            assert!(!words.are_in(text), "{text}");
        }
        assert!(words.start(" No longer there") && !words.start("It is no longer"));
        assert!(words.end("It is no longer ") && !words.end("No longer there"));
    }
}
