//! Our own limits of size and nesting, far above what people write. `docs/limits.md` lists them.

use std::fmt;

pub const FRONTMATTER_BYTES: usize = 64 * 1024;
pub const NESTING: usize = 64;
/// Values in `paths`, after aliases are followed.
pub const YAML_VALUES: usize = 10_000;
/// Text in the keys and values of one frontmatter, after aliases are followed.
pub const FIELD_BYTES: usize = 1024 * 1024;
/// Files and folders that are looked at below one `commands` or `agents` folder.
pub const OFFER_ENTRIES: usize = 20_000;
/// Text produced while one pattern's braces are expanded.
pub const BRACE_BYTES: usize = 1024 * 1024;
/// Characters of Markdown's inline markup between two blank lines.
pub const MARKUP_PER_BLOCK: usize = 20_000;
/// A line longer than this may hold only so many `@` and `[`.
pub const LONG_LINE: (usize, usize) = (64 * 1024, 1000);
/// Words with an `@` in one file.
pub const MENTIONS: usize = 20_000;
/// Paths and commands that one file names in passing.
pub const NAMES: usize = 10_000;
/// Of a rule's negations and of a settings file's keys, hooks, scripts and excludes, only so many are examined.
pub const EXAMINED: usize = 300;
/// A hook's matcher that is longer is not examined.
pub const MATCHER_BYTES: usize = 1000;
/// No file system takes a longer path, so a longer word names nothing.
pub const PATH_BYTES: usize = 4096;

/// Folders in one path. Many lookups recurse along a path, so `paths::normalize` lets no deeper one through.
pub const PATH_DEPTH: usize = 1024;

/// The limit that stopped us from reading part of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    FrontmatterSize,
    Nesting,
    YamlValues,
    Markup,
    Line,
    Mentions,
    Corrections,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limit::FrontmatterSize => write!(
                f,
                "The frontmatter is over {} KiB",
                FRONTMATTER_BYTES / 1024
            ),
            Limit::Nesting => write!(f, "This nests more than {NESTING} levels deep"),
            Limit::YamlValues => write!(f, "This expands to more than {YAML_VALUES} values"),
            Limit::Markup => write!(
                f,
                "This block has more than {MARKUP_PER_BLOCK} markup characters"
            ),
            Limit::Line => {
                write!(
                    f,
                    "This line is over {} KiB, with more than {} of `@` and `[`",
                    LONG_LINE.0 / 1024,
                    LONG_LINE.1
                )
            }
            Limit::Corrections => {
                write!(
                    f,
                    "The file has too many tags and list numbers that are not read as in CommonMark"
                )
            }
            Limit::Mentions => write!(f, "The file has more than {MENTIONS} words with an `@`"),
        }
    }
}
