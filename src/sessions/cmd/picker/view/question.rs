//! What a blocked session asks: on one line under its row, and in full with its choices.

use std::borrow::Cow;
use std::path::Path;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::agent::claude::history::takes_file;
use crate::agent::claude::screen::{DialogKind, without_spaces};
use crate::sessions::cmd::picker::preview::lines_from_start;
use crate::sessions::cmd::picker::reply::Answering;
use crate::sessions::core::drive::Question;
use crate::sessions::core::folders;
use crate::sessions::ui::{lines, paths, theme};
use crate::text::fit;

const INDENT: &str = "  ";

/// Such as `Bash: rm -r build`. `cwd` is the session's folder.
pub fn summary(question: &Question, cwd: &Path, width: usize) -> String {
    match (file(question, cwd), &question.tool) {
        (Some(file), Some(tool)) => {
            let tool = fit(&format!("{tool}: "), width);
            format!("{tool}{}", paths::fit(&file, width.saturating_sub(tool.width())))
        }
        _ => fit(&question.summary(), width),
    }
}

/// How many lines a question needs. Neither figure is counted past the limit given to [`height`].
#[derive(Clone, Copy, Default)]
pub struct Height {
    /// For the whole request and its choices.
    pub least: usize,
    /// For its details and the descriptions of its choices too.
    pub full: usize,
}

pub fn height(question: &Question, cwd: &Path, width: usize, limit: usize) -> Height {
    let request = request(question, cwd, width).take(limit).count();
    let details = details(question, width).take(limit).count();
    let choices = |with_descriptions| choices(question, None, with_descriptions, width).len();
    // Details that do not fit leave a line that says so.
    Height { least: request + details.min(1) + choices(false), full: request + details + choices(true) }
}

/// The choices always show, with their descriptions if there is room. What stands above them scrolls, and a last line
/// says so while there is more.
pub fn lines(
    question: &Question,
    cwd: &Path,
    answering: Option<&Answering>,
    (width, height): (usize, usize),
    scroll: &mut isize,
) -> Vec<Line<'static>> {
    let has_room = self::height(question, cwd, width, height).full <= height;
    let choices = choices(question, answering, has_room, width);
    let room = height.saturating_sub(choices.len()).max(2);
    let body = request(question, cwd, width).chain(details(question, width));
    let body: Vec<Line> = body.take(room + scroll.unsigned_abs() + 1).collect();
    let length = body.len();
    let mut shown = lines_from_start(body, room, scroll);
    if scroll.unsigned_abs() + room < length {
        shown[room - 1] = Line::styled(format!("{INDENT}… Shift-↓ shows more"), theme::warning());
    }
    [shown, choices].concat()
}

/// A title, and then the command, file, question or plan.
fn request<'a>(question: &'a Question, cwd: &Path, width: usize) -> impl Iterator<Item = Line<'static>> + 'a {
    let title = Line::styled(fit(&title(question), width), theme::warning().bold());
    let text: Vec<Cow<str>> = match file(question, cwd) {
        Some(file) => vec![file.into()],
        None => question.text.lines().map(Cow::from).collect(),
    };
    [title]
        .into_iter()
        .chain(text.into_iter().flat_map(move |line| indented(&line, INDENT, theme::PLAIN, width)))
}

/// What else a permission dialog shows between its heading and its closing question, such as a change to a file.
fn details(question: &Question, width: usize) -> impl Iterator<Item = Line<'static>> {
    let mut details: Vec<&str> = Vec::new();
    if question.kind == DialogKind::Permission {
        details.extend(question.details.lines().skip(1));
        details.pop_if(|last| last.ends_with('?'));
        let request = without_spaces(&question.text);
        details.retain(|line| !request.contains(&without_spaces(line)));
    }
    details.into_iter().flat_map(move |line| indented(line, "  │ ", theme::FAINT, width))
}

fn indented(text: &str, margin: &str, style: Style, width: usize) -> Vec<Line<'static>> {
    let rows = lines::wrapped(text, width.saturating_sub(margin.width()).max(1));
    rows.map(|row| Line::styled(format!("{margin}{row}"), style)).collect()
}

fn title(question: &Question) -> String {
    let asker = question.tool.as_deref();
    match question.kind {
        DialogKind::Permission => format!("{} needs permission", asker.unwrap_or("Claude")),
        DialogKind::Question => "Claude has a question".into(),
        DialogKind::Plan => "Claude has a plan".into(),
        DialogKind::Form => format!("{} has a form to fill in", asker.unwrap_or("An MCP server")),
        DialogKind::Trust => "Claude asks whether you trust this folder".into(),
        DialogKind::Other => "Claude waits for you".into(),
    }
}

/// The path from the top of the checkout, if the request is a file. A command is always shown as it would be run.
fn file(question: &Question, cwd: &Path) -> Option<String> {
    let is_file = question.tool.as_deref().is_some_and(takes_file) && Path::new(&question.text).is_absolute();
    is_file.then(|| paths::relative(question.text.as_ref(), folders::checkout(cwd)))
}

fn choices(
    question: &Question,
    answering: Option<&Answering>,
    with_descriptions: bool,
    width: usize,
) -> Vec<Line<'static>> {
    let mut rows = Vec::new();
    for (number, label) in (1..).zip(&question.choices) {
        let has_pointer = answering.and_then(Answering::marked_choice) == Some(number);
        let tick = match answering {
            Some(answering) if answering.ticked.contains(&number) => "[x] ",
            Some(answering) if answering.can_tick(number) => "[ ] ",
            _ => "",
        };
        let margin = format!("{} {number}. {tick}", if has_pointer { '>' } else { ' ' });
        let style = if has_pointer { theme::STRONG } else { theme::PLAIN };
        let indent = " ".repeat(margin.len());
        let mut choice = indented(label, &indent, style, width);
        if let Some(first) = choice.first_mut() {
            let text = first.to_string().split_off(indent.len());
            *first =
                Line::from(vec![Span::styled(margin, theme::accent().bold()), Span::styled(text, style)]);
        }
        rows.extend(choice);
        if with_descriptions && let Some(description) = question.descriptions.get(number - 1) {
            rows.extend(indented(description, &indent, theme::FAINT, width));
        }
    }
    rows
}
