//! Recognises a checkbox at the start of a line, in the forms that people and models type.

/// Words that stand in a box for a task that is not done.
const OPEN_WORDS: [&str; 9] =
    ["wip", "todo", "doing", "in progress", "partial", "pending", "blocked", "skipped", "deferred"];
const TICKS: [&str; 6] = ["x", "X", "✓", "✔", "✅", "☑"];

pub struct LooseBox<'a> {
    /// The indentation and quote marks.
    margin: &'a str,
    bullet: &'a str,
    pub done: bool,
    pub title: &'a str,
}

impl<'a> LooseBox<'a> {
    /// Besides `- [ ] a`, it takes `- [] a`, `-[ ] a`, `[ ] a`, `## [ ] a` and `☐ a`. A box with any other mark
    /// than a tick, such as `[~]` or `[-]`, is not done.
    pub fn find(line: &'a str) -> Option<Self> {
        let (before, inside, title) = split_at_box(line)?;
        let bullet = before.trim_start_matches([' ', '\t', '>']);
        let margin = &before[..before.len() - bullet.len()];
        let sign = bullet.trim_end_matches(['*', '_']).trim_end();
        let is_number = sign.strip_suffix(['.', ')']).is_some_and(|digits| digits.parse::<u32>().is_ok());
        let is_heading = sign.chars().all(|letter| letter == '#');
        let is_bullet = is_number || is_heading || ["-", "*", "+", "•", "–", "|"].contains(&sign);
        // A link, or a type such as `[]string`.
        let is_other_syntax = title.starts_with(['(', '[', ':'])
            || (inside.is_empty() && title.starts_with(char::is_alphanumeric));
        if !is_bullet || is_other_syntax {
            return None;
        }
        let mark = inside.trim().trim_end_matches('\u{fe0f}');
        let done = TICKS.contains(&mark);
        let is_other_mark = !title.trim().is_empty() && is_unfinished_mark(mark, !bullet.is_empty());
        (done || mark.is_empty() || is_other_mark).then(|| LooseBox {
            margin,
            bullet,
            done,
            title: title.trim(),
        })
    }

    /// The line as Markdown wants it.
    pub fn to_markdown(&self) -> String {
        let LooseBox { margin, title, .. } = self;
        let bullet = if self.bullet.is_empty() { "- " } else { self.bullet };
        let gap = if bullet.ends_with(char::is_whitespace) { "" } else { " " };
        format!("{margin}{bullet}{gap}[{}] {title}", if self.done { 'x' } else { ' ' })
    }
}

/// What is before the first box, inside it and after it.
fn split_at_box(line: &str) -> Option<(&str, &str, &str)> {
    let start = line.find(['[', '☐', '☑'])?;
    let (before, rest) = line.split_at(start);
    if let Some(title) = rest.strip_prefix('☐') {
        return Some((before, " ", title));
    }
    if let Some(title) = rest.strip_prefix('☑') {
        return Some((before, "x", title.trim_start_matches('\u{fe0f}')));
    }
    let (inside, title) = rest[1..].split_once(']')?;
    Some((before, inside, title))
}

/// `[1]` is a footnote and `[API]` a label, so neither is one.
fn is_unfinished_mark(mark: &str, has_bullet: bool) -> bool {
    let length = mark.chars().count();
    let is_symbol = length <= 3 && !mark.contains(char::is_alphanumeric);
    let is_letter = length == 1 && mark.starts_with(char::is_alphabetic);
    is_symbol || (has_bullet && (is_letter || OPEN_WORDS.contains(&mark.to_lowercase().as_str())))
}
