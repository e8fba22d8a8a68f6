//! `next` and `back`: going to the pane that most needs you, and returning.

use std::io::{self, Write};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::badge::{self, Entry, Pane};
use crate::state::{Badge, Millis};
use crate::tmux::plugin::TRAIL;
use crate::tmux::{Client, PaneId, Script, Server};

#[derive(clap::Args)]
pub struct Who {
    /// The tmux client to act on, in place of the one last used
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
}

/// One round of jumps. A `done` is gone once it is visited, so the list alone cannot tell how far we have come.
#[derive(Default, Serialize, Deserialize)]
struct Trail {
    origin: Option<PaneId>,
    visits: Vec<(PaneId, Millis)>,
}

impl Who {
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
        let here = Pane::current().map(|pane| pane.id);
        let shows_us = |client: &Client| here.is_some_and(|pane| client.visible_panes.contains(&pane));
        Ok(clients.max_by_key(|client| (shows_us(client), client.last_active)))
    }
}

pub fn next(server: &Server, who: &Who, chosen: Option<PaneId>) -> Result<u8> {
    who.act(server, |client| {
        let here = client.map(|client| client.pane);
        let mut trail = read_trail(server)?;
        if here.is_some() && trail.visits.last().map(|visit| visit.0) != here {
            trail = Trail { origin: here, visits: Vec::new() };
        }
        let visit = match chosen {
            Some(pane) => (pane, 0),
            None => {
                let waiting = waiting(server)?;
                let mut others = waiting.iter().copied().filter(|visit| Some(visit.0) != here);
                let unvisited = others.clone().find(|visit| !trail.visits.contains(visit));
                match unvisited.or_else(|| others.next().inspect(|_| trail.visits.clear())) {
                    Some(visit) => visit,
                    None if waiting.is_empty() => return Ok(Some("Nothing is waiting for you")),
                    None => return Ok(Some("Nothing else is waiting for you")),
                }
            }
        };
        trail.visits.push(visit);
        go(server, client, visit.0, &trail)
    })
}

pub fn back(server: &Server, who: &Who) -> Result<u8> {
    who.act(server, |client| match read_trail(server)?.origin {
        Some(origin) if server.find_pane(&origin.to_string()).is_ok() => go(
            server,
            client,
            origin,
            &Trail { origin: client.map(|client| client.pane), visits: Vec::new() },
        ),
        _ => Ok(Some("There is no pane to go back to")),
    })
}

/// Most urgent first, and within a state the longest waiting.
pub fn by_urgency(server: &Server) -> Result<Vec<Entry>> {
    let mut entries = badge::list(server)?;
    entries.sort_unstable_by_key(|entry| (entry.badge.is_none(), entry.badge, entry.since(), entry.pane.id));
    Ok(entries)
}

fn waiting(server: &Server) -> Result<Vec<(PaneId, Millis)>> {
    let mut entries = by_urgency(server)?;
    entries.retain(|entry| entry.badge.is_some_and(Badge::needs_you));
    Ok(entries.iter().map(|entry| (entry.pane.id, entry.since().unwrap_or(0))).collect())
}

fn read_trail(server: &Server) -> Result<Trail> {
    Ok(serde_json::from_str(&server.run(&Script::of(["show", "-gqv", TRAIL]))?).unwrap_or_default())
}

fn go(server: &Server, client: Option<&Client>, pane: PaneId, trail: &Trail) -> Result<Option<&'static str>> {
    let remember = Script::of(["set", "-g", TRAIL, &serde_json::to_string(trail)?]);
    server.start(&server.bring_to_front(client, pane)?.then(remember))?;
    Ok(None)
}
