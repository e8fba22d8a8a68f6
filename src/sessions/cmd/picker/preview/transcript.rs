//! The end of a conversation, as lines.

use ratatui::text::{Line, Span};

use crate::agent::claude::history::{Event, EventKind};
use crate::sessions::ui::{lines, theme};
use crate::text::fit;

/// More than a screen holds. It bounds the time that a frame takes, whatever was pasted.
const LONGEST: usize = 6000;

/// A long message keeps its end, which is what shows first.
pub fn shortened(mut event: Event) -> Event {
    let text = crate::ansi::plain(event.text.trim());
    event.text = match (event.kind, text.char_indices().nth_back(LONGEST)) {
        (EventKind::Tool, _) => text.chars().take(LONGEST / 10).collect(),
        (_, Some((start, _))) => format!("…{}", &text[start..]),
        (_, None) => text,
    };
    event
}

pub fn tail(events: &[Event], width: usize, wanted: usize) -> Vec<Line<'static>> {
    let mut tail = Vec::new();
    for event in events.iter().rev() {
        tail.extend(draw(event, width.saturating_sub(2).max(1)).into_iter().rev());
        if tail.len() >= wanted {
            break;
        }
    }
    tail.reverse();
    tail
}

fn draw(event: &Event, width: usize) -> Vec<Line<'static>> {
    let (mark, style) = match event.kind {
        EventKind::Prompt => ("❯ ", theme::accent().bold()),
        EventKind::Tool => ("▸ ", theme::FAINT),
        EventKind::Error => ("! ", theme::bad()),
        EventKind::Notice => ("· ", theme::warning()),
        _ => ("● ", theme::PLAIN),
    };
    let rows: Vec<String> = match &event.tool {
        Some(tool) => vec![fit(&format!("{tool} {}", event.text), width)],
        None => lines::wrapped(&event.text, width).filter(|row| !row.is_empty()).collect(),
    };
    let margins = [mark].into_iter().chain(std::iter::repeat("  "));
    margins.zip(rows).map(|(margin, row)| Span::styled(format!("{margin}{row}"), style).into()).collect()
}
