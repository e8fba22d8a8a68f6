//! The Markdown file that a loop works on.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};

use crate::ansi;

/// The whole file goes into each round's prompt.
const LARGEST: usize = 1 << 20;

pub struct Checklist {
    pub text: String,
    pub items: Vec<Item>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Item {
    pub text: String,
    pub done: bool,
    /// How many lists lie around its own.
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

impl Progress {
    pub fn open(self) -> u64 {
        self.total.saturating_sub(self.done)
    }

    pub fn is_complete(self) -> bool {
        self.total > 0 && self.open() == 0
    }
}

impl Checklist {
    pub fn read(path: &Path) -> Result<Checklist> {
        let (name, mut bytes) = (path.display(), Vec::new());
        let read = File::open(path).and_then(|file| file.take(LARGEST as u64 + 1).read_to_end(&mut bytes));
        read.with_context(|| format!("cannot read {name}"))?;
        ensure!(bytes.len() <= LARGEST, "{name} is over 1 MiB; move the details to files that it names");
        ensure!(!bytes.contains(&0), "{name} is not UTF-8 text; save it as UTF-8");
        Ok(Checklist::parse(&String::from_utf8_lossy(&bytes)))
    }

    fn parse(text: &str) -> Checklist {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        // Pasted text has these, and a box that they hid would let the loop end early.
        let plain = ansi::plain(&text).replace('\u{a0}', " ");
        let plain: String =
            plain.lines().map(|line| with_proper_box(line).unwrap_or(line.into()) + "\n").collect();
        let mut items: Vec<Item> = Vec::new();
        let (mut lists, mut is_in_title) = (0usize, false);
        for event in Parser::new_ext(&plain, Options::ENABLE_TASKLISTS) {
            match (event, items.last_mut().filter(|_| is_in_title)) {
                (Event::TaskListMarker(done), _) => {
                    items.push(Item { text: String::new(), done, depth: lists.saturating_sub(1) });
                    is_in_title = true;
                }
                (Event::Text(words) | Event::Code(words) | Event::InlineHtml(words), Some(item)) => {
                    item.text += &words;
                }
                (Event::SoftBreak | Event::HardBreak, Some(item)) => item.text.push(' '),
                (Event::Start(Tag::List(_)), _) => (lists, is_in_title) = (lists + 1, false),
                (Event::End(TagEnd::List(_)), _) => lists -= 1,
                (Event::End(TagEnd::Item | TagEnd::Paragraph) | Event::Start(Tag::CodeBlock(_)), _) => {
                    is_in_title = false;
                }
                _ => {}
            }
        }
        Checklist { text, items }
    }

    pub fn progress(&self) -> Progress {
        let done = self.items.iter().filter(|item| item.done).count();
        Progress { done: done as u64, total: self.items.len() as u64 }
    }

    pub fn next(&self) -> Option<&Item> {
        self.items.iter().find(|item| !item.done)
    }
}

/// People also type `- [] a`, `-[ ] a`, `- [x ]a` and `[ ] a`, in which Markdown sees no box.
fn with_proper_box(line: &str) -> Option<String> {
    let (before, rest) = line.split_once('[')?;
    let (inside, title) = rest.split_once(']')?;
    let bullet = before.trim_start_matches([' ', '\t', '>']);
    let margin = &before[..before.len() - bullet.len()];
    let is_number = |digits: &str| digits.parse::<u32>().is_ok();
    let bullet = match bullet.trim_end() {
        "" => "- ",
        "-" | "*" | "+" => bullet,
        other => other.strip_suffix(['.', ')']).filter(|digits| is_number(digits)).map(|_| bullet)?,
    };
    let mark = match inside.trim() {
        // Not a link, nor a type such as `[]string`.
        _ if title.starts_with(['(', '[', ':']) => return None,
        "" if inside.is_empty() && title.starts_with(char::is_alphanumeric) => return None,
        "" => ' ',
        "x" | "X" => 'x',
        _ => return None,
    };
    let gap = if bullet.ends_with(char::is_whitespace) { "" } else { " " };
    Some(format!("{margin}{bullet}{gap}[{mark}] {}", title.trim_start()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn items(text: &str) -> Vec<String> {
        let show = |item: Item| format!("{}{} {}", ">".repeat(item.depth), u8::from(item.done), item.text);
        Checklist::parse(text).items.into_iter().map(show).collect()
    }

    #[test]
    fn boxes_are_read_as_people_write_them() {
        let text = "- [ ] a `b`\n  *c*\n  * [X] nested\n\t+ [x] tab\n\n1. [ ] one\n\n   More.\n\n2) [x] two\n\n> - [ ] quoted";
        let expected = ["0 a b c", ">1 nested", ">>1 tab", "0 one", "1 two", "0 quoted"];
        assert_eq!(items(text), expected);
        assert_eq!(items(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), expected);
        assert_eq!(items(&text.replace('\n', "\r")), expected);
        assert_eq!(items(&format!("\x1b[32m{}\x1b[0m", text.replace(' ', "\u{a0}"))), expected);
    }

    #[test]
    fn a_box_that_is_typed_loosely_still_counts() {
        let text = "- [x] a\n- [] b\n  * [  ] c\n-[ ] d\n- [ x]e\n1.[X ] f\n\n[ ] g\n[] h";
        assert_eq!(items(text), ["1 a", "0 b", ">0 c", "0 d", "1 e", "1 f", "0 g", "0 h"]);
        assert!(items("- []string\n- [](link)\n\n[x]: link\n\n```\n- [] a\n[]\n```\nSee [] b").is_empty());
    }

    #[test]
    fn what_only_looks_like_a_box_is_not_one() {
        let text = "```\n- [ ] a\n```\n~~~md\n- [ ] b\n~~~\n\n    - [ ] c\n\n<!--\n- [ ] d\n-->\n\n\
                    - [x](link)\n- `[ ]` e\n- [ ] real\n  ```\n  - [ ] f\n  ```\n";
        assert_eq!(items(text), ["0 real"]);
    }

    #[test]
    fn any_mix_of_boxes_and_other_blocks_is_counted() {
        let mut random = fastrand::Rng::with_seed(7);
        let others =
            ["# Title", "Some [x] text.", "---", "```\n- [ ] code\n```", "- plain", "<!-- - [ ] no -->"];
        for _ in 0..300 {
            let (mut text, mut expected) = (String::new(), Progress::default());
            for _ in 0..random.usize(..12) {
                let bullet = random.choice(["-", "*", "+", "1.", "12)"]).unwrap();
                let mark = random.choice([' ', 'x', 'X']).unwrap();
                text += &format!("{bullet} [{mark}] task\n\n{}\n\n", random.choice(others).unwrap());
                expected.total += 1;
                expected.done += u64::from(mark != ' ');
            }
            assert_eq!(Checklist::parse(&text).progress(), expected, "{text}");
        }
    }
}
