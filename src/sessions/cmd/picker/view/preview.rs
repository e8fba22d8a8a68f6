//! Where the preview goes, and the caption over it.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, Borders};
use unicode_width::UnicodeWidthStr;

use crate::sessions::cmd::picker::list::List;
use crate::sessions::cmd::picker::model::Model;
use crate::sessions::cmd::picker::row::Row;
use crate::sessions::core::accounts;
use crate::sessions::ui::{paths, theme};
use crate::text::{fit, short_path};

/// From this width on, the preview is beside the rows instead of below them.
const SIDE_BY_SIDE_WIDTH: u16 = 160;
/// With fewer lines than this for both, the rows get them all.
const MIN_BODY_HEIGHT: u16 = 12;

/// Draws the preview in part of `body` if there is one to show. Returns the area that is left for the rows.
pub fn draw(frame: &mut Frame, body: Rect, model: &mut Model) -> Rect {
    let Some(row) = model.list.selected() else { return body };
    if !model.shows_preview || body.height < MIN_BODY_HEIGHT {
        return body;
    }
    let [rows_area, area] = if body.width >= SIDE_BY_SIDE_WIDTH {
        split_across(frame, body)
    } else {
        split_down(body, &model.list)
    };
    let width = usize::from(area.width);
    let mut text = vec![caption(row, width)];
    // The previous row's preview stays until this one's has been read, which spares a blank frame at each move.
    if let Some((source, content)) = &model.preview {
        text.extend(content.window(source, width, usize::from(area.height) - 1, &mut model.preview_scroll));
    }
    frame.render_widget(Text::from(text), area);
    rows_area
}

fn split_across(frame: &mut Frame, body: Rect) -> [Rect; 2] {
    let [left, right] = Layout::horizontal([Constraint::Percentage(48), Constraint::Fill(1)]).areas(body);
    let divider = Block::new().borders(Borders::LEFT).border_style(theme::FAINT);
    frame.render_widget(divider, right.inner(Margin::new(1, 0)));
    [left, Rect { x: right.x + 3, width: right.width - 3, ..right }]
}

/// The height of the rows follows the filter and not the matches, so that nothing jumps while the user types.
fn split_down(body: Rect, list: &List) -> [Rect; 2] {
    let lines_per_row = if list.query().is_empty() { 1 } else { 2 };
    let wanted = (1 + list.totals().rows * lines_per_row).clamp(4, usize::from(body.height.div_ceil(2)));
    Layout::vertical([Constraint::Length(wanted as u16), Constraint::Fill(1)]).areas(body)
}

fn caption(row: &Row, width: usize) -> Line<'static> {
    let session = &row.session;
    let mut facts = vec![session.state.name().to_owned()];
    facts.extend(session.location());
    facts.extend(session.is_remote.then(|| "remote".into()));
    facts.extend(row.is_finished_run().then(|| "headless".into()));
    facts.extend(accounts::of(&session.transcript).and_then(|account| account.name.clone()));
    facts.push(session.short_id().into());
    let room = width.saturating_sub(facts.join(" · ").width() + "── · ──".width() + 2);
    facts.extend(row.cwd().map(|cwd| paths::fit(&short_path(cwd), room)));
    let text = fit(&format!(" {} ", facts.join(" · ")), width.saturating_sub(2));
    let rule = "─".repeat(width.saturating_sub(text.width() + 2));
    vec![Span::styled("──", theme::FAINT), Span::raw(text), Span::styled(rule, theme::FAINT)].into()
}
