//! Which conversation a monitor shows, as Claude starts, clears and ends.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::Page;
use crate::claude::history::{self, Summary};
use crate::claude::status_file::StatusFile;
use crate::pane::{self, Pane};
use crate::system::process::{Process, lineage};
use crate::text::short_path;
use crate::tmux::{PaneId, Server};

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
            (Some(pane), ..) | (_, _, Some(pane)) => {
                (Rule::Pane(Pane::find(&Server::current(), pane)?), None)
            }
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
    let closed = history::find(name)?;
    let mut live = live_sessions(|file| {
        file.name.as_deref() == Some(name) || file.session_id.as_ref().is_some_and(|id| id.starts_with(name))
    });
    if live.len() > 1 {
        let ids: Vec<_> = live.iter().map(|subject| subject.id.as_str()).collect();
        bail!("{name:?} names {} live sessions; give an id:\n  {}", ids.len(), ids.join("\n  "));
    }
    match (live.pop(), closed) {
        (Some(subject @ Subject { pid: Some(pid), .. }), _) => Ok((Rule::Process(pid), subject)),
        (_, Some(path)) => Ok((Rule::File, Subject::closed(&Summary::read(&path)?))),
        _ => bail!("{name:?} is no session, file or folder; `claude-sessions ls --all` lists the sessions"),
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

    fn live(id: String, cwd: Option<PathBuf>, transcript: Option<PathBuf>, pid: u32) -> Option<Subject> {
        let expected =
            transcript.or_else(|| Some(history::project_dir(cwd.as_ref()?).join(format!("{id}.jsonl"))))?;
        // A conversation that was resumed from another folder stays where it was.
        let transcript = if expected.exists() { expected } else { history::locate(&id).unwrap_or(expected) };
        Some(Subject { id, transcript, cwd, pid: Some(pid) })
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
            Rule::Process(pid) => live_session(*pid, |_| true),
            Rule::Pane(pane) => in_pane(pane),
            Rule::Window(pane, fallback) => {
                in_window(pane, self.subject.as_ref()).inspect(|_| *fallback = None)
            }
        };
        let found = live.or_else(|| self.latest_in_project());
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
        let mut paths = Vec::new();
        if let Rule::Pane(pane) | Rule::Window(pane, _) = &self.rule {
            paths.extend(pane::folder(&pane.server).ok());
        }
        if !matches!(self.rule, Rule::File | Rule::Project(_)) {
            paths.push(sessions_dir());
        }
        paths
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
fn in_window(own: &Pane, current: Option<&Subject>) -> Option<Subject> {
    let fields = ["#{pane_active}#{pane_last}", "#{pane_id}"];
    let mut panes = own.server.list(&["list-panes", "-t", &own.id.to_string()], fields).ok()?;
    panes.sort_by(|[a, _], [b, _]| b.cmp(a));
    let ids = panes.iter().filter_map(|[_, id]| id.parse::<PaneId>().ok());
    let found = ids.filter_map(|id| in_pane(&Pane { id, ..own.clone() }));
    found.min_by_key(|subject| current.is_none_or(|current| current.pid != subject.pid))
}

/// The badge's record knows; without the plugin, Claude Code's status file does.
fn in_pane(pane: &Pane) -> Option<Subject> {
    let recorded = pane.record().filter(|record| record.owner.process.is_alive());
    recorded
        .and_then(|record| {
            Subject::live(record.session_id?, record.cwd, record.transcript, record.owner.process.pid)
        })
        .or_else(|| {
            let suffix = format!(".{}", pane.id);
            let same_id =
                live_sessions(|file| file.tmux.as_ref().is_some_and(|place| place.ends_with(&suffix)));
            // The file does not name its tmux server. Of nested Claudes, the outermost is the pane's.
            let depth = |subject: &Subject| {
                lineage(subject.pid?).position(|ancestor| ancestor.process.pid == pane.server_pid)
            };
            same_id
                .into_iter()
                .filter_map(|subject| Some((depth(&subject)?, subject)))
                .min_by_key(|(depth, _)| *depth)
                .map(|(_, subject)| subject)
        })
}

fn sessions_dir() -> PathBuf {
    crate::claude::config_dir().join("sessions")
}

fn live_sessions(wanted: impl Fn(&StatusFile) -> bool) -> Vec<Subject> {
    let files = fs::read_dir(sessions_dir()).into_iter().flatten().flatten();
    let pids = files.filter_map(|file| file.file_name().to_str()?.strip_suffix(".json")?.parse().ok());
    pids.filter_map(|pid| live_session(pid, &wanted)).collect()
}

fn live_session(pid: u32, wanted: impl Fn(&StatusFile) -> bool) -> Option<Subject> {
    let path = crate::claude::status_file::path(pid);
    let file = StatusFile::read(&path, Process::find(pid)?.started).filter(wanted)?;
    Subject::live(file.session_id?, file.cwd, None, pid)
}
