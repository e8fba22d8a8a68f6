//! The Markdown file that a loop works on.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};

use super::boxes::LooseBox;
use crate::ansi;

/// The whole file goes into each round's prompt.
const MAX_BYTES: usize = 1 << 20;

pub struct Checklist {
    pub text: String,
    pub items: Vec<ChecklistItem>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct ChecklistItem {
    pub text: String,
    pub done: bool,
    /// How many lists lie around its own.
    pub depth: usize,
    /// Counted from 1.
    pub line: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BoxCount {
    pub done: u64,
    pub total: u64,
}

impl BoxCount {
    pub fn open(self) -> u64 {
        self.total.saturating_sub(self.done)
    }

    pub fn is_complete(self) -> bool {
        self.total > 0 && self.open() == 0
    }
}

impl Checklist {
    pub fn read(path: &Path) -> Result<Checklist> {
        let name = path.display();
        let unreadable = || format!("cannot read {name}");
        // Opening a named pipe would wait for ever.
        ensure!(path.metadata().with_context(unreadable)?.is_file(), "{name} is not a regular file");
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.with_context(unreadable)?;
        ensure!(bytes.len() <= MAX_BYTES, "{name} is over 1 MiB; move the details to files that it names");
        ensure!(!bytes.contains(&0), "{name} is not UTF-8 text; save it as UTF-8");
        Ok(Checklist::parse(&String::from_utf8_lossy(&bytes)))
    }

    /// A box that goes unseen would let the loop end early. So every line that starts like a task is one, unless it
    /// is clearly an example.
    pub fn parse(text: &str) -> Checklist {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        // Pasted text has colour codes, odd spaces and invisible characters.
        let plain = ansi::plain(&text)
            .replace(|letter: char| letter.is_whitespace() && !letter.is_ascii(), " ")
            .replace(['\u{200b}', '\u{200e}', '\u{200f}', '\u{2060}', '\u{feff}'], "");
        let proper = |line| LooseBox::find(line).map_or(line.into(), |found| found.to_markdown()) + "\n";
        let markdown = Markdown::parse(&plain.lines().map(proper).collect::<String>());

        let mut items = markdown.tasks;
        let is_known: HashSet<usize> =
            items.iter().map(|item| item.line).chain(markdown.example_lines).collect();
        for (line, source) in (1..).zip(plain.lines()).filter(|(line, _)| !is_known.contains(line)) {
            if let Some(found) = LooseBox::find(source) {
                items.push(ChecklistItem { text: found.title.into(), done: found.done, depth: 0, line });
            }
        }
        items.sort_by_key(|item| item.line);
        Checklist { text, items }
    }

    pub fn progress(&self) -> BoxCount {
        let done = self.items.iter().filter(|item| item.done).count();
        BoxCount { done: done as u64, total: self.items.len() as u64 }
    }

    pub fn next(&self) -> Option<&ChecklistItem> {
        self.items.iter().find(|item| !item.done)
    }
}

/// What a Markdown parser sees in a text.
#[derive(Default)]
struct Markdown {
    tasks: Vec<ChecklistItem>,
    /// The lines of code blocks and comments that are properly closed.
    example_lines: Vec<usize>,
}

impl Markdown {
    fn parse(text: &str) -> Markdown {
        let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let line_at = |offset: usize| 1 + line_ends.partition_point(|end| *end < offset);
        let lines_of = |range: Range<usize>| line_at(range.start)..=line_at(range.end - 1);

        let mut markdown = Markdown::default();
        let mut fenced_lines = Vec::new();
        let mut has_unclosed_fence = false;
        let mut open_lists = 0usize;
        let mut is_in_title = false;
        for (event, range) in Parser::new_ext(text, Options::ENABLE_TASKLISTS).into_offset_iter() {
            let source = &text[range.clone()];
            if matches!(
                event,
                Event::Start(Tag::List(_) | Tag::CodeBlock(_)) | Event::End(TagEnd::Item | TagEnd::Paragraph)
            ) {
                is_in_title = false;
            }
            match (event, markdown.tasks.last_mut()) {
                (Event::TaskListMarker(done), _) => {
                    let depth = open_lists.saturating_sub(1);
                    markdown.tasks.push(ChecklistItem {
                        text: String::new(),
                        done,
                        depth,
                        line: line_at(range.start),
                    });
                    is_in_title = true;
                }
                (Event::Text(words) | Event::Code(words) | Event::InlineHtml(words), Some(task))
                    if is_in_title =>
                {
                    task.text += &words;
                }
                (Event::SoftBreak | Event::HardBreak, Some(task)) if is_in_title => task.text.push(' '),
                (Event::Start(Tag::List(_)), _) => open_lists += 1,
                (Event::End(TagEnd::List(_)), _) => open_lists -= 1,
                (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))), _) => {
                    has_unclosed_fence |= !is_closed(source);
                    fenced_lines.extend(lines_of(range));
                }
                (Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)), _) => {
                    markdown.example_lines.extend(lines_of(range));
                }
                (Event::Start(Tag::HtmlBlock), _)
                    if source.matches("<!--").count() == 1 && source.contains("-->") =>
                {
                    markdown.example_lines.extend(lines_of(range));
                }
                _ => {}
            }
        }
        // After a forgotten closing fence, there is no telling which of the others open a block and which close one.
        if !has_unclosed_fence {
            markdown.example_lines.extend(fenced_lines);
        }
        markdown
    }
}

/// Whether a fenced block ends at a fence of its own, and not at the end of the file or of a later block.
fn is_closed(block: &str) -> bool {
    let mut lines = block.lines().map(|line| line.trim_start_matches([' ', '\t', '>']).trim_end());
    let opening = lines.next().unwrap_or_default();
    let fence = &opening[..opening.len() - opening.trim_start_matches(['`', '~']).len()];
    let mut fences = lines.filter(|line| line.starts_with(fence));
    fences.next().is_some_and(|line| line.trim_start_matches(['`', '~']).is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn items(text: &str) -> Vec<String> {
        let show =
            |item: ChecklistItem| format!("{}{} {}", ">".repeat(item.depth), u8::from(item.done), item.text);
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
    fn a_box_with_any_other_mark_than_a_tick_is_not_done() {
        for mark in ["~", "-", "/", "?", "!", ">", "*", "...", "o", "WIP", "in progress", "🚧"] {
            assert_eq!(items(&format!("- [x] a\n- [{mark}] b\n- [✔] c")), ["1 a", "0 b", "1 c"], "{mark}");
        }
        assert!(items("- [1] A footnote\n- [API] A label\n\n[...]\n\n- [-](link)").is_empty());
    }

    #[test]
    fn a_box_that_markdown_would_hide_by_mistake_still_counts() {
        let texts = [
            "```\ncode\n\n- [ ] b",
            "~~~sh\ncode\n\n- [ ] b\n",
            "```sh\none\n\n- [ ] b\n\n```sh\ntwo\n```",
            "```\none\n\n- [ ] b\n\n```\ntwo\n```",
            "<!-- note\n\n- [ ] b",
            "<details>\n- [ ] b\n</details>",
            "Next:\n2. [ ] b",
            "### [ ] b",
            "• [ ] b",
            "☐ b",
            "-\u{200b} [\u{3000}] b",
        ];
        for text in texts {
            assert_eq!(items(&format!("- [x] a\n\n{text}")), ["1 a", "0 b"], "{text}");
        }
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
            let mut text = String::new();
            let mut expected = BoxCount::default();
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
