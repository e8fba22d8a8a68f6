//! `kill`: ending sessions.

use std::io::{self, Write};

use anyhow::Result;
use clap::ArgGroup;

use crate::sessions::core::end::end_all;
use crate::sessions::core::live;
use crate::sessions::core::resolve::Resolver;
use crate::sessions::core::scope::ProjectScope;
use crate::sessions::core::session::{Kind, Session, State};
use crate::sessions::ui::session_table;
use crate::text;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("which").required(true).multiple(true).args(["names", "idle", "all", "project"]))]
pub struct Arguments {
    /// Names, id prefixes or panes
    #[arg(value_name = "NAME", conflicts_with_all = ["idle", "all", "project"])]
    names: Vec<String>,
    /// Every session whose state is `idle`
    #[arg(long, conflicts_with = "all")]
    idle: bool,
    /// Every session
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    scope: ProjectScope,
    /// Do not ask first
    #[arg(short, long)]
    force: bool,
}

pub fn run(Arguments { names, idle, scope, force, .. }: Arguments) -> Result<u8> {
    let is_in_scope = scope.filter()?;
    let resolver = Resolver::new();
    let named: Vec<Session> = names.iter().map(|name| resolver.live(name)).collect::<Result<_>>()?;
    // `claude -p` reports no status while it starts, and never waits for anyone.
    let is_idle = |session: &Session| session.state == State::Idle && session.kind != Kind::Headless;
    let is_meant = |session: &Session| match names.is_empty() {
        true => is_in_scope(session) && (!idle || is_idle(session)),
        false => named.iter().any(|other| other.process == session.process),
    };
    let mut sessions = resolver.into_live();
    sessions.retain(is_meant);
    if sessions.is_empty() {
        eprintln!("No session to end.");
        return Ok(0);
    }
    if !force {
        sessions = live::with_details(sessions);
        if !session_table::confirm("End", &sessions)? {
            return Ok(1);
        }
        // A session may have started work while the question was open.
        let now = live::brief_list();
        sessions.retain(|old| now.iter().any(|session| session.process == old.process && is_meant(session)));
    }
    end_all(&sessions, |session| {
        Ok(writeln!(io::stdout(), "Ended {} ({})", text::one_line(session.label()), session.short_id())?)
    })?;
    Ok(0)
}
