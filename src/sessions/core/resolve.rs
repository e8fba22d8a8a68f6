//! From what a user typed to one session or one pane. Every command names them through this file.

use anyhow::{Context, Result, bail, ensure};
use once_cell::unsync::OnceCell;

use super::project::composed;
use super::session::{Session, is_same_pane};
use super::{conversations, live, servers};
use crate::agent::claude::history::Summary;
use crate::badge::Pane;
use crate::text;
use crate::tmux::{PaneId, Server};

/// A live session, by its id, pane (`%3`), name, window (`work:2`), folder name, title or id prefix, in that order.
pub fn live(name: &str) -> Result<Session> {
    Resolver::new().live(name)
}

/// A live session, or else a closed conversation by its id, name or id prefix.
pub fn live_or_closed(name: &str) -> Result<Session> {
    Resolver::new().live_or_closed(name)
}

/// Resolves any number of names, and lists the sessions only once.
pub struct Resolver {
    live: Vec<Session>,
    /// The same with their titles, which have to be read from the transcripts.
    titled: OnceCell<Vec<Session>>,
    conversations: OnceCell<Vec<Summary>>,
}

impl Resolver {
    pub fn new() -> Self {
        Self { live: live::brief_list(), titled: OnceCell::new(), conversations: OnceCell::new() }
    }

    pub fn live(&self, name: &str) -> Result<Session> {
        let session = self.find_live(name)?;
        if session.is_none() {
            refuse_if_far(name)?;
        }
        session
            .with_context(|| format!("no live session is called {name:?}; `claude-sessions ls` lists them"))
    }

    pub fn live_or_closed(&self, name: &str) -> Result<Session> {
        if let Some(session) = self.find_live(name)? {
            // A prefix that several conversations share is ambiguous, even if only one of them is live.
            if session.id != name && session.id.starts_with(name) && session.name.as_deref() != Some(name) {
                self.find_conversation(name)?;
            }
            return Ok(session);
        }
        refuse_if_far(name)?;
        let summary = self.find_conversation(name)?.with_context(|| {
            format!("no session is called {name:?}; `claude-sessions ls --all` lists them")
        })?;
        let is_open = || live::brief_everywhere().iter().any(|session| session.id == summary.id);
        ensure!(!servers::is_isolated() || !is_open(), "{name:?} is open outside the isolated server");
        Ok(Session::closed(summary))
    }

    /// Every live session, without details.
    pub fn into_live(self) -> Vec<Session> {
        self.live
    }

    fn find_live(&self, name: &str) -> Result<Option<Session>> {
        if let Some(mut session) = only(by_place_or_name(&self.live, name), name)? {
            live::add_details(&mut session);
            return Ok(Some(session));
        }
        if name.parse::<PaneId>().is_ok() {
            return Ok(None);
        }
        let rules: [Rule; 2] = [
            &|session| session.title == name,
            // A word such as `db` can start an id by accident, so even the name of a closed conversation comes first.
            &|session| {
                let starts_id =
                    !name.is_empty() && session.id.starts_with(name) && session.has_conversation_id();
                starts_id
                    && (name.len() >= session.short_id().len()
                        || !conversations::is_name(name, &self.conversations))
            },
        ];
        only(first_match(self.titled.get_or_init(|| live::with_details(self.live.clone())), &rules), name)
    }

    fn find_conversation(&self, name: &str) -> Result<Option<Summary>> {
        conversations::find_with(name, &self.conversations)
    }
}

/// The pane that a tmux target such as `%3` names, whether or not Claude runs in it.
///
/// Each server has a `%3` of its own, so only the selected server is asked. With none selected, as outside tmux, all
/// are, and a pane that runs Claude is preferred.
pub fn pane(target: &str) -> Result<Pane> {
    if let Some(server) = servers::selected() {
        return Pane::find(&server, target);
    }
    let with_claude: Vec<Pane> = live::brief_list().into_iter().filter_map(|session| session.pane).collect();
    let mut servers: Vec<Server> = servers::known();
    for pane in &with_claude {
        if !servers.iter().any(|server| servers::is_same(server, &pane.server)) {
            servers.push(pane.server.clone());
        }
    }
    let mut panes: Vec<Pane> = servers.iter().filter_map(|server| Pane::find(server, target).ok()).collect();
    let runs_claude = |pane: &Pane| with_claude.iter().any(|other| is_same_pane(pane, other));
    if panes.iter().any(runs_claude) {
        panes.retain(runs_claude);
    }
    if panes.len() > 1 {
        let sockets: Vec<_> = panes.iter().map(|pane| text::short_path(pane.server.socket())).collect();
        bail!(
            "{} tmux servers have a pane {target}; set CLAUDE_SESSIONS_SOCKET to one of:\n  {}",
            panes.len(),
            sockets.join("\n  ")
        );
    }
    panes.pop().with_context(|| format!("no tmux server has a pane {target}"))
}

/// Such a pane has a badge, so "no session" would mislead.
fn refuse_if_far(name: &str) -> Result<()> {
    let record = name.parse::<PaneId>().ok().and_then(|_| pane(name).ok()?.record());
    match record.as_ref().and_then(|record| record.host()) {
        Some(host) => bail!(
            "the session in {name} runs on {host} behind ssh, a sandbox or another tmux, \
             and only its state reaches this pane; run claude-sessions there"
        ),
        None => Ok(()),
    }
}

type Rule<'a> = &'a dyn Fn(&Session) -> bool;

fn by_place_or_name<'a>(sessions: &'a [Session], name: &str) -> Vec<&'a Session> {
    let selected = servers::selected();
    let is_on_selected_server = |session: &Session| match (&selected, &session.pane) {
        (Some(server), Some(pane)) => servers::is_same(server, &pane.server),
        _ => selected.is_none(),
    };
    if let Ok(id) = name.parse::<PaneId>() {
        let is_in_pane = |session: &Session| session.pane.as_ref().is_some_and(|pane| pane.id == id);
        return first_match(sessions, &[&|session| is_in_pane(session) && is_on_selected_server(session)]);
    }
    let is_in_window = |session: &Session| session.place.as_ref().is_some_and(|it| it.to_string() == name);
    // A window of another server answers to its name only if the selected server has none by that name.
    let is_shadowed = || {
        let panes = selected.as_ref().and_then(|server| server.panes().ok()).unwrap_or_default();
        panes.iter().any(|pane| pane.place.to_string() == name)
    };
    let rules: [Rule; 4] = [
        // The id that a session had at the trust dialog goes on naming it.
        &|session| {
            session.id == name || session.pid().is_some_and(|pid| Session::placeholder_id(pid) == name)
        },
        &|session| session.name.as_deref() == Some(name),
        &|session| is_in_window(session) && (is_on_selected_server(session) || !is_shadowed()),
        &|session| {
            session.cwd.file_name().is_some_and(|folder| composed(folder.as_ref()) == composed(name.as_ref()))
        },
    ];
    first_match(sessions, &rules)
}

/// The sessions that match the first rule that any does.
fn first_match<'a>(sessions: &'a [Session], rules: &[Rule]) -> Vec<&'a Session> {
    let mut matches = rules.iter().map(|rule| sessions.iter().filter(|it| rule(it)).collect::<Vec<_>>());
    matches.find(|found| !found.is_empty()).unwrap_or_default()
}

/// The one match, if any. Several are an error that lists them.
fn only(matches: Vec<&Session>, name: &str) -> Result<Option<Session>> {
    if matches.len() <= 1 {
        return Ok(matches.first().copied().cloned());
    }
    let row = |session: &&Session| {
        vec![
            session.short_id().into(),
            text::fit(session.label(), 30),
            session.location().unwrap_or_else(|| "closed".into()),
            text::short_path(&session.cwd),
        ]
    };
    let rows = text::columns(&matches.iter().map(row).collect::<Vec<_>>());
    bail!("{name:?} could be {} sessions; name one by its id:\n  {}", rows.len(), rows.join("\n  "))
}
