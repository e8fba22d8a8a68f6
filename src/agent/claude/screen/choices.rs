//! The list of choices at the foot of a dialog.

use std::ops::Range;

use super::text::is_rule;

const POINTER: &str = "❯ ";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice {
    /// The choice's first line.
    pub label: String,
    /// The lines under it: the rest of a wrapped label, or a description.
    pub more: Vec<String>,
    /// `None` unless it has a check box.
    pub is_checked: Option<bool>,
}

#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub all: Vec<Choice>,
    /// The index of the choice that has the pointer.
    pub pointer: Option<usize>,
    /// Whether typing a choice's number picks it.
    pub has_numbers: bool,
    /// The lines of the screen that the list takes up.
    pub lines: Range<usize>,
}

impl Choice {
    fn new(label: &str) -> Self {
        let (is_checked, label) = match label.strip_prefix("[ ] ") {
            Some(rest) => (Some(false), rest),
            None => label.strip_prefix("[✔] ").map_or((None, label), |rest| (Some(true), rest)),
        };
        Self { label: label.trim().into(), more: Vec::new(), is_checked }
    }
}

impl Choices {
    /// The list around the lowest pointer. A command or file that imitates a list is always drawn above the real one.
    pub fn find(lines: &[&str]) -> Option<Self> {
        let pointer_line = lines.iter().rposition(|line| line.trim_start().starts_with(POINTER))?;
        let column = indent(lines[pointer_line]) + 2;
        Self::numbered(lines, pointer_line, column).or_else(|| Self::unnumbered(lines, pointer_line, column))
    }

    /// The two buttons under a form.
    pub fn buttons(lines: &[&str]) -> Option<Self> {
        let labels = ["Accept", "Decline"];
        let row =
            lines.iter().rposition(|line| line.split_whitespace().filter(|it| *it != "❯").eq(labels))?;
        Some(Self {
            all: labels.map(Choice::new).into(),
            pointer: labels.iter().position(|label| lines[row].contains(&format!("{POINTER}{label}"))),
            has_numbers: false,
            lines: row..row + 1,
        })
    }

    fn numbered(lines: &[&str], pointer_line: usize, column: usize) -> Option<Self> {
        let number_on = |index: usize| numbered_label(lines[index], column).map(|(number, _)| number);
        // The pointer can be on a button under the list.
        let (mut start, mut first_number) =
            (0..=pointer_line).rev().take(6).find_map(|index| Some((index, number_on(index)?)))?;
        for index in (0..start).rev() {
            if first_number > 1 && number_on(index) == Some(first_number - 1) {
                start = index;
                first_number -= 1;
            }
        }
        // A low pane scrolls the first choices out of sight.
        let all = vec![Choice::new("…"); first_number - 1];
        let mut list = Self { all, has_numbers: true, lines: start..start, ..Self::default() };
        let mut is_adjacent = true;
        for (index, line) in lines.iter().enumerate().skip(start) {
            // A preview stands to the right of the choices, and a number then only shows another one.
            let beside_preview = line.split(['┌', '│', '├', '└']).next().unwrap_or_default();
            list.has_numbers &= !line.contains("  ┌─");
            match numbered_label(beside_preview, column) {
                Some((number, label)) if number == list.all.len() + 1 => {
                    list.all.push(Choice::new(label));
                    if index == pointer_line {
                        list.pointer = Some(list.all.len() - 1);
                    }
                    is_adjacent = true;
                }
                _ if is_adjacent
                    && (indent(line) >= column || index == pointer_line)
                    && !beside_preview.trim().is_empty() =>
                {
                    list.all.last_mut()?.more.push(beside_preview.trim().into());
                }
                _ => {
                    is_adjacent = false;
                    continue;
                }
            }
            list.lines.end = index + 1;
        }
        (list.all.len() > 1).then_some(list)
    }

    /// Any text has lines like these, so they count only above a hint about keys.
    fn unnumbered(lines: &[&str], pointer_line: usize, column: usize) -> Option<Self> {
        let is_choice = |line: &&&str| indent(line) == column && !line.trim().is_empty();
        let start = pointer_line - lines[..pointer_line].iter().rev().take_while(is_choice).count();
        let end = pointer_line + 1 + lines[pointer_line + 1..].iter().take_while(is_choice).count();
        let footer = lines[end..].iter().take_while(|line| !is_rule(line)).copied().collect::<String>();
        let choice = |line: &&str| Choice::new(line.trim_start().trim_start_matches(POINTER));
        (end - start > 1 && footer.to_lowercase().contains("enter to confirm")).then(|| Self {
            all: lines[start..end].iter().map(choice).collect(),
            pointer: Some(pointer_line - start),
            has_numbers: false,
            lines: start..end,
        })
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// The number and label of a line such as `❯ 2. Blue`, if the number starts in this column.
fn numbered_label(line: &str, column: usize) -> Option<(usize, &str)> {
    let (margin, rest) = line.split_at(line.char_indices().nth(column)?.0);
    let (number, label) = rest.split_once('.')?;
    let is_choice =
        margin.chars().all(|it| " ❯↑↓".contains(it)) && (label.is_empty() || label.starts_with(' '));
    let number = number.parse().ok().filter(|number| (1..100).contains(number))?;
    is_choice.then_some((number, label.trim_start()))
}
