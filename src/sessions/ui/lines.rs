//! Untrusted text as lines of a given width.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::text::{fit, one_line};

/// Breaks at newlines, then at spaces where it can. It is lazy, so the first rows of a huge text are cheap.
pub fn wrapped(text: &str, width: usize) -> impl Iterator<Item = String> {
    text.lines().flat_map(move |line| {
        let line = one_line(line.trim_end());
        let mut next = Some(0);
        std::iter::from_fn(move || {
            let rest = &line[next?..];
            let (head, tail) = rest.split_at(break_point(rest, width));
            next = Some(line.len() - tail.trim_start().len()).filter(|next| *next < line.len());
            Some(head.to_owned())
        })
    })
}

fn break_point(line: &str, width: usize) -> usize {
    let mut end = 0;
    let mut used = 0;
    let mut last_space = None;
    for grapheme in Span::raw(line).styled_graphemes(Style::new()) {
        if grapheme.symbol == " " && used > width / 2 {
            last_space = Some(end);
        }
        used += grapheme.symbol.width();
        if used > width && end > 0 {
            return last_space.unwrap_or(end);
        }
        end += grapheme.symbol.len();
    }
    line.len()
}

pub fn wrap(text: &str, style: Style, width: usize) -> Vec<Line<'static>> {
    wrapped(text, width).map(|line| Line::styled(line, style)).collect()
}

/// The end of a line of text in at most `width` cells, after an ellipsis if it was cut.
pub fn last_cells(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.into();
    }
    let mut used = 0;
    let fitting = text.char_indices().rev().take_while(|(_, character)| {
        used += character.width().unwrap_or(0);
        used < width
    });
    fitting.last().map_or(String::new(), |(start, _)| format!("…{}", &text[start..]))
}

/// Short facts with dots between them, on as few lines as fit. Empty ones are left out.
pub fn facts(facts: impl IntoIterator<Item = String>, width: usize) -> Vec<Line<'static>> {
    let mut lines: Vec<String> = Vec::new();
    for fact in facts.into_iter().filter(|fact| !fact.is_empty()).map(|fact| fit(&fact, width)) {
        match lines.last_mut().filter(|line| line.width() + 3 + fact.width() <= width) {
            Some(line) => *line += &format!(" · {fact}"),
            None => lines.push(fact),
        }
    }
    lines.into_iter().map(Line::raw).collect()
}

/// One line of these spans, with an ellipsis where it runs out of room.
pub fn clipped(spans: impl IntoIterator<Item = Span<'static>>, width: usize) -> Line<'static> {
    let mut room = width;
    let clip = |span: Span| {
        let text = fit(&span.content, room);
        room = room.saturating_sub(span.width().max(text.width()));
        Span::styled(text, span.style)
    };
    spans.into_iter().map(clip).collect()
}

/// Two blocks of lines next to each other. The right one starts at `offset` cells.
pub fn side_by_side(
    left: Vec<Line<'static>>,
    right: Vec<Line<'static>>,
    offset: usize,
) -> Vec<Line<'static>> {
    let own_spans = |line: Option<&Line<'static>>| -> Vec<Span<'static>> {
        let styled = |line: &Line<'static>| {
            line.spans.iter().map(|span| span.clone().style(line.style.patch(span.style))).collect()
        };
        line.map(styled).unwrap_or_default()
    };
    let join = |row: usize| {
        let mut spans = own_spans(left.get(row));
        spans.push(Span::raw(" ".repeat(offset.saturating_sub(spans.iter().map(Span::width).sum()))));
        spans.extend(own_spans(right.get(row)));
        Line::from(spans)
    };
    (0..left.len().max(right.len())).map(join).collect()
}

/// How many of `cells` a bar fills. Anything above zero shows.
pub fn bar_length(part: u64, whole: u64, cells: usize) -> usize {
    (part.min(whole) * cells as u64).div_ceil(whole.max(1)) as usize
}

/// `██████░░░░`
pub fn gauge(part: u64, whole: u64, cells: usize) -> String {
    let filled = bar_length(part, whole, cells).min(cells - usize::from(part < whole));
    "█".repeat(filled) + &"░".repeat(cells - filled)
}

pub fn rule(width: usize) -> Line<'static> {
    Line::styled("─".repeat(width), super::theme::FAINT)
}
