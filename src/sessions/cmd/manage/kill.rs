//! `kill`. It signals Claude and leaves panes alone: one that we opened closes by itself.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use super::list;
use crate::sessions::cmd::restore;
use crate::sessions::core::launch::claude_program;
use crate::sessions::core::live::{self, Kind, Live};
use crate::sessions::core::terminate;
use crate::system::process::lineage;
use crate::{system, text};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true))]
pub struct Arguments {
    /// Names, id prefixes or panes
    #[arg(group = "which", value_name = "NAME")]
    names: Vec<String>,
    /// Every session whose state is `idle`
    #[arg(long, group = "which")]
    idle: bool,
    /// Every session
    #[arg(long, group = "which")]
    all: bool,
    /// Do not ask first
    #[arg(short, long)]
    force: bool,
}

pub fn run(Arguments { names, idle, all, force }: Arguments) -> Result<u8> {
    let sessions = live::list();
    let named: Vec<Live> =
        names.iter().map(|name| live::resolve_among(sessions.clone(), name)).collect::<Result<_>>()?;
    // `claude -p` tells no status while it starts, and never waits for anyone.
    let is_idle = |live: &Live| live.badge.is_none() && live.kind != Kind::Print;
    let is_meant = |live: &Live| all || (idle && is_idle(live)) || named.iter().any(|it| it.pid == live.pid);
    let mut doomed: Vec<Live> = sessions.into_iter().filter(is_meant).collect();
    if doomed.is_empty() {
        eprintln!("No session to end.");
        return Ok(0);
    }
    if !force {
        if !confirm(&doomed)? {
            return Ok(1);
        }
        // One may have set to work while the question stood.
        let now = live::list();
        doomed.retain(|old| now.iter().any(|live| live.pid == old.pid && is_meant(live)));
    }
    // Ending the Claude that runs this command ends the command.
    let ancestors: Vec<u32> = lineage(std::process::id()).map(|ancestor| ancestor.process.pid).collect();
    let (last, first): (Vec<Live>, Vec<Live>) =
        doomed.into_iter().partition(|live| ancestors.contains(&live.pid));
    for group in [first, last] {
        end_all(&group)?;
        for live in group {
            writeln!(io::stdout(), "Ended {} ({})", text::one_line(&live.name), live.short_id())?;
        }
    }
    Ok(0)
}

/// Returns once Claude has gone. Its conversation can be resumed.
pub fn end(live: &Live) -> Result<()> {
    end_all(std::slice::from_ref(live))
}

fn confirm(doomed: &[Live]) -> Result<bool> {
    let rows: Vec<_> = doomed.iter().cloned().map(list::Row::from).collect();
    list::write_table(&mut io::stderr(), &rows)?;
    match doomed.len() {
        1 => eprint!("End this session? [y/N] "),
        count => eprint!("End these {count} sessions? [y/N] "),
    }
    let mut answer = String::new();
    ensure!(io::stdin().read_line(&mut answer)? > 0, "no answer, so nothing was ended; -f does not ask");
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

fn end_all(sessions: &[Live]) -> Result<()> {
    // First, because the last Claude takes its server along, and with it a popup that runs this.
    let forgotten = sessions.iter().try_for_each(|live| restore::forget(live.pid));
    let asked: Vec<Result<()>> = sessions.iter().map(ask_to_end).collect();
    let deadline = system::now() + terminate::GRACE;
    let finish =
        |(live, asked): (&Live, Result<()>)| asked.and_then(|()| terminate::insist(live.process(), deadline));
    sessions.iter().zip(asked).map(finish).fold(Ok(()), Result::and).and(forgotten)
}

fn ask_to_end(live: &Live) -> Result<()> {
    let Kind::Background { job } = &live.kind else {
        return terminate::ask(live.process());
    };
    // Claude Code's daemon would take a signal for a crash, and start the session again.
    let output = Command::new(claude_program()?).args(["stop", job]).stdin(Stdio::null()).output()?;
    ensure!(output.status.success(), "claude stop {job}: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
