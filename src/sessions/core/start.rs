//! Starting a session: in a spare if one fits, with its layout around it.

use std::path::Path;

use anyhow::{Context, Result};

use super::launch::{Launch, Options, PreparedServer};
use super::{archive, layout, live, moves, pool, remote, servers, show};
use crate::agent::claude::provider::Provider;
use crate::badge::Pane;
use crate::tmux::Server;

/// Starts a session in a folder, or resumes the conversation with this id there, and shows it.
/// Like [`show::show`], it may take over the terminal.
pub fn open(folder: &Path, resume: Option<&str>) -> Result<u8> {
    if let Some(live) = resume.and_then(|id| live::brief_everywhere().into_iter().find(|live| live.id == id))
    {
        return show::show(&live);
    }
    let launch = Launch { resume: resume.map(String::from), ..Launch::new(folder, Options::configured()?)? };
    start_and_show(&launch, &servers::for_new_sessions())
}

/// Returns as soon as there is a pane. [`super::launch::ready::wait`] waits for Claude.
pub fn start(launch: &Launch, server: &Server) -> Result<Pane> {
    // A mistake in the config file is reported before anything starts.
    launch.options.layout.as_deref().map(layout::check).transpose()?;
    pool::size()?;
    let spec = launch.spec()?;
    let changed = Provider::of(&spec.caller_environment().context("cannot resume the conversation")?);
    let callers = Provider::of(&spec.inherited);
    if changed != callers {
        let names = changed.differences(&callers).join(", ");
        eprintln!(
            "The conversation goes on with its own provider, which differs from this shell's in {names}."
        );
    }
    let pane = PreparedServer::with(server, |prepared| {
        let open_in = |destination| match pool::take(prepared, launch, &spec) {
            Some(spare) => prepared.adopt(&destination, spare, &spec),
            None => prepared.open(&destination, launch.window_name(), &spec),
        };
        let destination = prepared.destination(&launch.folder);
        let pane = open_in(destination.clone()).or_else(|error| {
            // The project's tmux session closes a moment after its last Claude has ended, which may have been just now.
            let now = prepared.destination(&launch.folder);
            if now == destination { Err(error) } else { open_in(now) }
        })?;
        // A pool that cannot be filled costs only time.
        let _ = pool::refill(prepared, launch, &spec);
        Ok(pane)
    })?;
    launch.open_layout(&pane)?;
    // It is in use again. A damaged archive is reported by the lists, and stops no session.
    launch.resume.iter().for_each(|id| drop(archive::set(id, false)));
    moves::note(launch.folder.as_ref());
    remote::revive();
    Ok(pane)
}

pub fn start_and_show(launch: &Launch, server: &Server) -> Result<u8> {
    show::check(server).context("start the session with `new -d` instead")?;
    show::show_pane(&start(launch, server)?, false)
}
