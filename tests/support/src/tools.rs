//! Where things are: the checkout, the built binaries, and what `scripts/test-tools` installed.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io, thread};

use crate::{Home, stdout_of};

const TMUX_VERSIONS: [&str; 5] = ["3.1", "3.2a", "3.3a", "3.4", "3.6a"];

pub fn repo() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// Cargo puts the binaries one folder above tests and examples.
pub fn binaries() -> PathBuf {
    env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned()
}

pub fn claude_status() -> PathBuf {
    binaries().join("claude-status")
}

pub fn claude_sessions() -> PathBuf {
    binaries().join("claude-sessions")
}

/// Claude Code at a version; by default the one in `CLAUDE_STATUS_TEST_CLAUDE`, or else the pinned one.
pub fn claude(version: Option<&str>) -> PathBuf {
    let chosen = env::var("CLAUDE_STATUS_TEST_CLAUDE").ok().filter(|version| !version.is_empty());
    let name = format!("claude-{}", version.or(chosen.as_deref()).unwrap_or("pinned"));
    installed(&name).unwrap_or_else(|| panic!("{name} is missing: run scripts/test-tools")).join("bin/claude")
}

/// The folder of the real TPM. `None` means that the test is skipped.
pub fn tpm() -> Option<PathBuf> {
    optional("tpm")
}

/// The `node` that Pi needs, and `pi`. `None` means that the test is skipped.
pub fn node_and_pi() -> Option<(PathBuf, PathBuf)> {
    Some((optional("node")?.join("bin/node"), optional("pi")?.join("bin/pi")))
}

/// The `node` that the other agents need, and the program of one of them. `None` means that the test is skipped.
pub fn node_and_agent(name: &str) -> Option<(PathBuf, PathBuf)> {
    Some((optional("node")?.join("bin/node"), optional(name)?.join("bin").join(name)))
}

/// One tmux program.
#[derive(Clone, Debug)]
pub struct Tmux {
    pub program: PathBuf,
    /// As `tmux -V` gives it, such as `3.3a`.
    pub version: String,
}

impl Tmux {
    /// The last extra one, or else the newest that is installed for the tests, or else the one on `PATH`.
    pub fn newest() -> Self {
        if let Some(extra) = Self::extras().pop() {
            return extra;
        }
        let newest =
            TMUX_VERSIONS.into_iter().rfind(|version| installed(&format!("tmux-{version}")).is_some());
        newest.and_then(Self::version).unwrap_or_else(Self::on_path)
    }

    /// `None` means that the test is skipped.
    pub fn version(version: &str) -> Option<Self> {
        let program = optional(&format!("tmux-{version}"))?.join("bin/tmux");
        Some(Self { program, version: version.to_owned() })
    }

    /// Every supported version that is installed, oldest first, and the extra ones. Or else the one on `PATH`.
    pub fn all() -> Vec<Self> {
        let installed: Vec<_> =
            TMUX_VERSIONS.into_iter().filter_map(Self::version).chain(Self::extras()).collect();
        if installed.is_empty() { vec![Self::on_path()] } else { installed }
    }

    fn on_path() -> Self {
        let program = env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .map(|folder| folder.join("tmux"))
            .find(|program| program.is_file())
            .expect("no tmux: install it, or run scripts/test-tools");
        Self::at(program)
    }

    /// The programs in `CLAUDE_STATUS_TEST_TMUX`, separated by colons, such as a build of the development branch.
    fn extras() -> Vec<Self> {
        let programs = env::var_os("CLAUDE_STATUS_TEST_TMUX").unwrap_or_default();
        env::split_paths(&programs).filter(|program| !program.as_os_str().is_empty()).map(Self::at).collect()
    }

    fn at(program: PathBuf) -> Self {
        let version = stdout_of(Command::new(&program).arg("-V")).replace("tmux ", "");
        Self { program, version }
    }
}

/// Runs `test` on all tmux versions at once, each with a home of its own. A failure names its version.
pub fn on_every_tmux(test: impl Fn(&Home) + Sync) {
    thread::scope(|scope| {
        for tmux in Tmux::all() {
            let test = &test;
            let named = thread::Builder::new().name(format!("tmux {}", tmux.version));
            named.spawn_scoped(scope, move || test(&Home::with_tmux(tmux))).unwrap();
        }
    });
}

/// A tool that some users cannot get. CI has them all, so nothing is skipped there.
fn optional(name: &str) -> Option<PathBuf> {
    let found = installed(name);
    if found.is_none() {
        assert!(env::var("CI").as_deref() != Ok("true"), "{name} is missing: run scripts/test-tools");
        // Not eprintln!, whose output a passing test hides.
        let _ = writeln!(io::stderr(), "skipping what needs {name}: scripts/test-tools installs it");
    }
    found
}

fn installed(name: &str) -> Option<PathBuf> {
    let tools = folder_in("CLAUDE_STATUS_TEST_TOOLS").or_else(|| {
        let cache = folder_in("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")))?;
        Some(cache.join("claude-status-tests"))
    })?;
    fs::canonicalize(tools.join(name)).ok().filter(|folder| folder.join(".installed").exists())
}

fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}
