//! The FIFO through which hooks and commands reach the watcher. Only the watcher reads it, so being able to open it
//! proves that the watcher lives.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use nix::libc::O_NONBLOCK;
use nix::sys::signal::{Signal, kill};
use nix::sys::stat::Mode;
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};

use super::locked_file::LockedFile;
use super::record::VERSION;
use super::record_id::RecordId;
use super::registry::Registry;
use crate::agent::claude;
use crate::system::{self, process};

/// Every version's watcher leaves when it reads this line.
const LEAVE: &str = "x";
/// The watcher outlives the session that starts it, so it gets none of that session's secrets.
const INHERITED: [&str; 8] =
    ["HOME", "PATH", "TMPDIR", "TMUX_TMPDIR", "LANG", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"];

#[derive(Serialize, Deserialize)]
pub enum Message {
    Changed(RecordId),
    /// The variables that follow replace the earlier ones.
    ForgetVariables(RecordId),
    /// One of the variables that a session's notifications get. They may be secret, so they are never in a file.
    Variable(RecordId, String, String),
    /// Look for records and sessions that nobody has told of.
    Rescan,
    /// An agent is about to start in the account with this config folder.
    ConfigDir(PathBuf),
    Leave,
}

/// The end that hooks and commands write to.
pub struct WakePipe {
    file: File,
    path: PathBuf,
}

/// The end that the watcher reads.
pub struct Inbox(pub File);

impl WakePipe {
    /// `None` if nobody reads it.
    pub fn open(path: &Path) -> Option<Self> {
        let file = File::options().write(true).custom_flags(O_NONBLOCK).open(path).ok()?;
        Some(Self { file, path: path.into() })
    }

    /// A message that does not fit is dropped. The watcher has then been woken anyway.
    pub fn send(&self, message: &Message) {
        let line = match message {
            Message::Leave => LEAVE.to_owned(),
            _ => serde_json::to_string(message).unwrap_or_default(),
        };
        if !matches!(message, Message::ForgetVariables(_) | Message::Variable(..)) {
            self.resume_watcher();
        }
        let _ = (&self.file).write(format!("{line}\n").as_bytes());
    }

    /// A watcher that has been stopped would read nothing.
    fn resume_watcher(&self) {
        let pid = system::read_small_file(self.path.with_extension("pid")).unwrap_or_default();
        if let Ok(pid @ 1..) = String::from_utf8_lossy(&pid).trim().parse() {
            let _ = kill(Pid::from_raw(pid), Signal::SIGCONT);
        }
    }
}

impl Inbox {
    fn create(path: &Path) -> io::Result<Self> {
        let _ = fs::remove_file(path);
        nix::unistd::mkfifo(path, Mode::S_IRUSR | Mode::S_IWUSR)?;
        // Open for writing too, or it would read as closed whenever no hook has it open.
        File::options().read(true).write(true).custom_flags(O_NONBLOCK).open(path).map(Self)
    }

    pub fn messages(&self) -> Vec<Message> {
        let mut bytes = Vec::new();
        let _ = (&self.0).read_to_end(&mut bytes);
        // After a line that the pipe had no room for, nobody knows what was meant.
        let decode = |line: &str| match line {
            LEAVE => Message::Leave,
            _ => serde_json::from_str(line).unwrap_or(Message::Rescan),
        };
        String::from_utf8_lossy(&bytes).lines().map(decode).collect()
    }

    pub fn is_deleted(&self) -> bool {
        !self.0.metadata().is_ok_and(|metadata| metadata.nlink() > 0)
    }
}

impl Registry {
    pub fn is_watched(&self) -> bool {
        self.watcher_pipe().is_some()
    }

    /// Starts the watcher if there is none, or else has it look for what it may have missed.
    pub fn ensure_watcher(&self) -> Result<()> {
        self.find_or_start_watcher()?.send(&Message::Rescan);
        Ok(())
    }

    /// Has the watcher look for new sessions in one more account. It learns of others only from their first hook.
    pub fn watch_config_dir(&self, config_dir: PathBuf) -> Result<()> {
        self.find_or_start_watcher()?.send(&Message::ConfigDir(config_dir));
        Ok(())
    }

    /// There is one watcher for each version, and for each sandbox that has process ids of its own.
    pub(super) fn pipe_path(&self, namespace: u64) -> Option<PathBuf> {
        self.path(format_args!("watcher-{namespace}-{VERSION}.pipe"))
    }

    /// The way to our own watcher, if it lives.
    pub(super) fn watcher_pipe(&self) -> Option<WakePipe> {
        self.watcher_of(process::pid_namespace())
    }

    pub(super) fn watcher_of(&self, namespace: u64) -> Option<WakePipe> {
        WakePipe::open(&self.pipe_path(namespace)?)
    }

    pub(super) fn find_or_start_watcher(&self) -> Result<WakePipe> {
        self.watcher_pipe().map_or_else(|| self.start_watcher(), Ok)
    }

    /// The watcher inherits its end of the pipe, so there is never a second one.
    fn start_watcher(&self) -> Result<WakePipe> {
        let (path, mut pid_file) = self.lock_pipe()?;
        if let Some(pipe) = WakePipe::open(&path) {
            return Ok(pipe);
        }
        let inbox = Inbox::create(&path).context("cannot make the watcher's FIFO")?;
        let mut command = Command::new(system::status_binary()?);
        command.arg("watch").env_clear().envs([self.server.variable(self.server_pid)]);
        command.envs(std::env::vars_os().filter(|(name, _)| INHERITED.iter().any(|kept| name == kept)));
        claude::use_config_dir(&mut command, &claude::config_dir());
        command.stdin(inbox.0).stdout(Stdio::null()).stderr(Stdio::null());
        if let Some(terminal) = &self.terminal {
            command.arg("--terminal").stdout(terminal.try_clone()?);
        }
        let watcher = command.spawn().context("cannot start the watcher")?;
        let _ = pid_file.write(watcher.id().to_string().into());
        WakePipe::open(&path).context("the watcher has ended at once")
    }

    /// For a watcher whose pipe was deleted. `None` if another has taken its place.
    pub(super) fn replace_inbox(&self) -> Result<Option<Inbox>> {
        let (path, mut pid_file) = self.lock_pipe()?;
        if WakePipe::open(&path).is_some() {
            return Ok(None);
        }
        let _ = pid_file.write(std::process::id().to_string().into());
        Ok(Some(Inbox::create(&path)?))
    }

    /// From here on, the next hook starts another watcher.
    pub(super) fn close_inbox(&self, inbox: &Inbox) -> Result<()> {
        let (path, pid_file) = self.lock_pipe()?;
        if !inbox.is_deleted() {
            fs::remove_file(path)?;
            pid_file.remove();
        }
        Ok(())
    }

    fn lock_pipe(&self) -> Result<(PathBuf, LockedFile)> {
        let path = self.pipe_path(process::pid_namespace()).context("there is no folder for the watcher")?;
        let pid_file = LockedFile::open(path.with_extension("pid"), true)?;
        Ok((path, pid_file))
    }
}
