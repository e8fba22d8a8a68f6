//! `new`, and the bare command.

pub mod first_prompt;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::agent::claude::flags;
use crate::agent::claude::history::Summary;
use crate::agent::claude::prompt::Prompt;
use crate::badge::Pane;
use crate::sessions::core::drive::{self, Deadline};
use crate::sessions::core::folders::real_folder;
use crate::sessions::core::launch::ready::{self, Start};
use crate::sessions::core::launch::{Launch, Options, ProviderChoice};
use crate::sessions::core::listing::Listing;
use crate::sessions::core::project::composed;
use crate::sessions::core::session::Session;
use crate::sessions::core::start::{start, start_and_show};
use crate::sessions::core::{accounts, conversations, live, remote, restore, servers, show};
use crate::sessions::ui::output;
use crate::tmux::Server;
use crate::tmux::states::SPARES;
use crate::tmux::workspace::Mark;
use crate::{exit, text};

#[derive(clap::Args)]
pub struct Arguments {
    /// The project's folder [default: this one, or the conversation's]
    dir: Option<PathBuf>,
    /// Stay here. Print the session's id once Claude is ready for a prompt
    #[arg(short, long)]
    detach: bool,
    /// Go on with the conversation that has this name, or whose id starts so
    #[arg(short, long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    resume: Option<String>,
    /// Send this as the first prompt. `-` reads it from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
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
    let Arguments { dir, detach, resume, prompt, options, this_provider, json, timeout, claude } = arguments;
    let server = servers::for_new_sessions();
    let options = options.with_defaults()?;
    // Before standard input is read, because this may start the command anew in another account.
    let conversation = resume.as_deref().map(conversation).transpose()?;
    let prompt = prompt.map(|argument| drive::input::read(argument, Deadline::default())).transpose()?;
    if let Some(prompt) = &prompt {
        Prompt::new(prompt, false)?;
    }
    let request = Request { prompt, json, deadline: Deadline::after(Some(timeout)) };

    let open = if resume.is_some() || options.name.is_some() { live::brief_everywhere() } else { Vec::new() };
    // Two processes on one conversation would each write half of it.
    let wanted_id = if flags::forks(&claude) { None } else { conversation.as_ref().map(|it| &it.id) };
    if let Some(session) = open.iter().find(|session| Some(&session.id) == wanted_id) {
        eprintln!("That conversation is open already, in {}.", session.location().unwrap_or_default());
        if detach {
            return request.finish(session);
        }
        if request.prompt.is_some() {
            request.send_later(session.interactive_pane()?)?;
        }
        return show::show(session);
    }
    if let Some(session) = open.iter().find(|session| session.name.is_some() && session.name == options.name)
    {
        let place = session.location().unwrap_or_default();
        bail!("a session called {:?} is open already, in {place}", session.label());
    }

    let provider = if this_provider { ProviderChoice::Callers } else { ProviderChoice::Remembered };
    let launch = Launch { arguments: claude, provider, ..launch(dir.as_deref(), conversation, options)? };
    if !detach {
        show::check(&server).context("start the session with `new -d` instead")?;
        let pane = start(&launch, &server)?;
        request.send_later(&pane)?;
        return show::show_pane(&pane, false);
    }
    let pane = start(&launch, &server)?;
    let (code, problem, screen) = match ready::wait(&pane, timeout)? {
        Start::Ready(session) => {
            if let Err(error) = restore::list::note(&server) {
                eprintln!("claude-sessions: {error:#}");
            }
            return request.finish(&session);
        }
        Start::Asks(screen) => (exit::NEEDS_YOU, "waits for your answer; give it with".to_owned(), screen),
        Start::TimedOut(screen) => {
            (exit::TIMED_OUT, format!("is not ready after {} s; see", timeout.as_secs_f64()), screen)
        }
    };
    eprintln!("claude-sessions: Claude Code {problem} `{}`:\n{screen}", servers::attach_hint(&pane));
    if request.prompt.is_some() {
        request.send_later(&pane)?;
        eprintln!("The prompt will be sent once it is ready.");
    }
    Ok(code)
}

/// What is left to do once the session has started.
struct Request {
    prompt: Option<String>,
    json: bool,
    deadline: Deadline,
}

impl Request {
    fn send_later(&self, pane: &Pane) -> Result<()> {
        self.prompt.as_deref().map_or(Ok(()), |prompt| first_prompt::send_later(pane, prompt))
    }

    /// The session is printed even if the prompt fails, since it is running either way.
    fn finish(&self, session: &Session) -> Result<u8> {
        let report = self.prompt.as_deref().map(|prompt| drive::send(session, prompt, self.deadline.left()));
        if self.json {
            let now = report.as_ref().and(session.pane.as_ref()).and_then(live::in_pane);
            output::print_json(&Listing::new(now.as_ref().unwrap_or(session)))?;
        } else {
            writeln!(io::stdout(), "{}", session.id)?;
        }
        let Some(report) = report.filter(|report| report.outcome.exit_code() != 0) else { return Ok(0) };
        eprintln!("claude-sessions: {}", text::one_line(&report.message()));
        Ok(report.outcome.exit_code())
    }
}

/// The bare command. Of several sessions in this folder, it takes the one that most needs the user.
pub fn start_or_attach() -> Result<u8> {
    let server = servers::for_new_sessions();
    let folder = real_folder(Path::new("."))?;
    let is_here = |session: &Session| composed(&session.cwd) == composed(folder.as_ref());
    let running = live::on_server(&server).into_iter().filter(is_here).min_by_key(Session::urgency);
    // One that was started a moment ago has not reported yet.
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

/// For the isolated server's `n` key: starts another session in the folder of this pane's.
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
