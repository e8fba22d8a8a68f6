//! The latest events of a conversation and of its subagents.

use std::collections::{HashMap, VecDeque};

use serde::Serialize;

use super::part::SessionPart;
use crate::agent::claude::history::{ConversationEvent, EventKind, brief_error, brief_prompt, brief_result};
use crate::sessions::ui::parts::Shown;

const KEPT_EVENTS: usize = 1000;
const KEPT_BYTES: usize = 4000;

#[derive(Serialize)]
pub struct StreamItem {
    /// The subagent's id, if it is one's event.
    pub agent: Option<String>,
    #[serde(flatten)]
    pub event: ConversationEvent,
    /// The text without what is meant for the model alone. `None` if it is all worth reading.
    #[serde(skip)]
    pub brief: Option<String>,
}

/// The subagents' events are kept apart, so that a busy subagent cannot push the conversation's own out.
#[derive(Default)]
pub struct EventStream {
    main: VecDeque<StreamItem>,
    side: VecDeque<StreamItem>,
    /// The tool of each call that has no result yet.
    open_calls: HashMap<String, String>,
}

impl EventStream {
    pub fn push(&mut self, subagent: Option<&str>, mut event: ConversationEvent) {
        let mut brief = self.brief(&event).filter(|brief| *brief != event.text);
        brief.iter_mut().chain([&mut event.text]).for_each(shorten);
        let item = StreamItem { agent: subagent.map(str::to_owned), event, brief };
        let items = if subagent.is_some() { &mut self.side } else { &mut self.main };
        // Subagents are read one after the other, so their events have to be put in order of time.
        let position = match subagent {
            Some(_) => items.partition_point(|earlier| earlier.event.time <= item.event.time),
            None => items.len(),
        };
        items.insert(position, item);
        if items.len() > KEPT_EVENTS {
            items.pop_front();
        }
    }

    fn brief(&mut self, event: &ConversationEvent) -> Option<String> {
        match event.kind {
            EventKind::Tool => {
                self.open_calls.extend(event.tool_use_id.clone().zip(event.tool.clone()));
                None
            }
            EventKind::Result => {
                let tool = self.open_calls.remove(event.tool_use_id.as_ref()?).unwrap_or_default();
                Some(brief_result(&tool, &event.text, event.failed))
            }
            EventKind::Prompt => Some(brief_prompt(&event.text)),
            EventKind::Notice if event.is_interrupt() => Some("Interrupted".into()),
            EventKind::Error => Some(brief_error(&event.text)),
            _ => None,
        }
    }

    /// The last `limit` events that are not hidden. `is_threaded` puts each result right after its call.
    pub fn select(&self, shown: &Shown<SessionPart>, limit: usize, is_threaded: bool) -> Vec<&StreamItem> {
        let side_count = if shown.has(SessionPart::Sidechains) { self.side.len() } else { 0 };
        let mut side = self.side.iter().take(side_count).peekable();
        let mut items = Vec::new();
        for item in &self.main {
            items.extend(std::iter::from_fn(|| side.next_if(|next| next.event.time < item.event.time)));
            items.push(item);
        }
        items.extend(side);
        items.retain(|item| shown.has(part(item.event.kind)));
        if is_threaded {
            items = results_under_calls(items);
        }
        items.split_off(items.len().saturating_sub(limit))
    }
}

fn shorten(text: &mut String) {
    if text.len() > KEPT_BYTES {
        let end = (0..=KEPT_BYTES).rfind(|end| text.is_char_boundary(*end)).unwrap_or(0);
        *text = format!("{}…", &text[..end]);
    }
}

fn part(kind: EventKind) -> SessionPart {
    match kind {
        EventKind::Prompt => SessionPart::Prompts,
        EventKind::Thinking => SessionPart::Thinking,
        EventKind::Tool => SessionPart::Tools,
        EventKind::Result => SessionPart::Results,
        EventKind::Reply => SessionPart::Replies,
        EventKind::Notice => SessionPart::Notices,
        EventKind::Error => SessionPart::Errors,
    }
}

/// Parallel calls are all written before any of their results.
fn results_under_calls(items: Vec<&StreamItem>) -> Vec<&StreamItem> {
    let mut calls = HashMap::new();
    let mut placed: Vec<(usize, &StreamItem)> = items.into_iter().enumerate().collect();
    for (place, item) in &mut placed {
        if let Some(id) = &item.event.tool_use_id {
            *place = *calls.entry(id).or_insert(*place);
        }
    }
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, item)| item).collect()
}
