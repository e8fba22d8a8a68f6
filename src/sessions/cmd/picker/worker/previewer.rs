//! Reads the preview in the background, and keeps that of a live pane up to date.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::sessions::cmd::picker::model::Update;
use crate::sessions::cmd::picker::preview::Source;
use crate::sessions::ui::Sender;

/// A pane is read at most this often.
const MIN_INTERVAL: Duration = Duration::from_millis(100);
/// Where a pane's output cannot be watched, one that stands still is read less and less often, down to this.
const MAX_POLL_INTERVAL: Duration = Duration::from_secs(2);

pub struct Previewer(mpsc::Sender<Job>);

enum Job {
    Show(Option<Source>),
    /// The program in the previewed pane has written to its terminal.
    Output,
    Stop,
}

impl Previewer {
    pub fn start(updates: Sender<Update>) -> Self {
        let (sender, jobs) = mpsc::channel();
        let own_sender = sender.clone();
        thread::spawn(move || run(&jobs, &own_sender, &updates));
        Self(sender)
    }

    pub fn show(&self, source: Option<Source>) {
        let _ = self.0.send(Job::Show(source));
    }
}

impl Drop for Previewer {
    fn drop(&mut self) {
        let _ = self.0.send(Job::Stop);
    }
}

fn run(jobs: &Receiver<Job>, own_sender: &mpsc::Sender<Job>, updates: &Sender<Update>) {
    let mut source: Option<Source> = None;
    let mut shown = None;
    let mut watcher = None;
    let mut poll_interval = MIN_INTERVAL;
    let mut next_read: Option<Instant> = None;
    loop {
        let timeout = next_read.map_or(Duration::MAX, |time| time.saturating_duration_since(Instant::now()));
        match jobs.recv_timeout(timeout) {
            Ok(Job::Show(wanted)) => {
                if wanted.as_ref().map(Source::pane) != source.as_ref().map(Source::pane) {
                    watcher = None;
                }
                source = wanted;
                shown = None;
                next_read = Some(Instant::now());
            }
            // The delay also gives tmux time to take the output in.
            Ok(Job::Output) => next_read = next_read.or(Some(Instant::now() + MIN_INTERVAL)),
            Ok(Job::Stop) | Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                next_read = None;
                let Some(source) = &source else { continue };
                if shown.is_none() && watcher.is_none() {
                    watcher =
                        source.terminal().and_then(|tty| watch_output(tty.as_ref(), own_sender.clone()));
                }
                let content = source.read();
                poll_interval = (poll_interval * 2).min(MAX_POLL_INTERVAL);
                if shown.as_ref() != Some(&content) {
                    updates.send(Update::Preview(source.clone(), content.clone()));
                    shown = Some(content);
                    poll_interval = MIN_INTERVAL;
                }
                // After a change it looks once more in any case, for output that tmux had not yet taken in.
                if source.pane().is_some() && (watcher.is_none() || poll_interval == MIN_INTERVAL) {
                    next_read = Some(Instant::now() + poll_interval);
                }
            }
        }
    }
}

/// tmux tells nobody when a pane draws, but Linux reports each write to the pane's terminal device.
fn watch_output(terminal: &Path, jobs: mpsc::Sender<Job>) -> Option<RecommendedWatcher> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let report = move |event: notify::Result<notify::Event>| {
        if event.is_ok_and(|event| event.kind.is_modify()) {
            let _ = jobs.send(Job::Output);
        }
    };
    let mut watcher = notify::recommended_watcher(report).ok()?;
    watcher.watch(terminal, RecursiveMode::NonRecursive).ok()?;
    Some(watcher)
}
