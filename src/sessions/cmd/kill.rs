//! `kill`. It signals Claude and leaves panes alone: one that we opened closes by itself.

use std::io::{self, Write};

use anyhow::{Result, ensure};

use crate::sessions::core::end::end_all;
use crate::sessions::core::session::{Kind, Session, State};
use crate::sessions::core::{live, resolve};
use crate::sessions::ui::session_table;
use crate::system::process::lineage;
use crate::text;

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
    let named: Vec<Session> =
        names.iter().map(|name| resolve::among(&sessions, name)).collect::<Result<_>>()?;
    // `claude -p` tells no status while it starts, and never waits for anyone.
    let is_idle = |live: &Session| live.state == State::Idle && live.kind != Kind::Headless;
    let is_meant =
        |live: &Session| all || (idle && is_idle(live)) || named.iter().any(|it| it.process == live.process);
    let mut doomed: Vec<Session> = sessions.into_iter().filter(is_meant).collect();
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
        doomed.retain(|old| now.iter().any(|live| live.process == old.process && is_meant(live)));
    }
    // Ending the Claude that runs this command ends the command.
    let ancestors: Vec<u32> = lineage(std::process::id()).map(|ancestor| ancestor.process.pid).collect();
    let (last, first): (Vec<Session>, Vec<Session>) =
        doomed.into_iter().partition(|live| live.pid().is_some_and(|pid| ancestors.contains(&pid)));
    for group in [first, last] {
        end_all(&group)?;
        for live in group {
            writeln!(io::stdout(), "Ended {} ({})", text::one_line(live.label()), live.short_id())?;
        }
    }
    Ok(0)
}

fn confirm(doomed: &[Session]) -> Result<bool> {
    session_table::write(&mut io::stderr(), doomed)?;
    match doomed.len() {
        1 => eprint!("End this session? [y/N] "),
        count => eprint!("End these {count} sessions? [y/N] "),
    }
    let mut answer = String::new();
    ensure!(io::stdin().read_line(&mut answer)? > 0, "no answer, so nothing was ended; -f does not ask");
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
