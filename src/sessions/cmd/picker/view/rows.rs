//! The table of conversations. Its columns do not depend on the rows in view, so they stand still while it scrolls.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::question;
use crate::agent::claude::history::Match;
use crate::sessions::cmd::picker::list::List;
use crate::sessions::cmd::picker::order::Sort;
use crate::sessions::cmd::picker::row::Row;
use crate::sessions::core::session::State;
use crate::sessions::ui::excerpt::Excerpt;
use crate::sessions::ui::{format, theme};
use crate::state::Badge;
use crate::text::{self, fit};

/// From this width on, a state is named beside its badge.
const STATE_NAMES_WIDTH: usize = 90;
/// The branch gives way if the name would have fewer cells than this.
const MIN_NAME_WIDTH: usize = 30;
const GAP: usize = 2;

/// The width of each column. The cursor's mark is part of the first, and zero means that a column is left out.
struct Columns {
    state: usize,
    name: usize,
    project: usize,
    branch: usize,
    /// Whether the last column is the time since it began, instead of since it was last active.
    shows_created: bool,
}

pub fn table(list: &mut List, in_view: Range<usize>, width: usize, now: i64) -> Vec<Line<'static>> {
    let columns = Columns::new(list, width);
    let mut lines = vec![columns.titles()];
    for position in in_view {
        let highlights = list.highlights(position);
        let mut line = columns.cells(list.row(position), &highlights, now);
        if position == list.cursor() {
            // In reverse video a colour would become a patch of background.
            let selected = |style: Style| Style { fg: None, ..style }.not_dim().patch(theme::SELECTED);
            line.spans.iter_mut().for_each(|span| span.style = selected(span.style));
            line.spans[0].content = ">".into();
        }
        lines.push(line);
        let (row, indent) = (list.row(position), columns.state + GAP);
        if let Some(found) = list.match_at(position) {
            lines.push(matching_line(found, indent, width));
        } else if row.is_blocked() {
            let room = width.saturating_sub(indent);
            let asked = row.question.as_ref().map(|asked| question::summary(asked, &row.session.cwd, room));
            lines.push(Line::styled(" ".repeat(indent) + &asked.unwrap_or_default(), theme::warning()));
        }
    }
    lines
}

impl Columns {
    fn new(list: &List, width: usize) -> Self {
        let totals = list.totals();
        let optional = |widest: usize, title: &str| match widest {
            0 => 0,
            _ => (widest.max(title.len()) + GAP).min(width / 5).min(26),
        };
        let shows_created = list.order().by == Sort::Created;
        let state = if width >= STATE_NAMES_WIDTH { ">❓ question ".width() } else { ">❓ ".width() };
        let project = if list.filter().all_projects { optional(totals.widest_project, "PROJECT") } else { 0 };
        let rest = width.saturating_sub(state + project + numbers("", "", shows_created).len());
        let mut branch = optional(totals.widest_branch, "BRANCH");
        if rest < MIN_NAME_WIDTH + branch {
            branch = 0;
        }
        Self { state, name: rest - branch, project, branch, shows_created }
    }

    fn titles(&self) -> Line<'static> {
        let cell = |title: &str, width: usize| format!("{:width$}", fit(title, width));
        let text = [
            cell(if self.state > "STATE".len() { "    STATE" } else { "" }, self.state),
            cell("NAME", self.name),
            cell("  PROJECT", self.project),
            cell("  BRANCH", self.branch),
            numbers("MSGS", if self.shows_created { "CREATED" } else { "AGE" }, self.shows_created),
        ];
        Line::styled(text.concat(), theme::FAINT)
    }

    fn cells(&self, row: &Row, highlights: &[u32], now: i64) -> Line<'static> {
        let (glyph, style) = badge(row.session.state);
        let mut line = Line::from(vec![Span::raw(" "), Span::styled(glyph, style)]);
        pad(&mut line, ">❓ ".width());
        if line.width() < self.state {
            line.push_span(Span::styled(row.session.state.name(), style));
            pad(&mut line, self.state);
        }

        let tag = if row.session.is_here() {
            if self.name >= 40 { " ← you are here" } else { " ← here" }
        } else if row.is_finished_run() {
            " (headless)"
        } else {
            ""
        };
        let (name_style, tag_style) =
            if row.is_live() { (theme::STRONG, theme::accent()) } else { (theme::PLAIN, theme::FAINT) };
        line.extend(highlighted(&row.name, self.name.saturating_sub(tag.width()), name_style, highlights, 0));
        line.push_span(Span::styled(tag, tag_style));
        let mut end = self.state + self.name;
        pad(&mut line, end);

        let mut start = graphemes(&row.name) + 1;
        for (text, width) in [(&row.project, self.project), (&row.branch, self.branch)] {
            if width > GAP {
                pad(&mut line, end + GAP);
                line.extend(highlighted(text, width - GAP, theme::PLAIN, highlights, start));
            }
            start += graphemes(text) + 1;
            end += width;
            pad(&mut line, end);
        }

        let messages = row.messages().map(|messages| format::count(messages as u64)).unwrap_or_default();
        let age = now.saturating_sub(if self.shows_created { row.created() } else { row.last_active() });
        // Showing seconds would need a redraw each second.
        let age = if age < 60 { "now".into() } else { text::age(age as u64) };
        line.push_span(Span::styled(numbers(&messages, &age, self.shows_created), theme::FAINT));
        line
    }
}

fn numbers(messages: &str, age: &str, shows_created: bool) -> String {
    let age_width = if shows_created { " CREATED".len() } else { 6 };
    format!("{messages:>6}{age:>age_width$}")
}

fn badge(state: State) -> (&'static str, Style) {
    match state {
        State::Badge(badge @ Badge::Error) => (badge.glyph(), theme::bad()),
        State::Badge(badge @ Badge::Done) => (badge.glyph(), theme::good()),
        State::Badge(badge) if badge.needs_you() => (badge.glyph(), theme::warning()),
        State::Badge(badge) => (badge.glyph(), theme::accent()),
        State::Idle => ("○", theme::PLAIN),
        State::Closed => ("", theme::FAINT),
    }
}

fn matching_line(found: &Match, indent: usize, width: usize) -> Line<'static> {
    let Excerpt { before, phrase, after } = Excerpt::new(found, width.saturating_sub(indent));
    Line::from(vec![
        Span::styled(" ".repeat(indent) + &before, theme::FAINT),
        Span::styled(phrase, theme::matched()),
        Span::styled(after, theme::FAINT),
    ])
}

/// The text with the query's letters highlighted. `start` is where it begins within the row's searched text.
fn highlighted(
    text: &str,
    width: usize,
    style: Style,
    highlights: &[u32],
    start: usize,
) -> Vec<Span<'static>> {
    let text = Span::raw(fit(text, width));
    let mut spans: Vec<Span> = Vec::new();
    for (index, grapheme) in (start as u32..).zip(text.styled_graphemes(style)) {
        let style = if highlights.contains(&index) { theme::matched() } else { style };
        match spans.last_mut().filter(|span| span.style == style) {
            Some(span) => span.content.to_mut().push_str(grapheme.symbol),
            None => spans.push(Span::styled(grapheme.symbol.to_owned(), style)),
        }
    }
    spans
}

fn graphemes(text: &str) -> usize {
    Span::raw(text).styled_graphemes(Style::new()).count()
}

fn pad(line: &mut Line, width: usize) {
    line.push_span(" ".repeat(width.saturating_sub(line.width())));
}
