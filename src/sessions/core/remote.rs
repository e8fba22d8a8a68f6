//! Remote Control: `claude rc` for a project, in a background window of our own server.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::config::{self, Store};
use super::folders::folder_name;
use super::launch::{LaunchSpec, PreparedServer};
use super::servers;
use super::variables::{REMOTE, ROLE};
use crate::agent::claude::flags;
use crate::agent::claude::provider::Provider;
use crate::badge::Pane;
use crate::tmux::workspace::windows::{self, Destination};
use crate::tmux::workspace::{Mark, PaneInfo};

pub const SESSION: &str = "_claude-rc";

#[derive(Default, Serialize, Deserialize)]
pub struct Projects {
    pub folders: BTreeSet<String>,
    /// The provider and account with which each was turned on.
    #[serde(default)]
    pub providers: BTreeMap<String, Provider>,
}

/// Starts what is on and has no window, as after a reboot. `rc status` tells of those that fail.
pub fn revive() {
    let Projects { folders, providers } = store().load().unwrap_or_default();
    for folder in folders.iter().filter(|folder| Path::new(folder).is_dir() && window(folder).is_none()) {
        let _ = start(folder, providers.get(folder).cloned());
    }
}

pub fn start(folder: &str, provider: Option<Provider>) -> Result<Pane> {
    let mut spec = LaunchSpec::new(folder, flags::REMOTE_CONTROL.map(String::from).into(), provider)?;
    spec.set(ROLE, REMOTE);
    spec.caller_environment()?;
    PreparedServer::with(&servers::isolated(), |prepared| match window(folder) {
        Some(running) if !running.has_failed() => Ok(prepared.pane(running.id)),
        failed => {
            let pane =
                prepared.open(&Destination::named(&prepared.server, SESSION), folder_name(folder), &spec);
            failed.inspect(|failed| windows::close(&prepared.server, failed.id));
            pane
        }
    })
}

pub fn window(folder: &str) -> Option<PaneInfo> {
    servers::isolated()
        .running_panes()
        .into_iter()
        .find(|pane| pane.place.session == SESSION && pane.mark(Mark::Folder) == Some(folder))
}

pub fn store() -> Store<Projects> {
    Store::new(config::state_dir().join("remote.json"), 1)
}
