//! `claude-sessions layout`, on real tmux servers.

#![cfg(feature = "sessions")]

mod built_in;
mod closing;
mod own;
mod skill;

use std::process::Command;

use support::{Home, Pane, claude_sessions};

fn layout(pane: &Pane, name: &str) -> Command {
    let mut command = pane.command(claude_sessions());
    command.args(["layout", name]);
    command
}

/// What a command that must fail says.
fn refusal(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn configure(home: &Home, text: &str) {
    home.write(".config/claude-status/config.toml", text);
}

/// One line for each pane of the window.
fn panes(pane: &Pane, format: &str) -> Vec<String> {
    pane.server().run(&["list-panes", "-t", pane.id(), "-F", format]).lines().map(String::from).collect()
}

/// All that running a layout again, or in vain, must leave alone.
fn picture(pane: &Pane) -> Vec<String> {
    panes(
        pane,
        "#{pane_id} #{pane_pid} #{pane_active} #{window_active} #{window_zoomed_flag} #{window_layout}",
    )
}

fn named(pane: &Pane, name: &str) -> Pane {
    let rows = panes(pane, "#{@claude_layout_name} #{pane_id}");
    let id = rows.iter().find_map(|row| row.strip_prefix(&format!("{name} ")));
    pane.server().pane(id.unwrap_or_else(|| panic!("no {name} in {rows:?}")))
}
