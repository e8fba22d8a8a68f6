//! Finding the agents that run no hook in their own pane, and show themselves only by its title.

use std::time::Duration;

use anyhow::Result;

use super::state::{Task, Watcher};
use crate::agent::{Adapter, Kind, Mode, Other, codex};
use crate::badge::placement::Claim;
use crate::badge::record::Role;
use crate::badge::sender::Ancestry;
use crate::system::process;
use crate::tmux::titles::TitledPane;

impl Watcher {
    /// Gives a record to the Codex client of each pane that has a new title and no agent.
    pub(super) fn find_clients(&mut self, panes: &[TitledPane]) -> Result<()> {
        let titles = panes.iter().map(|pane| (pane.id, pane.title.clone())).collect();
        let earlier = std::mem::replace(&mut self.listening.titles, titles);
        let has_agent = |pane: &TitledPane| {
            self.records().any(|it| it.pane == Some(pane.id) && it.facts().claim == Claim::Interactive)
        };
        let is_new = |pane: &&TitledPane| {
            !earlier.iter().any(|(id, title)| *id == pane.id && *title == pane.title) && !has_agent(pane)
        };
        let panes: Vec<&TitledPane> = panes.iter().filter(is_new).collect();
        if panes.is_empty() {
            return Ok(());
        }
        for pid in codex::clients(&process::descendants(self.registry.server_pid)) {
            let ancestry = Ancestry::of(pid, self.registry.server_pid);
            let root = ancestry.as_ref().and_then(Ancestry::root_pid);
            // One in an editor's terminal does not write the pane's title.
            let is_its_pane = |pane: &&&TitledPane| {
                Some(pane.pid) == root
                    && process::terminal(pid).is_none_or(|tty| tty.as_os_str() == &*pane.tty)
            };
            let Some(pane) = panes.iter().find(is_its_pane) else { continue };
            let adapter = Box::new(Adapter::Other(Other::new(Kind::Codex)));
            let role = Role::Agent { adapter, mode: Mode::Interactive };
            if let Some(record) = self.registry.new_record(Some(pane.id), ancestry, role)? {
                self.sessions.entry(record.id()).or_default().title = Some(pane.title.clone());
                self.schedule(Task::Follow(record.id()), Duration::ZERO);
                self.registry.update(record, |_, _| {})?;
            }
        }
        Ok(())
    }
}
