//! `explain`: why a pane has its badge.

use std::io;

use anyhow::Result;

use crate::badge::{self, Pane, Record, Role};
use crate::state::{Activity, Badge, Ending, Millis};
use crate::tmux::{format, states};
use crate::{system, text};

pub fn run(pane: &Pane) -> Result<u8> {
    let (now, shown) = (system::now(), pane.badge()?);
    let ago = |moment: Millis| text::age(now.saturating_sub(moment) / 1000);
    let window = pane.server.expand(&pane.id.to_string(), &format::var(states::WINDOW_STATUS))?;
    let mut lines =
        vec![("pane", pane.id.to_string()), ("state", shown.map_or("idle", Badge::name).to_owned())];
    if window.parse().ok() != shown {
        lines.push(("window", format!("{window}, for another of its panes")));
    }
    match pane.record() {
        Some(record) => {
            lines.extend([
                ("since", format!("{} ago", ago(record.since))),
                ("because", reason(&record).into()),
            ]);
            lines.extend(Some(("detail", record.detail().describe(now))).filter(|line| !line.1.is_empty()));
            lines.extend(sources(&record));
            let watcher = if pane.is_watched() { "running" } else { "not running; the next hook starts it" };
            lines.push(("watcher", watcher.into()));
        }
        None if shown.is_some() => {
            lines.push(("because", "the option was set by hand, or its record is lost".into()))
        }
        None => lines.push((
            "because",
            "no hook or script has reported here; `claude-status doctor` checks the set-up".into(),
        )),
    }
    let error = match (badge::folder(&pane.server), badge::last_error(&pane.server)) {
        (Err(error), _) => format!("{error:#}"),
        (_, Some((at, error))) => format!("{error} ({} ago)", ago(at)),
        (_, None) => "none".into(),
    };
    lines.push(("last error", error));
    let rows: Vec<_> = lines.into_iter().map(|(label, value)| vec![label.to_owned(), value]).collect();
    text::table(&mut io::stdout(), &rows)?;
    Ok(0)
}

fn reason(record: &Record) -> &'static str {
    match (record.badge, record.session.ending()) {
        _ if record.session.is_forced() => "a script or a key set it",
        (Some(Badge::Question), _) => "a dialog is open",
        (Some(Badge::Plan), _) => "a plan waits for approval",
        (Some(Badge::Error), _) => "the turn died on an API error",
        (Some(Badge::Running), None) => "a turn is in flight",
        (Some(Badge::Running), _) => {
            "the turn was to end, but Claude Code is still busy: a hook or a queued prompt"
        }
        (Some(Badge::Shells), _) => "the turn is over, but tasks that it started still run",
        (Some(Badge::Loop), _) => "the turn is over, and a wake-up is scheduled",
        (Some(Badge::Done), _) => "the turn has finished, and the pane has not been looked at since",
        (None, _) if record.session.activity() == Some(Activity::Parked) => {
            "the session has moved to the background"
        }
        (None, Some(Ending::Finished)) => "the turn has finished, and has been seen",
        (None, Some(_)) => "the turn was interrupted",
        (None, None) => "no turn has finished since the start or the last command",
    }
}

fn sources(record: &Record) -> Vec<(&'static str, String)> {
    let pid = record.owner.process.pid;
    match &record.owner.role {
        Role::Claude { status_file } => {
            let says = match record.session.activity() {
                Some(activity) => format!("{activity:?}").to_lowercase(),
                None => "unusable, so hooks alone decide".into(),
            };
            let session = record.session_id.as_deref().unwrap_or("unknown");
            vec![
                ("owner", format!("Claude Code, process {pid}, session {session}")),
                ("status file", format!("{says} ({})", text::short_path(status_file))),
            ]
        }
        Role::Job => vec![("owner", format!("a job, process {pid}"))],
        Role::Pane => vec![("owner", "scripts in the pane".into())],
    }
}
