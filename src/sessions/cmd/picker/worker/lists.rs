//! The threads that fill the list: stored conversations, live sessions and message counts.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use crate::agent::claude::history::MessageCounter;
use crate::sessions::cmd::picker::loader::{Changes, Loader, all_folders};
use crate::sessions::cmd::picker::model::Update;
use crate::sessions::cmd::picker::row::MessageCount;
use crate::sessions::core::live;
use crate::sessions::ui::Sender;

/// The pause after each round, so that a burst of changes costs only one more round.
const DEBOUNCE: Duration = Duration::from_millis(100);
const FRAME: Duration = Duration::from_millis(16);
const TRANSCRIPTS_PER_UPDATE: usize = 500;

fn spawn<Job: Send + 'static>(work: impl FnOnce(Receiver<Job>) + Send + 'static) -> mpsc::Sender<Job> {
    let (sender, jobs) = mpsc::channel();
    thread::spawn(move || work(jobs));
    sender
}

/// Reads every transcript. After that, a job is a list of paths that may have changed.
pub fn read_transcripts(mut loader: Loader, updates: Sender<Update>) -> mpsc::Sender<Vec<PathBuf>> {
    let send_changes = |loader: &mut Loader, updates: &Sender<Update>| {
        while loader.has_changes() && updates.send(Update::Stored(loader.read(TRANSCRIPTS_PER_UPDATE))) {}
    };
    spawn(move |jobs: Receiver<Vec<PathBuf>>| {
        loader.scan(&all_folders());
        send_changes(&mut loader, &updates);
        updates.send(Update::Stored(Changes { is_complete: true, ..Changes::default() }));
        loop {
            thread::sleep(DEBOUNCE);
            let Ok(mut paths) = jobs.recv() else { return };
            paths.extend(jobs.try_iter().flatten());
            loader.scan(&paths);
            send_changes(&mut loader, &updates);
        }
    })
}

/// Each job asks for the live sessions to be listed again.
pub fn list_sessions(updates: Sender<Update>) -> mpsc::Sender<()> {
    spawn(move |jobs| {
        while jobs.recv().is_ok() {
            jobs.try_iter().for_each(drop);
            updates.send(Update::Live(live::everywhere()));
            thread::sleep(DEBOUNCE);
        }
    })
}

/// A job is a list of transcripts with their sizes, and replaces the job before it.
pub fn count_messages(updates: Sender<Update>) -> mpsc::Sender<Vec<(PathBuf, u64)>> {
    spawn(move |jobs: Receiver<Vec<(PathBuf, u64)>>| {
        let mut counted_sizes = HashMap::new();
        let mut counters = HashMap::new();
        while let Ok(first) = jobs.recv() {
            let mut wanted = jobs.try_iter().last().unwrap_or(first);
            wanted.retain(|(transcript, size)| counted_sizes.get(transcript) != Some(size));
            wanted.sort_by_key(|(_, size)| *size);
            // It reports after one frame's worth of work, and is then asked again for whatever is still in view.
            let start = Instant::now();
            let mut counts = Vec::new();
            for (transcript, size) in wanted.into_iter().take_while(|_| start.elapsed() < FRAME) {
                let mut counter =
                    counters.remove(&transcript).unwrap_or_else(|| MessageCounter::new(&transcript));
                let messages = counter.count().unwrap_or(0);
                // A counter holds every message's id, so it is kept only for a transcript that has been seen to grow.
                if counted_sizes.insert(transcript.clone(), size).is_some() {
                    counters.insert(transcript.clone(), counter);
                }
                counts.push((transcript, MessageCount { messages, size }));
            }
            if !counts.is_empty() {
                updates.send(Update::Counts(counts));
            }
        }
    })
}
