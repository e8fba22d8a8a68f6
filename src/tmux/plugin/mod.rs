//! What `claude-status.tmux` puts into a tmux server, and how that is kept up and taken out again.

mod fragments;
mod hooks;
pub mod keys;
mod splice;
pub mod tabs;

use std::path::{Path, PathBuf};

use anyhow::Result;
pub use fragments::{BADGE_FORMAT, ascii_reasons};
pub use hooks::missing as missing_hooks;
pub use splice::splice_into_output;

use super::format::{self, var};
use super::states::{self, PANE_STATUS, RANKED_PANES, REFRESH, REFRESH_DUE, VIEWERS, WINDOW_STATUS};
use super::{PaneId, Script, Server};
use crate::state::Badge;

/// The binary as a shell word, escaped to go behind `#{E:}`.
pub const PROGRAM: &str = "@claude_program";
/// The same for `claude-sessions`. Empty if it is not installed beside it.
pub(super) const SESSIONS_PROGRAM: &str = "@claude_sessions_program";
/// Where `next` has been.
pub const TRAIL: &str = "@claude_trail";
const CLEAR_ON_VISIT: &str = "@claude_badge_clear_on_visit";

/// Loading twice changes nothing, and an option that the user has set stays.
/// `sessions` is `claude-sessions`, if the caller knows where that is.
pub fn load(server: &Server, binary: &Path, sessions: Option<&Path>) -> Result<()> {
    let word = |path: &Path| shlex::try_quote(&path.to_string_lossy()).map(|word| format::literal(&word));
    let sessions = match sessions {
        Some(known) => Some(known.to_owned()),
        None => find_sessions_program(server, binary)?,
    };
    let programs = [word(binary)?, sessions.as_deref().map_or(Ok(String::new()), word)?];
    let defaults =
        defaults().fold(Script::default(), |all, (name, value)| all.and(["set", "-goq", &name, &value]));
    server.run(&defaults)?;
    for (name, value) in formats(programs, server.version()?) {
        server.run(&Script::of(["set", "-g", name, &value]))?;
    }
    keys::bind(server)?;
    refresh(server)
}

/// Leaves the server as it was before [`load`], with no badges.
pub fn unload(server: &Server) -> Result<()> {
    hooks::remove(server)?;
    let ours = formats(Default::default(), (0, 0))
        .into_iter()
        .map(|(name, _)| name)
        .chain([hooks::REFRESH_PENDING, TRAIL]);
    server.run(&ours.fold(Script::default(), |all, name| all.and(["set", "-gqu", name])))?;
    tabs::restore(server)?;
    keys::unbind(server)?;
    for (name, value) in defaults() {
        if server.option(&name)? == Some(value) {
            server.run(&Script::of(["set", "-gu", &name]))?;
        }
    }
    let has_badge = var(PANE_STATUS) + &var(VIEWERS) + &var(WINDOW_STATUS) + &var(RANKED_PANES);
    for pane in server.matching("list-panes", "#{pane_id}", &has_badge)? {
        server.run(&states::clear(pane.parse().map_err(anyhow::Error::msg)?).then(states::rank(&pane)))?;
    }
    Ok(())
}

/// The binary that the server's hooks run, if the plugin is loaded.
pub fn loaded_binary(server: &Server) -> Result<Option<String>> {
    program_in(server, PROGRAM)
}

/// The slots of the hooks that the shell plugin has left in the server, such as `session-window-changed[0]`.
pub fn hooks_of_shell_plugin(server: &Server) -> Vec<String> {
    let hooks = server.run(&Script::of(["show-hooks", "-g", "session-window-changed"])).unwrap_or_default();
    let theirs = hooks.lines().filter(|hook| hook.contains(CLEAR_ON_VISIT) && hook.contains(WINDOW_STATUS));
    theirs.filter_map(|hook| hook.split(' ').next()).map(String::from).collect()
}

fn program_in(server: &Server, option: &str) -> Result<Option<String>> {
    Ok(server.option(option)?.and_then(|word| shlex::split(&word.replace("##", "#"))?.pop()))
}

/// Beside `claude-status`, or where it was at the last load, or on PATH.
fn find_sessions_program(server: &Server, status: &Path) -> Result<Option<PathBuf>> {
    const NAME: &str = "claude-sessions";
    let places = [
        Some(status.with_file_name(NAME)),
        program_in(server, SESSIONS_PROGRAM)?.map(PathBuf::from),
        crate::system::which(NAME),
    ];
    Ok(places.into_iter().flatten().find(|path| path.is_absolute() && path.is_file()))
}

/// Mends what has gone out of date: windows whose panes have changed, tab formats, hooks.
pub fn refresh(server: &Server) -> Result<()> {
    if server.option(REFRESH)?.is_none() {
        return Ok(());
    }
    server.run(&Script::of(["set", "-gqu", hooks::REFRESH_PENDING]))?;
    for window in server.matching("list-windows", "#{window_id}", &states::needs_ranking())? {
        // A window may close at any time, and then needs nothing.
        let _ = server.run(&states::rank(&window));
    }
    tabs::repair(server)?;
    hooks::install(server)
}

/// The panes whose `done` has come onto a screen or left one, and is to be cleared for it.
/// `earlier` are those that tmux saw when it called, which may have gone back since.
pub fn looked_at(server: &Server, earlier: &[PaneId]) -> Result<Vec<PaneId>> {
    let now = server.matching("list-panes", "#{pane_id}", &hooks::is_looked_at())?;
    let mut panes: Vec<PaneId> =
        now.iter().filter_map(|pane| pane.parse().ok()).chain(earlier.to_vec()).collect();
    panes.sort_unstable();
    panes.dedup();
    if !panes.is_empty() && server.is_off(CLEAR_ON_VISIT)? {
        for pane in panes.drain(..) {
            server.run(&states::count_viewers(pane))?;
        }
    }
    Ok(panes)
}

fn defaults() -> impl Iterator<Item = (String, String)> {
    let switches = [CLEAR_ON_VISIT, tabs::AUTO_APPEND].map(|name| (name.to_owned(), "on".to_owned()));
    Badge::ALL.into_iter().flat_map(fragments::default_glyphs).chain(switches)
}

fn formats([program, sessions_program]: [String; 2], version: (u32, u32)) -> Vec<(&'static str, String)> {
    let plumbing = [
        tabs::tripwire(version),
        (REFRESH, format!("{program} refresh")),
        (PROGRAM, program),
        (SESSIONS_PROGRAM, sessions_program),
        (REFRESH_DUE, tabs::changed() + &hooks::any_missing()),
    ];
    fragments::all(version).into_iter().chain(hooks::formats()).chain(plumbing).collect()
}
