//! The dialogs that events have told of: at most one for each thread.

use serde::{Deserialize, Serialize};

use super::event::{Activity, Dialog};
use super::time::Moment;
use super::tuning::UNCONFIRMED_DIALOG;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Dialogs(Vec<(Dialog, Moment)>);

impl Dialogs {
    pub fn open(&mut self, dialog: Dialog, at: Moment) {
        self.0.retain(|(open, _)| open.subagent != dialog.subagent);
        self.0.push((dialog, at));
    }

    /// Closes those that are picked and had opened by `at`.
    pub fn close(&mut self, is_picked: impl Fn(&Dialog) -> bool, at: Moment, activity: Option<Activity>) {
        let stays = |(dialog, since): &(Dialog, Moment)| !is_picked(dialog) || *since > at;
        // While the status still shows a dialog the last one stays, since it alone tells a plan from a question.
        if activity != Some(Activity::Asking) || self.0.iter().any(stays) {
            self.0.retain(stays);
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Dialog> {
        self.0.iter().map(|(dialog, _)| dialog)
    }

    /// The most urgent of those that the status does not contradict.
    pub fn current(&self, activity: Option<Activity>, now: Moment) -> Option<&Dialog> {
        let is_open = |(dialog, since): &&(Dialog, Moment)| match activity {
            None | Some(Activity::Asking) => true,
            // A subagent's dialog opens only after its hooks have run, if at all.
            Some(_) => dialog.subagent.is_none() && now < *since + UNCONFIRMED_DIALOG,
        };
        self.0.iter().filter(is_open).map(|(dialog, _)| dialog).min_by_key(|dialog| dialog.is_plan)
    }

    /// The moments at which [`Self::current`] can change by itself.
    pub fn deadlines(&self) -> impl Iterator<Item = Moment> {
        self.0.iter().map(|(_, since)| *since + UNCONFIRMED_DIALOG)
    }
}
