//! Draws the model: a heading, the search line, the rows, the preview and a line of keys.

mod help;
mod rows;

use std::ops::Range;
use std::path::Path;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, Borders, Paragraph};
use unicode_width::UnicodeWidthStr;

use super::list::{Filter, States};
use super::model::{Mode, Model, Notice};
use super::row::Row;
use crate::sessions::core::session::short_id;
use crate::sessions::ui::{lines, theme};
use crate::text::{fit, short_path};

/// From this width the preview is beside the rows, and below them otherwise.
const SIDE_BY_SIDE: u16 = 160;
/// A lower screen has no preview.
const LOWEST_WITH_PREVIEW: u16 = 12;

/// Returns the positions of the rows in view.
pub fn draw(frame: &mut Frame, model: &mut Model, now: i64) -> Range<usize> {
    let width = usize::from(frame.area().width);
    let footer = footer(model, width);
    let footer_height = Constraint::Length(footer.len() as u16);
    let heights = [Constraint::Length(1), Constraint::Length(1), Constraint::Fill(1), footer_height];
    let [heading_area, query_area, body, footer_area] = Layout::vertical(heights).areas(frame.area());
    if matches!(model.mode, Mode::Help) {
        frame.render_widget(help::page(frame.area()), frame.area());
        return 0..0;
    }
    frame.render_widget(heading(model, width), heading_area);
    draw_query(frame, query_area, model);
    frame.render_widget(Text::from(footer), footer_area);

    let has_preview =
        model.shows_preview && body.height >= LOWEST_WITH_PREVIEW && model.list.selected().is_some();
    let rows_area = if has_preview { draw_preview(frame, body, model) } else { body };
    model.page = rows_area.height.saturating_sub(1).max(1).into();
    let in_view = model.list.scroll_into(model.page);
    let text = match in_view.is_empty() {
        true => lines::wrap(&format!("\n{}", why_empty(model)), theme::PLAIN, width),
        false => rows::table(model, in_view.clone(), rows_area.width.into(), now),
    };
    frame.render_widget(Text::from(text), rows_area);
    in_view
}

fn heading(model: &Model, width: usize) -> Line<'static> {
    let (Filter { all_projects, archive, states }, order) = (model.list.filter(), model.list.order());
    let count = match (model.list.tally(), model.list.is_searching()) {
        ((shown, total), true) => format!("{shown}/{total}"),
        ((shown, _), false) => shown.to_string(),
    };
    let arrow = if order.is_reversed { " reversed" } else { "" };
    let more = if model.is_reading() { "+" } else { "" };
    let right = format!(" by {}{arrow} · {count}{more}", order.by.name());
    let narrowed = match states {
        States::Any => None,
        States::Live => Some("live"),
        States::Only(state) => Some(state.name()),
    };
    let tags: String =
        archive.then_some("archive").into_iter().chain(narrowed).map(|it| format!(" · {it}")).collect();
    let room = width.saturating_sub(right.width() + tags.width());
    let scope =
        if all_projects { "All projects".into() } else { path_within(model.list.project().root(), room) };
    let gap = " ".repeat(room.saturating_sub(scope.width()));
    let spans = [
        Span::styled(scope, theme::STRONG),
        Span::styled(tags + &gap, theme::warning().bold()),
        Span::styled(right, theme::FAINT),
    ];
    lines::clipped(spans, width)
}

/// A long path gives up its start, since its end says most.
fn path_within(path: &Path, width: usize) -> String {
    let whole = short_path(path);
    let ends = whole.match_indices('/').map(|(at, _)| format!("…{}", &whole[at..]));
    let candidates: Vec<String> = [whole.clone()].into_iter().chain(ends).collect();
    fit(candidates.iter().find(|it| it.width() <= width).or(candidates.last()).unwrap_or(&whole), width)
}

fn draw_query(frame: &mut Frame, area: Rect, model: &Model) {
    let [mark, field] = Layout::horizontal([Constraint::Length(2), Constraint::Fill(1)]).areas(area);
    frame.render_widget(Span::styled(">", theme::accent().bold()), mark);
    let scroll = model.query.visual_scroll(field.width.saturating_sub(1).into());
    let text = match model.query.value() {
        "" => Span::styled("type to search", theme::FAINT),
        query => Span::raw(query),
    };
    frame.render_widget(Paragraph::new(text).scroll((0, scroll as u16)), field);
    if matches!(model.mode, Mode::Browsing) {
        frame.set_cursor_position((
            field.x + model.query.visual_cursor().saturating_sub(scroll) as u16,
            field.y,
        ));
    }
}

/// Returns what is left for the rows.
fn draw_preview(frame: &mut Frame, body: Rect, model: &mut Model) -> Rect {
    let [rows_area, area] = if body.width >= SIDE_BY_SIDE {
        let [left, right] = Layout::horizontal([Constraint::Percentage(45), Constraint::Fill(1)]).areas(body);
        frame.render_widget(
            Block::new().borders(Borders::LEFT).border_style(theme::FAINT),
            right.inner(Margin::new(1, 0)),
        );
        [left, Rect { x: right.x + 3, width: right.width - 3, ..right }]
    } else {
        // The size follows the filter and not the search, so that nothing jumps while the user types.
        let wanted = (model.list.tally().1 + 1).clamp(4, usize::from(body.height / 2));
        Layout::vertical([Constraint::Length(wanted as u16), Constraint::Fill(1)]).areas(body)
    };
    let (width, height) = (usize::from(area.width), usize::from(area.height) - 1);
    let mut text: Vec<Line> = model.list.selected().map(|row| caption(row, width)).into_iter().collect();
    // The last row's preview stands until this one's is read, which spares a blank frame at each move.
    if let Some((_, content)) = &model.preview {
        let mut tail = content.tail(width, height + model.preview_scroll);
        model.preview_scroll = model.preview_scroll.min(tail.len().saturating_sub(height));
        tail.truncate(tail.len() - model.preview_scroll);
        text.extend(tail.drain(tail.len().saturating_sub(height)..));
    }
    frame.render_widget(Text::from(text), area);
    rows_area
}

fn caption(row: &Row, width: usize) -> Line<'static> {
    let mut facts = vec![row.state().name().to_owned()];
    facts.extend(row.live.as_ref().and_then(|live| live.location()));
    facts.extend(row.live.as_ref().filter(|live| live.is_remote).map(|_| "remote".into()));
    facts.push(short_id(&row.id).into());
    let room = width.saturating_sub(facts.join(" · ").width() + 8);
    facts.extend(row.cwd().map(|cwd| path_within(cwd, room)));
    let text = fit(&format!(" {} ", facts.join(" · ")), width.saturating_sub(2));
    let rule = "─".repeat(width.saturating_sub(text.width() + 2));
    vec![Span::styled("──", theme::FAINT), Span::raw(text), Span::styled(rule, theme::FAINT)].into()
}

fn why_empty(model: &Model) -> String {
    let filter = model.list.filter();
    let why = match filter {
        _ if model.is_reading() => return "Reading conversations…".into(),
        _ if model.list.tally().1 > 0 => "Nothing matches.",
        Filter { states: States::Live | States::Only(_), .. } => {
            "Nothing is in this state. ^T shows the next."
        }
        Filter { archive: true, .. } => "Nothing is archived. ^V goes back.",
        _ => "No conversations yet. ^O starts one.",
    };
    format!("{why}{}", if filter.all_projects { "" } else { " Tab shows all projects." })
}

fn footer(model: &Model, width: usize) -> Vec<Line<'static>> {
    let line = match (&model.mode, &model.notice) {
        (Mode::ConfirmingKill(live), _) => {
            let question = format!("” ({})? y/N", live.state.name());
            let title = fit(&live.title, width.saturating_sub(question.width() + 5));
            Line::styled(format!("End “{title}{question}"), theme::bad().bold())
        }
        (_, Some(Notice::Remark(text))) => Line::styled(fit(text, width), theme::good()),
        (_, Some(Notice::Failure(text))) => return lines::wrap(text, theme::bad(), width),
        _ => help::hints(&model.list, width),
    };
    vec![line]
}
