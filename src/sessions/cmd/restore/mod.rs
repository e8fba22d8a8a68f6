//! `restore`: bringing back the sessions that ended with their tmux server.

mod shells;

use std::collections::HashSet;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::agent::claude::provider::Provider;
use crate::agent::claude::{flags, history, variables};
use crate::badge::Pane;
use crate::sessions::core::launch::ready::{self, Start};
use crate::sessions::core::launch::{Launch, PreparedServer, ProviderChoice, SpecFile, environment};
use crate::sessions::core::restore::entry::SavedSession;
use crate::sessions::core::restore::{list, tracker};
use crate::sessions::core::session::short_id;
use crate::sessions::core::{config, live, providers, remote, servers, shell};
use crate::text;
use crate::tmux::workspace::Mark;
use crate::tmux::workspace::windows::Destination;
use crate::tmux::{PaneId, Server};

const START_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Arguments {
    /// Only list what would come back
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// Use this shell's provider and keys, and not those that each session had
    #[arg(long)]
    this_provider: bool,
    /// Restore nothing, but note this tmux server's sessions from now on, however they are started
    #[arg(long, conflicts_with_all = ["dry_run", "this_provider"])]
    track: bool,
}

/// A session whose Claude is on its way.
struct Starting {
    pane: Pane,
    /// For a shell, which may never run the command. Dropping this then removes the file, and the keys in it.
    _spec: Option<SpecFile>,
}

pub fn run(Arguments { dry_run, this_provider, track }: Arguments) -> Result<u8> {
    if track {
        let server = servers::for_new_sessions();
        tracker::ensure(&server, server.pid()?)?;
        return Ok(0);
    }
    let _one_at_a_time = config::lock(&config::state_dir().join("restoring.lock"))?;
    for failure in tracker::failures() {
        eprintln!(
            "claude-sessions: the list of sessions may be out of date, because noting them failed: {failure}"
        );
    }
    let mut all_lost = list::store().load()?.lost();
    all_lost.retain(|saved| saved.server.is_in_scope());
    all_lost.sort_by_key(|saved| {
        (
            saved.server.socket.clone(),
            saved.position.session.clone(),
            saved.position.window.parse::<u32>().ok(),
        )
    });
    let open: HashSet<String> = live::brief_everywhere().into_iter().map(|session| session.id).collect();
    let lost: Vec<&SavedSession> = all_lost.iter().filter(|saved| !open.contains(&saved.id)).collect();
    if lost.is_empty() {
        eprintln!(
            "Nothing to restore. To cover sessions that you start by hand, run `restore --track` in tmux.conf."
        );
    }
    let groups: Vec<_> = lost
        .chunk_by(|a, b| a.server.socket == b.server.socket)
        .map(|group| (server_for(group[0]), group))
        .collect();
    if dry_run {
        let place = |saved: &SavedSession| match saved.server.successor() {
            Some(_) => format!("{}:{}", saved.position.session, saved.position.window),
            None => "a new window".into(),
        };
        report(lost.iter().map(|saved| (*saved, place(saved))))?;
        return Ok(0);
    }
    tracker::clear_failures();
    remote::revive();

    let starting: Vec<Result<Starting>> =
        groups.iter().flat_map(|(server, group)| start_all(server, group, this_provider)).collect();
    let deadline = Instant::now() + START_TIMEOUT;
    let places: Vec<Result<String>> =
        starting.into_iter().map(|starting| wait(starting?, deadline)).collect();
    for (server, _) in &groups {
        // If a server has gone, each of its sessions is reported below.
        let _ = list::note(server);
    }
    let mut restored: HashSet<&str> = all_lost.iter().map(|saved| saved.id.as_str()).collect();
    for (saved, place) in lost.iter().zip(&places) {
        if let Err(error) = place {
            eprintln!("claude-sessions: cannot restore {}: {error:#}", text::one_line(&saved.name));
            restored.remove(saved.id.as_str());
        }
    }
    list::store().update(|list| list.remove_restored(&restored))?;
    let has_failed = places.iter().any(Result::is_err);
    report(lost.iter().zip(places).filter_map(|(saved, place)| Some((*saved, place.ok()?))))?;
    Ok(has_failed.into())
}

fn report<'a>(places: impl Iterator<Item = (&'a SavedSession, String)>) -> io::Result<()> {
    let row = |(saved, place): (&SavedSession, String)| {
        vec![short_id(&saved.id).into(), saved.name.clone(), text::short_path(&saved.cwd), place]
    };
    text::columns(&places.map(row).collect::<Vec<_>>())
        .iter()
        .try_for_each(|line| writeln!(io::stdout(), "{line}"))
}

fn server_for(saved: &SavedSession) -> Server {
    saved.server.successor().unwrap_or_else(|| {
        let other = servers::for_new_sessions();
        eprintln!(
            "No tmux server runs on {}, so its sessions go to the one on {}.",
            saved.server.socket.display(),
            other.socket().display()
        );
        other
    })
}

/// One result for each session.
fn start_all(server: &Server, lost: &[&SavedSession], this_provider: bool) -> Vec<Result<Starting>> {
    let shells = shells::assign(server, lost);
    let started = PreparedServer::with(server, |prepared| {
        Ok(lost
            .iter()
            .zip(&shells)
            .map(|(saved, shell)| start(prepared, saved, *shell, this_provider))
            .collect())
    });
    started.unwrap_or_else(|error| lost.iter().map(|_| bail!("{error:#}")).collect())
}

fn start(
    prepared: &PreparedServer,
    saved: &SavedSession,
    shell: Option<PaneId>,
    this_provider: bool,
) -> Result<Starting> {
    let launch = launch(saved, this_provider)?;
    let mut spec = launch.spec()?;
    if let Some(config_dir) = &saved.origin.config_dir {
        spec.set(variables::CONFIG_DIR, config_dir);
    }
    if let Some(shell) = shell {
        let pane = prepared.pane(shell);
        let file = spec.for_shell().write(&pane.server)?;
        Mark::Failed.unset(&pane.server, pane.id)?;
        shell::run(&pane, &file.command)?;
        return Ok(Starting { pane, _spec: Some(file) });
    }
    let destination = match prepared.is_ours {
        true => prepared.destination(&launch.folder),
        false => Destination::named(&prepared.server, &saved.position.session),
    };
    let pane =
        prepared.open(&destination, saved.window_name.as_deref().unwrap_or(launch.window_name()), &spec)?;
    launch.open_layout(&pane)?;
    Ok(Starting { pane, _spec: None })
}

fn launch(saved: &SavedSession, this_provider: bool) -> Result<Launch> {
    let mut launch = Launch::new(&saved.cwd, saved.origin.options.clone().unwrap_or_default())?;
    launch.arguments.clone_from(&launch.options.persistent_flags);
    // A process of the first release that outlives an upgrade drops the providers whenever it rewrites the list.
    let provider = match &saved.origin.provider {
        Some(provider) => Some(provider.clone()),
        None => providers::load(&saved.id)?.map(|remembered| remembered.provider),
    };
    launch.provider = match provider {
        // The conversation is stored in its account's folder, so that much is kept in any case.
        Some(own) if this_provider => ProviderChoice::Exactly(
            Provider::of(&environment::inheritable()).with_config_dir(own.config_dir()),
        ),
        Some(own) => ProviderChoice::Exactly(own),
        None => ProviderChoice::Callers,
    };
    if saved.transcript.exists() || history::moved_to(&saved.transcript).is_some() {
        launch.resume = Some(saved.id.clone());
        // The conversation keeps its name, which `/rename` may have changed.
        launch.options.name.take_if(|name| *name != saved.name);
    } else {
        launch.arguments.push(flags::session_id(&saved.id));
    }
    Ok(launch)
}

/// Waits until the session is ready, and says where it is.
fn wait(starting: Starting, deadline: Instant) -> Result<String> {
    let pane = &starting.pane;
    match ready::wait(pane, deadline.saturating_duration_since(Instant::now()))? {
        Start::Ready(session) => Ok(session.location().unwrap_or_default()),
        Start::Asks(_) => Ok(format!("{}, where a dialog waits for you", pane.server.pane(pane.id)?.place)),
        Start::TimedOut(screen) => {
            bail!("it is not ready; {} shows:\n{screen}", pane.server.pane(pane.id)?.place)
        }
    }
}
