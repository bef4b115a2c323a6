//! A hover's Markdown, paragraph by paragraph.

use std::path::{Path, PathBuf};

use crate::ide::describe;
use crate::model::Document;
use crate::syntax::credentials;
use crate::text::wording::{code, grouped};

pub const MOST_LISTED: usize = 20;

/// Gives a file's address, fit for a Markdown link.
pub type Address<'a> = &'a dyn Fn(&Path) -> String;

pub struct Page<'a> {
    pub document: &'a Document<'a>,
    address: Address<'a>,
    paragraphs: Vec<String>,
}

impl<'a> Page<'a> {
    pub fn new(document: &'a Document<'a>, address: Address<'a>) -> Page<'a> {
        Page {
            document,
            address,
            paragraphs: Vec::new(),
        }
    }

    pub fn add(&mut self, paragraph: impl Into<String>) {
        let paragraph = paragraph.into();
        if !paragraph.is_empty() {
            self.paragraphs.push(paragraph);
        }
    }

    /// Lists the first of `total` files, and counts the rest.
    pub fn add_files(&mut self, files: &[PathBuf], total: usize) {
        let listed = files.iter().take(MOST_LISTED);
        let mut items: Vec<String> = listed
            .map(|file| format!("- {}", self.link(file)))
            .collect();
        if total > items.len() {
            items.push(format!("- and {} more", grouped(total - items.len())));
        }
        self.add(items.join("\n"));
    }

    /// A name with markup in it goes into a code span, which every editor shows without backslashes.
    pub fn link(&self, path: &Path) -> String {
        let name = self.document.project.show(path);
        let is_plain = name
            .chars()
            .all(|c| c.is_alphanumeric() || "/.- ".contains(c));
        let label = if is_plain { name } else { code(name) };
        format!("[{label}]({})", (self.address)(path))
    }

    /// `None` if there was nothing to say.
    pub fn finish(mut self) -> Option<String> {
        if self.paragraphs.is_empty() {
            return None;
        }
        if let Some(launch) = describe::launch_folder(self.document) {
            self.add(format!("This is for Claude Code {launch}."));
        }
        Some(credentials::masked(&self.paragraphs.join("\n\n")).into_owned())
    }
}
