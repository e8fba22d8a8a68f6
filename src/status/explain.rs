//! `explain`: why a pane has its badge.

use std::io;

use anyhow::Result;

use super::far_side;
use crate::badge::{self, Pane, Record, Role};
use crate::state::{Badge, Millis, Reason};
use crate::tmux::{format, states};
use crate::{system, text};

type Lines = Vec<(&'static str, String)>;

pub fn run(pane: &Pane) -> Result<u8> {
    let (shown, records) = (pane.badge()?, pane.records());
    let mut lines: Lines = vec![("pane", pane.id.to_string()), ("state", Badge::name_or_idle(shown).into())];
    let window = pane.server.expand(&pane.id.to_string(), &format::var(states::WINDOW_STATUS))?;
    if window.parse().ok() != shown {
        lines.push(("window", format!("{window}, for another of its panes")));
    }
    for (position, record) in records.iter().enumerate() {
        if position > 0 {
            lines.push(("also here", Badge::name_or_idle(record.badge()).into()));
        }
        lines.extend(about_session(record));
    }
    if records.is_empty() {
        let because = match shown {
            Some(_) => "the option was set by hand, or its record is lost",
            None => "no agent or script has reported here; `claude-status doctor` checks the set-up",
        };
        lines.push(("because", because.into()));
        if let Some(program) =
            states::pane(&pane.server, pane.id)?.and_then(|it| far_side::program_in(it.pid))
        {
            lines.push(("far side", format!("this pane runs {program}, and no agent reports through it")));
            lines.push(("to fix it", far_side::ADVICE.into()));
        }
    }
    let is_watched = pane.registry().is_watched();
    lines.push((
        "watcher",
        if is_watched { "running" } else { "not running; the next hook starts it" }.into(),
    ));
    let error = match (badge::folder(&pane.server), badge::last_error(&pane.server)) {
        (Err(error), _) => format!("{error:#}"),
        (_, Some((at, error))) => format!("{error} ({})", ago(at)),
        (_, None) => "none".into(),
    };
    lines.push(("last error", error));
    let rows: Vec<_> = lines.into_iter().map(|(label, value)| vec![label.to_owned(), value]).collect();
    text::table(&mut io::stdout(), &rows)?;
    Ok(0)
}

fn about_session(record: &Record) -> Lines {
    let because = match record.verdict.reason {
        Reason::SetByScript(_) if record.host().is_some() => {
            "that is what was last reported through the terminal"
        }
        reason => reason.describe(),
    };
    let mut lines = vec![("since", ago(record.since)), ("because", because.into())];
    if record.verdict.unseen_answer.is_some() && record.badge() != Some(Badge::Done) {
        lines.push(("answer", "not seen yet, so `next` and `wait` count it as done".into()));
    }
    let detail = record.detail().describe(system::now());
    if !detail.is_empty() {
        lines.push(("detail", detail));
    }
    let process = record.owner.process;
    match &record.owner.role {
        Role::Agent { adapter, .. } => lines.extend(adapter.describe(process, &record.conversation)),
        Role::Relayed(_) => {
            let (agent, host) = (record.agent_name().unwrap_or("a job"), record.host().unwrap_or_default());
            lines.push(("owner", format!("{agent} on {host}, reached through process {}", process.pid)));
        }
        Role::Job => lines.push(("owner", format!("a job, process {}", process.pid))),
        Role::Scripts => lines.push(("owner", "scripts in the pane".into())),
    }
    lines.extend(record.trace.as_deref().map(|path| ("trace", text::short_path(path))));
    lines
}

fn ago(time: Millis) -> String {
    format!("{} ago", text::age(system::now().saturating_sub(time) / 1000))
}
