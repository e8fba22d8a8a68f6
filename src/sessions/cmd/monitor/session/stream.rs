//! The latest events of a conversation and of its subagents.

use std::collections::{HashMap, VecDeque};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use ratatui::text::{Line, Span};
use serde::Serialize;

use super::Part;
use crate::agent::claude::history::{Event, EventKind};
use crate::sessions::cmd::monitor::Preset;
use crate::sessions::cmd::monitor::options::Shown;
use crate::sessions::ui::{lines, theme};
use crate::text::fit;

const KEPT_EVENTS: usize = 1000;
const KEPT_BYTES: usize = 4000;
/// A narrower pane has no room for times.
const TIMED_WIDTH: usize = 60;

#[derive(Serialize)]
pub struct Item {
    /// Set on a side chain.
    agent: Option<String>,
    #[serde(flatten)]
    event: Event,
}

/// Side chains are kept apart, so that a busy subagent cannot push the conversation out.
#[derive(Default)]
pub struct Stream {
    main: VecDeque<Item>,
    side: VecDeque<Item>,
}

impl Stream {
    pub fn push(&mut self, agent: Option<&str>, mut event: Event) {
        let items = if agent.is_some() { &mut self.side } else { &mut self.main };
        if event.text.len() > KEPT_BYTES {
            let end = (0..=KEPT_BYTES).rfind(|end| event.text.is_char_boundary(*end)).unwrap_or(0);
            event.text = format!("{}…", &event.text[..end]);
        }
        let place = if agent.is_some() {
            items.partition_point(|item| item.event.time <= event.time)
        } else {
            items.len()
        };
        items.insert(place, Item { agent: agent.map(str::to_owned), event });
        if items.len() > KEPT_EVENTS {
            items.pop_front();
        }
    }

    /// The last `limit` events that are not hidden, in the order in which to show them.
    pub fn select(&self, shown: &Shown<Part>, limit: usize) -> Vec<&Item> {
        let mut side = self.side.iter().filter(|_| shown.has(Part::Sidechains)).peekable();
        let mut items = Vec::new();
        for item in &self.main {
            items.extend(std::iter::from_fn(|| side.next_if(|next| next.event.time < item.event.time)));
            items.push(item);
        }
        items.extend(side);
        items.retain(|item| shown.has(part(item.event.kind)));
        if shown.has(Part::Threading) {
            items = results_under_calls(items);
        }
        items.split_off(items.len().saturating_sub(limit))
    }

    pub fn lines(&self, shown: &Shown<Part>, limit: usize, width: usize) -> Vec<Line<'static>> {
        let zone = TimeZone::system();
        self.select(shown, limit).into_iter().flat_map(|item| item.lines(shown, &zone, width)).collect()
    }
}

fn part(kind: EventKind) -> Part {
    match kind {
        EventKind::Prompt => Part::Prompts,
        EventKind::Thinking => Part::Thinking,
        EventKind::Tool => Part::Tools,
        EventKind::Result => Part::Results,
        EventKind::Reply => Part::Replies,
        EventKind::Notice => Part::Notices,
        EventKind::Error => Part::Errors,
    }
}

/// Parallel calls are all written before any of their results.
fn results_under_calls(items: Vec<&Item>) -> Vec<&Item> {
    let mut calls = HashMap::new();
    let mut placed: Vec<(usize, &Item)> = items.into_iter().enumerate().collect();
    for (place, item) in &mut placed {
        if let Some(id) = &item.event.tool_use_id {
            *place = *calls.entry(id).or_insert(*place);
        }
    }
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, item)| item).collect()
}

impl Item {
    fn lines(&self, shown: &Shown<Part>, zone: &TimeZone, width: usize) -> Vec<Line<'static>> {
        let event = &self.event;
        let (mark, style) = match event.kind {
            EventKind::Prompt => ("❯", theme::accent().bold()),
            EventKind::Thinking => ("~", theme::FAINT.italic()),
            EventKind::Tool => ("▸", theme::PLAIN),
            EventKind::Result if event.failed => ("✗", theme::bad()),
            EventKind::Result => ("↳", theme::FAINT),
            EventKind::Reply => ("●", theme::PLAIN),
            EventKind::Notice => ("·", theme::warning()),
            EventKind::Error => ("!", theme::bad()),
        };
        let mut margin = String::new();
        if width >= TIMED_WIDTH {
            let time = event.time.and_then(|time| Timestamp::from_second(time).ok());
            margin = format!(
                "{:9}",
                time.map(|time| zone.to_datetime(time).strftime("%T").to_string()).unwrap_or_default()
            );
        }
        if let Some(agent) = &self.agent {
            margin += &format!("[{}] ", agent.chars().take(6).collect::<String>());
        }
        if shown.has(Part::Threading) {
            margin += match event.kind {
                EventKind::Prompt => "",
                EventKind::Result => "│   ",
                _ => "│ ",
            };
        }
        let indent = Span::raw(&margin).width() + 2;
        let room = width.saturating_sub(indent).max(1);
        let id = event.tool_use_id.as_ref().filter(|_| shown.has(Part::Ids)).map(|id| format!("({id}) "));
        let tool = event.tool.as_ref().map(|tool| format!("{tool} ")).unwrap_or_default();
        let text = format!("{tool}{}{}", id.unwrap_or_default(), crate::ansi::plain(event.text.trim()));
        let mut rows = excerpt(&text, room, row_limit(event.kind, shown.preset)).into_iter();

        let first = rows.next().unwrap_or_else(|| "(no output)".into());
        let (name, rest) = first.strip_prefix(&tool).map_or(("", &*first), |rest| (&*tool, rest));
        let head = vec![
            Span::styled(margin, theme::FAINT),
            Span::styled(format!("{mark} "), style),
            Span::styled(name.to_owned(), theme::good()),
            Span::styled(rest.to_owned(), style),
        ];
        [Line::from(head)]
            .into_iter()
            .chain(rows.map(|row| Line::styled(format!("{:indent$}{row}", ""), style)))
            .collect()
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
