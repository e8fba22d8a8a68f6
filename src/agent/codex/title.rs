//! The title that a Codex client gives its pane, such as `⠋ Fix the parser | project`.

use crate::state::Activity;

/// The frames of the spinner.
pub const BUSY_MARKS: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
/// The two take turns once a second.
pub const ASKING_MARKS: [&str; 2] = ["[ ! ]", "[ . ]"];
const SEPARATOR: &str = " | ";
/// What ends a name that the title has cut short.
const CUT: &str = "...";

/// `None` for the empty title that Codex leaves when it quits.
pub fn activity(title: &str) -> Option<Activity> {
    if ASKING_MARKS.iter().any(|mark| title.starts_with(mark)) {
        Some(Activity::Asking)
    } else if BUSY_MARKS.iter().any(|mark| title.starts_with(mark)) {
        Some(Activity::Busy)
    } else {
        (!title.is_empty()).then_some(Activity::Idle)
    }
}

/// Whether a title at rest shows this name or id of a thread.
pub fn shows(title: &str, name: &str) -> bool {
    // Codex tidies the spaces of a title, and tmux doubles its backslashes.
    let bare = |text: &str| text.replace(|it: char| it.is_whitespace() || it == '\\', "");
    let name = bare(name);
    let is_name = |part: &str| match part.strip_suffix(CUT) {
        Some(start) if !start.is_empty() && name.starts_with(&bare(start)) => true,
        _ => bare(part) == name,
    };
    // A name can hold the separator itself.
    let before_project = title.rsplit_once(SEPARATOR).map(|(name, _)| name);
    title.split(SEPARATOR).chain(before_project).any(is_name)
}
