//! Reading Claude Code's prompt box off the screen. Nothing else tells of a draft, or of a menu over the box.

#[derive(Debug, PartialEq)]
pub enum Content {
    Empty,
    Text,
    /// `!` has been typed, so whatever follows would be run.
    Shell,
    /// Indented lines down to a rule: a text that is taller than the screen, or a reply above a menu.
    Unclear,
}

#[derive(Debug, PartialEq)]
pub struct InputBox {
    pub content: Content,
    /// Ctrl-S has put a draft aside. There is room for only one.
    pub has_stash: bool,
    /// Claude Code has removed invisible characters, and wants Enter once more.
    pub wants_review: bool,
}

impl InputBox {
    /// The box lies between the last two rules. `None` while something else has the keyboard.
    pub fn find(styled_screen: &str) -> Option<Self> {
        let lines = typed_text(styled_screen);
        let is_rule = |line: &String| line.starts_with('─');
        let bottom = lines.iter().rposition(is_rule)?;
        let top = lines[..bottom].iter().rposition(is_rule);
        let inside = &lines[top.map_or(0, |top| top + 1)..bottom];
        let (first, others) = inside.split_first()?;
        let is_indented = |line: &String| line.is_empty() || line.starts_with("  ");
        let is_scrolled = top.is_some_and(|top| lines[top].contains('↑'));
        let content = match first.chars().next() {
            _ if !others.iter().all(is_indented) => return None,
            _ if top.is_none() => Content::Unclear,
            Some('❯') if first.trim_end() == "❯" && others.iter().all(|line| line.trim().is_empty()) => {
                Content::Empty
            }
            Some('❯') => Content::Text,
            Some('!') => Content::Shell,
            _ if is_scrolled && is_indented(first) => Content::Text,
            _ => return None,
        };
        // Notices stand just above the box or below it.
        let above = top.and_then(|top| lines[..top].last()).filter(|line| is_indented(line));
        let says = |words| above.into_iter().chain(&lines[bottom..]).any(|line| line.contains(words));
        Some(Self { content, has_stash: says("stashed"), wants_review: says("invisible character") })
    }
}

/// The lines without their escape sequences, and without the faint hint that an empty box shows.
fn typed_text(styled: &str) -> Vec<String> {
    let (mut lines, mut is_faint) = (Vec::new(), false);
    for styled_line in styled.lines() {
        let mut runs = styled_line.split('\x1b');
        let mut line = runs.next().unwrap_or_default().to_owned();
        let mut cursor = None;
        for run in runs {
            let (codes, text) = run.strip_prefix('[').and_then(|run| run.split_once('m')).unwrap_or_default();
            let mut codes = codes.split(';');
            while let Some(code) = codes.next() {
                match code {
                    "" | "0" | "22" => is_faint = false,
                    "2" => is_faint = true,
                    "7" => cursor = Some(line.len()),
                    "38" | "48" | "58" => {
                        let count = if codes.next() == Some("5") { 1 } else { 3 };
                        codes.nth(count - 1);
                    }
                    _ => {}
                }
            }
            if is_faint && line.starts_with('❯') {
                // The cursor is drawn on the hint's first letter.
                line.truncate(cursor.unwrap_or(line.len()));
            } else {
                line.push_str(text);
            }
        }
        lines.push(line);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn content(inside: &str) -> Option<Content> {
        InputBox::find(&format!("❯ earlier\n\n\x1b[38;5;244m──── w ─\n{inside}\n────────\n  ? for shortcuts"))
            .map(|found| found.content)
    }

    #[test]
    fn a_hint_is_no_draft() {
        assert_eq!(content("❯\u{a0}\x1b[7m\x1b[39mP\x1b[0;2mress up to edit\x1b[0m"), Some(Content::Empty));
        assert_eq!(content("❯ \x1b[2mTry \"fix lint\"\x1b[0m"), Some(Content::Empty));
        assert_eq!(content("❯ \x1b[7mP\x1b[0mress"), Some(Content::Text));
        assert_eq!(content("❯ \x1b[38;2;2;2;2mcoloured\x1b[38;5;2m text"), Some(Content::Text));
        assert_eq!(content("❯ \n  second line"), Some(Content::Text));
    }

    #[test]
    fn a_stash_is_seen_beside_a_long_notice() {
        let screen = "  tmux focus-events off · add… · draft stashed\n────\n❯ two\n────";
        assert!(InputBox::find(screen).unwrap().has_stash);
    }

    #[test]
    fn a_dialog_is_no_box() {
        assert_eq!(content(" Bash command\n ❯ 1. Yes\n   2. No"), None);
        assert_eq!(InputBox::find("shell> "), None);
        let menu = InputBox::find("❯ a prompt\n  its end\n────\n  Search prompts");
        assert_eq!(menu.unwrap().content, Content::Unclear);
    }
}
