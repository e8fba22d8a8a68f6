//! The stream's events as rows on the screen.

use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::part::SessionPart;
use super::stream::StreamItem;
use crate::agent::claude::history::{ConversationEvent, EventKind};
use crate::sessions::ui::parts::{Preset, Shown};
use crate::sessions::ui::{events, lines, theme};
use crate::text::fit;

/// A narrower pane has no room for times.
const MIN_WIDTH_FOR_TIMES: usize = 60;

pub fn lines(
    items: &[&StreamItem],
    shown: &Shown<SessionPart>,
    project: &Path,
    width: usize,
) -> Vec<Line<'static>> {
    let layout = RowLayout { shown, project, width, zone: TimeZone::system() };
    items.iter().flat_map(|item| layout.lines(item)).collect()
}

struct RowLayout<'a> {
    shown: &'a Shown<SessionPart>,
    project: &'a Path,
    width: usize,
    zone: TimeZone,
}

impl RowLayout<'_> {
    fn lines(&self, item: &StreamItem) -> Vec<Line<'static>> {
        let margin = self.margin(item);
        let indent = Span::raw(&margin).width() + 2;
        let mut rows = self.rows(item, self.width.saturating_sub(indent).max(1)).into_iter();
        let Some(first) = rows.next() else { return Vec::new() };

        let (mark, style) = mark(&item.event);
        let tool = item.event.tool.as_deref().filter(|tool| first.starts_with(tool)).unwrap_or_default();
        let first = Line::from(vec![
            Span::styled(margin, theme::FAINT),
            Span::styled(format!("{mark} "), style),
            Span::styled(tool.to_owned(), theme::good()),
            Span::styled(first[tool.len()..].to_owned(), style),
        ]);
        [first]
            .into_iter()
            .chain(rows.map(|row| Line::styled(format!("{:indent$}{row}", ""), style)))
            .collect()
    }

    /// The time, the subagent and the lines of a thread.
    fn margin(&self, item: &StreamItem) -> String {
        let mut margin = String::new();
        if self.width >= MIN_WIDTH_FOR_TIMES {
            let time = item.event.time.and_then(|time| Timestamp::from_second(time).ok());
            let clock = time.map(|time| self.zone.to_datetime(time).strftime("%T").to_string());
            margin = format!("{:9}", clock.unwrap_or_default());
        }
        if let Some(subagent) = &item.agent {
            margin += &format!("[{subagent:.6}] ");
        }
        if self.shown.has(SessionPart::Threading) {
            margin += match item.event.kind {
                EventKind::Prompt => "",
                EventKind::Result => "│   ",
                _ => "│ ",
            };
        }
        margin
    }

    /// None for a result that says nothing.
    fn rows(&self, item: &StreamItem, width: usize) -> Vec<String> {
        let event = &item.event;
        let id = if self.shown.has(SessionPart::Ids) { event.tool_use_id.as_deref() } else { None };
        if event.file().is_some() && id.is_none() {
            return vec![events::one_row(event, self.project, width)];
        }
        let text = match &item.brief {
            Some(brief) if self.shown.preset < Preset::Debug => brief,
            _ => &event.text,
        };
        let words =
            [event.tool.clone(), id.map(|id| format!("({id})")), Some(events::readable(text, self.project))];
        let text = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
        let mut rows = match row_limit(event.kind, self.shown.preset) {
            1 => excerpt(&events::with_short_paths(&text, width), width, 1),
            limit => excerpt(&text, width, limit),
        };
        if rows.is_empty() && event.failed {
            rows.push("failed".into());
        }
        rows
    }
}

fn mark(event: &ConversationEvent) -> (&'static str, Style) {
    match event.kind {
        EventKind::Prompt => ("❯", theme::accent().bold()),
        EventKind::Thinking => ("~", theme::FAINT.italic()),
        EventKind::Tool => ("▸", theme::PLAIN),
        EventKind::Result if event.failed => ("✗", theme::bad()),
        EventKind::Result => ("↳", theme::FAINT),
        EventKind::Reply => ("●", theme::PLAIN),
        EventKind::Notice => ("·", theme::warning()),
        EventKind::Error => ("!", theme::bad()),
    }
}

fn row_limit(kind: EventKind, preset: Preset) -> usize {
    let is_speech = matches!(kind, EventKind::Prompt | EventKind::Reply | EventKind::Error);
    match (preset, is_speech) {
        (Preset::Minimal, _) | (Preset::Normal, false) => 1,
        (Preset::Normal, true) | (Preset::Verbose, false) => 4,
        (Preset::Verbose, true) | (Preset::Debug, _) => usize::MAX,
    }
}

/// At most `limit` rows. The last takes as much of the remaining text as fits.
fn excerpt(text: &str, width: usize, limit: usize) -> Vec<String> {
    let mut rows = lines::wrapped(text, width).filter(|row| !row.is_empty());
    let mut shown: Vec<String> = rows.by_ref().take(limit).collect();
    if let Some(last) = shown.last_mut() {
        for row in rows {
            *last = fit(&format!("{last} {}", row.trim_start()), width);
            if last.ends_with('…') {
                break;
            }
        }
    }
    shown
}
