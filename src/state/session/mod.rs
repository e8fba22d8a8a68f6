//! The reducer: what is known about one session, and the badge that follows from it.

mod hooks;
mod timing;

use serde::{Deserialize, Serialize};

use super::{Activity, Aftermath, Background, Badge, Dialog, Millis, Prompt, Status};

/// How far the status and the hook of one transition can be apart.
const SKEW: Millis = 250;
/// `/clear` and its like are busy for an instant, which is not worth a badge.
const BLIP: Millis = 150;
/// How long a dialog stands without the status agreeing. Another hook may have answered it.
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
    /// Those heard of since the last rest. Only a hint, since some end without a word.
    agents_at_work: Vec<String>,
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

impl Session {
    /// The precedence within a pane.
    pub fn badge(&self, now: Millis) -> Option<Badge> {
        let failed = matches!(self.ending(), Some(Ending::Failed(_)));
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
        } else if self.background.tasks.running() > 0 {
            Some(Badge::Shells)
        } else if !self.background.wakeups.is_empty() {
            Some(Badge::Loop)
        } else {
            self.unseen.then_some(Badge::Done)
        }
    }

    pub fn in_turn(&self) -> bool {
        self.turn != Turn::Over || (self.aftermath.is_stop_blocked && self.needs_transcript())
    }

    /// No turn is in flight, and no agent has yet to report.
    pub fn is_at_rest(&self) -> bool {
        !self.in_turn() && self.background.tasks.agents == 0
    }

    /// Whether the transcript could tell something. Agents keep the status busy, whatever becomes of the turn.
    pub fn needs_transcript(&self) -> bool {
        let is_at_work = matches!(self.activity(), Some(Activity::Busy | Activity::Asking));
        match self.turn {
            Turn::Running { .. } => self.background.tasks.explain_busy() || !self.agents_at_work.is_empty(),
            Turn::Closing { .. } => true,
            Turn::Over => is_at_work && self.ending == Some(Ending::Finished),
            Turn::Unannounced => false,
        }
    }

    pub fn moments(&self) -> Moments {
        self.moments
    }

    /// How the last turn ended or is about to. `None` before the first, and during one.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref().filter(|_| self.turn != Turn::Unannounced)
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

    fn reset(&mut self, background: Background) {
        *self = Self { background, reading: self.reading, ..Self::default() };
    }

    fn enter(&mut self, turn: Turn, ending: Option<Ending>, now: Millis) {
        self.begin(turn, now);
        self.unseen = ending == Some(Ending::Finished);
        self.is_reminder = false;
        self.ending = ending;
    }

    fn begin(&mut self, turn: Turn, now: Millis) {
        if self.is_at_rest() {
            self.moments.began = Some(now);
        }
        self.turn = turn;
        self.aftermath = Aftermath::default();
        self.outdate_reading();
    }

    fn outdate_reading(&mut self) {
        if let Some(reading) = &mut self.reading {
            reading.newer_than_turn = false;
        }
    }
}
