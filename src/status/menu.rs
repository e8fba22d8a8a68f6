//! `menu`: every session, most urgent first, to go to it or to put its badge aside.

use anyhow::{Context, Result};

use super::jump::ClientOption;
use super::wanted;
use crate::badge::{self, Entry};
use crate::state::Badge;
use crate::tmux::{MenuItem, Server};
use crate::{system, text};

/// What the frame and the key take up.
const MARGIN: usize = 10;
const WIDEST: usize = 110;
/// The frame, the status line, and the rows below the sessions.
const OTHER_ROWS: usize = 6;
/// More would not fit in one tmux command.
const MOST_ROWS: usize = 40;
const SNOOZE: &str = "30m";

/// What choosing a session does.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Purpose {
    Go,
    Dismiss,
    Snooze,
}

pub fn run(server: &Server, client_option: &ClientOption, purpose: Purpose, skip: usize) -> Result<u8> {
    client_option.act(server, |client| {
        let client = client.context("no client is attached to show a menu on")?;
        let mut entries = badge::by_urgency(server)?;
        entries.retain(|entry| purpose == Purpose::Go || entry.verdict.badge().is_some());
        let has_badges = entries.iter().any(|entry| entry.verdict.badge().is_some());
        let entries = entries.get(skip..).unwrap_or_default();
        // tmux shows no menu at all if it is larger than the terminal.
        let room = client.height.saturating_sub(OTHER_ROWS).clamp(1, MOST_ROWS);
        let (page, rest) = entries.split_at(room.min(entries.len()));
        if page.is_empty() {
            return Ok(Some("There are no sessions"));
        }

        let with_texts = page.iter().zip(wanted::texts(server, page));
        let rows: Vec<_> = with_texts.map(|(entry, text)| row(entry, text, client.wants_ascii)).collect();
        let width = client.width.saturating_sub(MARGIN).min(WIDEST);
        let mut items = Vec::new();
        for (entry, line) in page.iter().zip(text::columns(&rows)) {
            let key = char::from_digit(items.len() as u32 + 1, 10);
            items.push(MenuItem {
                text: text::fit(&line, width),
                key,
                command: purpose.command(&entry.target()),
            });
        }
        let mut add =
            |text: String, key, command: String| items.push(MenuItem { text, key: Some(key), command });
        if !rest.is_empty() {
            add(
                format!("{} more", rest.len()),
                'm',
                format!("menu --purpose {} --skip {}", purpose.name(), skip + room),
            );
        }
        if purpose == Purpose::Go && has_badges {
            add("Dismiss a badge…".into(), 'd', "menu --purpose dismiss".into());
            add(format!("Snooze a badge for {SNOOZE}…"), 's', "menu --purpose snooze".into());
        }
        server.menu(client, purpose.title(), &items)?;
        Ok(None)
    })
}

impl Purpose {
    fn name(self) -> &'static str {
        match self {
            Self::Go => "go",
            Self::Dismiss => "dismiss",
            Self::Snooze => "snooze",
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Go => " Sessions ",
            Self::Dismiss => " Dismiss which badge? ",
            Self::Snooze => " Snooze which badge? ",
        }
    }

    fn command(self, target: &str) -> String {
        let target = shlex::try_quote(target).unwrap_or_default();
        match self {
            Self::Go => format!("next --to {target}"),
            Self::Dismiss => format!("dismiss -t {target}"),
            Self::Snooze => format!("snooze -t {target} {SNOOZE}"),
        }
    }
}

fn row(entry: &Entry, wanted: Option<String>, wants_ascii: bool) -> Vec<String> {
    let mark = entry.verdict.badge().map_or("", if wants_ascii { Badge::ascii } else { Badge::glyph });
    let state = if entry.verdict.unseen_answer.is_some() { Badge::Done.name() } else { entry.state() };
    let about = match (wanted, entry.name()) {
        // Nothing else tells apart the sessions that have no window.
        (Some(wanted), Some(name)) if entry.window.is_none() => format!("{name}: {wanted}"),
        (wanted, name) => wanted.or(name).unwrap_or_default(),
    };
    vec![mark.into(), state.into(), entry.age(system::now()), text::fit(&entry.place(), 24), about]
}
