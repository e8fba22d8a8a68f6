//! `rc`: turning Remote Control on and off for a project.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::sessions::core::folders::real_folder;
use crate::sessions::core::launch::ready;
use crate::sessions::core::remote::{start, store, window};
use crate::sessions::core::{popup, servers};
use crate::text;
use crate::tmux::workspace::windows;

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
    popup::hold();
    Ok(0)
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

fn status(folder: &str) -> String {
    match window(folder) {
        None => format!("stopped  {}", label(folder)),
        Some(pane) if pane.has_failed() => {
            let screen = servers::isolated().text_of(pane.id).unwrap_or_default();
            format!("failed   {}\n  {}", label(folder), ready::last_words(&screen).replace('\n', "\n  "))
        }
        Some(_) => format!("running  {}", label(folder)),
    }
}

fn label(folder: &str) -> String {
    text::one_line(&text::short_path(Path::new(folder)))
}
