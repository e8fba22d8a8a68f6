//! One process for each server, which keeps the restore list and ends old spares. It sleeps until a session changes,
//! and ends with the server.
//!
//! Each has one file in the state folder, where no cleaner of /tmp reaches. The file is its lock, and also its standard
//! error, so that a failure leaves a trace.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result};

use super::list;
use crate::badge;
use crate::sessions::core::launch::private_files;
use crate::sessions::core::watch::Watcher;
use crate::sessions::core::{config, live, pool, providers};
use crate::system::process::Process;
use crate::system::{Sleeper, spawn};
use crate::tmux::Server;

/// Changes come in bursts, and one look after each burst is enough.
const DEBOUNCE: Duration = Duration::from_millis(100);
const RETRY_INTERVAL: Duration = Duration::from_secs(10);

/// Starts the server's tracker unless it runs.
pub fn ensure(server: &Server, server_pid: u32) -> Result<()> {
    let path = file_of(server_pid);
    let file = config::open_lock(&path).with_context(|| format!("cannot open {}", path.display()))?;
    if file.try_lock().is_ok() {
        let mut command = Command::new(env::current_exe()?);
        command.arg("track").envs([server.variable(server_pid)]).current_dir("/");
        // It inherits the lock with the file, so there is no moment in which a second one could start.
        spawn::detach(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(file)).spawn()?;
    }
    Ok(())
}

pub fn run() -> Result<u8> {
    let (server, server_pid) = Server::surrounding().context("this is not in tmux")?;
    let Some(server_process) = Process::find(server_pid) else { return Ok(0) };
    end_first_releases_tracker(&server, server_pid);
    let own_file = file_of(server_pid);
    let (wake, woken) = mpsc::sync_channel(1);
    let wake_on_exit = wake.clone();
    thread::spawn(move || {
        let mut sleeper = Sleeper::new(&[server_pid]);
        while sleeper.sleep(None, None) {}
        let _ = wake_on_exit.send(());
    });
    let watcher = Watcher::new(move |_| _ = wake.try_send(()));
    watcher.set([live::watch_paths_of(std::slice::from_ref(&server)), vec![own_file.clone()]].concat());
    providers::prune();

    let mut recorded = String::new();
    // `uninstall` removes the file.
    while own_file.exists() && server_process.is_alive() {
        private_files::remove_abandoned(&server);
        let noted = list::note(&server);
        let timeout = noted
            .as_ref()
            .map_or(Some(RETRY_INTERVAL), |next| *next)
            .into_iter()
            .chain(pool::expire(&server))
            .min();
        thread::sleep(DEBOUNCE);
        // A server that is ending fails to answer, which is no failure of ours.
        if server_process.is_alive() {
            let failure = noted.err().map(|error| format!("{error:#}\n")).unwrap_or_default();
            if failure != recorded && record(&failure).is_ok() {
                recorded = failure;
            }
            let _ = woken.recv_timeout(timeout.unwrap_or(Duration::MAX));
        }
    }
    // After `uninstall` there is nothing left to tidy, and no folder may be made again.
    let Ok(file) = own_file.metadata() else { return Ok(0) };
    private_files::remove_abandoned(&server);
    if file.len() == 0 {
        fs::remove_file(own_file)?;
    }
    Ok(0)
}

/// It would go on rewriting the list, without the fields that it does not know. It ends once its lock is gone.
fn end_first_releases_tracker(server: &Server, server_pid: u32) {
    if let Ok(folder) = badge::folder(server) {
        let _ = fs::remove_file(folder.join(format!("tracker.{server_pid}")));
    }
}

/// What the trackers have failed at, and have not done since.
pub fn failures() -> Vec<String> {
    let texts = files().filter_map(|path| fs::read_to_string(path).ok());
    texts.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()).collect()
}

/// Removes the files of trackers that have ended, once their failures have been shown.
pub fn clear_failures() {
    for path in files() {
        if File::open(&path).is_ok_and(|file| file.try_lock().is_ok()) {
            let _ = fs::remove_file(path);
        }
    }
}

/// Makes the tracker's file hold exactly this text.
fn record(failure: &str) -> io::Result<()> {
    let mut file = File::from(io::stderr().as_fd().try_clone_to_owned()?);
    file.set_len(0)?;
    file.write_all(failure.as_bytes())
}

fn files() -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder()).into_iter().flatten().flatten().map(|file| file.path())
}

/// Machines that share a home folder have process ids of their own, so the name has the boot's id too.
fn file_of(server_pid: u32) -> PathBuf {
    let boot = Process::find(server_pid).and_then(|server| server.birth).map_or(0, |birth| birth.boot);
    folder().join(format!("{boot:x}-{server_pid}"))
}

fn folder() -> PathBuf {
    config::state_dir().join("trackers")
}
