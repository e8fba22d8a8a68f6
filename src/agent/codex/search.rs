//! Finding the thread whose turn a pane's title has just shown.

use std::path::PathBuf;

use super::home::{Home, folder_of};
use super::thread::Thread;
use super::title;
use crate::state::Millis;
use crate::system::process::{self, Process};

/// How far the title can lag behind the rollout on a busy machine. It is usually less than 0.25 s.
pub const TITLE_LAG: Millis = 3_000;
/// How far the time on a rollout's line can lag behind the title.
const ROLLOUT_LAG: Millis = 2_000;

pub struct Search<'a> {
    pub home: &'a Home,
    pub client: Process,
    /// As it is now, at rest.
    pub title: &'a str,
    /// When the title was seen to go to work, if it was, and to come to rest.
    pub began: Option<Millis>,
    pub ended: Millis,
    /// A thread's name can be written late, so a thread without one is only the last resort.
    pub is_late: bool,
}

impl Search<'_> {
    /// All the threads that fit equally well. `known` are those of the turn before, and `is_certain` says that the
    /// pane can show no other.
    pub fn threads(&self, known: &[Thread], is_certain: bool) -> Vec<Thread> {
        if let [own] = known
            && self.has_just_ended(own)
            && (self.is_named(own) || (is_certain && self.began_with_title(own)))
        {
            return vec![own.clone()];
        }
        if is_certain {
            return Vec::new();
        }
        let mut ended = self.recent_threads(known);
        ended.retain(|thread| self.has_ended_since(thread, self.began.unwrap_or(self.ended)));
        let (mut named, mut others): (Vec<_>, Vec<_>) = ended.into_iter().partition(|it| self.is_named(it));
        for fits_better in [Self::has_just_ended, Self::began_with_title, Self::is_in_clients_folder] {
            if named.iter().any(|thread| fits_better(self, thread)) {
                named.retain(|thread| fits_better(self, thread));
            }
        }
        if !named.is_empty() {
            return named;
        }
        // A thread with a name that this title would show is another pane's.
        let has_own_title = self.home.has_own_title();
        others.retain(|thread| has_own_title || (self.is_late && self.home.names_of(thread.id()).is_empty()));
        others.retain(|it| {
            self.has_just_ended(it) && self.began_with_title(it) && self.is_in_clients_folder(it)
        });
        others
    }

    fn recent_threads(&self, known: &[Thread]) -> Vec<Thread> {
        let thread = |rollout: PathBuf| {
            let known = known.iter().find(|thread| thread.path() == rollout).cloned();
            let mut thread = known.unwrap_or_else(|| Thread::new(rollout, self.client.started * 1000));
            thread.read(self.home);
            thread
        };
        let rollouts = self.home.recent_rollouts(self.began.unwrap_or(self.ended) - TITLE_LAG).into_iter();
        rollouts.filter(|rollout| folder_of(rollout).is_some()).map(thread).collect()
    }

    fn has_just_ended(&self, thread: &Thread) -> bool {
        self.has_ended_since(thread, self.ended)
    }

    fn has_ended_since(&self, thread: &Thread, since: Millis) -> bool {
        thread.turn.ended.is_some_and(|at| (since - TITLE_LAG..=self.ended + ROLLOUT_LAG).contains(&at))
    }

    /// One spinner can cover several turns, so the last of them may have begun at any time after it.
    fn began_with_title(&self, thread: &Thread) -> bool {
        thread.turn.started.zip(self.began).is_some_and(|(started, began)| started + TITLE_LAG >= began)
    }

    fn is_named(&self, thread: &Thread) -> bool {
        let names = self.home.names_of(thread.id());
        names.iter().map(String::as_str).chain([thread.id()]).any(|name| title::shows(self.title, name))
    }

    fn is_in_clients_folder(&self, thread: &Thread) -> bool {
        folder_of(thread.path()) == process::working_directory(self.client.pid)
    }
}
