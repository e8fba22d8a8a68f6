//! The table of conversations. Its columns depend on the screen alone, so they stand still as rows go by.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::sessions::cmd::picker::model::Model;
use crate::sessions::cmd::picker::row::{Row, State};
use crate::sessions::core::session::Session;
use crate::sessions::ui::{format, theme};
use crate::state::Badge;
use crate::text::{self, fit};

const STATE_NAMES_FROM: usize = 90;
const NUMBERS: usize = " 12.3k  365d".len();

struct Widths {
    state: usize,
    title: usize,
    /// Zero within one project.
    folder: usize,
}

pub fn table(model: &mut Model, in_view: Range<usize>, width: usize, now: i64) -> Vec<Line<'static>> {
    let state = if width >= STATE_NAMES_FROM { "❓ question ".width() } else { "❓ ".width() };
    let folder = if model.list.filter().all_projects { (width / 5).min(24) } else { 0 };
    let widths = Widths { state, folder, title: width.saturating_sub(1 + state + folder + NUMBERS) };
    let mut lines = vec![titles(&widths)];
    for position in in_view {
        let (hits, row) = (model.list.hits(position), model.list.row(position));
        let mut line = cells(row, &hits, &widths, now);
        if position == model.list.cursor() {
            // In reverse video a colour would become a patch of background.
            let plain = |style: Style| Style { fg: None, ..style }.not_dim().patch(theme::SELECTED);
            line.spans.iter_mut().for_each(|span| span.style = plain(span.style));
            line.spans[0].content = ">".into();
        }
        lines.push(line);
    }
    lines
}

fn titles(&Widths { state, title, folder }: &Widths) -> Line<'static> {
    let state_title = if state > "STATE".len() { "   STATE" } else { "" };
    let folder_title = fit("  PROJECT", folder);
    let text =
        format!(" {state_title:state$}{:title$}{folder_title:folder$}{:>6}{:>6}", "TITLE", "MSGS", "AGE");
    Line::styled(text, theme::FAINT)
}

fn cells(row: &Row, hits: &[u32], widths: &Widths, now: i64) -> Line<'static> {
    let (glyph, style) = match row.state() {
        State::Badge(badge @ Badge::Error) => (badge.glyph(), theme::bad()),
        State::Badge(badge @ Badge::Done) => (badge.glyph(), theme::good()),
        State::Badge(badge) if badge.needs_you() => (badge.glyph(), theme::warning()),
        State::Badge(badge) => (badge.glyph(), theme::accent()),
        State::Idle => ("○", theme::PLAIN),
        State::Closed => ("", theme::FAINT),
    };
    let mut line = Line::from(" ");
    line.push_span(Span::styled(glyph, style));
    pad(&mut line, 4);
    if widths.state > 3 {
        line.push_span(Span::styled(row.state().name(), style));
        pad(&mut line, 1 + widths.state);
    }

    let here = match (row.live.as_ref().is_some_and(Session::is_here), widths.title >= 40) {
        (false, _) => "",
        (true, false) => " ← here",
        (true, true) => " ← you are here",
    };
    let style = if row.live.is_some() { theme::STRONG } else { theme::PLAIN };
    line.extend(marked(&row.title, widths.title.saturating_sub(here.width()), style, hits, 0));
    line.push_span(Span::styled(here, theme::accent()));
    pad(&mut line, 1 + widths.state + widths.title);

    if widths.folder > 2 {
        line.push_span("  ");
        let start = Span::raw(&row.title).styled_graphemes(style).count() + 1;
        line.extend(marked(&row.folder, widths.folder - 2, theme::PLAIN, hits, start));
        pad(&mut line, 1 + widths.state + widths.title + widths.folder);
    }

    let messages = row.messages().map(|messages| format::count(messages as u64)).unwrap_or_default();
    // Seconds would need a redraw each second.
    let age = u64::try_from(now.saturating_sub(row.active()))
        .ok()
        .filter(|age| *age >= 60)
        .map_or("now".into(), text::age);
    line.push_span(Span::styled(format!("{messages:>6}{age:>6}"), theme::FAINT));
    line
}

/// With the search's hits underlined. `start` is where this text begins within what was searched.
fn marked(text: &str, width: usize, style: Style, hits: &[u32], start: usize) -> Vec<Span<'static>> {
    let text = Span::raw(fit(text, width));
    let mut spans: Vec<Span> = Vec::new();
    for (index, grapheme) in (start as u32..).zip(text.styled_graphemes(style)) {
        let style = if hits.contains(&index) { theme::accent().bold().underlined() } else { style };
        match spans.last_mut().filter(|span| span.style == style) {
            Some(span) => span.content.to_mut().push_str(grapheme.symbol),
            None => spans.push(Span::styled(grapheme.symbol.to_owned(), style)),
        }
    }
    spans
}

fn pad(line: &mut Line, width: usize) {
    line.push_span(" ".repeat(width.saturating_sub(line.width())));
}
