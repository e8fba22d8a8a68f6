//! Finding the thread whose turn a pane's title has just shown.

use std::path::PathBuf;
use std::time::Duration;

use super::home::{Home, folder_of};
use super::thread::Thread;
use super::title;
use crate::state::Millis;
use crate::system::process::{self, Process};

/// How far the title can lag behind the rollout on a busy machine. It is usually less than 0.25 s.
pub const TITLE_LAG: Millis = 3_000;

pub struct Search<'a> {
    pub home: &'a Home,
    pub client: Process,
    /// As it is now, at rest.
    pub title: &'a str,
    /// When the title was seen to go to work, if it was, and to come to rest.
    pub began: Option<Millis>,
    pub ended: Millis,
    /// A thread's name can be written late, so a thread without one is only the last resort.
    pub is_last_try: bool,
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
        ended.retain(|thread| self.has_just_ended(thread));
        let (mut named, mut others): (Vec<_>, Vec<_>) = ended.into_iter().partition(|it| self.is_named(it));
        if named.iter().any(|thread| self.began_with_title(thread)) {
            named.retain(|thread| self.began_with_title(thread));
        }
        if named.iter().any(|thread| self.is_in_clients_folder(thread)) {
            named.retain(|thread| self.is_in_clients_folder(thread));
        }
        if !named.is_empty() {
            return named;
        }
        // A thread with a name that this title would show is another pane's.
        let has_own_title = self.home.has_own_title();
        others.retain(|thread| {
            has_own_title || (self.is_last_try && self.home.names_of(thread.id()).is_empty())
        });
        others.retain(|thread| self.began_with_title(thread) && self.is_in_clients_folder(thread));
        others
    }

    fn recent_threads(&self, known: &[Thread]) -> Vec<Thread> {
        let thread = |rollout: PathBuf| {
            let known = known.iter().find(|thread| thread.path() == rollout).cloned();
            let mut thread = known.unwrap_or_else(|| Thread::new(rollout, self.client.started * 1000));
            thread.read(self.home);
            thread
        };
        let rollouts = self.home.recent_rollouts(Duration::from_millis(TITLE_LAG * 2)).into_iter();
        rollouts.filter(|rollout| folder_of(rollout).is_some()).map(thread).collect()
    }

    fn has_just_ended(&self, thread: &Thread) -> bool {
        thread.turn.ended.is_some_and(|at| at + TITLE_LAG >= self.ended)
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
