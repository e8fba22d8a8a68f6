//! The reducer. Hooks say what happened; the status file, where there is one, says when it is over.

use serde::{Deserialize, Serialize};

use super::{Activity, Aftermath, Background, Badge, Dialog, Event, Millis, Prompt, Status};

/// Between two turns the status dips to idle for some 10 ms. A rest this long is a real one.
const REST: Millis = 60;
/// The same, when a queued prompt or a task's report makes another turn likely.
const REST_WHEN_MORE_IS_DUE: Millis = 400;
/// How far the status and the hook of one transition can be apart.
const SKEW: Millis = 250;
/// `/clear` and its like are busy for an instant, which is not worth a badge.
const BLIP: Millis = 150;
/// How long a turn that a hook announced stands without the status agreeing.
const UNCONFIRMED_TURN: Millis = 2_000;
/// The same for a dialog, which another hook may have answered.
const UNCONFIRMED_DIALOG: Millis = 400;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    turn: Turn,
    prompt: Prompt,
    /// The turn before this one, whose hooks Claude Code did not wait for.
    earlier_turn: Option<String>,
    /// A prompt typed during the turn waits for one of its own.
    queued: bool,
    ending: Option<Ending>,
    aftermath: Aftermath,
    unseen: bool,
    /// The user marked it unseen, so it is no news.
    is_reminder: bool,
    dialogs: Vec<(Dialog, Millis)>,
    background: Background,
    reading: Option<Reading>,
    forced: Option<Forced>,
    moments: Moments,
}

/// What lines the session up with its transcript, which is written later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    /// When it last went to work from rest.
    pub began: Option<Millis>,
    /// When a person last submitted a prompt.
    pub prompted: Option<Millis>,
    /// When a hook last said how a turn ends.
    pub ended: Option<Millis>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Turn {
    #[default]
    Over,
    /// Busy with no hook to say why: a `!` command, a compaction, a queued prompt.
    Unannounced,
    Running {
        since: Millis,
    },
    /// A hook has said how the turn ends, and the status has yet to agree.
    Closing {
        since: Millis,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Finished,
    Failed(String),
    Interrupted,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Reading {
    status: Status,
    since: Millis,
    newer_than_turn: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Forced {
    badge: Option<Badge>,
}

/// What the passing of time can do.
enum Step {
    OpenTurn,
    CloseTurn,
    DropEndedTasks(Activity),
    DropWakeup,
}

impl Session {
    pub fn apply(&mut self, event: Event, now: Millis) {
        if !matches!(event, Event::Worked { agent: Some(_) } | Event::AgentEnded { .. } | Event::Seen) {
            self.forced = None;
        }
        match event {
            Event::Started => self.reset(Background::default()),
            Event::Cleared => self.reset(self.background.clone()),
            Event::Prompted(prompt) => self.take_prompt(prompt, now),
            Event::Asked(dialog) => {
                self.dialogs.retain(|(open, _)| open.agent != dialog.agent);
                self.dialogs.push((dialog, now));
            }
            Event::Reminded if self.dialogs.is_empty() => self.dialogs.push((Dialog::default(), now)),
            Event::Reminded => {}
            Event::Worked { agent: None } => {
                self.close_dialogs(|dialog| dialog.agent.is_none());
                // Claude Code hands a queued prompt to the model along with the next tool results.
                self.queued = false;
                if !matches!(self.turn, Turn::Running { .. }) {
                    self.prompt = Prompt::default();
                    self.enter(Turn::Running { since: now }, None, now);
                }
            }
            Event::Worked { agent: Some(agent) } | Event::AgentEnded { agent } => {
                self.close_dialogs(|dialog| dialog.agent.as_ref() == Some(&agent));
            }
            Event::Stopped { turn, background } => {
                self.close_dialogs(|dialog| dialog.agent.is_none() || !background.tasks.explain_busy());
                self.background = background;
                self.background.postpone_wakeups_to(now);
                self.end_turn(turn, Ending::Finished, now);
            }
            Event::Failed { turn, .. } | Event::Interrupted { turn }
                if turn.is_some() && turn == self.earlier_turn => {}
            Event::Failed { turn, error } => {
                self.close_dialogs(|dialog| dialog.agent.is_none());
                self.end_turn(turn, Ending::Failed(error), now);
            }
            Event::Interrupted { turn } => {
                self.close_dialogs(|_| true);
                self.background.wakeups.retain(|wakeup| !wakeup.self_paced);
                if self.turn != Turn::Over {
                    self.end_turn(turn, Ending::Interrupted, now);
                }
            }
            Event::Scheduled(wakeup) => {
                self.background.wakeups.retain(|known| known.id != wakeup.id);
                self.background.wakeups.push(wakeup);
            }
            Event::Unscheduled { id } => self.background.wakeups.retain(|wakeup| wakeup.id != id),
            Event::LongIdle => {
                self.close_dialogs(|dialog| dialog.agent.is_none());
                self.turn = Turn::Over;
                self.outdate_reading();
            }
            Event::Seen => {
                self.forced.take_if(|forced| forced.badge == Some(Badge::Done));
                self.unseen &= self.turn != Turn::Over;
            }
            Event::Unread => (self.unseen, self.is_reminder) = (true, true),
            Event::Forced(badge) => self.forced = Some(Forced { badge }),
        }
        self.advance(now);
    }

    /// Takes in the status file, or its absence, and lets time pass.
    pub fn observe(&mut self, status: Option<Status>, now: Millis) {
        if status != self.reading.map(|reading| reading.status) {
            let before = self.activity();
            self.reading = status.map(|status| Reading { status, since: now, newer_than_turn: true });
            if let (Some(before), Some(after)) = (before, self.activity()) {
                self.follow_status(before, after, now);
            }
        }
        self.advance(now);
    }

    /// The precedence within a pane.
    pub fn badge(&self, now: Millis) -> Option<Badge> {
        let failed = matches!(self.ending, Some(Ending::Failed(_)));
        if let Some(Forced { badge }) = self.forced {
            badge
        } else if self.activity() == Some(Activity::Parked) {
            None
        } else if let Some(dialog) = self.dialog(now) {
            Some(if dialog.is_plan { Badge::Plan } else { Badge::Question })
        } else if self.unexplained_dialog_from().is_some_and(|from| from <= now) {
            Some(Badge::Question)
        } else if failed && !(self.queued && self.in_turn()) {
            Some(Badge::Error)
        } else if self.in_turn() {
            Some(Badge::Running)
        } else if self.background.tasks.running() > 0 || self.teammates_work() {
            Some(Badge::Shells)
        } else if !self.background.wakeups.is_empty() {
            Some(Badge::Loop)
        } else {
            self.unseen.then_some(Badge::Done)
        }
    }

    /// The next moment at which the badge can change with no new evidence.
    pub fn deadline(&self, now: Millis) -> Option<Millis> {
        let unconfirmed = self.dialogs.iter().map(|(_, since)| since + UNCONFIRMED_DIALOG);
        let step = self.next_step().map(|(due, _)| due);
        unconfirmed.chain(step).chain(self.unexplained_dialog_from()).filter(|due| *due > now).min()
    }

    pub fn in_turn(&self) -> bool {
        self.turn != Turn::Over || (self.aftermath.is_stop_blocked && self.is_stop_in_doubt())
    }

    /// Whether the transcript could tell something: agents keep the status busy, blocked or not.
    pub fn is_stop_in_doubt(&self) -> bool {
        let is_at_work = matches!(self.activity(), Some(Activity::Busy | Activity::Asking));
        self.ending == Some(Ending::Finished) && (self.turn != Turn::Over || is_at_work)
    }

    pub fn observe_aftermath(&mut self, aftermath: Aftermath) {
        // The queue empties a moment before its turn begins.
        self.aftermath = Aftermath {
            is_more_queued: aftermath.is_more_queued || self.aftermath.is_more_queued,
            ..aftermath
        };
    }

    /// No turn is in flight, and no agent has yet to report.
    pub fn is_at_rest(&self) -> bool {
        !self.in_turn() && self.background.tasks.agents == 0
    }

    pub fn moments(&self) -> Moments {
        self.moments
    }

    /// How the last turn ended or is about to. `None` before the first, and during one.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    pub fn background(&self) -> &Background {
        &self.background
    }

    /// `None` while there is no status file to go by.
    pub fn activity(&self) -> Option<Activity> {
        self.reading.map(|reading| reading.status.activity)
    }

    pub fn is_reminder(&self) -> bool {
        self.is_reminder && self.forced.is_none()
    }

    pub fn is_forced(&self) -> bool {
        self.forced.is_some()
    }

    /// The most urgent of the open dialogs that a hook has told of.
    pub fn dialog(&self, now: Millis) -> Option<&Dialog> {
        let is_open = |dialog: &Dialog, since: Millis| match self.activity() {
            None | Some(Activity::Asking) => true,
            // A subagent's dialog opens only after its hooks have run, if at all.
            Some(_) => dialog.agent.is_none() && now < since + UNCONFIRMED_DIALOG,
        };
        let open = self.dialogs.iter().filter(|(dialog, since)| is_open(dialog, *since));
        open.map(|(dialog, _)| dialog).min_by_key(|dialog| dialog.is_plan)
    }

    /// From when a dialog that only the status tells of counts as a question.
    fn unexplained_dialog_from(&self) -> Option<Millis> {
        let reading = self.reading?;
        match (reading.status.activity, self.turn) {
            (Activity::Asking, _) => Some(reading.since + BLIP),
            // The user's own dialog leaves a running turn busy, so this one is a notice that blocks it.
            (Activity::InDialog, Turn::Running { .. }) if reading.newer_than_turn => {
                Some(reading.since + SKEW)
            }
            _ => None,
        }
    }

    fn teammates_work(&self) -> bool {
        self.background.tasks.teammates > 0 && self.activity() == Some(Activity::Busy)
    }

    fn reset(&mut self, background: Background) {
        *self = Self { background, reading: self.reading, ..Self::default() };
    }

    fn take_prompt(&mut self, prompt: Prompt, now: Millis) {
        self.close_dialogs(|dialog| dialog.agent.is_none());
        self.moments.prompted = prompt.digest.map(|_| now).or(self.moments.prompted);
        let same_turn =
            prompt.turn.is_some() && (prompt.turn == self.prompt.turn || self.prompt.turn.is_none());
        if same_turn && matches!(self.turn, Turn::Running { .. }) {
            self.queued |= prompt.digest.is_some() && prompt != self.prompt;
            self.prompt = prompt;
        } else {
            self.queued = false;
            self.earlier_turn = self.prompt.turn.take().filter(|_| !same_turn);
            self.prompt = prompt;
            self.enter(Turn::Running { since: now }, None, now);
        }
    }

    fn end_turn(&mut self, turn: Option<String>, ending: Ending, now: Millis) {
        // With another id, what ends is the queued prompt's own turn.
        self.queued &= turn == self.prompt.turn;
        self.moments.ended = Some(now);
        self.enter(Turn::Closing { since: now }, Some(ending), now);
    }

    fn enter(&mut self, turn: Turn, ending: Option<Ending>, now: Millis) {
        if self.is_at_rest() {
            self.moments.began = Some(now);
        }
        self.turn = turn;
        self.unseen = ending == Some(Ending::Finished);
        self.is_reminder = false;
        self.aftermath = Aftermath::default();
        self.ending = ending;
        self.outdate_reading();
    }

    fn open_unannounced_turn(&mut self, now: Millis) {
        self.queued = false;
        self.enter(Turn::Unannounced, None, now);
    }

    fn outdate_reading(&mut self) {
        if let Some(reading) = &mut self.reading {
            reading.newer_than_turn = false;
        }
    }

    fn close_dialogs(&mut self, is_closed: impl Fn(&Dialog) -> bool) {
        // While the status still shows a dialog, the last one stays: it alone tells a plan from a question.
        if self.activity() != Some(Activity::Asking)
            || !self.dialogs.iter().all(|(dialog, _)| is_closed(dialog))
        {
            self.dialogs.retain(|(dialog, _)| !is_closed(dialog));
        }
    }

    fn follow_status(&mut self, before: Activity, after: Activity, now: Millis) {
        self.forced = None;
        if before == Activity::Asking && after != Activity::Asking {
            self.dialogs.clear();
        }
        let has_rested = matches!(before, Activity::Busy | Activity::Shell | Activity::Idle);
        match (after, self.turn) {
            (Activity::Parked, _) => self.reset(Background::default()),
            (Activity::Busy, Turn::Closing { .. }) if has_rested => self.open_unannounced_turn(now),
            _ => {}
        }
    }

    fn advance(&mut self, now: Millis) {
        while let Some((_, step)) = self.next_step().filter(|(due, _)| *due <= now) {
            self.take(step, now);
        }
    }

    fn next_step(&self) -> Option<(Millis, Step)> {
        use Activity::{Asking, Busy, Idle, InDialog, Shell};
        let expiry = || self.background.expiry().map(|due| (due, Step::DropWakeup));
        let Some(Reading { status: Status { activity, .. }, since: read_at, newer_than_turn }) = self.reading
        else {
            return match self.turn {
                Turn::Over => expiry(),
                Turn::Running { .. } => None,
                Turn::Unannounced | Turn::Closing { .. } => Some((0, Step::CloseTurn)),
            };
        };
        let tasks = self.background.tasks;
        let task_has_ended = tasks.left_by(activity).running() < tasks.running();
        let is_more_due = self.queued || self.aftermath.is_more_queued || task_has_ended;
        let rested = read_at + if is_more_due { REST_WHEN_MORE_IS_DUE } else { REST };
        match (self.turn, activity) {
            (Turn::Running { .. }, Idle | Shell) if newer_than_turn => {
                Some((rested.max(read_at + SKEW), Step::CloseTurn))
            }
            (Turn::Running { since }, Idle | Shell) => Some((since + UNCONFIRMED_TURN, Step::CloseTurn)),
            (Turn::Unannounced | Turn::Closing { .. }, Idle | Shell | InDialog) => {
                Some((rested, Step::CloseTurn))
            }
            // Background agents keep the status busy. With none, a finished turn has been made to go on.
            (Turn::Closing { since }, Busy | Asking)
                if !self.queued && (tasks.explain_busy() || self.ending != Some(Ending::Finished)) =>
            {
                Some((since + SKEW, Step::CloseTurn))
            }
            (Turn::Over, Busy) if newer_than_turn && !tasks.explain_busy() => {
                Some((read_at + BLIP, Step::OpenTurn))
            }
            (Turn::Over, Idle | Shell) if tasks.left_by(activity) != tasks => {
                Some((rested, Step::DropEndedTasks(activity)))
            }
            (Turn::Over, _) => expiry(),
            _ => None,
        }
    }

    fn take(&mut self, step: Step, now: Millis) {
        match step {
            Step::OpenTurn => self.open_unannounced_turn(now),
            Step::CloseTurn => {
                if matches!(self.turn, Turn::Running { .. }) {
                    self.ending = Some(Ending::Interrupted);
                }
                if self.ending != Some(Ending::Finished) {
                    self.background.pass_wakeups(now);
                }
                if let Some(activity) = self.activity() {
                    self.background.tasks = self.background.tasks.left_by(activity);
                }
                (self.turn, self.queued) = (Turn::Over, false);
            }
            Step::DropEndedTasks(activity) => self.background.tasks = self.background.tasks.left_by(activity),
            Step::DropWakeup => {
                self.background.drop_next_wakeup();
                self.unseen = false;
            }
        }
    }
}
