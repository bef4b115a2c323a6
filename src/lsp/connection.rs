//! What the handlers share about one client.

use std::sync::Arc;

use parking_lot::Mutex;
use tower_lsp::lsp_types::ProgressToken;

use super::capabilities::Capabilities;
use super::documents::Documents;
use crate::project::index::walk::Progress;
use crate::session::Session;

/// What `initialize` settles.
pub struct Connection {
    pub session: Arc<Session>,
    pub documents: Documents,
    pub client: Capabilities,
    /// The last walk that the client was told of, and may cancel.
    pub walk: Mutex<Option<(ProgressToken, Arc<Progress>)>>,
}
