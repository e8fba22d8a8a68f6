//! The formats that draw badges. tmux expands them at every redraw, for every tab, so they only look things up.

use super::names::{BADGE_FORMAT, PANE_BADGE_FORMAT, SESSION_BADGE_FORMAT, SUMMARY_FORMAT};
use crate::state::Badge;
use crate::tmux::format::{
    differ, each_own_window, equal, expanded, expanded_twice, is_one_of, matches, var, when,
};
use crate::tmux::script::Script;
use crate::tmux::states::{
    self, ALL_STATES, ALL_STATES_FORMAT, PANE_STATUS, RANKED_LAYOUT, RANKED_PANES, REFRESH, SUMMARY_COUNTS,
    SUMMARY_COUNTS_FORMAT, WINDOW_STATUS,
};

// With a state's name after them, these are the options that hold its text.
const TEXT: &str = "@claude_badge_";
const ASCII_TEXT: &str = "@claude_badge_ascii_";
/// Formats: the text for a client that gets ASCII, and the text as the summary shows it to any client.
const FOR_ASCII_CLIENT: &str = "@claude_for_ascii_";
const FOR_SUMMARY: &str = "@claude_for_summary_";

/// A format: the start of the option name that gives this client its text.
const TEXT_FOR_CLIENT: &str = "@claude_text_for_client";

const FORCE_ASCII: &str = "@claude_badge_ascii";

/// What the fragment that we put into each tab expands. It is a server option, because tmux looks there first.
pub const TAB_BADGE: &str = "@claude_badge_fmt_auto";
/// The two values that it can have. The first saves every tab the search for [`FORCE_ASCII`], which few users set.
const USUAL_TAB_BADGE: &str = "@claude_usual_tab_badge";
const GENERAL_TAB_BADGE: &str = "@claude_general_tab_badge";

const SESSION_STATES: &str = "@claude_session_states";
const SWAP_CHECK: &str = "@claude_swap_check";

pub fn all(version: (u32, u32)) -> Vec<(String, String)> {
    let session_state = var(&format!("E;{}:{SESSION_STATES}", states::most_urgent()));
    let lookup = |state: &str| text_lookup(&equal(&utf8_and_option(), "1."), state);
    let guard = if version < (3, 3) { swap_guard() } else { String::new() };
    let window_badge = lookup(&var(WINDOW_STATUS)) + &guard;
    let usual_badge = text_lookup("client_utf8", &var(WINDOW_STATUS)) + &guard;
    let shared = [
        (BADGE_FORMAT, expanded_twice(WINDOW_STATUS, &window_badge)),
        (USUAL_TAB_BADGE, usual_badge),
        (GENERAL_TAB_BADGE, window_badge),
        (TEXT_FOR_CLIENT, when(&wants_ascii(), &format!("E:{FOR_ASCII_CLIENT}"), TEXT)),
        (PANE_BADGE_FORMAT, expanded_twice(PANE_STATUS, &lookup(&var(PANE_STATUS)))),
        (SESSION_BADGE_FORMAT, expanded_twice(&expanded(SESSION_STATES), &lookup(&session_state))),
        (SESSION_STATES, each_own_window(&var(WINDOW_STATUS))),
        (SWAP_CHECK, swap_check()),
        (ALL_STATES_FORMAT, all_states()),
        (SUMMARY_COUNTS_FORMAT, summary_counts(version)),
        (SUMMARY_FORMAT, expanded(SUMMARY_COUNTS)),
    ];
    let shared = shared.map(|(name, format)| (name.to_owned(), format));
    shared.into_iter().chain(Badge::ALL.into_iter().flat_map(texts_of)).collect()
}

/// Gives [`TAB_BADGE`] the value that suits the options. It repaints nothing if it has that value already.
pub fn choose_tab_badge() -> Script {
    let wanted = when(FORCE_ASCII, &var(GENERAL_TAB_BADGE), &var(USUAL_TAB_BADGE));
    states::set_if(&differ(&var(TAB_BADGE), &wanted), &["-sF"], TAB_BADGE, &[&wanted])
}

/// The leading space sets a badge off from the window's name.
pub fn default_texts(badge: Badge) -> [(String, String); 2] {
    [
        (format!("{TEXT}{badge}"), format!(" {}", badge.glyph())),
        (format!("{ASCII_TEXT}{badge}"), format!(" {}", badge.ascii())),
    ]
}

/// A format: whether the client lacks UTF-8, or `@claude_badge_ascii` is on.
pub fn wants_ascii() -> String {
    let cases = ["0.", "0.off", "0.0", "0.on", "0.1", "1.on", "1.1", ".on", ".1"];
    is_one_of(&utf8_and_option(), &cases)
}

fn utf8_and_option() -> String {
    format!("#{{client_utf8}}.{}", var(FORCE_ASCII))
}

/// A format that expands to the format which reads a state's text: `#{@claude_badge_done}` for `done`.
/// Building the option's name costs a fraction of comparing the state with all seven.
fn text_lookup(is_usual: &str, state: &str) -> String {
    // tmux scans all of a format several times, so the usual case gets a short test of its own.
    format!("##{{{}{state}#}}", when(is_usual, TEXT, &expanded(TEXT_FOR_CLIENT)))
}

fn texts_of(badge: Badge) -> [(String, String); 2] {
    let (text, ascii) = (format!("{TEXT}{badge}"), format!("{ASCII_TEXT}{badge}"));
    let trimmed = |option: &str| var(&format!("s/^ +//;s/ +$//:{option}"));
    // The user's own text serves an ASCII client too, if it is ASCII.
    let for_ascii_client = when(&matches("*[! -~]*", &var(&text)), &var(&ascii), &var(&text));
    // Compiling those two regular expressions costs more than the whole rest of the summary.
    let is_default = equal(&var(&text), &format!(" {}", badge.glyph()));
    let trimmed_text = when(&is_default, badge.glyph(), &trimmed(&text));
    let needs_ascii = matches("1*[! -~]*", &(wants_ascii() + &var(&text)));
    [
        (format!("{FOR_ASCII_CLIENT}{badge}"), for_ascii_client),
        (format!("{FOR_SUMMARY}{badge}"), when(&needs_ascii, &trimmed(&ascii), &trimmed_text)),
    ]
}

/// Before tmux 3.3, a swap of two inactive panes fires no hook, so the tab of a split window has to notice it.
fn swap_guard() -> String {
    when(RANKED_LAYOUT, &expanded(SWAP_CHECK), "")
}

/// The layout names the panes, and comparing it is much cheaper than a loop over them.
fn swap_check() -> String {
    // tmux runs the same command at most once a second. The shell comment makes it another one for each layout.
    let refresh = format!("#({} >/dev/null 2>&1 ## #{{window_layout}})", expanded(REFRESH));
    when(&equal("#{window_layout}", &var(RANKED_LAYOUT)), "", &refresh)
}

/// A format: the states of the panes of a tmux session, one after the other.
fn all_states() -> String {
    // A linked window counts in the first session that has it. Not with `m:` and `q:`, since `q:` leaks in tmux 3.3.
    let first_name = |list: &str| var(&format!("s/,.*//:{list}"));
    let is_first_link = when(
        &equal("#{window_linked_sessions_list}", "#{session_name}"),
        "1",
        &equal(&first_name("window_linked_sessions_list"), &first_name("session_name")),
    );
    let states = each_own_window(&when(RANKED_PANES, &when(&is_first_link, &var(RANKED_PANES), ""), ""));
    when(&equal("#{session_name}", states::SPARES), "", &states)
}

/// A format that counts the states of the whole server. Its result, such as `#{E:@claude_for_summary_done}2 `, is
/// stored at each change, and leaves only the texts to be looked up at a redraw.
fn summary_counts(version: (u32, u32)) -> String {
    let length = if version >= (3, 2) { "n".into() } else { tally_to_digits() };
    let count = |badge: Badge| {
        let number = var(&format!("s/{badge}/I/;s/[^I]+//;{length}:{ALL_STATES}"));
        let is_anywhere = matches(&format!("*{badge}*"), &var(ALL_STATES));
        when(&is_anywhere, &format!("##{{E:{FOR_SUMMARY}{badge}#}}{number} "), "")
    };
    Badge::ALL.map(count).concat()
}

/// tmux 3.1 cannot measure a string, so substitutions turn a row of `I`s into its length, up to 99.
fn tally_to_digits() -> String {
    let carry = format!("s/{}/X/;s/{}.*/99+/;s/X$/X0/", "I".repeat(10), "X".repeat(10));
    let digits =
        (1..10).rev().flat_map(|digit| ["X", "I"].map(|mark| format!(";s/{}/{digit}/", mark.repeat(digit))));
    carry + &digits.collect::<String>()
}
