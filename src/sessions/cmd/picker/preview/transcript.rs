//! Messages of a transcript, as lines.

use std::path::Path;

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::agent::claude::history::{ConversationEvent, EventKind, Phrase};
use crate::ansi;
use crate::sessions::ui::{lines, paths, theme};
use crate::text::fit;

/// More than a screen holds. It bounds the time that a frame takes, whatever was pasted into a message.
const MAX_MESSAGE_CHARS: usize = 6000;
const MAX_TOOL_CHARS: usize = 600;
const MARGIN: &str = "  ";

/// Cuts a long message down to its end. The paths of a tool call are written from the top of the checkout.
pub fn keep_end(mut event: ConversationEvent, checkout: &Path) -> ConversationEvent {
    let text = event.text.trim();
    event.text = match (event.kind, text.char_indices().nth_back(MAX_MESSAGE_CHARS)) {
        (EventKind::Tool, _) => {
            paths::relative_in(&text.chars().take(MAX_TOOL_CHARS).collect::<String>(), checkout)
        }
        (_, Some((start, _))) => format!("…{}", &text[start..]),
        (_, None) => text.into(),
    };
    ConversationEvent { text: ansi::plain(&event.text), ..event }
}

/// Cuts a long message down to its start.
pub fn keep_start(event: ConversationEvent) -> ConversationEvent {
    let text: String = event.text.trim().chars().take(MAX_MESSAGE_CHARS).collect();
    ConversationEvent { text: ansi::plain(&text), ..event }
}

/// The first lines: at least `wanted`, if there are that many. The phrase is highlighted.
pub fn head(
    events: &[ConversationEvent],
    phrase: Option<&Phrase>,
    width: usize,
    wanted: usize,
) -> Vec<Line<'static>> {
    events.iter().flat_map(|event| draw(event, phrase, width)).take(wanted).collect()
}

/// The last lines: at least `wanted`, if there are that many.
pub fn tail(events: &[ConversationEvent], width: usize, wanted: usize) -> Vec<Line<'static>> {
    let backwards = events.iter().rev().flat_map(|event| draw(event, None, width).into_iter().rev());
    let mut tail: Vec<Line> = backwards.take(wanted).collect();
    tail.reverse();
    tail
}

fn draw(event: &ConversationEvent, phrase: Option<&Phrase>, width: usize) -> Vec<Line<'static>> {
    let width = width.saturating_sub(MARGIN.len()).max(1);
    let (mark, style) = match event.kind {
        EventKind::Prompt => ("❯ ", theme::accent().bold()),
        EventKind::Tool => ("▸ ", theme::FAINT),
        EventKind::Error => ("! ", theme::bad()),
        EventKind::Notice => ("· ", theme::warning()),
        _ => ("● ", theme::PLAIN),
    };
    let rows: Vec<String> = match &event.tool {
        Some(tool) => vec![tool_call(tool, &event.text, width)],
        None => lines::wrapped(&event.text, width).filter(|row| !row.is_empty()).collect(),
    };
    let line = |(margin, row): (&str, String)| {
        let found = phrase.and_then(|phrase| phrase.find(&row)).unwrap_or(0..0);
        Line::from(vec![
            Span::styled(format!("{margin}{}", &row[..found.start]), style),
            Span::styled(row[found.clone()].to_owned(), theme::matched()),
            Span::styled(row[found.end..].to_owned(), style),
        ])
    };
    [mark].into_iter().chain(std::iter::repeat(MARGIN)).zip(rows).map(line).collect()
}

/// A command keeps its start, and a path keeps its file name.
fn tool_call(tool: &str, input: &str, width: usize) -> String {
    let tool = fit(&format!("{tool} "), width);
    let room = width.saturating_sub(tool.width());
    let is_path = input.contains('/') && !input.contains(char::is_whitespace);
    tool + &if is_path { paths::fit(input, room) } else { fit(input, room) }
}
