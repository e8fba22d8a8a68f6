//! Which pane shows which session. These are pure functions of facts, and where the facts do not say, nothing is shown.

use std::collections::HashMap;

use crate::agent::{BackgroundSession, Viewer};
use crate::state::Millis;
use crate::tmux::PaneId;

/// How far apart a viewer's start and its session's noticing that can be.
const ATTACH_SKEW: Millis = 2_000;

/// Where a verdict is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Pane(PaneId),
    /// In no pane, but in the summary, the lists and the notifications.
    Paneless,
}

/// How strong a session's claim to its place is. The strongest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// An agent that a person can type to.
    Interactive,
    /// An interactive agent that is stopped, or that has moved its conversation to the background.
    Away,
    /// A command that shows its own progress, such as `claude-status run`.
    Job,
    Headless,
    Scripts,
}

/// What placement knows about a session.
#[derive(Clone, Debug, PartialEq)]
pub struct Facts {
    pub claim: Claim,
    pub runs_in: Option<PaneId>,
    /// The panes whose viewers show this background session.
    pub attached_in: Vec<PaneId>,
    /// A terminal that is no pane of this server shows it.
    pub is_attached_elsewhere: bool,
}

impl Facts {
    /// The places that it has a claim to.
    pub fn places(&self) -> Vec<Place> {
        let panes: Vec<Place> =
            self.runs_in.iter().chain(&self.attached_in).copied().map(Place::Pane).collect();
        if panes.is_empty() && !self.is_attached_elsewhere { vec![Place::Paneless] } else { panes }
    }
}

/// The sessions that have a claim to each place.
pub fn by_place<Session: Clone>(
    sessions: Vec<Session>,
    facts: impl Fn(&Session) -> Facts,
) -> HashMap<Place, Vec<Session>> {
    let mut claimants: HashMap<Place, Vec<Session>> = HashMap::new();
    for session in sessions {
        for place in facts(&session).places() {
            claimants.entry(place).or_default().push(session.clone());
        }
    }
    claimants
}

/// Those of the sessions that a place shows. A pane shows the ones with the strongest claim to it.
pub fn shown_in<Session>(
    place: Place,
    mut sessions: Vec<Session>,
    facts: impl Fn(&Session) -> Facts,
) -> Vec<Session> {
    sessions.retain(|session| facts(session).places().contains(&place));
    let strongest = sessions.iter().map(|session| facts(session).claim).min();
    sessions.retain(|session| place == Place::Paneless || Some(facts(session).claim) == strongest);
    sessions
}

/// The position of the background session that a viewer shows. Neither names the other, so it takes some evidence.
pub fn viewed_session(viewer: &Viewer, jobs: &[BackgroundSession]) -> Option<usize> {
    let only = |is_it: &dyn Fn(&BackgroundSession) -> bool| {
        let mut found =
            (0..jobs.len()).filter(|&position| jobs[position].is_attached && is_it(&jobs[position]));
        found.next().filter(|_| found.next().is_none())
    };
    let is_asked_for = |job: &BackgroundSession| {
        let Some(asked) = &viewer.asked_for else { return false };
        job.id.starts_with(asked) || asked.starts_with(&job.id) || job.name.as_ref() == Some(asked)
    };
    let noticed_viewer = |job: &BackgroundSession| {
        job.attached_since.is_some_and(|since| since.abs_diff(viewer.since) <= ATTACH_SKEW)
    };
    only(&is_asked_for)
        .or_else(|| only(&noticed_viewer))
        .or_else(|| only(&|_| true))
        .or_else(|| only(&|job| job.attached_since.is_none() && Some(&job.id) == viewer.parked_job.as_ref()))
}
