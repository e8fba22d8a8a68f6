//! `rc`: turning Remote Control on and off for a project.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::agent::claude::provider::Provider;
use crate::sessions::core::folders::real_folder;
use crate::sessions::core::launch::{environment, ready};
use crate::sessions::core::remote::{Projects, start, store, window};
use crate::sessions::core::{popup, servers};
use crate::sessions::ui::ask;
use crate::text;
use crate::tmux::workspace::windows;

/// `claude rc` does not report success. It counts as started if it still runs this long after its first output.
const SETTLE_TIME: Duration = Duration::from_secs(2);
const START_TIMEOUT: Duration = Duration::from_secs(20);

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
    let Projects { folders, providers } = store().load()?;
    // One that has been deleted can still be turned off.
    let listed = std::path::absolute(&dir)?.to_str().and_then(|path| folders.get(path)).cloned();
    let folder = listed.map_or_else(|| real_folder(&dir), Ok)?;
    let is_on = folders.contains(&folder);
    // Whoever presses the key cannot see which way it would switch.
    if matches!(action, Action::Toggle) && popup::is_inside() {
        let (now, next) = if is_on { ("on", "off") } else { ("off", "on") };
        let question = format!("Remote Control is {now} for {}. Turn it {next}?", label(&folder));
        if ask::yes_or_no(&question)? != Some(true) {
            return Ok(0);
        }
    }
    let message = match (action, is_on) {
        (Action::Status, _) if folders.is_empty() => "Remote Control is off everywhere.".into(),
        (Action::Status, _) => {
            folders.iter().map(|folder| status(folder, providers.get(folder))).collect::<Vec<_>>().join("\n")
        }
        (Action::On, _) | (Action::Toggle, false) => turn_on(&folder)?,
        (Action::Off, _) | (Action::Toggle, true) => {
            store().update(|projects| {
                projects.folders.remove(&folder);
                projects.providers.remove(&folder);
            })?;
            window(&folder).inspect(|pane| windows::close(&servers::isolated(), pane.id));
            format!("Remote Control is off for {}.", label(&folder))
        }
    };
    writeln!(io::stdout(), "{message}")?;
    popup::hold();
    Ok(0)
}

fn turn_on(folder: &str) -> Result<String> {
    let pane = start(folder, None)?;
    let mut deadline = Instant::now() + START_TIMEOUT;
    let screen = loop {
        let screen = ready::screen_unless_failed(&pane)?;
        if Instant::now() > deadline {
            break screen;
        } else if !screen.is_empty() {
            deadline = deadline.min(Instant::now() + SETTLE_TIME);
        }
        thread::sleep(Duration::from_millis(50));
    };
    store().update(|projects| {
        projects.folders.insert(folder.into());
        projects.providers.insert(folder.into(), Provider::of(&environment::inheritable()));
    })?;
    let attach = servers::attach_hint(&pane);
    Ok(format!("{screen}\n\nRemote Control is on for {}. `{attach}` shows it.", label(folder)))
}

fn status(folder: &str, provider: Option<&Provider>) -> String {
    match window(folder) {
        None => match provider.map(|provider| provider.apply(&mut environment::inheritable())) {
            Some(Err(error)) => format!("stopped  {}\n  This shell cannot start it: {error}", label(folder)),
            _ => format!("stopped  {}", label(folder)),
        },
        Some(pane) if pane.has_failed() => {
            let screen = servers::isolated().text_of(pane.id).unwrap_or_default();
            format!("failed   {}\n  {}", label(folder), ready::error_on(&screen).replace('\n', "\n  "))
        }
        Some(_) => format!("running  {}", label(folder)),
    }
}

fn label(folder: &str) -> String {
    text::one_line(&text::short_path(Path::new(folder)))
}
