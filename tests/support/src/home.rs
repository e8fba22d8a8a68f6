//! A scratch home, and commands that inherit nothing but its environment.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder};
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use crate::tools::{Tmux, binaries};

const FOLDERS: [(&str, &str); 7] = [
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_CACHE_HOME", ".cache"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_STATE_HOME", ".local/state"),
    ("XDG_RUNTIME_DIR", "run"),
    ("TMPDIR", "tmp"),
    ("TMUX_TMPDIR", "tmp"),
];

/// Clones share one folder. When the last is dropped, every process that works in it is killed and it is removed.
#[derive(Clone)]
pub struct Home(Arc<Scratch>);

struct Scratch {
    root: PathBuf,
    tmux: Tmux,
    env: Mutex<BTreeMap<String, OsString>>,
    sweeper: Child,
}

impl Home {
    pub fn new() -> Self {
        Self::with_tmux(Tmux::newest())
    }

    /// `PATH` is this home's `bin` (which holds `tmux`), the built binaries, `/usr/bin` and `/bin`.
    pub fn with_tmux(tmux: Tmux) -> Self {
        // Not under $TMPDIR, which can be too long for the path of a socket.
        let root = tempfile::Builder::new().prefix("cs").tempdir_in("/tmp").unwrap().keep();
        let root = root.canonicalize().unwrap();
        let sweeper = Command::new("/bin/sh")
            .args(["-c", include_str!("sweep.sh"), "sweep"])
            .arg(&root)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let home = Self(Arc::new(Scratch { root, tmux, env: Mutex::default(), sweeper }));

        for (variable, folder) in FOLDERS {
            home.set_env(variable, home.folder(folder));
        }
        let path = format!("{}:{}:/usr/bin:/bin", home.folder("bin").display(), binaries().display());
        // The system's profile resets PATH in a login shell.
        home.write(".profile", format!("PATH='{path}'\nPS1='shell> '\n"));
        home.set_env("PATH", path);
        home.set_env("HOME", home.root());
        home.set_env("SHELL", "/bin/bash");
        home.set_env("TERM", "xterm-256color");
        home.set_env("LANG", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" });
        home.link_program("tmux", &home.tmux().program);
        home
    }

    pub fn root(&self) -> &Path {
        &self.0.root
    }

    pub fn tmux(&self) -> &Tmux {
        &self.0.tmux
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root().join(relative)
    }

    /// Creates a private folder, with its parents.
    pub fn folder(&self, relative: impl AsRef<Path>) -> PathBuf {
        let path = self.path(relative);
        DirBuilder::new().recursive(true).mode(0o700).create(&path).unwrap();
        path
    }

    /// Writes a file, creating its folder.
    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        self.folder(path.parent().unwrap());
        fs::write(&path, content).unwrap();
        path
    }

    /// Puts a script on `PATH`. `text` starts with its `#!` line.
    pub fn script(&self, name: &str, text: &str) -> PathBuf {
        let source = self.write(format!("tmp/{name}.source"), text);
        let program = self.path("bin").join(name);
        // Written by another process: a descriptor of ours could leak into a fork and make the file "busy".
        stdout_of(Command::new("install").arg(&source).arg(&program));
        fs::remove_file(source).unwrap();
        program
    }

    /// Puts an existing program on `PATH` under `name`.
    pub fn link_program(&self, name: &str, program: &Path) -> PathBuf {
        let link = self.path("bin").join(name);
        let _ = fs::remove_file(&link);
        symlink(program, &link).unwrap();
        link
    }

    /// Holds for commands and servers that start afterwards.
    pub fn set_env(&self, name: &str, value: impl AsRef<OsStr>) {
        self.0.env.lock().unwrap().insert(name.to_owned(), value.as_ref().to_owned());
    }

    pub fn unset_env(&self, name: &str) {
        self.0.env.lock().unwrap().remove(name);
    }

    pub fn env(&self, name: &str) -> Option<OsString> {
        self.0.env.lock().unwrap().get(name).cloned()
    }

    /// A command outside tmux, working in the home. A bare name is looked up on the scratch `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&*self.0.env.lock().unwrap()).current_dir(self.root());
        command
    }
}

impl Default for Home {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes the sweeper's stdin, which sets it going.
        let _ = self.sweeper.wait();
    }
}

/// Runs a command that must succeed. Returns its output without the final newlines.
#[track_caller]
pub fn stdout_of(command: &mut Command) -> String {
    match outcome_of(command) {
        Ok(stdout) => stdout,
        Err(complaint) => {
            panic!(
                "{:?} {:?} failed: {complaint}",
                command.get_program(),
                command.get_args().collect::<Vec<_>>()
            )
        }
    }
}

pub(crate) fn outcome_of(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| error.to_string())?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned();
    if output.status.success() {
        Ok(text(&output.stdout))
    } else {
        Err(format!("{}{} ({})", text(&output.stdout), text(&output.stderr), output.status))
    }
}
