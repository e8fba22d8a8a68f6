//! `rc`: `claude rc` for a project, in a background window of our own server.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::badge::Pane;
use crate::sessions::core::config::{self, Store};
use crate::sessions::core::folders::{folder_name, real_folder};
use crate::sessions::core::launch::{Site, Ticket, ready};
use crate::sessions::core::live::{REMOTE, ROLE, servers};
use crate::text;
use crate::tmux::workspace::windows::{self, Destination, Marked};

pub const SESSION: &str = "_claude-rc";

/// `claude rc` tells of no success. It counts as up if it still runs this long after its first words.
const SETTLING: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(default_value = "toggle")]
    action: Action,
    /// The project's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    On,
    Off,
    Toggle,
    /// List the projects for which it is on
    Status,
}

#[derive(Default, Serialize, Deserialize)]
struct Projects {
    folders: BTreeSet<String>,
}

pub fn run(Arguments { action, dir }: Arguments) -> Result<u8> {
    let folders = store().load()?.folders;
    // One that has been deleted can still be turned off.
    let listed = std::path::absolute(&dir)?.to_str().and_then(|path| folders.get(path)).cloned();
    let folder = listed.map_or_else(|| real_folder(&dir), Ok)?;
    let message = match (action, folders.contains(&folder)) {
        (Action::Status, _) if folders.is_empty() => "Remote Control is off everywhere.".into(),
        (Action::Status, _) => folders.iter().map(|folder| status(folder)).collect::<Vec<_>>().join("\n"),
        (Action::On, _) | (Action::Toggle, false) => turn_on(&folder)?,
        (Action::Off, _) | (Action::Toggle, true) => {
            store().update(|projects| projects.folders.remove(&folder))?;
            window(&folder).inspect(|pane| windows::close(&servers::isolated(), pane.id));
            format!("Remote Control is off for {}.", label(&folder))
        }
    };
    writeln!(io::stdout(), "{message}")?;
    Ok(0)
}

/// Starts what is on and has no window, as after a reboot. `rc status` tells of those that fail.
pub fn revive() {
    let folders = store().load().unwrap_or_default().folders;
    for folder in folders.iter().filter(|folder| Path::new(folder).is_dir() && window(folder).is_none()) {
        let _ = start(folder);
    }
}

fn turn_on(folder: &str) -> Result<String> {
    let pane = start(folder)?;
    let mut deadline = Instant::now() + PATIENCE;
    let screen = loop {
        let screen = ready::screen_unless_failed(&pane)?;
        if Instant::now() > deadline {
            break screen;
        } else if !screen.is_empty() {
            deadline = deadline.min(Instant::now() + SETTLING);
        }
        thread::sleep(Duration::from_millis(50));
    };
    store().update(|projects| projects.folders.insert(folder.into()))?;
    let (folder, attach) = (label(folder), servers::attach_hint(&pane));
    Ok(format!("{screen}\n\nRemote Control is on for {folder}. `{attach}` shows it."))
}

fn start(folder: &str) -> Result<Pane> {
    let mut ticket = Ticket::new(folder, vec!["rc".into()])?;
    ticket.variables.insert(ROLE.into(), REMOTE.into());
    ticket.has_badge = false;
    Site::with(&servers::isolated(), |site| match window(folder) {
        Some(running) if !running.has_failed => Ok(site.pane(running.id)),
        failed => {
            let pane = site.open(&Destination::named(&site.server, SESSION), folder_name(folder), &ticket);
            failed.inspect(|failed| windows::close(&site.server, failed.id));
            pane
        }
    })
}

fn status(folder: &str) -> String {
    match window(folder) {
        None => format!("stopped  {}", label(folder)),
        Some(pane) if pane.has_failed => {
            let screen = servers::isolated().text_of(pane.id).unwrap_or_default();
            format!("failed   {}\n  {}", label(folder), ready::last_words(&screen).replace('\n', "\n  "))
        }
        Some(_) => format!("running  {}", label(folder)),
    }
}

fn window(folder: &str) -> Option<Marked> {
    windows::marked(&servers::isolated())
        .into_iter()
        .find(|pane| pane.session == SESSION && pane.folder == folder)
}

fn label(folder: &str) -> String {
    text::one_line(&text::short_path(Path::new(folder)))
}

fn store() -> Store<Projects> {
    Store::new(config::state_dir().join("remote.json"), 1)
}
