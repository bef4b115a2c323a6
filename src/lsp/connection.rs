//! What the handlers share about one client.

use std::sync::Arc;

use parking_lot::Mutex;
use tower_lsp::lsp_types::ProgressToken;

use super::convert::Encoding;
use super::documents::Documents;
use crate::session::Session;
use crate::workspace::walk::Progress;

/// What `initialize` settles.
pub struct Connection {
    pub session: Arc<Session>,
    pub documents: Documents,
    pub encoding: Encoding,
    pub shows_progress: bool,
    pub refreshes_hints: bool,
    pub refreshes_lenses: bool,
    pub follows_context: bool,
    pub follows_imports: bool,
    /// It asks for the edit of a code action that has none.
    pub resolves_edits: bool,
    /// The last walk that the client was told of, and may cancel.
    pub walk: Mutex<Option<(ProgressToken, Arc<Progress>)>>,
}
