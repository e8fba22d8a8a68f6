//! Hooks and the watcher must be silent, so they leave their last error in a file for `explain` and `doctor`.

use std::fs;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use super::folder::folder;
use crate::state::Millis;
use crate::system::{self, signals};
use crate::tmux::Server;

const LAST_ERROR: &str = "last-error";

pub fn note_error(server: &Server, error: &str) {
    if let Ok(folder) = folder(server) {
        let _ = fs::write(folder.join(LAST_ERROR), dated(error));
    }
}

/// From now on a panic ends this process with code 0, and both that and running out of time are noted.
pub fn note_failures(folder: &Path, subject: String) {
    let path = folder.join(LAST_ERROR);
    signals::note_on_timeout(
        &path,
        dated(&format!("{subject}: ran out of time, waiting for its input or for tmux")),
    );
    std::panic::set_hook(Box::new(move |panic| {
        let _ = fs::write(&path, dated(&format!("{subject}: {panic}")));
        std::process::exit(0);
    }));
}

/// An error from before this server made its socket is left out: hooks do fail when their server has ended.
pub fn last_error(server: &Server) -> Option<(Millis, String)> {
    let text = fs::read_to_string(folder(server).ok()?.join(LAST_ERROR)).ok()?;
    let (time, error) = text.split_once(' ')?;
    let time: Millis = time.parse().ok()?;
    let started = server.socket().metadata().and_then(|socket| socket.modified()).unwrap_or(UNIX_EPOCH);
    (UNIX_EPOCH + Duration::from_millis(time + 1) > started).then(|| (time, error.to_owned()))
}

fn dated(error: &str) -> String {
    format!("{} {error}", system::now())
}
