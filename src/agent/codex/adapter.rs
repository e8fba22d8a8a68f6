//! Follows one Codex client through its pane's title and its thread's rollout file.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::home::Home;
use super::search::{Search, TITLE_LAG};
use super::thread::Thread;
use super::title;
use crate::agent::feed::{Conversation, Feed};
use crate::agent::progress::{Progress, dialog, failure};
use crate::agent::signal::{Signal, text_at};
use crate::agent::source::Source;
use crate::state::{Activity, Ending, Millis, Moment};
use crate::system::process::Process;

/// After the title has come to rest, its turn's end is looked for at this interval. The badge waits for that long.
const SEARCH_INTERVAL: Duration = Duration::from_millis(100);
const SEARCH_TIMEOUT: Duration = Duration::from_secs(1);
/// A busy machine can write a new thread's files later still, so the search goes on once a second, for this long.
const LATE_SEARCH_TIMEOUT: Duration = Duration::from_secs(6);
const PLAN_DIALOG: &str = "Implement this plan?";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Codex {
    progress: Progress,
    /// The thread that the pane shows, or else all those that it may show.
    threads: Vec<Thread>,
    /// A hook of this very process has named the thread.
    is_certain: bool,
    /// Since when the title has shown work.
    busy_since: Option<Moment>,
    /// Since when the title has been at rest with the turn's outcome not known yet.
    searching_since: Option<Moment>,
    /// A digest of the title when it was last at rest.
    resting_title: Option<u64>,
    /// When the latest turn that has been reported ended.
    reported_until: Millis,
    /// When a hook told of a dialog that may still be open. It counts only where there is no title.
    asked_at: Option<Millis>,
    /// The numbers of shells and subagents that were last reported.
    tasks: (usize, usize),
}

impl Codex {
    fn read_title(&mut self, title: &str, feed: &mut Feed) {
        let activity = title::activity(title);
        if activity == Some(Activity::Idle) {
            // A turn can be over before its spinner is seen. It has then named its thread, or is in a known one.
            let is_new_title = self.resting_title.replace(digest(title)) != Some(digest(title));
            let has_new_end = self.threads.iter().any(|thread| thread.turn.ended > Some(self.reported_until));
            if self.busy_since.is_some() || is_new_title || has_new_end {
                self.searching_since.get_or_insert(feed.now);
                return;
            }
        } else if self.searching_since.take().is_some() && self.progress.title() == Some(Activity::Idle) {
            self.busy_since = None;
        }
        match activity {
            Some(Activity::Busy) if self.busy_since.is_none() => {
                self.busy_since = Some(feed.now);
                // Before its first turn, the spinner may only mean that Codex is starting.
                if !self.threads.is_empty() {
                    self.send(Signal::new("prompt"), feed);
                }
            }
            // A subagent can ask after the turn.
            Some(Activity::Asking) if self.tasks.1 == 0 => {
                self.busy_since.get_or_insert(feed.now);
            }
            None => self.busy_since = None,
            _ => {}
        }
        self.send_title(activity, feed);
    }

    fn send_title(&mut self, activity: Option<Activity>, feed: &mut Feed) {
        // An idle title counts only once a busy one has been seen: the user may have turned the spinner off.
        let is_known = self.progress.title().is_some() || activity != Some(Activity::Idle);
        if is_known && activity != self.progress.title() {
            self.send(Signal::of_title(activity), feed);
        }
    }

    /// The title is at rest: reports how the turn has ended, once that is known or cannot be.
    fn search_outcome(&mut self, since: Moment, process: Process, home: &Home, feed: &mut Feed) {
        if feed.now < since + SEARCH_INTERVAL {
            feed.read_again = Some(since + SEARCH_INTERVAL);
            return;
        }
        let is_late = feed.now >= since + SEARCH_TIMEOUT;
        let search = Search {
            home,
            client: process,
            title: feed.title.as_deref().unwrap_or_default(),
            began: self.busy_since.map(|moment| feed.clock.wall_time(moment)),
            ended: feed.clock.wall_time(since),
            is_late,
        };
        let found = search.threads(&self.threads, self.is_certain);
        if found.is_empty() && self.busy_since.is_some() && feed.now < since + LATE_SEARCH_TIMEOUT {
            feed.read_again = Some(feed.now + if is_late { SEARCH_TIMEOUT } else { SEARCH_INTERVAL });
            if is_late {
                self.send_title(Some(Activity::Idle), feed);
            }
            return;
        }
        let has_spun = self.busy_since.take().is_some();
        self.searching_since = None;
        let ends = found.iter().chain(&self.threads).filter_map(|thread| thread.turn.ended);
        let latest_end = ends.max().unwrap_or_default();
        if !found.is_empty() && (has_spun || latest_end > self.reported_until) {
            self.threads = found;
            self.send_outcome(feed);
        }
        self.reported_until = self.reported_until.max(latest_end);
        self.send_title(Some(Activity::Idle), feed);
    }

    /// Of several threads, only what all of them say counts. If they differ, the title still shows that it is over.
    fn send_outcome(&mut self, feed: &mut Feed) {
        let Some(turn) = self.threads.first().map(|thread| thread.turn.clone()) else { return };
        let is_unanimous = self.threads.iter().all(|thread| thread.turn.outcome == turn.outcome);
        self.send_tasks(feed);
        let signal = Signal::new(if is_unanimous { &turn.outcome } else { "finished" });
        self.send(signal.with("error", turn.error).with("threads", self.threads.len()), feed);
    }

    fn send_tasks(&mut self, feed: &mut Feed) {
        let fewest = |count: fn(&Thread) -> usize| self.threads.iter().map(count).min().unwrap_or(0);
        let (shells, subagents) = (fewest(Thread::shells), fewest(Thread::subagents));
        if std::mem::replace(&mut self.tasks, (shells, subagents)) != (shells, subagents) {
            self.send(Signal::new("tasks").with("shells", shells).with("subagents", subagents), feed);
        }
    }

    /// With no title, as over ssh, the rollout of a certain thread has to tell everything.
    fn follow_rollout(&mut self, feed: &mut Feed) {
        let Some(turn) = self.threads.first().map(|thread| thread.turn.clone()) else { return };
        if let Some(ended) = turn.ended.filter(|ended| *ended > self.reported_until) {
            self.reported_until = ended;
            self.asked_at = None;
            self.send_outcome(feed);
        } else if turn.started.is_some() && turn.ended.is_none() {
            self.asked_at.take_if(|asked_at| turn.latest_result > *asked_at);
            let is_asking = self.asked_at.is_some() || turn.question.is_some();
            self.send(Signal::new("working").with("is_asking", is_asking), feed);
        }
    }
}

impl Source for Codex {
    fn take(&mut self, signal: &Signal, feed: &mut Feed) {
        let progress = &mut self.progress;
        let kind = signal.kind();
        if matches!(kind, "working" | "finished" | "failed" | "interrupted" | "plan") {
            progress.work(feed);
        }
        match kind {
            "prompt" => progress.prompt(feed),
            "working" => progress.set_dialog(signal.has("is_asking").then(|| dialog("", false)), feed),
            "finished" => progress.finish_tentatively(feed),
            "failed" => progress.end(failure(signal.word("error")), feed),
            "interrupted" => progress.end(Ending::Interrupted, feed),
            "plan" => progress.set_dialog(Some(dialog("", true)), feed),
            "plan_closed" => {
                progress.end(Ending::Interrupted, feed);
                progress.set_title(progress.title().map(|_| Activity::Idle), feed);
            }
            "tasks" => progress.set_tasks(signal.count("shells"), signal.count("subagents"), feed),
            // The title is at rest while a plan waits.
            "title" if signal.activity() == Some(Activity::Idle) && progress.shows_plan() => {
                progress.set_title(Some(Activity::Asking), feed);
            }
            "title" => progress.set_title(signal.activity(), feed),
            _ => {}
        }
    }

    fn read_hook(&mut self, _: &str, payload: &Value, conversation: &mut Conversation, feed: &mut Feed) {
        let now = feed.clock.wall_time(feed.now);
        match text_at(payload, "/hook_event_name") {
            "UserPromptSubmit" if payload.get("agent_id").is_none() => {
                conversation.update(Conversation::from_fields(payload, "/session_id"));
                let Some(rollout) = conversation.transcript.clone() else { return };
                if !matches!(&self.threads[..], [own] if own.path() == rollout) {
                    self.threads = vec![Thread::new(rollout, now - TITLE_LAG)];
                }
                self.is_certain = true;
                self.reported_until = now;
                self.send(Signal::new("prompt"), feed);
            }
            // It also fires when no person will be asked, so a title is the better witness.
            "PermissionRequest" => self.asked_at = Some(now),
            _ => {}
        }
    }

    fn read_files(&mut self, process: Process, conversation: &mut Conversation, feed: &mut Feed) {
        let home = Home::of_process(process.pid);
        self.threads.iter_mut().for_each(|thread| thread.read(&home));
        if self.is_certain && self.progress.title().is_none() {
            self.follow_rollout(feed);
        }
        if let Some(title) = feed.title.clone() {
            self.read_title(&title, feed);
        }
        if let Some(since) = self.searching_since {
            self.search_outcome(since, process, &home, feed);
        }
        if self.reads_screen() && feed.screen.as_ref().is_some_and(|screen| !screen.contains(PLAN_DIALOG)) {
            self.send(Signal::new("plan_closed"), feed);
        }
        // A command that the turn waits for is no task.
        if self.busy_since.is_none() && self.threads.iter().all(|thread| thread.turn.ended.is_some()) {
            self.send_tasks(feed);
        }
        if self.threads.iter().any(Thread::awaits_rollout) {
            feed.read_again = Some(feed.now + SEARCH_INTERVAL);
        }
        let own = self.threads.first().filter(|_| self.threads.len() == 1);
        conversation.id = own.map(|thread| thread.id().to_owned());
        conversation.transcript = own.map(|thread| thread.path().to_owned());
    }

    fn reads_title(&self) -> bool {
        true
    }

    fn reads_screen(&self) -> bool {
        self.progress.shows_plan()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.threads.iter().flat_map(Thread::files).collect()
    }
}

/// A title can quote a prompt, which a record must not hold.
fn digest(title: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(title)
}
