//! Tells when files change. The paths need not exist yet, and may be replaced.
//!
//! It uses the kernel's notifications, and looks at the files twice a second if the kernel refuses to give any.

mod notified;
mod polled;
mod targets;

use std::env;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use notified::{Notified, Scope};
use polled::Polled;

/// Set to `folders`, `roots` or `poll` to choose how files are watched.
const METHOD_VARIABLE: &str = "CLAUDE_SESSIONS_WATCH";

enum WatchRequest {
    Watch(Vec<PathBuf>),
    /// A watched path has come or gone, so the kernel may have to watch other folders.
    Renew,
    Stop,
}

/// Its work is done on a thread, because setting up a thousand watches takes longer than drawing a frame.
pub struct Watcher(Sender<WatchRequest>);

impl Watcher {
    /// `report` is given the watched paths, and the entries of watched folders, that may have changed.
    pub fn new(report: impl Fn(Vec<PathBuf>) + Send + Sync + 'static) -> Watcher {
        let (sender, requests) = mpsc::channel();
        let own_sender = sender.clone();
        thread::spawn(move || {
            let report = Arc::new(report);
            let mut inbox = Inbox { requests, wanted: Vec::new() };
            let renew = move || drop(own_sender.send(WatchRequest::Renew));
            let forward = report.clone();
            let notified =
                scope().and_then(|scope| Notified::new(scope, move |paths| forward(paths), renew).ok());
            if notified.is_none_or(|notified| follow_notifications(notified, &mut inbox).is_err()) {
                poll(&mut inbox, &*report);
            }
        });
        Watcher(sender)
    }

    /// Replaces the watched paths. A folder is watched one level deep. Each new path is reported once, since it may
    /// have changed before it was watched.
    pub fn set(&self, paths: Vec<PathBuf>) {
        let _ = self.0.send(WatchRequest::Watch(paths));
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.send(WatchRequest::Stop);
    }
}

/// `None` asks for polling.
fn scope() -> Option<Scope> {
    match env::var(METHOD_VARIABLE).as_deref() {
        Ok("poll") => None,
        Ok("roots") => Some(Scope::Roots),
        Ok("folders") => Some(Scope::EachFolder),
        _ if cfg!(any(target_os = "macos", feature = "portable")) => Some(Scope::Roots),
        _ => Some(Scope::EachFolder),
    }
}

struct Inbox {
    requests: Receiver<WatchRequest>,
    wanted: Vec<PathBuf>,
}

impl Inbox {
    /// Waits for requests, and says whether they call for other watches. `None` means that the watcher has stopped.
    fn wait(&mut self, timeout: Duration) -> Option<bool> {
        let first = match self.requests.recv_timeout(timeout) {
            Err(RecvTimeoutError::Disconnected) => return None,
            first => first.ok(),
        };
        let mut has_changed = false;
        for request in first.into_iter().chain(self.requests.try_iter()) {
            match request {
                WatchRequest::Watch(paths) => {
                    has_changed |= paths != self.wanted;
                    self.wanted = paths;
                }
                WatchRequest::Renew => has_changed = true,
                WatchRequest::Stop => return None,
            }
        }
        Some(has_changed)
    }
}

/// Fails if the kernel runs out of watches.
fn follow_notifications(mut notified: Notified, inbox: &mut Inbox) -> notify::Result<()> {
    while let Some(has_changed) = inbox.wait(Duration::MAX) {
        if has_changed {
            notified.watch(&inbox.wanted)?;
        }
    }
    Ok(())
}

fn poll(inbox: &mut Inbox, report: &impl Fn(Vec<PathBuf>)) {
    let mut polled = Polled::default();
    loop {
        let changed = polled.look(&inbox.wanted);
        if !changed.is_empty() {
            report(changed);
        }
        loop {
            let Some(has_changed) = inbox.wait(polled.time_to_next_look()) else { return };
            if has_changed || polled.time_to_next_look().is_zero() {
                break;
            }
        }
    }
}
