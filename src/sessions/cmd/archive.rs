//! `archive` and `unarchive`: hiding conversations from the lists, and showing them again.

use std::collections::HashSet;
use std::io::{self, Write};

use anyhow::Result;
use clap::ArgGroup;

use crate::sessions::core::end::end_all;
use crate::sessions::core::resolve::Resolver;
use crate::sessions::core::scope::ProjectScope;
use crate::sessions::core::session::Session;
use crate::sessions::core::{archive, conversations, live};
use crate::sessions::ui::session_table;
use crate::{system, text};

const MILLIS_PER_DAY: u64 = 24 * 60 * 60 * 1000;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("which").required(true).multiple(true).args(["names", "all", "older_than", "project"]))]
pub struct Selection {
    /// Names or id prefixes
    #[arg(value_name = "NAME", conflicts_with_all = ["all", "older_than", "project"])]
    names: Vec<String>,
    /// Every closed conversation
    #[arg(long)]
    all: bool,
    /// The closed conversations that have not been used for this long
    #[arg(long, value_name = "DAYS")]
    older_than: Option<u32>,
    #[command(flatten)]
    scope: ProjectScope,
    /// Only list them
    #[arg(short = 'n', long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// End a live session that is named without asking first
    #[arg(short, long)]
    force: bool,
}

pub fn archive(Arguments { selection, force }: Arguments) -> Result<u8> {
    let archived = archive::ids()?;
    let mut sessions = selection.sessions()?;
    sessions.retain(|session| session.process.is_some() || !archived.contains(&session.id));
    if selection.dry_run {
        return report("Would archive", &sessions);
    }
    let live: Vec<Session> = sessions.iter().filter(|session| session.process.is_some()).cloned().collect();
    if !live.is_empty() && !force && !session_table::confirm("End and archive", &live)? {
        return Ok(1);
    }
    // Before the sessions end, since one of them may be running this command.
    let ids =
        sessions.iter().filter(|session| session.has_conversation_id()).map(|session| session.id.as_str());
    archive::set_all(ids, true)?;
    if !live.is_empty() {
        end_all(&live, |_| Ok(()))?;
    }
    report("Archived", &sessions)
}

pub fn unarchive(selection: Selection) -> Result<u8> {
    let archived = archive::ids()?;
    let mut sessions = selection.sessions()?;
    sessions.retain(|session| archived.contains(&session.id));
    if selection.dry_run {
        return report("Would unarchive", &sessions);
    }
    archive::set_all(sessions.iter().map(|session| session.id.as_str()), false)?;
    report("Unarchived", &sessions)
}

impl Selection {
    /// A live session is selected only by its name.
    fn sessions(&self) -> Result<Vec<Session>> {
        let mut seen = HashSet::new();
        let mut sessions: Vec<Session> = if self.names.is_empty() {
            seen.extend(live::brief_everywhere().into_iter().map(|session| session.id));
            let is_in_scope = self.scope.filter()?;
            let cutoff =
                self.older_than.map(|days| system::now().saturating_sub(u64::from(days) * MILLIS_PER_DAY));
            let is_old = |session: &Session| cutoff.is_none_or(|cutoff| session.since <= cutoff);
            conversations::all()?
                .into_iter()
                .map(Session::closed)
                .filter(|it| is_in_scope(it) && is_old(it))
                .collect()
        } else {
            let resolver = Resolver::new();
            self.names.iter().map(|name| resolver.live_or_closed(name)).collect::<Result<_>>()?
        };
        sessions.retain(|session| seen.insert(session.id.clone()));
        Ok(sessions)
    }
}

fn report(verb: &str, sessions: &[Session]) -> Result<u8> {
    if sessions.is_empty() {
        eprintln!("There is nothing to change.");
    }
    let line =
        |session: &Session| format!("{verb} {} ({})\n", text::fit(session.label(), 55), session.short_id());
    io::stdout().write_all(sessions.iter().map(line).collect::<String>().as_bytes())?;
    Ok(0)
}
