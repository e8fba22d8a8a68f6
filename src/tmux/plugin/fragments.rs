//! The formats that draw badges. They read options and run no process.

use crate::state::Badge;
use crate::tmux::format::{each_window, equal, expanded, matches, var, when};
use crate::tmux::states::{PANE_STATUS, RANKED_PANES, WINDOW_STATUS, most_urgent};

pub const BADGE_FORMAT: &str = "@claude_badge_fmt";
const WINDOW_BADGE: &str = "@claude_window_badge";
const SESSION_STATES: &str = "@claude_session_states";
const SERVER_STATES: &str = "@claude_server_states";

pub fn all(version: (u32, u32)) -> Vec<(&'static str, String)> {
    let session_state = var(&format!("E;{}:{SESSION_STATES}", most_urgent()));
    // A linked window counts in the first session that has it.
    let is_first_link = matches("#{q:session_name}#,*", "#{window_linked_sessions_list}#,");
    let window_badge = badge_for(&var(WINDOW_STATUS));
    // Each tab scans the fragment at each redraw, so its bulk is kept apart where tmux has the depth to spare.
    let in_tab = if version >= (3, 2) { expanded(WINDOW_BADGE) } else { window_badge.clone() };
    vec![
        (SESSION_STATES, format!("#{{W:{}}}", var(WINDOW_STATUS))),
        (SERVER_STATES, each_window(&when(&is_first_link, &var(RANKED_PANES), ""))),
        (BADGE_FORMAT, when(WINDOW_STATUS, &in_tab, "")),
        (WINDOW_BADGE, window_badge),
        ("@claude_pane_badge_fmt", when(PANE_STATUS, &badge_for(&var(PANE_STATUS)), "")),
        ("@claude_session_badge_fmt", when(&expanded(SESSION_STATES), &badge_for(&session_state), "")),
        ("@claude_summary_counts", summary(version)),
        ("@claude_summary_fmt", var("E;s/ $//:@claude_summary_counts")),
    ]
}

/// The leading space sets a badge off from the window's name.
pub fn default_glyphs(badge: Badge) -> [(String, String); 2] {
    [
        (glyph_option(badge), format!(" {}", badge.glyph())),
        (ascii_option(badge), format!(" {}", badge.ascii())),
    ]
}

/// A format with a `1` in it if the client is to get ASCII.
pub fn ascii_reasons() -> String {
    let option = var("@claude_badge_ascii");
    [equal("#{client_utf8}", "0"), equal(&option, "on"), equal(&option, "1")].concat()
}

fn glyph_option(badge: Badge) -> String {
    format!("@claude_badge_{badge}")
}

fn ascii_option(badge: Badge) -> String {
    format!("@claude_badge_ascii_{badge}")
}

fn trimmed(option: &str) -> String {
    var(&format!("s/^ +//;s/ +$//:{option}"))
}

/// Side by side, not nested, to stay within tmux 3.1's depth inside any theme.
fn badge_for(state: &str) -> String {
    Badge::ALL.map(|badge| when(&equal(state, badge.name()), &text(badge, &var), "")).concat()
}

/// The user's own text serves an ASCII client too, if it is ASCII.
fn text(badge: Badge, read: &dyn Fn(&str) -> String) -> String {
    let glyph = glyph_option(badge);
    let needs_ascii = matches("*1*<*[! -~]*", &format!("{}<{}", ascii_reasons(), var(&glyph)));
    when(&needs_ascii, &read(&ascii_option(badge)), &read(&glyph))
}

fn summary(version: (u32, u32)) -> String {
    let length = if version >= (3, 2) { "n".into() } else { tally_to_digits() };
    let count = |badge: Badge| {
        let is_anywhere = matches(&format!("*{badge}*"), &each_window(&var(RANKED_PANES)));
        let number = var(&format!("E;s/{badge}/I/;s/[^I]//;{length}:{SERVER_STATES}"));
        when(&is_anywhere, &format!("{}{number} ", text(badge, &trimmed)), "")
    };
    Badge::ALL.map(count).concat()
}

/// tmux 3.1 cannot measure a string, so substitutions count it, up to 99.
fn tally_to_digits() -> String {
    let carry = format!("s/{}/X/;s/{}.*/99+/;s/X$/X0/", "I".repeat(10), "X".repeat(10));
    let digits =
        (1..10).rev().flat_map(|digit| ["X", "I"].map(|mark| format!(";s/{}/{digit}/", mark.repeat(digit))));
    carry + &digits.collect::<String>()
}
