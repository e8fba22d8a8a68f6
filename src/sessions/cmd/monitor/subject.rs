//! Which conversation a monitor shows, as Claude starts, clears and ends.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::Page;
use crate::agent::claude::history::{self, Summary};
use crate::badge::Pane;
use crate::sessions::core::conversations;
use crate::sessions::core::session::Session;
use crate::sessions::core::{live, resolve};
use crate::text::short_path;

/// A project's monitor moves to another old conversation only when its own has been quiet this long.
const QUIET: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Target {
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

#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    pub id: String,
    /// It does not exist before the first prompt.
    pub transcript: PathBuf,
    pub cwd: Option<PathBuf>,
    /// Claude's process, while it is known to run.
    pub pid: Option<u32>,
}

enum Rule {
    File,
    /// A live session, whose id changes at `/clear`.
    Process(u32),
    Project(PathBuf),
    Pane(Pane),
    /// Any Claude in this pane's window. Until there has been one, the folder's latest conversation.
    Window(Pane, Option<PathBuf>),
}

pub struct Follower {
    rule: Rule,
    subject: Option<Subject>,
    /// The project's transcripts at the last look.
    seen: HashSet<PathBuf>,
}

impl Target {
    pub fn follow(&self) -> Result<Follower> {
        let project = |dir: &Path| -> Result<Rule> {
            // A project that is gone still has its history.
            let real = dir.canonicalize().or_else(|error| {
                if history::project_dir(dir).is_dir() { std::path::absolute(dir) } else { Err(error) }
            });
            Ok(Rule::Project(real.with_context(|| format!("cannot open {}", dir.display()))?))
        };
        let (rule, subject) = match (self.name.as_deref(), &self.project, self.pane.as_deref()) {
            (_, Some(dir), _) => (project(dir)?, None),
            (Some(name), ..) if Path::new(name).is_dir() => (project(name.as_ref())?, None),
            (Some(name), ..) if Path::new(name).is_file() => (
                Rule::File,
                Some(Subject::closed(
                    &Summary::read(name.as_ref()).with_context(|| format!("cannot read {name}"))?,
                )),
            ),
            (Some(name), ..) if !name.starts_with('%') => {
                named(name).map(|(rule, subject)| (rule, Some(subject)))?
            }
            (Some(pane), ..) | (_, _, Some(pane)) => (Rule::Pane(resolve::pane(pane)?), None),
            (None, None, None) => match Pane::current() {
                Some(pane) => (Rule::Window(pane, std::env::current_dir().ok()), None),
                None => (project(".".as_ref())?, None),
            },
        };
        Ok(Follower { rule, subject, seen: HashSet::new() })
    }

    pub fn is_given(&self) -> bool {
        self.name.is_some() || self.project.is_some() || self.pane.is_some()
    }
}

fn named(name: &str) -> Result<(Rule, Subject)> {
    match (resolve::live(name), conversations::find(name)) {
        // A prefix that closed conversations share is ambiguous, even if only one of them is live.
        (Ok(live), Err(ambiguous)) if live.id.starts_with(name) => Err(ambiguous),
        (Ok(live), _) => Ok((Rule::Process(live.live_process()?.pid), Subject::live(live))),
        (Err(not_live), closed) => {
            let unknown = || not_live.context(format!("found no file, folder or conversation id {name:?}"));
            Ok((Rule::File, Subject::closed(&closed?.ok_or_else(unknown)?)))
        }
    }
}

impl Subject {
    fn closed(summary: &Summary) -> Subject {
        Subject {
            id: summary.id.clone(),
            transcript: summary.path.clone(),
            cwd: summary.cwd.clone(),
            pid: None,
        }
    }

    fn live(Session { id, transcript, cwd, process, .. }: Session) -> Subject {
        // A conversation that was resumed from another folder stays where it was.
        let transcript =
            if transcript.exists() { transcript } else { history::locate(&id).unwrap_or(transcript) };
        Subject { id, transcript, cwd: Some(cwd), pid: process.map(|process| process.pid) }
    }
}

impl Follower {
    pub fn subject(&self) -> Option<&Subject> {
        self.subject.as_ref()
    }

    /// Where the work is done, even if no conversation has started there.
    pub fn folder(&self) -> Option<&Path> {
        self.project().or(self.subject.as_ref().and_then(|subject| subject.cwd.as_deref()))
    }

    /// Looks again, and says whether this is now another conversation. One that has ended stays.
    pub fn refresh(&mut self) -> bool {
        let live = match &mut self.rule {
            Rule::File | Rule::Project(_) => None,
            Rule::Process(pid) => live::list().into_iter().find(|live| live.pid() == Some(*pid)),
            Rule::Pane(pane) => live::in_pane(pane),
            Rule::Window(pane, fallback) => {
                in_window(pane, self.subject.as_ref()).inspect(|_| *fallback = None)
            }
        };
        let found = live.map(Subject::live).or_else(|| self.latest_in_project());
        let before = self.subject.take();
        self.subject = found.or_else(|| before.clone().map(|subject| Subject { pid: None, ..subject }));
        before.map(|subject| subject.transcript)
            != self.subject.as_ref().map(|subject| subject.transcript.clone())
    }

    pub fn watched(&self) -> Vec<PathBuf> {
        self.project().map(history::project_dir).into_iter().chain(self.watched_for_folder()).collect()
    }

    /// The part of `watched` that can change `folder`.
    pub fn watched_for_folder(&self) -> Vec<PathBuf> {
        if matches!(self.rule, Rule::File | Rule::Project(_)) { Vec::new() } else { live::watch_paths() }
    }

    /// The page for while there is no subject.
    pub fn waiting(&self, width: usize) -> Page {
        let place = match &self.rule {
            Rule::Pane(pane) => format!("in pane {}", pane.id),
            Rule::Window(_, Some(dir)) => format!("in this window or in {}", short_path(dir)),
            Rule::Project(dir) => format!("in {}", short_path(dir)),
            _ => "in this window".into(),
        };
        Page::waiting(
            "No conversation yet",
            &format!("Start Claude {place}, or name a session, file or project."),
            width,
        )
    }

    fn project(&self) -> Option<&Path> {
        match &self.rule {
            Rule::Project(dir) | Rule::Window(_, Some(dir)) => Some(dir),
            _ => None,
        }
    }

    fn latest_in_project(&mut self) -> Option<Subject> {
        let dir = self.project()?.to_owned();
        let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        let mut transcripts = history::transcripts_in(&history::project_dir(&dir));
        transcripts.sort_by_cached_key(|path| std::cmp::Reverse((modified(path), path.clone())));
        let seen = std::mem::replace(&mut self.seen, transcripts.iter().cloned().collect());
        let current = self.subject.as_ref().map(|subject| &subject.transcript);
        let is_busy =
            current.and_then(|path| modified(path)?.elapsed().ok()).is_some_and(|quiet| quiet < QUIET);
        let newer = transcripts.iter().take_while(|path| Some(*path) != current);
        let candidates = newer.filter(|path| !is_busy || !seen.contains(*path));
        // One with no prompt is worth showing only if it was just made, by `/clear`.
        let suits = |summary: &Summary| {
            let is_new = current.is_some() && !seen.contains(&summary.path);
            (summary.has_prompt || is_new) && summary.cwd.as_ref().is_none_or(|cwd| cwd.starts_with(&dir))
        };
        candidates
            .filter_map(|path| Summary::read(path).ok())
            .find(suits)
            .map(|summary| Subject::closed(&summary))
    }
}

/// The Claude that is being followed already, or else the one in the pane that was used last.
fn in_window(own: &Pane, current: Option<&Subject>) -> Option<Session> {
    let panes = own.server.panes_around(own.id).ok()?;
    let rank = |live: Session| {
        let pane = live.pane.as_ref().filter(|pane| pane.server_pid == own.server_pid)?;
        let is_followed = current.is_some_and(|current| current.pid == live.pid());
        Some(((!is_followed, panes.iter().position(|id| *id == pane.id)?), live))
    };
    live::list().into_iter().filter_map(rank).min_by_key(|(rank, _)| *rank).map(|(_, live)| live)
}
