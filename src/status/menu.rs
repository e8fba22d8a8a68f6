//! `menu`: every Claude pane, most urgent first.

use anyhow::{Context, Result};

use super::jump::{Who, by_urgency};
use crate::badge::Entry;
use crate::state::Badge;
use crate::tmux::{MenuItem, Server};
use crate::{system, text};

/// What the frame and the key take up.
const MARGIN: usize = 10;
const WIDEST: usize = 72;
/// More would not fit in one tmux command.
const MOST_ROWS: usize = 40;

pub fn run(server: &Server, who: &Who, skip: usize) -> Result<u8> {
    who.act(server, |client| {
        let client = client.context("no client is attached to show a menu on")?;
        let entries = by_urgency(server)?;
        let entries = entries.get(skip..).unwrap_or_default();
        // tmux shows no menu at all if it is larger than the terminal.
        let room = client.height.saturating_sub(4).clamp(1, MOST_ROWS);
        let (page, rest) = entries.split_at(room.min(entries.len()));
        if page.is_empty() {
            return Ok(Some("There are no Claude panes"));
        }
        let lines =
            text::columns(&page.iter().map(|entry| row(entry, client.wants_ascii)).collect::<Vec<_>>());
        let item = |(entry, line): (&Entry, String)| MenuItem {
            text: text::fit(&line, client.width.saturating_sub(MARGIN).min(WIDEST)),
            command: format!("next --to {}", entry.pane.id),
        };
        let more = (!rest.is_empty()).then(|| MenuItem {
            text: format!("{} more", rest.len()),
            command: format!("menu --skip {}", skip + room),
        });
        server.menu(client, " Claude ", &page.iter().zip(lines).map(item).chain(more).collect::<Vec<_>>())?;
        Ok(None)
    })
}

fn row(entry: &Entry, wants_ascii: bool) -> Vec<String> {
    let title = entry.record.as_ref().and_then(|record| record.status_file()?.name);
    let mark = entry.badge.map_or("", if wants_ascii { Badge::ascii } else { Badge::glyph });
    vec![
        mark.into(),
        entry.state().into(),
        entry.age(system::now()),
        text::fit(&entry.place(), 32),
        title.unwrap_or_default(),
    ]
}
