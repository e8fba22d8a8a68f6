//! `wait`: sleeps until a pane's record says that it has one of some states.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::badge::{Pane, Role, watcher};
use crate::exit;
use crate::state::{Badge, Millis};
use crate::system::Sleeper;

/// How often to look when the kernel refuses to watch the record.
const BLIND_INTERVAL: Millis = 40;

#[derive(clap::Args)]
#[command(
    after_help = "Prints the state and exits 0 when it is reached, 124 on timeout, and 3 if Claude or the pane goes away."
)]
pub struct Options {
    /// The states to wait for; `idle` is no badge
    #[arg(long = "for", value_name = "STATE,...", value_delimiter = ',', value_parser = parse_state)]
    #[arg(default_value = "question,error,plan,done")]
    states: Vec<Wanted>,
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", value_parser = exit::parse_timeout)]
    timeout: Option<Duration>,
}

#[derive(Clone, PartialEq)]
struct Wanted(Option<Badge>);

fn parse_state(name: &str) -> Result<Wanted, String> {
    match name.trim() {
        "idle" | "none" => Ok(Wanted(None)),
        name => name.parse().map(|badge| Wanted(Some(badge))).map_err(|error| error + ", idle"),
    }
}

pub fn run(pane: &Pane, options: &Options) -> Result<u8> {
    let deadline = options.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let path = pane.record_path()?;
    watcher::revive(&pane.server, pane.server_pid)?;
    let pane_pid = pane.server.expand(&pane.id.to_string(), "#{pane_pid}")?.parse()?;
    let (mut sleeper, mut owner, mut has_ended) = (Sleeper::new(&[pane_pid]), None, false);
    loop {
        let is_watching = sleeper.watch(&path);
        let badge = match pane.record() {
            Some(record) => {
                // Its watcher would tell us of its end, but may be killed along with it.
                let holder = (record.owner.role != Role::Pane).then_some(record.owner.process.pid);
                if holder != owner {
                    (owner, has_ended) = (holder, false);
                    sleeper = Sleeper::new(&[pane_pid, holder.unwrap_or(pane_pid)]);
                    continue;
                }
                record.badge
            }
            None if owner.is_some() => return gone(),
            None => pane.badge().unwrap_or_default(),
        };
        if has_ended {
            return gone();
        }
        if options.states.contains(&Wanted(badge)) {
            writeln!(io::stdout(), "{}", badge.map_or("idle", Badge::name))?;
            return Ok(0);
        }
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if left == Some(Duration::ZERO) {
            return Ok(exit::TIMED_OUT);
        }
        let left = left.map(|left| left.as_millis() as Millis + 1);
        has_ended =
            !sleeper.sleep(None, left.into_iter().chain((!is_watching).then_some(BLIND_INTERVAL)).min());
    }
}

fn gone() -> Result<u8> {
    eprintln!("claude-status: Claude or its pane has gone");
    Ok(exit::GONE)
}
