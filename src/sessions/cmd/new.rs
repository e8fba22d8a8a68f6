//! `new`, and the bare command.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::agent::claude::flags;
use crate::agent::claude::history::Summary;
use crate::badge::{Pane, SPARES};
use crate::exit;
use crate::sessions::core::folders::real_folder;
use crate::sessions::core::launch::ready::{self, Start};
use crate::sessions::core::launch::{Launch, Options, ProviderChoice};
use crate::sessions::core::listing::Listing;
use crate::sessions::core::session::Session;
use crate::sessions::core::start::{start, start_and_show};
use crate::sessions::core::{accounts, conversations, live, remote, restore, servers, show};
use crate::sessions::ui::output;
use crate::tmux::Server;
use crate::tmux::workspace::Mark;

#[derive(clap::Args)]
pub struct Arguments {
    /// The project's folder [default: this one, or the conversation's]
    dir: Option<PathBuf>,
    /// Stay here. Print the session's id once Claude is ready for a prompt
    #[arg(short, long)]
    detach: bool,
    /// Go on with the conversation that has this name, or whose id starts so
    #[arg(short, long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    resume: Option<String>,
    #[command(flatten)]
    options: Options,
    /// With --resume: use this shell's provider and keys, and not those that the conversation had
    #[arg(long)]
    this_provider: bool,
    /// With -d: print the session as `ls --json` would
    #[arg(long, requires = "detach")]
    json: bool,
    /// With -d: give up waiting after this long
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = exit::parse_timeout, requires = "detach")]
    timeout: Duration,
    /// For Claude Code itself
    #[arg(last = true, value_name = "CLAUDE ARGS")]
    claude: Vec<String>,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let Arguments { dir, detach, resume, options, this_provider, json, timeout, claude } = arguments;
    let (server, options) = (servers::for_new_sessions(), options.with_defaults()?);
    let sessions = if resume.is_some() || options.name.is_some() { live::everywhere() } else { Vec::new() };
    let conversation = resume.as_deref().map(conversation).transpose()?;
    let is_forked = flags::forks(&claude);
    // Two processes on one conversation would each write half of it.
    let is_wanted = |live: &&Session| !is_forked && conversation.as_ref().is_some_and(|it| it.id == live.id);
    if let Some(live) = sessions.iter().find(is_wanted) {
        eprintln!("That conversation is open already, in {}.", live.location().unwrap_or_default());
        return if detach { print(live, json) } else { show::show(live) };
    }
    if let Some(live) = sessions.iter().find(|live| live.name.is_some() && live.name == options.name) {
        bail!(
            "a session called {:?} is open already, in {}",
            live.label(),
            live.location().unwrap_or_default()
        );
    }
    let provider = if this_provider { ProviderChoice::Callers } else { ProviderChoice::Remembered };
    let launch = Launch { arguments: claude, provider, ..launch(dir.as_deref(), conversation, options)? };
    if !detach {
        return start_and_show(&launch, &server);
    }
    let pane = start(&launch, &server)?;
    let attach = || servers::attach_hint(&pane);
    match ready::wait(&pane, timeout)? {
        Start::Ready(live) => {
            restore::list::note(&server)
                .map(drop)
                .unwrap_or_else(|error| eprintln!("claude-sessions: {error:#}"));
            print(&live, json)
        }
        Start::Asks(screen) => {
            eprintln!(
                "claude-sessions: Claude Code waits for your answer; give it with `{}`:\n{screen}",
                attach()
            );
            Ok(exit::NEEDS_YOU)
        }
        Start::TimedOut(screen) => {
            eprintln!(
                "claude-sessions: Claude Code is not ready after {} s; see `{}`:\n{screen}",
                timeout.as_secs_f64(),
                attach()
            );
            Ok(exit::TIMED_OUT)
        }
    }
}

/// The bare command. Of several sessions in this folder, it takes the one that most needs the user.
pub fn start_or_attach() -> Result<u8> {
    let (server, folder) = (servers::for_new_sessions(), real_folder(Path::new("."))?);
    let is_on_server = |pane: &Pane| servers::is_same(&pane.server, &server);
    let here = live::list().into_iter().filter(|live| live.cwd == Path::new(&folder));
    let running =
        here.filter(|live| live.pane.as_ref().is_some_and(is_on_server)).min_by_key(Session::urgency);
    let starting = || {
        let mut panes = server.running_panes().into_iter().filter(|pane| !pane.has_failed());
        let found = panes.find(|pane| {
            pane.mark(Mark::Folder) == Some(&folder)
                && ![SPARES, remote::SESSION].contains(&&*pane.place.session)
        })?;
        Pane::find(&server, &found.id.to_string()).ok()
    };
    match running.and_then(|live| live.pane).or_else(starting) {
        Some(pane) => show::show_pane(&pane, false),
        None => start_and_show(&Launch::new(folder.as_ref(), Options::configured()?)?, &server),
    }
}

/// For a key: another session in the project of the pane.
pub fn beside(target: &str) -> Result<u8> {
    let pane = Pane::find(&Server::current(), target)?;
    let started = (|| {
        let folder = live::in_pane(&pane)
            .map_or_else(|| pane.server.pane(pane.id).map(|pane| pane.folder), |live| Ok(live.cwd))?;
        start_and_show(&Launch::new(&folder, Options::configured()?)?, &pane.server)
    })();
    started.or_else(|error| pane.server.message(None, &format!("claude-sessions: {error:#}")).map(|()| 0))
}

fn conversation(name: &str) -> Result<Summary> {
    let conversation = conversations::find(name)?.with_context(|| {
        format!("no conversation's id starts with {name:?}, and none has that name; see `claude-sessions ls --all`")
    })?;
    accounts::switch_to_owner(&conversation.path, std::env::args_os().skip(1))?;
    Ok(conversation)
}

fn launch(dir: Option<&Path>, conversation: Option<Summary>, options: Options) -> Result<Launch> {
    let (resume, cwd) = conversation.map(|it| (it.id, it.cwd)).unzip();
    let launch = match (dir, cwd.flatten()) {
        (None, Some(cwd)) => {
            Launch::new(&cwd, options).context("name a folder to resume the conversation in")?
        }
        (dir, _) => Launch::new(dir.unwrap_or(Path::new(".")), options)?,
    };
    Ok(Launch { resume, ..launch })
}

fn print(live: &Session, json: bool) -> Result<u8> {
    match json {
        true => output::print_json(&Listing::new(live))?,
        false => writeln!(io::stdout(), "{}", live.id)?,
    }
    Ok(0)
}
