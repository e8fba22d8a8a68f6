//! The threads that read files and ask tmux, so that no key waits for either.
//!
//! Each sleeps until it is asked, and ends with the screen.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::catalog::Count;
use super::library::{Changes, Library};
use super::model::News;
use super::preview::Source;
use crate::agent::claude::history::{self, MessageCounter};
use crate::sessions::core::live;
use crate::sessions::ui::Sender;

/// A pause after each round, so that a burst of changes costs one more.
const REST: Duration = Duration::from_millis(100);
const FRAME: Duration = Duration::from_millis(16);
const BATCH: usize = 500;
/// tmux tells nobody when a pane draws. One that stands still is looked at less and less often, down to this.
const SLOWEST_LOOK: Duration = Duration::from_secs(2);

fn spawn<Job: Send + 'static>(work: impl FnOnce(Receiver<Job>) + Send + 'static) -> mpsc::Sender<Job> {
    let (sender, jobs) = mpsc::channel();
    thread::spawn(move || work(jobs));
    sender
}

/// Takes the paths that may have changed.
pub fn transcripts(mut library: Library, news: Sender<News>) -> mpsc::Sender<Vec<PathBuf>> {
    spawn(move |jobs| {
        library.look_at(&history::project_dirs());
        let mut is_first_round = true;
        loop {
            while library.has_unread() {
                if !news.send(News::Stored(library.read(BATCH))) {
                    return;
                }
            }
            if std::mem::take(&mut is_first_round) {
                news.send(News::Stored(Changes { is_last: true, ..Changes::default() }));
            }
            thread::sleep(REST);
            let Ok(paths) = jobs.recv() else { return };
            library.look_at(&[paths].into_iter().chain(jobs.try_iter()).flatten().collect::<Vec<_>>());
        }
    })
}

pub fn sessions(news: Sender<News>) -> mpsc::Sender<()> {
    spawn(move |jobs| {
        while jobs.recv().is_ok() {
            jobs.try_iter().for_each(drop);
            news.send(News::Live(live::list()));
            thread::sleep(REST);
        }
    })
}

/// Takes transcripts with their sizes. Each list replaces the one before.
pub fn counts(news: Sender<News>) -> mpsc::Sender<Vec<(PathBuf, u64)>> {
    spawn(move |jobs: Receiver<Vec<(PathBuf, u64)>>| {
        let (mut sizes, mut counters) = (HashMap::new(), HashMap::new());
        while let Ok(wanted) = jobs.recv() {
            let mut wanted = jobs.try_iter().last().unwrap_or(wanted);
            wanted.retain(|(transcript, size)| sizes.get(transcript) != Some(size));
            wanted.sort_by_key(|(_, size)| *size);
            // It answers once a frame, and is then asked for whatever is still in view.
            let (start, mut counts) = (Instant::now(), Vec::new());
            for (transcript, size) in wanted.into_iter().take_while(|_| start.elapsed() < FRAME) {
                let counter =
                    counters.entry(transcript.clone()).or_insert_with(|| MessageCounter::new(&transcript));
                let messages = counter.count().unwrap_or(0);
                sizes.insert(transcript.clone(), size);
                counts.push(Count { transcript, size, messages });
            }
            if !counts.is_empty() {
                news.send(News::Counts(counts));
            }
        }
    })
}

/// Takes what to show, and keeps a live pane up to date until it is given something else.
pub fn previews(news: Sender<News>) -> mpsc::Sender<Option<Source>> {
    spawn(move |jobs: Receiver<Option<Source>>| {
        let (mut wanted, mut sent, mut pause) = (None, None, Duration::MAX);
        loop {
            match jobs.recv_timeout(pause) {
                Ok(job) => (wanted, sent) = (jobs.try_iter().last().unwrap_or(job), None),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            pause = pause.saturating_mul(2).min(SLOWEST_LOOK);
            if let Some(source) = &wanted {
                let content = source.read();
                if sent.as_ref() != Some(&content) {
                    news.send(News::Preview(source.clone(), content.clone()));
                    (sent, pause) = (Some(content), REST);
                }
            }
            if !wanted.as_ref().is_some_and(Source::is_pane) {
                pause = Duration::MAX;
            }
        }
    })
}
