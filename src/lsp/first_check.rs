//! Where a buffer's first diagnostics are worked out. Most edits take less time than it does to wake a thread and
//! be woken by it, so the thread that serves the protocol checks a small file whose last check was quick.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::connection::Connection;

const QUICK: Duration = Duration::from_millis(2);
const SMALL_BYTES: usize = 16 * 1024;

pub fn on_open(connection: &Arc<Connection>, name: PathBuf, version: i32) {
    let connection = connection.clone();
    tokio::task::spawn_blocking(move || check(&connection, name, version));
}

/// Either way it is a task of its own, which starts after the changes that came with this one, and contains a panic.
pub fn on_edit(connection: &Arc<Connection>, name: PathBuf, version: i32, bytes: usize) {
    let was_quick = connection.quick_to_check.lock().take().is_some_and(|last| last == name);
    let connection = connection.clone();
    if was_quick && bytes <= SMALL_BYTES {
        tokio::spawn(async move { check(&connection, name, version) });
    } else {
        tokio::task::spawn_blocking(move || check(&connection, name, version));
    }
}

fn check(connection: &Connection, name: PathBuf, version: i32) {
    let start = Instant::now();
    let is_checked = connection.session.check(&name, version);
    if is_checked && start.elapsed() <= QUICK {
        *connection.quick_to_check.lock() = Some(name);
    }
}
