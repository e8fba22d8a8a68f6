//! Remote Control: `claude rc` for a project, in a background window of our own server.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::config::{self, Store};
use super::folders::folder_name;
use super::launch::{LaunchSpec, PreparedServer};
use super::servers;
use super::variables::{REMOTE, ROLE};
use crate::badge::Pane;
use crate::tmux::workspace::windows::{self, Destination};
use crate::tmux::workspace::{Mark, PaneInfo};

pub const SESSION: &str = "_claude-rc";

#[derive(Default, Serialize, Deserialize)]
pub struct Projects {
    pub folders: BTreeSet<String>,
}

/// Starts what is on and has no window, as after a reboot. `rc status` tells of those that fail.
pub fn revive() {
    let folders = store().load().unwrap_or_default().folders;
    for folder in folders.iter().filter(|folder| Path::new(folder).is_dir() && window(folder).is_none()) {
        let _ = start(folder);
    }
}

pub fn start(folder: &str) -> Result<Pane> {
    let mut spec = LaunchSpec::new(folder, vec!["rc".into()])?;
    spec.variables.insert(ROLE.into(), REMOTE.into());
    spec.has_badge = false;
    PreparedServer::with(&servers::isolated(), |site| match window(folder) {
        Some(running) if !running.has_failed() => Ok(site.pane(running.id)),
        failed => {
            let pane = site.open(&Destination::named(&site.server, SESSION), folder_name(folder), &spec);
            failed.inspect(|failed| windows::close(&site.server, failed.id));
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
