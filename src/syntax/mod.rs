//! Text to facts with byte ranges. Nothing here touches the disk.

pub mod credentials;
pub mod frontmatter;
pub mod limits;
pub mod manifests;
pub mod markdown;
pub mod plugins;
mod prescan;
pub mod prompt;
pub mod references;
pub mod settings;
pub mod shell;
pub mod suppressions;
pub mod versions;

mod source;

pub use self::frontmatter::Frontmatter;
pub use self::markdown::Markdown;
pub use self::markdown::content::Size;
pub use self::markdown::imports::Import;
pub use self::references::{Base, Form, Reference, Role};
pub use self::settings::json::{Json, JsonValue};

pub use self::source::Source;
