//! Searches transcripts in the background, and reports the results as they come.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use rayon::prelude::*;

use crate::agent::claude::history::Phrase;
use crate::sessions::cmd::picker::model::Update;
use crate::sessions::cmd::picker::row::SearchState;
use crate::sessions::ui::Sender;

/// Results are gathered for this long between reports, since each report makes the list match all its rows again.
const REPORT_INTERVAL: Duration = Duration::from_millis(8);

pub struct Searcher {
    jobs: mpsc::Sender<Job>,
    /// The search for the current query.
    current: Option<Search>,
}

#[derive(Clone)]
struct Search {
    phrase: Arc<Phrase>,
    is_cancelled: Arc<AtomicBool>,
}

struct Job {
    search: Search,
    /// With their sizes, in the order in which their results are wanted.
    transcripts: Vec<(PathBuf, u64)>,
}

impl Searcher {
    pub fn start(updates: Sender<Update>) -> Self {
        let (sender, jobs) = mpsc::channel::<Job>();
        thread::spawn(move || jobs.into_iter().for_each(|job| job.run(&updates)));
        Self { jobs: sender, current: None }
    }

    /// Adds transcripts to the search for this phrase, and cancels the search for any other.
    pub fn search(&mut self, phrase: Option<&Arc<Phrase>>, transcripts: Vec<(PathBuf, u64)>) {
        if self.current.as_ref().map(|search| Arc::as_ptr(&search.phrase)) != phrase.map(Arc::as_ptr) {
            self.cancel();
            self.current =
                phrase.map(|phrase| Search { phrase: phrase.clone(), is_cancelled: Arc::default() });
        }
        if let Some(search) = self.current.clone()
            && !transcripts.is_empty()
        {
            let _ = self.jobs.send(Job { search, transcripts });
        }
    }

    fn cancel(&mut self) {
        if let Some(search) = self.current.take() {
            search.is_cancelled.store(true, Ordering::Relaxed);
        }
    }
}

impl Drop for Searcher {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl Job {
    fn run(self, updates: &Sender<Update>) {
        let Search { phrase, is_cancelled } = self.search;
        let is_cancelled = || is_cancelled.load(Ordering::Relaxed);
        let (sender, results) = mpsc::channel();
        let reporter = {
            let phrase = phrase.clone();
            let updates = updates.clone();
            move || {
                for first in &results {
                    let gathered = [first].into_iter().chain(results.try_iter()).collect();
                    updates.send(Update::Searched(phrase.clone(), gathered));
                    thread::sleep(REPORT_INTERVAL);
                }
            }
        };
        thread::spawn(reporter);
        let wanted = self.transcripts.into_iter().take_while(|_| !is_cancelled());
        wanted.par_bridge().for_each(|(transcript, size)| {
            // The preview says why a transcript cannot be read.
            let found = phrase.first_match(&transcript, is_cancelled).unwrap_or_default();
            if !is_cancelled() {
                let _ = sender
                    .send((transcript, found.map_or(SearchState::NoMatch { size }, SearchState::Found)));
            }
        });
    }
}
