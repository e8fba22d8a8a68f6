//! One process a server, which keeps the restore list and ends old spares. It sleeps until a session changes,
//! and ends with the server.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result};
use notify::{RecursiveMode, Watcher};

use super::list;
use crate::sessions::core::live;
use crate::sessions::core::pool;
use crate::system::{self, Sleeper};
use crate::tmux::Server;

/// Changes come in bursts.
const PAUSE: Duration = Duration::from_millis(100);

pub fn ensure(server: &Server, server_pid: u32) -> Result<()> {
    let lock = File::options().append(true).create(true).open(lock_path(server, server_pid)?)?;
    if lock.try_lock().is_ok() {
        let mut command = Command::new(env::current_exe()?);
        command.arg("track").env("TMUX", format!("{},{server_pid},0", server.socket().display()));
        // The lock is the tracker's from its first instant, as its standard input.
        command.current_dir("/").stdin(lock).stdout(Stdio::null()).stderr(Stdio::null());
        // SAFETY: `setsid` is async-signal-safe.
        unsafe { command.pre_exec(|| Ok(nix::unistd::setsid().map(drop)?)) };
        command.spawn()?;
    }
    Ok(())
}

pub fn run() -> Result<u8> {
    let (server, server_pid) = Server::surrounding().context("this is not in tmux")?;
    let lock = lock_path(&server, server_pid)?;
    let (sender, changes) = mpsc::sync_channel(1);
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // Our own reads are events too.
        if !event.is_ok_and(|event| event.kind.is_access()) {
            let _ = sender.try_send(());
        }
    })?;
    let own_lock = lock.clone();
    thread::spawn(move || {
        let mut sleeper = Sleeper::new(&[server_pid]);
        while sleeper.sleep(None, None) {}
        let _ = fs::remove_file(own_lock);
        std::process::exit(0);
    });
    // Uninstalling removes the lock.
    while lock.exists() {
        for folder in live::watch_paths().iter().filter(|path| path.is_dir()) {
            let _ = watcher.watch(folder, RecursiveMode::NonRecursive);
        }
        let due = list::note(&server).ok().flatten().into_iter().chain(pool::expire(&server)).min();
        let longest =
            due.map_or(Duration::MAX, |due| Duration::from_millis(due.saturating_sub(system::now())));
        let _ = changes.recv_timeout(longest);
        thread::sleep(PAUSE);
        let _ = changes.try_recv();
    }
    Ok(0)
}

fn lock_path(server: &Server, server_pid: u32) -> Result<PathBuf> {
    Ok(crate::badge::folder(server)?.join(format!("tracker.{server_pid}")))
}
