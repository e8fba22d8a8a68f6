//! `@claude_summary on`: the summary in the status line, and badges in tmux's lists of sessions and windows.

use anyhow::Result;

use super::names::{BADGE_FORMAT, PANE_BADGE_FORMAT, SESSION_BADGE_FORMAT, SUMMARY_FORMAT};
use crate::tmux::bindings::Binding;
use crate::tmux::format::{differ, equal, expanded, is_on, matches, var, when};
use crate::tmux::overlay;
use crate::tmux::script::Script;
use crate::tmux::server::Server;
use crate::tmux::states::SUMMARY_COUNTS;

const OPTION: &str = "@claude_summary";
/// The value of that option when it was last applied.
const APPLIED: &str = "@claude_summary_applied";
const LIST_ROW: &str = "@claude_list_row";
const LIST_COMMAND: &str = "choose-tree";

pub fn formats() -> [(&'static str, String); 2] {
    let is_placed_by_user = matches(&format!("*{SUMMARY_FORMAT}*"), "#{status-left}#{status-right}");
    let drawn = format!("#[nolist norange default align=right] {} ", expanded(SUMMARY_FORMAT));
    // Side by side and not nested, to leave the summary as much of tmux 3.1's depth as can be.
    let is_shown = equal(&[is_on(OPTION), when(SUMMARY_COUNTS, "1", "0"), is_placed_by_user].concat(), "110");
    [(overlay::SUMMARY, when(&is_shown, &drawn, "")), (LIST_ROW, list_row())]
}

/// A format that is not empty if [`apply`] has something to do.
pub fn is_outdated() -> String {
    when(&differ(&var(OPTION), &var(APPLIED)), "1", "") + &when(&is_on(OPTION), &overlay::is_missing(), "")
}

pub fn apply(server: &Server, bindings: &[Binding]) -> Result<()> {
    let value = server.option(OPTION)?.unwrap_or_default();
    let is_wanted = server.holds(&is_on(OPTION))?;
    if is_wanted {
        overlay::install(server)?;
    }
    rebind_lists(server, bindings, is_wanted)?;
    if server.option(APPLIED)?.as_ref() != Some(&value) {
        server.run(&Script::of(["set", "-g", "--", APPLIED, &value]))?;
    }
    Ok(())
}

pub fn remove(server: &Server) -> Result<()> {
    rebind_lists(server, &server.bindings()?, false)?;
    server.run(&Script::of(["set", "-gqu", APPLIED])).map(drop)
}

/// The rows of those lists have no option for their format, so it is added to each key that opens one.
/// A key that has a format of the user's own is left alone.
fn rebind_lists(server: &Server, bindings: &[Binding], with_badges: bool) -> Result<()> {
    let flag = format!(" -F \"{}\"", expanded(LIST_ROW));
    for binding in bindings {
        let Some(arguments) = binding.command.strip_prefix(LIST_COMMAND) else { continue };
        let command = if with_badges && !arguments.contains(" -F ") {
            format!("{LIST_COMMAND}{flag}{arguments}")
        } else if !with_badges && arguments.contains(&flag) {
            binding.command.replace(&flag, "")
        } else {
            continue;
        };
        server.run(&Script::source(&binding.with_command(command).source(server)))?;
    }
    Ok(())
}

/// What tmux itself shows of a pane, a window or a session, with the badge after the name.
fn list_row() -> String {
    let title =
        when(&equal("#{pane_title}", "#{host_short}"), "", &when("pane_title", ": \"#{pane_title}\"", ""));
    let pane = [
        "#{?pane_marked,#[reverse],}#{pane_current_command}",
        &expanded(PANE_BADGE_FORMAT),
        "#{?pane_active,*,}#{?pane_marked,M,}",
        &title,
    ];
    let window = [
        "#{?window_marked_flag,#[reverse],}#{window_name}",
        &expanded(BADGE_FORMAT),
        "#{window_flags}",
        &when(&equal("#{window_panes}", "1"), &title, ""),
    ];
    let session = [
        "#{session_windows} windows",
        &expanded(SESSION_BADGE_FORMAT),
        "#{?session_grouped, (group #{session_group}: #{session_group_list}),}#{?session_attached, (attached),}",
    ];
    when("pane_format", &pane.concat(), &when("window_format", &window.concat(), &session.concat()))
}
