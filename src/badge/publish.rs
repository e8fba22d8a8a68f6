//! Telling tmux what a place shows.

use anyhow::Result;

use super::placement::Place;
use super::record::Record;
use super::registry::Registry;
use crate::state::Badge;
use crate::tmux::states::{self, Delivery, PaneState};

impl Registry {
    /// No lock is held meanwhile, so two senders can overtake each other. Each therefore looks again after it has
    /// sent, and sends again if it finds a change. The last word is then always the right one.
    ///
    /// `own` is a record that the sender has just changed.
    pub(super) fn publish(&self, place: Place, own: Option<&Record>, delivery: Delivery) -> Result<()> {
        if self.is_terminal {
            return Ok(());
        }
        let mut shown = self.shown_with(place, own);
        loop {
            match place {
                Place::Pane(pane) => {
                    states::publish(&self.server, self.server_pid, pane, pane_state(&shown), delivery)?
                }
                Place::Paneless => states::publish_paneless(&self.server, &badges(&shown))?,
            }
            let stored = own.and_then(|own| self.read(own.id()));
            let latest = self.shown_with(place, stored.as_ref().or(own));
            if pane_state(&latest) == pane_state(&shown) && badges(&latest) == badges(&shown) {
                return Ok(());
            }
            shown = latest;
        }
    }

    /// Publishes the places that a change of this record concerns.
    pub(super) fn publish_change(&self, before: &Record, after: &Record) -> Result<()> {
        let (old_facts, new_facts) = (before.facts(), after.facts());
        let has_moved = old_facts.claim != new_facts.claim || old_facts.places() != new_facts.places();
        if !has_moved && before.pane_state() == after.pane_state() && before.has_left == after.has_left {
            return Ok(());
        }
        let mut places = old_facts.places();
        places.retain(|place| !new_facts.places().contains(place));
        places.extend(new_facts.places());
        places.into_iter().try_for_each(|place| self.publish(place, Some(after), after.delivery))
    }
}

/// A pane takes the most urgent badge of the sessions that it shows.
pub(super) fn pane_state(shown: &[Record]) -> PaneState {
    let awaits_look = shown.iter().any(|record| record.verdict.awaits_look);
    PaneState { badge: badges(shown).into_iter().min(), awaits_look }
}

fn badges(records: &[Record]) -> Vec<Badge> {
    records.iter().filter_map(Record::badge).collect()
}
