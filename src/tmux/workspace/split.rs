//! Adding named panes to a window.

use anyhow::Result;
use serde::Deserialize;

use super::Mark;
use super::windows::{close, close_on_exit};
use crate::tmux::format::literal;
use crate::tmux::{PaneId, Script, Server};

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    #[default]
    Right,
    Below,
    Left,
    Above,
}

/// A pane to be made.
pub struct Split<'a> {
    /// The pane that gives up room.
    pub of: PaneId,
    pub side: Side,
    pub percent: u8,
    pub folder: &'a str,
    pub environment: &'a [(&'a str, String)],
    /// A program and at least one argument, or nothing for the user's shell.
    pub command: &'a [String],
}

/// The sizes and places of a window's panes.
pub struct Geometry(String);

/// Leaves the focus where it is.
pub fn open(server: &Server, split: &Split) -> Result<PaneId> {
    let side = match split.side {
        Side::Right => "-h",
        Side::Below => "-v",
        Side::Left => "-hb",
        Side::Above => "-vb",
    };
    // Not `-p`, which tmux 3.4 refuses.
    let size = format!("{}%", split.percent);
    let of = split.of.to_string();
    let folder = literal(split.folder);
    let variables: Vec<_> = split.environment.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let mut words =
        vec!["split-window", "-dP", "-F", "#{pane_id}", side, "-t", &of, "-l", &size, "-c", &folder];
    words.extend(variables.iter().flat_map(|variable| ["-e", variable]));
    words.extend(split.command.iter().map(String::as_str));
    server.run_for_new_pane(&Script::of(words))
}

/// Marks a pane as part of the layout around `main`. A view is one of our monitors, which [`close_views`] may close.
pub fn name(server: &Server, pane: PaneId, name: &str, main: PaneId, is_view: bool) -> Result<()> {
    let script = Mark::LayoutName
        .script(pane, name)
        .then(Mark::LayoutMain.script(pane, &main.to_string()))
        .then(Mark::LayoutView.script(pane, if is_view { "1" } else { "" }))
        .then(close_on_exit(pane));
    server.run(&script).map(drop)
}

/// Closes the views that were made around `main`.
pub fn close_views(server: &Server, main: PaneId) {
    for pane in server.window_panes(main).unwrap_or_default() {
        if pane.mark(Mark::LayoutView).is_some() && pane.layout_main() == Some(main) {
            close(server, pane.id);
        }
    }
}

pub fn geometry(server: &Server, pane: PaneId) -> Result<Geometry> {
    server.expand(&pane.to_string(), "#{window_layout}").map(Geometry)
}

/// Closes panes that were just opened, and gives the others their old sizes.
pub fn undo(server: &Server, opened: &[PaneId], main: PaneId, before: &Geometry) -> Result<()> {
    if opened.is_empty() {
        return Ok(());
    }
    opened.iter().rev().for_each(|pane| close(server, *pane));
    server.run(&Script::of(["select-layout", "-t", &main.to_string(), &before.0])).map(drop)
}
