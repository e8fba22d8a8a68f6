//! `restore`: bringing back the sessions that ended with their tmux server.

mod seats;

use std::collections::HashMap;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::badge::Pane;
use crate::sessions::core::config;
use crate::sessions::core::launch::ready::{self, Start};
use crate::sessions::core::launch::{Launch, PreparedServer};
use crate::sessions::core::restore::list::{self, Entry, is_displaced, note, server_for};
use crate::sessions::core::restore::tracker;
use crate::sessions::core::session::short_id;
use crate::sessions::core::{live, remote, servers};
use crate::text;
use crate::tmux::Server;
use crate::tmux::workspace::windows::Destination;

const PATIENCE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Arguments {
    /// Only list what would come back
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// Restore nothing, but note this tmux server's sessions from now on, however they are started
    #[arg(long, conflicts_with = "dry_run")]
    track: bool,
}

pub fn run(Arguments { dry_run, track }: Arguments) -> Result<u8> {
    if track {
        let server = servers::for_new_sessions();
        tracker::ensure(&server, server.pid()?)?;
        return Ok(0);
    }
    let _one_at_a_time = config::lock(&config::state_dir().join("restoring.lock"))?;
    let mut lost = list::store().load()?.lost();
    let mut settled: Vec<String> = lost.iter().map(|entry| entry.id.clone()).collect();
    let open = live::list();
    lost.retain(|entry| open.iter().all(|live| live.id != entry.id));
    lost.sort_by_key(|entry| (entry.seat.session.clone(), entry.seat.window.parse::<u32>().ok()));
    if lost.is_empty() {
        eprintln!(
            "Nothing to restore. To cover sessions that you start by hand, run `restore --track` in tmux.conf."
        );
    }
    if let Some(entry) = lost.iter().find(|entry| is_displaced(entry)) {
        let (own, other) = (Server::at(&entry.host.socket), server_for(entry));
        let (own, other) = (own.socket().display(), other.socket().display());
        eprintln!("No tmux server runs on {own}, so its sessions go to the one on {other}.");
    }
    if dry_run {
        let place = |entry: &Entry| match is_displaced(entry) {
            true => "a new window".into(),
            false => format!("{}:{}", entry.seat.session, entry.seat.window),
        };
        report(lost.iter().map(|entry| (entry, place(entry))))?;
        return Ok(0);
    }
    remote::revive();

    let started: Vec<_> =
        lost.iter().zip(seats::assign(&lost)).map(|(entry, seat)| start(entry, seat)).collect();
    let servers: HashMap<u32, Server> =
        started.iter().flatten().map(|pane| (pane.server_pid, pane.server.clone())).collect();
    let deadline = Instant::now() + PATIENCE;
    let outcomes: Vec<_> = started.into_iter().map(|pane| arrival(&pane?, deadline)).collect();
    for server in servers.values() {
        // One that has gone is reported with its sessions, below.
        let _ = note(server);
    }
    for (entry, outcome) in lost.iter().zip(&outcomes) {
        if let Err(error) = outcome {
            eprintln!("claude-sessions: cannot restore {}: {error:#}", text::one_line(&entry.name));
            settled.retain(|id| *id != entry.id);
        }
    }
    let code = u8::from(outcomes.iter().any(Result::is_err));
    list::store().update(|list| list.settle(&settled))?;
    report(lost.iter().zip(outcomes).filter_map(|(entry, place)| Some((entry, place.ok()?))))?;
    Ok(code)
}

fn report<'a>(places: impl Iterator<Item = (&'a Entry, String)>) -> io::Result<()> {
    let row = |(entry, place): (&Entry, String)| {
        vec![short_id(&entry.id).into(), entry.name.clone(), text::short_path(&entry.cwd), place]
    };
    text::columns(&places.map(row).collect::<Vec<_>>())
        .iter()
        .try_for_each(|line| writeln!(io::stdout(), "{line}"))
}

fn start(entry: &Entry, seat: Option<Pane>) -> Result<Pane> {
    let mut launch = Launch::new(&entry.cwd, entry.options.clone().unwrap_or_default())?;
    launch.arguments.clone_from(&launch.options.lasting);
    let window_name = launch.window_name().to_owned();
    if entry.transcript.exists() {
        launch.resume = Some(entry.id.clone());
        // The conversation keeps its name, which `/rename` may have changed.
        launch.options.name = launch.options.name.take().filter(|name| *name == entry.name);
    } else {
        launch.arguments.push(format!("--session-id={}", entry.id));
    }
    let mut spec = launch.spec()?;
    spec.variables.extend(entry.config_dir.clone().map(|folder| ("CLAUDE_CONFIG_DIR".into(), folder)));
    PreparedServer::with(&server_for(entry), |site| match &seat {
        Some(pane) => {
            spec.inherited = None;
            spec.issue(&site.server, |command| site.server.type_command(pane.id, command))?;
            Ok(pane.clone())
        }
        None => {
            let destination = match site.is_ours {
                true => site.destination(&launch.folder),
                false => Destination::named(&site.server, &entry.seat.session),
            };
            let pane = site.open(&destination, &window_name, &spec)?;
            launch.arrange(&pane)?;
            Ok(pane)
        }
    })
}

/// Where the session now is.
fn arrival(pane: &Pane, deadline: Instant) -> Result<String> {
    if seats::is_our_own(pane) {
        return Ok("here".into());
    }
    let start = ready::wait(pane, deadline.saturating_duration_since(Instant::now()))?;
    let place = pane.server.pane(pane.id)?.place;
    match start {
        Start::Ready(_) => Ok(place.to_string()),
        Start::Asks(_) => Ok(format!("{place}, where a dialog waits for you")),
        Start::TimedOut(screen) => bail!("it is not ready; {place} shows:\n{screen}"),
    }
}
