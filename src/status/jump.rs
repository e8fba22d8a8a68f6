//! `next` and `back`: going to the session that most needs you, and returning.

use std::io::{self, Write};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::badge::{self, Entry, Pane};
use crate::state::Millis;
use crate::tmux::plugin::TRAIL;
use crate::tmux::{Client, PaneId, Script, Server};

#[derive(clap::Args)]
pub struct ClientOption {
    /// The tmux client to act on, in place of the one last used
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
}

/// One round of jumps. A question stays when it is visited, so the list alone cannot tell how far we have come.
#[derive(Default, Serialize, Deserialize)]
struct Trail {
    origin: Option<PaneId>,
    /// Going to another pane of the same window ends a zoom.
    was_zoomed: bool,
    /// Each pane with the time of the badge that it was visited for.
    visits: Vec<(PaneId, Millis)>,
}

impl ClientOption {
    /// Runs `action`, which may have something to say. A key has no terminal, so it says that in the status line.
    pub fn act(
        &self,
        server: &Server,
        action: impl FnOnce(Option<&Client>) -> Result<Option<&'static str>>,
    ) -> Result<u8> {
        let client = self.find(server)?;
        match (action(client.as_ref()), &self.client) {
            (Ok(None), _) => {}
            (Ok(Some(remark)), Some(_)) => server.message(client.as_ref(), remark)?,
            (Err(error), Some(_)) => server.message(client.as_ref(), &format!("claude-status: {error:#}"))?,
            (Ok(Some(remark)), None) => writeln!(io::stdout(), "{remark}")?,
            (Err(error), None) => return Err(error),
        }
        Ok(0)
    }

    fn find(&self, server: &Server) -> Result<Option<Client>> {
        let mut clients = server.clients()?.into_iter();
        if let Some(name) = &self.client {
            return clients
                .find(|client| client.name == *name)
                .map(Some)
                .with_context(|| format!("no client {name}"));
        }
        let here = Pane::current_id();
        let shows_us = |client: &Client| here.is_some_and(|pane| client.visible_panes.contains(&pane));
        Ok(clients.max_by_key(|client| (shows_us(client), client.last_active)))
    }
}

impl Trail {
    fn starting_at(client: Option<&Client>) -> Self {
        let was_zoomed = client.is_some_and(|client| client.is_zoomed);
        Self { origin: client.map(|client| client.pane), was_zoomed, visits: Vec::new() }
    }

    fn read(server: &Server) -> Result<Self> {
        Ok(serde_json::from_str(&server.run(&Script::of(["show", "-gqv", TRAIL]))?).unwrap_or_default())
    }

    fn store(&self) -> Result<Script> {
        Ok(Script::of(["set", "-g", TRAIL, &serde_json::to_string(self)?]))
    }

    /// The most urgent session that this round has not been to. When there is none, the round begins anew.
    fn choose<'a>(&mut self, waiting: &[&'a Entry]) -> Option<&'a Entry> {
        let is_visited = |entry: &Entry| {
            entry.pane().is_some_and(|pane| self.visits.contains(&(pane.id, entry.since().unwrap_or(0))))
        };
        let unvisited = waiting.iter().find(|entry| !is_visited(entry));
        if unvisited.is_none() {
            self.visits.clear();
        }
        unvisited.or(waiting.first()).copied()
    }
}

/// `chosen` is a session's target, as the menu has it.
pub fn next(server: &Server, client_option: &ClientOption, chosen: Option<&str>) -> Result<u8> {
    client_option.act(server, |client| {
        let here = client.map(|client| client.pane);
        let mut trail = Trail::read(server)?;
        if here.is_some() && trail.visits.last().map(|visit| visit.0) != here {
            trail = Trail::starting_at(client);
        }
        let entries = badge::by_urgency(server)?;
        let entry = match chosen {
            Some(target) => {
                entries.iter().find(|entry| entry.target() == target).context("that session has ended")?
            }
            None => {
                let waiting = entries.iter().filter(|entry| entry.needs_you() && can_be_reached(entry));
                let (in_this_pane, others): (Vec<&Entry>, Vec<&Entry>) =
                    waiting.partition(|entry| entry.pane().is_some_and(|pane| Some(pane.id) == here));
                match trail.choose(&others) {
                    Some(entry) => entry,
                    None if in_this_pane.is_empty() => return Ok(Some("Nothing is waiting for you")),
                    None => return Ok(Some("Nothing else is waiting for you")),
                }
            }
        };
        let pane = match entry.pane() {
            Some(pane) => pane.id,
            None => open_window_for(server, client, entry)?,
        };
        trail.visits.push((pane, entry.since().unwrap_or(0)));
        server.start(&server.bring_to_front(client, pane)?.then(trail.store()?))?;
        Ok(None)
    })
}

pub fn back(server: &Server, client_option: &ClientOption) -> Result<u8> {
    client_option.act(server, |client| {
        let trail = Trail::read(server)?;
        let Some(origin) = trail.origin.filter(|origin| server.find_pane(&origin.to_string()).is_ok()) else {
            return Ok(Some("There is no pane to go back to"));
        };
        let mut script = server.bring_to_front(client, origin)?;
        if trail.was_zoomed {
            script = script.then(Script::zoom(origin));
        }
        server.start(&script.then(Trail::starting_at(client).store()?))?;
        Ok(None)
    })
}

/// A popup is on its client's screen or nowhere.
fn can_be_reached(entry: &Entry) -> bool {
    entry.window.is_some()
        || entry.record.as_ref().is_some_and(|record| record.background_session().is_some())
}

/// Attaches to a background session in a new window.
fn open_window_for(server: &Server, client: Option<&Client>, entry: &Entry) -> Result<PaneId> {
    let record =
        entry.record.as_ref().filter(|_| can_be_reached(entry)).context("no pane can show that session")?;
    let command = record.owner.adapter().context("no pane can show that session")?.attach_command()?;
    server.new_window(client, &entry.name().unwrap_or_else(|| entry.target()), entry.cwd(), &command)
}
