//! The open documents, as the client has them.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use ropey::Rope;
use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, Url};

use super::convert::{self, Encoding};
use crate::release::MAX_FILE_BYTES;

/// By decoded path, since editors spell one URI in different ways. We reply in the client's spelling.
#[derive(Default)]
pub struct Documents(Mutex<FxHashMap<PathBuf, OpenDocument>>);

struct OpenDocument {
    uri: Url,
    version: i32,
    rope: Rope,
}

pub type Versions = FxHashMap<PathBuf, i32>;

impl Documents {
    pub fn open(&self, name: &Path, uri: Url, version: i32, text: &str) -> String {
        let rope = Rope::from_str(text);
        let text = text_of(&rope);
        self.0
            .lock()
            .insert(name.to_path_buf(), OpenDocument { uri, version, rope });
        text
    }

    /// The new text, or `None` if the document is not open.
    pub fn change(
        &self,
        name: &Path,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
        encoding: Encoding,
    ) -> Option<String> {
        let mut documents = self.0.lock();
        let document = documents.get_mut(name)?;
        document.version = version;
        let rope = &mut document.rope;
        for change in changes {
            let ends = change.range.map(|range| {
                [range.start, range.end].map(|it| convert::char_index(rope, it, encoding))
            });
            let [start, end] = ends.unwrap_or([0, rope.len_chars()]);
            rope.remove(start.min(end)..start.max(end));
            rope.insert(start.min(end), &change.text);
        }
        Some(text_of(rope))
    }

    pub fn close(&self, name: &Path) -> bool {
        self.0.lock().remove(name).is_some()
    }

    pub fn is_open(&self, name: &Path) -> bool {
        self.0.lock().contains_key(name)
    }

    pub fn versions(&self) -> Versions {
        self.0
            .lock()
            .iter()
            .map(|(name, document)| (name.clone(), document.version))
            .collect()
    }

    pub fn uri(&self, name: &Path) -> Option<Url> {
        self.0
            .lock()
            .get(name)
            .map(|document| document.uri.clone())
            .or_else(|| convert::uri(name))
    }
}

/// Of a file that is too large to load, only enough to show that.
fn text_of(rope: &Rope) -> String {
    rope.slice(..rope.len_chars().min(MAX_FILE_BYTES as usize + 1))
        .into()
}
