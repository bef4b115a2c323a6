//! Text to facts with byte ranges. Nothing here touches the disk.

pub mod credentials;
pub mod frontmatter;
pub mod limits;
pub mod manifests;
pub mod markdown;
mod prescan;
pub mod prompt;
pub mod references;
pub mod settings;
pub mod shell;
pub mod suppressions;

mod source;

pub use self::source::Source;
