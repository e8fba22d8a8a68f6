//! Shows a [`Monitor`]: as JSON, as plain text, or on a screen that follows its files.

use std::io::{self, Write};
use std::time::Instant;

use anyhow::Result;
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout};
use ratatui::text::{Line, Span, Text};

use super::page::{Monitor, Page};
use super::parts::{Shown, ViewPart};
use super::screen::{FullScreen, ScreenEvent, is_ctrl_c, is_interactive};
use super::{output, theme};
use crate::text::one_line;

const PIPED_WIDTH: usize = 120;

#[derive(Clone, Copy)]
pub enum Output {
    Json,
    Text,
    Live,
}

impl Output {
    /// With no terminal to draw on, a live view is printed once.
    pub fn new(json: bool, once: bool) -> Output {
        match (json, once || !is_interactive()) {
            (true, _) => Output::Json,
            (false, true) => Output::Text,
            (false, false) => Output::Live,
        }
    }
}

pub fn show<M: Monitor>(monitor: &mut M, shown: Shown<M::Part>, output: Output) -> Result<u8> {
    monitor.refresh()?;
    match output {
        Output::Live => follow(monitor, shown)?,
        Output::Json => output::print_json(&monitor.json(&shown))?,
        Output::Text => {
            let page = monitor.page(&shown, output::columns(&io::stdout()).unwrap_or(PIPED_WIDTH));
            let plain = |line: &Line| one_line(&line.to_string()).trim_end().to_owned() + "\n";
            let text: String = page.header.iter().chain(&page.body).map(plain).collect();
            io::stdout().write_all(text.as_bytes())?;
        }
    }
    Ok(0)
}

fn follow<M: Monitor>(monitor: &mut M, mut shown: Shown<M::Part>) -> Result<()> {
    let mut screen = FullScreen::<()>::open()?;
    let mut pager = Pager::default();
    let mut needs_refresh = false;
    let mut next_refresh = Instant::now();
    screen.watch(monitor.watched());
    loop {
        screen.draw(|frame| pager.draw(frame, monitor, &shown))?;
        let until_refresh = needs_refresh.then(|| next_refresh.saturating_duration_since(Instant::now()));
        let events = screen.wait([until_refresh, monitor.redraw_after()].into_iter().flatten().min())?;
        if events.is_empty() {
            pager.is_outdated = true;
            needs_refresh |= monitor.needs_refresh();
        }
        for event in events {
            match event {
                ScreenEvent::Key(key) if is_ctrl_c(key) || key.code == KeyCode::Char('q') => return Ok(()),
                ScreenEvent::Key(key) => pager.press(key, &mut shown),
                ScreenEvent::Files(_) => needs_refresh = true,
                _ => {}
            }
        }
        if needs_refresh && Instant::now() >= next_refresh {
            pager.error = monitor.refresh().err().map(|error| format!("{error:#}"));
            pager.is_outdated = true;
            screen.watch(monitor.watched());
            needs_refresh = false;
            next_refresh = Instant::now() + M::REFRESH_GAP;
        }
    }
}

#[derive(Default)]
struct Pager {
    page: Page,
    /// The width that `page` was laid out for.
    width: Option<usize>,
    is_outdated: bool,
    /// How many lines it is scrolled from the top, or from the end if the page is a stream.
    scrolled: usize,
    rows: usize,
    shows_help: bool,
    error: Option<String>,
}

impl Pager {
    fn is_paused(&self) -> bool {
        self.page.is_stream && self.scrolled > 0
    }

    fn press(&mut self, key: KeyEvent, shown: &mut Shown<impl ViewPart>) {
        let page = self.rows.max(2) as isize - 1;
        let down = match key.code {
            KeyCode::Down | KeyCode::Char('j') => 1,
            KeyCode::Up | KeyCode::Char('k') => -1,
            KeyCode::PageDown | KeyCode::Char(' ') => page,
            KeyCode::PageUp => -page,
            KeyCode::End | KeyCode::Char('G') => isize::MAX,
            KeyCode::Home | KeyCode::Char('g') => -isize::MAX,
            other => {
                match other {
                    KeyCode::Char('?') => self.shows_help ^= true,
                    KeyCode::Esc => self.shows_help = false,
                    KeyCode::Char(letter) if key.modifiers.is_empty() => shown.toggle(letter),
                    _ => return,
                }
                self.width = None;
                self.scrolled = 0;
                return;
            }
        };
        let scrolled = self.scrolled.saturating_add_signed(if self.page.is_stream { -down } else { down });
        self.scrolled = scrolled.min(self.page.body.len().saturating_sub(self.rows));
    }

    fn lay_out<M: Monitor>(&mut self, width: usize, monitor: &M, shown: &Shown<M::Part>) {
        let is_same_shape = self.width.replace(width) == Some(width);
        if is_same_shape && !self.is_outdated {
            return;
        }
        let page = if self.shows_help { help(shown) } else { monitor.page(shown, width) };
        // A stream that is scrolled back holds still for its reader, and catches up on returning to its end.
        self.is_outdated = is_same_shape && self.is_paused();
        if self.is_outdated {
            self.page.header = page.header;
        } else {
            self.page = page;
        }
    }

    fn draw<M: Monitor>(&mut self, frame: &mut Frame, monitor: &M, shown: &Shown<M::Part>) {
        let area = frame.area();
        self.lay_out(area.width.into(), monitor, shown);
        let Page { header, body, is_stream } = &self.page;
        // In a low pane the header leaves room for the body, and the footer goes.
        let footer_rows = u16::from(area.height > 8 || self.error.is_some());
        let free = usize::from(area.height.saturating_sub(footer_rows));
        let header_rows = header.len().min(free - body.len().min(free / 2));
        let heights =
            [Constraint::Length(header_rows as u16), Constraint::Fill(1), Constraint::Length(footer_rows)];
        let [header_area, body_area, footer_area] = Layout::vertical(heights).areas(area);

        self.rows = body_area.height.into();
        let hidden = body.len().saturating_sub(self.rows);
        self.scrolled = self.scrolled.min(hidden);
        let top = if *is_stream { hidden - self.scrolled } else { self.scrolled };
        frame.render_widget(safe(&header[..header_rows]), header_area);
        frame.render_widget(safe(&body[top..body.len().min(top + self.rows)]), body_area);

        let place = match hidden - top {
            0 => String::new(),
            _ if *is_stream => " · paused, G follows".into(),
            below => format!(" · {below} more below"),
        };
        let footer = match &self.error {
            Some(error) => Line::styled(one_line(error), theme::bad()),
            None => Line::styled(format!("q quit · ? keys{place}"), theme::FAINT),
        };
        frame.render_widget(footer, footer_area);
    }
}

/// Removes control characters, so that none can reach the terminal if a monitor has left one in.
fn safe(lines: &[Line]) -> Text<'static> {
    let clean = |line: &Line| {
        let spans = line.iter().map(|span| Span::styled(one_line(&span.content), span.style));
        spans.collect::<Line>().style(line.style)
    };
    lines.iter().map(clean).collect()
}

fn help(shown: &Shown<impl ViewPart>) -> Page {
    let moves = ["j k ↑ ↓ PgUp PgDn  scroll", "g G  top, end", "?  close this help"].map(String::from);
    let body = shown.legend().into_iter().chain(moves).map(Line::raw).collect();
    Page::new(vec![Line::styled("Keys", theme::STRONG)], body)
}
