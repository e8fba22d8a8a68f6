//! What the adapter of each agent besides Claude Code provides.

use std::path::PathBuf;

use serde_json::Value;

use super::feed::{Conversation, Feed};
use super::signal::Signal;
use crate::system::process::Process;

/// [`Self::read_hook`] and [`Self::read_files`] reduce what they find to signals, and pass each to [`Self::send`].
pub trait Source {
    /// Does no I/O, so that a trace can replay it.
    fn take(&mut self, signal: &Signal, feed: &mut Feed);

    fn read_hook(&mut self, event: &str, payload: &Value, conversation: &mut Conversation, feed: &mut Feed);

    fn read_files(&mut self, _: Process, _: &mut Conversation, _: &mut Feed) {}

    /// Whether [`Self::read_files`] uses [`Feed::title`].
    fn reads_title(&self) -> bool {
        false
    }

    /// Whether it shows a dialog whose end only the screen tells.
    fn reads_screen(&self) -> bool {
        false
    }

    /// The files that [`Self::read_files`] would read now.
    fn files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The processes whose end [`Self::read_files`] would notice.
    fn processes(&self) -> Vec<u32> {
        Vec::new()
    }

    fn send(&mut self, signal: Signal, feed: &mut Feed) {
        feed.log("signal", || &signal);
        self.take(&signal, feed);
    }
}
