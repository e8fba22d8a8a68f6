//! Which session a monitor shows, as Claude starts, clears and ends.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

use crate::agent::claude::history::{self, Summary};
use crate::badge::Pane;
use crate::sessions::core::project::composed;
use crate::sessions::core::session::{Session, State};
use crate::sessions::core::{live, resolve};
use crate::sessions::ui::page::Page;
use crate::system::process::Process;
use crate::text::short_path;

/// A folder's monitor moves to another old conversation only when its own has been quiet for this long.
const QUIET_TIME: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct TargetArgs {
    /// A session's name or id prefix, a transcript or a project folder [default: the Claude in this tmux
    /// window, or else this folder's latest conversation]
    #[arg(value_name = "TARGET")]
    pub name: Option<String>,
    /// Follow the latest conversation of this folder
    #[arg(short, long, value_name = "DIR", conflicts_with = "name")]
    project: Option<PathBuf>,
    /// Follow the Claude in this tmux pane
    #[arg(short = 't', long, conflicts_with_all = ["name", "project"])]
    pane: Option<String>,
}

enum Rule {
    /// The conversation that the follower started with, whether or not it is resumed.
    Conversation,
    /// A live session, whose id changes at `/clear`.
    Process(Process),
    /// The latest conversation of a folder.
    Folder(PathBuf),
    Pane(Pane),
    /// Any Claude in this pane's window. Until there has been one, the latest conversation of `fallback`.
    Window {
        pane: Pane,
        fallback: Option<PathBuf>,
    },
}

pub struct Follower {
    rule: Rule,
    session: Option<Session>,
    /// False if only the folder is shown.
    needs_conversation: bool,
    /// The folder's transcripts at the last look.
    seen: HashSet<PathBuf>,
}

impl TargetArgs {
    pub fn follow(&self, needs_conversation: bool) -> Result<Follower> {
        let (rule, session) = match (self.name.as_deref(), &self.project, self.pane.as_deref()) {
            (_, Some(folder), _) => (folder_rule(folder)?, None),
            (Some(name), ..) if Path::new(name).is_dir() => (folder_rule(name.as_ref())?, None),
            (Some(name), ..) if Path::new(name).is_file() => {
                let summary = Summary::read(name.as_ref()).with_context(|| format!("cannot read {name}"))?;
                (Rule::Conversation, Some(Session::closed(summary)))
            }
            (Some(name), ..) if !name.starts_with('%') => {
                let session = resolve::live_or_closed(name)?;
                (session.process.map_or(Rule::Conversation, Rule::Process), Some(session))
            }
            (Some(pane), ..) | (_, _, Some(pane)) => (Rule::Pane(resolve::pane(pane)?), None),
            (None, None, None) => match Pane::current() {
                Some(pane) => (Rule::Window { pane, fallback: std::env::current_dir().ok() }, None),
                None => (folder_rule(".".as_ref())?, None),
            },
        };
        Ok(Follower { rule, session, needs_conversation, seen: HashSet::new() })
    }

    pub fn is_given(&self) -> bool {
        self.name.is_some() || self.project.is_some() || self.pane.is_some()
    }
}

fn folder_rule(folder: &Path) -> Result<Rule> {
    // A folder that is gone still has its history.
    let real = folder.canonicalize().or_else(|error| {
        if history::project_dir(folder).is_dir() { std::path::absolute(folder) } else { Err(error) }
    });
    Ok(Rule::Folder(real.with_context(|| format!("cannot open {}", folder.display()))?))
}

impl Follower {
    pub fn session(&self) -> Option<&Session> {
        self.session.as_ref()
    }

    /// Where the work is done, even if no conversation has started there.
    pub fn folder(&self) -> Option<&Path> {
        let cwd = self.session.as_ref().map(|session| session.cwd.as_path());
        self.followed_folder().or(cwd.filter(|cwd| !cwd.as_os_str().is_empty()))
    }

    /// Looks again, and says whether the conversation or its folder is now another. A session that has ended stays.
    pub fn refresh(&mut self) -> bool {
        let identity = |session: &Session| (session.transcript.clone(), session.cwd.clone());
        let before = self.session.as_ref().map(identity);
        self.session = self.find().map(with_real_transcript);
        before != self.session.as_ref().map(identity)
    }

    /// The paths whose changes call for a refresh.
    pub fn watched(&self) -> Vec<PathBuf> {
        let mut paths = if self.needs_live_sessions() { live::watch_paths() } else { Vec::new() };
        if self.needs_conversation {
            paths.extend(self.followed_folder().map(history::project_dir));
        }
        paths
    }

    /// The page for while there is no session.
    pub fn waiting_page(&self, width: usize) -> Page {
        let place = match &self.rule {
            Rule::Pane(pane) => format!("in pane {}", pane.id),
            Rule::Window { fallback: Some(folder), .. } => {
                format!("in this window or in {}", short_path(folder))
            }
            Rule::Folder(folder) => format!("in {}", short_path(folder)),
            _ => "in this window".into(),
        };
        let advice = format!("Start Claude {place}, or name a session, file or project.");
        Page::waiting("No conversation yet", &advice, width)
    }

    fn find(&mut self) -> Option<Session> {
        let live = match &self.rule {
            Rule::Pane(pane) => Vec::from_iter(live::in_pane(pane)),
            _ if self.needs_live_sessions() => live::list(),
            _ => Vec::new(),
        };
        let followed = match &mut self.rule {
            Rule::Conversation | Rule::Folder(_) => None,
            Rule::Process(process) => live.iter().find(|session| session.process == Some(*process)),
            Rule::Pane(_) => live.first(),
            Rule::Window { pane, fallback } => {
                let found = in_window(pane, &live, self.session.as_ref());
                if found.is_some() {
                    *fallback = None;
                }
                found
            }
        };
        if let Some(session) = followed {
            return Some(session.clone());
        }
        let stored = self.newer_in_folder().or_else(|| self.session.clone())?;
        let closed = Session { state: State::Closed, process: None, pane: None, place: None, ..stored };
        // A file that was named can be a copy, whose id says nothing of the live session's transcript.
        let runs_it = |session: &Session| {
            session.id == closed.id
                && (is_same_file(&session.transcript, &closed.transcript) || !closed.transcript.exists())
        };
        Some(live.into_iter().find(runs_it).unwrap_or(closed))
    }

    /// The live sessions give a conversation its badge. A monitor that shows only a folder needs them only if its rule
    /// finds that folder through a session.
    fn needs_live_sessions(&self) -> bool {
        self.needs_conversation || !matches!(self.rule, Rule::Conversation | Rule::Folder(_))
    }

    fn followed_folder(&self) -> Option<&Path> {
        match &self.rule {
            Rule::Folder(folder) | Rule::Window { fallback: Some(folder), .. } => Some(folder),
            _ => None,
        }
    }

    /// The followed folder's latest conversation, if that is not the one being shown.
    fn newer_in_folder(&mut self) -> Option<Session> {
        let folder = self.followed_folder()?.to_owned();
        let mut transcripts = history::transcripts_in(&history::project_dir(&folder));
        transcripts.sort_by_cached_key(|path| Reverse((modified(path), path.clone())));
        let seen = std::mem::replace(&mut self.seen, transcripts.iter().cloned().collect());
        let current = self.session.as_ref().map(|session| &session.transcript);
        let quiet_time = current.and_then(|path| modified(path)?.elapsed().ok());
        // It is missing if it has no prompt yet, or if Claude has just moved it to a worktree's folder.
        let is_busy = current.is_some() && quiet_time.is_none_or(|quiet| quiet < QUIET_TIME);
        let newer = transcripts.iter().take_while(|path| Some(*path) != current);
        let candidates = newer.filter(|path| !is_busy || !seen.contains(*path));
        // One with no prompt is worth showing only if it was just made, by `/clear`.
        let is_wanted = |summary: &Summary| {
            let is_new = current.is_some() && !seen.contains(&summary.path);
            (summary.has_prompt || is_new)
                && summary.cwd.as_ref().is_none_or(|cwd| composed(cwd).starts_with(composed(&folder)))
        };
        candidates.filter_map(|path| Summary::read(path).ok()).find(is_wanted).map(Session::closed)
    }
}

/// A conversation that was resumed from another folder stays where it was, and one that changes folder moves.
fn with_real_transcript(mut session: Session) -> Session {
    if let Some(path) = history::moved_to(&session.transcript) {
        session.transcript = path;
    }
    session
}

/// The Claude that is being followed already, or else the one in the pane that was used last.
fn in_window<'a>(own: &Pane, live: &'a [Session], current: Option<&Session>) -> Option<&'a Session> {
    let panes = own.server.panes_by_last_use(own.id).ok()?;
    let rank = |session: &'a Session| {
        let pane = session.pane.as_ref().filter(|pane| pane.server_pid == own.server_pid)?;
        let is_followed = current.is_some_and(|current| current.process == session.process);
        Some(((!is_followed, panes.iter().position(|id| *id == pane.id)?), session))
    };
    live.iter().filter_map(rank).min_by_key(|(rank, _)| *rank).map(|(_, session)| session)
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
