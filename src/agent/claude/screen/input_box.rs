//! The prompt box.

use ratatui::style::Modifier;
use ratatui::text::Line;

use super::text::{is_rule, is_top_of_panel, without_spaces};
use crate::ansi;

/// It follows the mark at the start of the box. Earlier prompts and a menu's pointer have an ordinary space.
const NO_BREAK_SPACE: char = '\u{a0}';

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoxContent {
    Empty,
    Text,
    /// `!` has been typed, so whatever follows would be run.
    Shell,
    /// Indented lines down to a rule. They are either a text that is taller than the screen, or a reply above a menu.
    Unclear,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InputBox {
    pub content: BoxContent,
    /// The number of the screen's line on which its upper rule is, from zero.
    pub top: usize,
    /// The visible lines of what has been typed.
    pub lines: Vec<String>,
    /// Whether a draft has been put aside. There is room for only one.
    pub has_stash: bool,
    /// The notice that invisible characters were removed. Claude Code may then want the prompt submitted again.
    pub removal_notice: Option<String>,
}

impl InputBox {
    /// `None` while something else has the keyboard.
    pub fn find(styled_screen: &str) -> Option<Self> {
        let lines: Vec<String> =
            ansi::styled_lines(styled_screen.trim_end()).iter().map(without_hint).collect();
        Self::above_last_rule(&lines).or_else(|| Self::at_end_of_screen(&lines))
    }

    /// Like [`Self::find`], for when the box is known to be open. In screen reader mode, a text that is taller than
    /// the screen leaves nothing to know it by.
    pub fn find_or_whole_screen(styled_screen: &str) -> Self {
        Self::find(styled_screen).unwrap_or_else(|| {
            let lines: Vec<String> =
                ansi::plain(styled_screen).trim_end().lines().map(String::from).collect();
            Self::new(&lines, 0, lines.len(), BoxContent::Unclear)
        })
    }

    /// What has been typed, as far as it is visible, without any white space.
    pub fn text(&self) -> String {
        without_spaces(&self.lines.concat())
    }

    /// Whether the word that ended the `earlier` box has been deleted. Screen reader mode then shows it for a while on
    /// a line of its own.
    pub fn has_lost_last_word(&self, word: &str, earlier: &Self) -> bool {
        let is_announced = self.lines != earlier.lines && self.lines.last().is_some_and(|line| line == word);
        is_announced || !self.text().ends_with(word)
    }

    /// The search goes up from the lower rule, because a long session name can push the upper one aside or wrap it.
    fn above_last_rule(lines: &[String]) -> Option<Self> {
        let last_rule = lines.iter().rposition(|line| is_rule(line))?;
        if lines[last_rule].contains('↑') {
            // A very low pane cuts the lower rule off.
            return Some(Self::new(lines, last_rule + 1, lines.len(), BoxContent::Text));
        }
        let end = lines[..last_rule].iter().rposition(|line| !is_rule(line))? + 1;
        let Some(start) = lines[..end].iter().rposition(|line| !is_indented(line)) else {
            let found = Self::new(lines, 0, end, BoxContent::Unclear);
            return (!found.text().is_empty() && !is_top_of_panel(&lines[end])).then_some(found);
        };
        if is_rule(&lines[start]) && lines[start].contains('↑') {
            return Some(Self::new(lines, start + 1, end, BoxContent::Text));
        }
        Some(Self::new(lines, start, end, mark(&lines[start])?))
    }

    /// The box has no rules in screen reader mode, and a very low pane cuts the lower one off.
    fn at_end_of_screen(lines: &[String]) -> Option<Self> {
        let start = lines.iter().rposition(|line| mark(line).is_some())?;
        let is_for_screen_reader = lines[start].starts_with('$');
        let is_last = is_for_screen_reader || lines[start + 1..].iter().all(|line| is_indented(line));
        is_last.then_some(Self::new(lines, start, lines.len(), mark(&lines[start])?))
    }

    fn new(screen: &[String], start: usize, end: usize, content: BoxContent) -> Self {
        let mut lines = screen[start..end].to_vec();
        if let Some(first) = lines.first_mut().filter(|first| mark(first).is_some()) {
            first.remove(0);
        }
        let is_blank = lines.iter().all(|line| line.trim().is_empty());
        // Notices stand below the box, or on the line above its upper rule.
        let above = screen[..start].iter().rev().take(4).find(|line| is_indented(line));
        let notices: Vec<&String> = above.into_iter().chain(&screen[end..]).collect();
        Self {
            content: if content == BoxContent::Text && is_blank { BoxContent::Empty } else { content },
            top: start.saturating_sub(1),
            lines,
            has_stash: notices.iter().any(|line| line.trim_end().ends_with(" stashed")),
            removal_notice: notices
                .into_iter()
                .find(|line| line.contains("Removed ") && line.contains(" invis"))
                .cloned(),
        }
    }
}

fn is_indented(line: &str) -> bool {
    line.is_empty() || line.starts_with("  ")
}

/// What the box is for, if this is its first line.
fn mark(line: &str) -> Option<BoxContent> {
    let mut characters = line.chars();
    match (characters.next()?, characters.next()) {
        ('❯' | '>' | '$', Some(NO_BREAK_SPACE)) | ('❯' | '$', None) => Some(BoxContent::Text),
        ('!', Some(NO_BREAK_SPACE) | None) => Some(BoxContent::Shell),
        _ => None,
    }
}

/// An empty box can show a faint hint, with the cursor on its first letter.
fn without_hint(line: &Line) -> String {
    let text = line.to_string();
    let has = |index: usize, modifier| line.spans[index].style.add_modifier.contains(modifier);
    let is_hint = |index: &usize| {
        let is_after_mark = line.spans[..*index].iter().any(|span| !span.content.is_empty());
        has(*index, Modifier::DIM) && is_after_mark && !line.spans[*index].content.trim().is_empty()
    };
    if mark(&text).is_none() {
        return text;
    }
    let Some(hint) = (0..line.spans.len()).find(is_hint) else { return text };
    let end = if has(hint - 1, Modifier::REVERSED) { hint - 1 } else { hint };
    line.spans[..end].iter().map(|span| &*span.content).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn content(screen: &str) -> Option<BoxContent> {
        InputBox::find(&screen.replace('_', "\u{a0}")).map(|found| found.content)
    }

    fn content_between_rules(inside: &str) -> Option<BoxContent> {
        content(&format!("❯ earlier\n\n\x1b[38;5;244m──── w ─\n{inside}\n────────\n  ? for shortcuts"))
    }

    #[test]
    fn a_hint_is_no_draft() {
        for (inside, expected) in [
            ("❯_\x1b[7m\x1b[39mP\x1b[0;2mress up to edit\x1b[0m", BoxContent::Empty),
            ("❯_\x1b[2mTry \"fix lint\"\x1b[0m", BoxContent::Empty),
            ("\x1b[2m❯_\x1b[0mtyped during a turn", BoxContent::Text),
            ("❯_\x1b[7mP\x1b[0mress", BoxContent::Text),
            ("❯_\x1b[38;2;2;2;2mcoloured\x1b[38;5;2m text", BoxContent::Text),
            ("❯_\n  second line", BoxContent::Text),
        ] {
            assert_eq!(content_between_rules(inside), Some(expected), "{inside:?}");
        }
    }

    #[test]
    fn the_box_is_found_however_its_rules_are_drawn() {
        for (screen, expected) in [
            (" a-long-name… ─\n❯_\n────\n  ? for shortcuts", BoxContent::Empty),
            ("a-long-name\n──\n❯_\n────\n──\n  ? for shortcuts", BoxContent::Empty),
            ("─── ↑ 9 more  name… ─\n  ten\n  eleven\n────", BoxContent::Text),
            (" name ─\n❯_", BoxContent::Empty),
            ("manual mode on\n w\n$_ one\ntwo", BoxContent::Text),
            ("────\n!_ls\n────", BoxContent::Shell),
        ] {
            assert_eq!(content(screen), Some(expected), "{screen:?}");
        }
    }

    #[test]
    fn a_stash_is_seen_beside_a_long_notice() {
        let screen = "  tmux focus-events off · add… · draft stashed\n────\n❯\u{a0}two\n────";
        assert!(InputBox::find(screen).unwrap().has_stash);
    }

    #[test]
    fn the_end_of_a_reply_above_a_panel_is_no_box() {
        assert_eq!(content("\n  ⎿  Session renamed to: x\n▔▔▔▔\n  Settings  Usage\n\n  esc to close"), None);
        assert_eq!(content("  the end of a tall draft\n────\n  ? for shortcuts"), Some(BoxContent::Unclear));
    }

    #[test]
    fn a_dialog_is_no_box() {
        assert_eq!(content_between_rules(" Bash command\n ❯ 1. Yes\n   2. No"), None);
        assert_eq!(content_between_rules("  Which?\n  ❯ 1. Red\n    2. Blue"), None);
        assert_eq!(content("shell> "), None);
        assert_eq!(content("❯ a prompt\n  its end\n────\n  Search prompts"), None);
    }
}
