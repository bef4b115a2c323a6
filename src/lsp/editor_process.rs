//! Ends the server with the editor, whose children may keep our input open.

use std::thread;
use std::time::Duration;

use process_alive::Pid;

const BETWEEN_LOOKS: Duration = Duration::from_secs(3);

/// A process that was never seen alive is ignored: from inside a container, the editor's cannot be seen.
pub fn exit_with(process_id: u32) {
    let is_alive = move || process_alive::state(Pid::from(process_id)).is_alive();
    if !is_alive() {
        return;
    }
    thread::spawn(move || {
        while is_alive() {
            thread::sleep(BETWEEN_LOOKS);
        }
        std::process::exit(1);
    });
}
