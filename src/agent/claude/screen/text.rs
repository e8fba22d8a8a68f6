//! Plain text from a captured screen.

use crate::ansi;

/// Older versions can leave this in a line's gaps, where a rule was drawn before.
const RULE: char = '─';
const PANEL_LINES: usize = 24;

/// Text in a form that does not depend on where Claude Code wraps it.
pub fn without_spaces(text: &str) -> String {
    text.replace(|character: char| character.is_whitespace() || character == RULE, "")
}

/// Whether the line is a solid rule across the pane, with which a dialog or the prompt box begins.
pub(super) fn is_rule(line: &str) -> bool {
    line.starts_with("──") || is_top_of_panel(line) || line.trim_end() == "─"
}

/// Whether the line is the upper edge of a panel, such as that of `/cost`. The prompt box never has this kind of rule.
pub(super) fn is_top_of_panel(line: &str) -> bool {
    line.starts_with('▔')
}

/// A line of a dialog without its frame. `None` if nothing else is on it.
pub(super) fn without_frame(line: &str) -> Option<String> {
    if is_rule(line) {
        return None;
    }
    let line = line.replace(RULE, " ");
    let line = line.trim();
    let line = line.strip_prefix('│').map_or(line, |rest| rest.strip_prefix(' ').unwrap_or(rest));
    (!line.is_empty() && !line.starts_with('╌')).then(|| line.into())
}

/// The words of the lowest panel on the screen, such as a menu. If there is none, the screen's last lines.
pub fn last_panel(styled_screen: &str) -> String {
    let screen = ansi::plain(styled_screen);
    let lines: Vec<&str> = screen.lines().collect();
    let parts = lines.rsplit(|line| is_rule(line));
    let mut panels = parts.map(|part| part.iter().filter_map(|line| without_frame(line)).collect::<Vec<_>>());
    let panel = panels.find(|panel| !panel.is_empty()).unwrap_or_default();
    panel[panel.len().saturating_sub(PANEL_LINES)..].join("\n")
}

/// Whether the last letters and digits of the text are on the screen.
pub fn shows_end_of(styled_screen: &str, text: &str) -> bool {
    const COMPARED: usize = 16;
    let backwards = |text: &str, count| -> String {
        text.chars().rev().filter(|it| it.is_alphanumeric()).take(count).collect()
    };
    let end = backwards(text, COMPARED);
    !end.is_empty() && backwards(&ansi::plain(styled_screen), usize::MAX).contains(&end)
}
