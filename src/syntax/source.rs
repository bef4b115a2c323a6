//! A file's text, with what has been parsed from it.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use super::prescan::Prescan;
use super::references::{References, Syntax};
use super::settings::SettingsFile;
use super::{Frontmatter, Import, Markdown};

/// One version of a file's text. It is parsed when first asked, and once.
#[derive(Debug, Default)]
pub struct Source {
    pub text: String,
    /// False if bytes were replaced in reading, so that writing `text` back would lose them.
    pub is_lossless: bool,
    /// The text of a file that is saved as UTF-16 LE.
    decoded: Option<Arc<Source>>,
    prescan: OnceLock<Prescan>,
    frontmatter: OnceLock<Option<Arc<Frontmatter>>>,
    markdown: OnceLock<Box<Markdown>>,
    /// For each [`Syntax`].
    references: [OnceLock<References>; 3],
    settings: OnceLock<Box<SettingsFile>>,
    derived: OnceLock<Box<Derived>>,
}

#[derive(Debug)]
struct Derived {
    value: Box<dyn Any + Send + Sync>,
    next: OnceLock<Box<Derived>>,
}

impl Source {
    pub fn new(text: String) -> Source {
        Source {
            text,
            is_lossless: true,
            ..Source::default()
        }
    }

    /// Reads bytes as Claude Code does: as UTF-8, lossily [import-encodings].
    pub fn from_bytes(bytes: &[u8]) -> Source {
        match str::from_utf8(bytes) {
            Ok(text) => Source::new(text.to_owned()),
            Err(_) => Source {
                is_lossless: false,
                decoded: bytes.strip_prefix(b"\xff\xfe").map(Source::from_utf16),
                ..Source::new(String::from_utf8_lossy(bytes).into_owned())
            },
        }
    }

    fn from_utf16(bytes: &[u8]) -> Arc<Source> {
        let units: Vec<u16> = bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u16::from_le_bytes)
            .collect();
        Arc::new(Source {
            text: String::from_utf16_lossy(&units),
            ..Source::default()
        })
    }

    /// As a settings file is read: Windows PowerShell's UTF-16 is understood there [settings-utf16*].
    pub fn as_settings(self: Arc<Source>) -> Arc<Source> {
        self.decoded.clone().unwrap_or(self)
    }

    pub fn prescan(&self) -> Prescan {
        *self.prescan.get_or_init(|| Prescan::of(self))
    }

    /// Those of its Markdown, which is parsed only if it can have any.
    pub fn imports(&self) -> &[Import] {
        if self.prescan().may_import {
            &self.markdown().imports
        } else {
            &[]
        }
    }

    /// It costs far less than the whole Markdown.
    pub fn frontmatter(&self) -> Option<&Arc<Frontmatter>> {
        self.frontmatter
            .get_or_init(|| Frontmatter::parse(&self.text).map(Arc::new))
            .as_ref()
    }

    pub fn markdown(&self) -> &Markdown {
        self.markdown.get_or_init(|| {
            Box::new(Markdown::parse_after(
                self.frontmatter().cloned(),
                &self.text,
            ))
        })
    }

    pub fn references(&self, syntax: Syntax) -> &References {
        self.references[syntax as usize].get_or_init(|| References::find(self, syntax))
    }

    pub fn settings(&self) -> &SettingsFile {
        self.settings
            .get_or_init(|| Box::new(SettingsFile::parse(&self.text)))
    }

    /// What a later layer makes of the text, once for each type.
    pub fn derived<T: Any + Send + Sync>(&self, make: impl Fn(&Source) -> T) -> &T {
        let mut slot = &self.derived;
        loop {
            let derived = slot.get_or_init(|| {
                Box::new(Derived {
                    value: Box::new(make(self)),
                    next: OnceLock::new(),
                })
            });
            match derived.value.downcast_ref() {
                Some(value) => return value,
                None => slot = &derived.next,
            }
        }
    }

    /// Whether the file was saved as UTF-16, which reaches the model as noise.
    pub fn is_utf16(&self) -> bool {
        self.text.starts_with("\u{fffd}\u{fffd}")
            || self.text.bytes().take(16).filter(|&byte| byte == 0).count() >= 3
    }
}
