//! The text that says what a session wants, for the notification, the menu and `list`.

use crate::badge::Entry;
use crate::text;
use crate::tmux::Server;

const SHOW_TEXT: &str = "@claude_show_text";
const LONGEST: usize = 200;

/// One for each entry. The option is only asked for if some session wants something.
pub fn texts(server: &Server, entries: &[Entry]) -> Vec<Option<String>> {
    let could_have_text = |entry: &Entry| {
        let has_transcript =
            entry.record.as_ref().is_some_and(|record| record.conversation.transcript.is_some());
        has_transcript && entry.needs_you()
    };
    let is_on = entries.iter().any(could_have_text) && server.is_off(SHOW_TEXT).is_ok_and(|is_off| !is_off);
    let text = |entry: &Entry| Some(text::fit(&entry.record.as_ref()?.wanted()?, LONGEST));
    entries.iter().map(|entry| if is_on { text(entry) } else { None }).collect()
}
