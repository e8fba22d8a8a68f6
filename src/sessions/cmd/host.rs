//! `host`: the small parent of each Claude that we start. It gives Claude its caller's environment, which tmux would
//! not, and it alone learns whether Claude was quit, was ended from outside, or failed.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::{fs, thread};

use anyhow::{Context, Result};
use nix::errno::Errno;
use nix::sys::signal::{Signal, killpg};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use tempfile::TempPath;

use crate::agent::claude::provider::Provider;
use crate::agent::claude::settings::Settings;
use crate::agent::claude::{self, flags, plugin};
use crate::badge::Pane;
use crate::sessions::core::launch::ready::FAILURE_PROMPT;
use crate::sessions::core::launch::{LaunchSpec, private_files};
use crate::sessions::core::restore;
use crate::sessions::core::variables::{HOST, PROVIDER};
use crate::system::spawn;
use crate::tmux::workspace::{Mark, clients, isolated, split};

/// The exit codes of a process that was ended by SIGHUP, SIGKILL and SIGTERM.
const ENDED_FROM_OUTSIDE: [u8; 3] = [129, 137, 143];

pub fn run(spec: &Path) -> Result<u8> {
    let spec = LaunchSpec::take(spec)?;
    let pane = Pane::current().context("this is not a tmux pane")?;
    let outcome = run_claude(&spec, &pane);
    spawn::take_terminal()?;
    if !spec.is_in_shell {
        // This pane is about to close, and its monitors would keep the window open.
        split::close_views(&pane.server, pane.id);
    }
    let code = outcome.unwrap_or_else(|error| {
        eprintln!("{error:#}");
        1
    });
    if ENDED_FROM_OUTSIDE.contains(&code) {
        return Ok(code);
    }
    let _ = restore::list::forget_own_child();
    if code == 0 {
        if isolated::build(&pane.server)?.is_some() {
            clients::detach_viewers(&pane.server, pane.id)?;
        }
    } else if spec.is_in_shell {
        Mark::Failed.set(&pane.server, pane.id, &code.to_string())?;
    } else {
        eprintln!("\n{FAILURE_PROMPT}");
        Mark::Failed.set(&pane.server, pane.id, &code.to_string())?;
        io::stdin().read_line(&mut String::new())?;
    }
    Ok(code)
}

/// Returns Claude's exit code.
fn run_claude(spec: &LaunchSpec, pane: &Pane) -> Result<u8> {
    // From here on, the account and our own folders are the session's.
    let environment = spec.full_environment()?;
    spawn::replace_environment(&environment);

    let mut command = Command::new(&spec.program);
    if let Some(name) = spec.program.file_name() {
        // tmux names the pane's program after this word.
        command.arg0(name);
    }
    command.args(&spec.program_arguments).args(&spec.arguments);
    let mut _settings_copy = None;
    if let Some(settings) = &spec.settings {
        if let Err(error) = restore::tracker::ensure(&pane.server, pane.server_pid) {
            eprintln!("claude-sessions: this session cannot be restored later: {error:#}");
        }
        // Only the watcher finds a session that a dialog holds up at its start. Without it, hooks still give badges.
        let _ = pane.registry().watch_config_dir(claude::config_dir());
        let value = match settings {
            Settings::Argument(value) => value.clone(),
            Settings::PrivateFile(json) => {
                _settings_copy.insert(write_private(json, pane)?).to_string_lossy().into()
            }
        };
        command.args(plugin::launch_arguments()?).arg(flags::settings(&value));
    } else {
        command.env_remove("TMUX_PANE");
    }
    command.args(&spec.last_arguments).current_dir(&spec.folder).env("PWD", &spec.folder);
    command.env(HOST, std::process::id().to_string());
    command.env(PROVIDER, serde_json::to_string(&Provider::of(&environment))?);

    thread::sleep(spec.delay);
    let child = spawn::as_foreground_job(&mut command).spawn();
    wait(child.with_context(|| format!("cannot run {}", spec.program.display()))?.id())
}

/// The file is removed when the result is dropped, or when a signal ends this process.
fn write_private(json: &str, pane: &Pane) -> Result<TempPath> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGTERM])?;
    let mut file = private_files::create(&pane.server, private_files::SETTINGS)?;
    file.write_all(json.as_bytes())?;
    let path = file.path().to_owned();
    thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _ = fs::remove_file(path);
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(file.into_temp_path())
}

fn wait(pid: u32) -> Result<u8> {
    let child = Pid::from_raw(pid as i32);
    loop {
        match waitpid(child, Some(WaitPidFlag::WUNTRACED)) {
            Ok(WaitStatus::Exited(_, code)) => return Ok(code as u8),
            Ok(WaitStatus::Signaled(_, signal, _)) => return Ok(128 + signal as u8),
            // After Ctrl-Z there is no shell in which to type `fg`.
            Ok(WaitStatus::Stopped(_, Signal::SIGTSTP | Signal::SIGSTOP)) => killpg(child, Signal::SIGCONT)?,
            Ok(_) | Err(Errno::EINTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}
