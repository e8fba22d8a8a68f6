//! Where the preview goes, and the caption over it.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, Borders};
use unicode_width::UnicodeWidthStr;

use super::question;
use crate::sessions::cmd::picker::list::{List, Totals};
use crate::sessions::cmd::picker::model::Model;
use crate::sessions::cmd::picker::reply::Answering;
use crate::sessions::core::accounts;
use crate::sessions::core::session::Session;
use crate::sessions::ui::{lines, paths, theme};
use crate::text::{fit, short_path};

/// From this width on, the preview is beside the rows instead of below them.
const SIDE_BY_SIDE_WIDTH: u16 = 160;
/// With fewer lines than this for both, the rows get them all.
const MIN_BODY_HEIGHT: u16 = 12;
/// A question is followed by its pane if this many lines are left, enough to show what led to it.
const MIN_PANE_HEIGHT: usize = 20;
/// The rows shrink to this many lines, titles included, to make room for a question's details.
const THREE_BLOCKED_ROWS: usize = 7;
/// They shrink to this many to make room for the request itself.
const ONE_BLOCKED_ROW: usize = 3;

/// Draws the preview in part of `body` if there is one to show. Returns the area that is left for the rows.
pub fn draw(frame: &mut Frame, body: Rect, model: &mut Model) -> Rect {
    let Some(row) = model.list.selected() else { return body };
    if !model.shows_preview || body.height < MIN_BODY_HEIGHT {
        return body;
    }
    let asked = if model.list.match_at(model.list.cursor()).is_none() { row.question.as_ref() } else { None };
    let cwd = &row.session.cwd;
    let [rows_area, area] = if body.width >= SIDE_BY_SIDE_WIDTH {
        split_across(frame, body)
    } else {
        let needed = asked.map(|asked| question::height(asked, cwd, body.width.into(), body.height.into()));
        split_down(body, &model.list, needed.unwrap_or_default())
    };
    let size @ (width, height) = (usize::from(area.width), usize::from(area.height) - 1);
    let mut text = vec![caption(&row.session, None, width)];
    if let Some(asked) = asked {
        text.extend(question::lines(asked, cwd, None, size, &mut model.preview_scroll));
        let spare = height.saturating_sub(text.len() + 1);
        if let Some((source, content)) = &model.preview
            && spare >= MIN_PANE_HEIGHT
        {
            text.extend([Line::default(), lines::rule(width)]);
            text.extend(content.window(source, width, spare, &mut 0));
        }
    } else if let Some((source, content)) = &model.preview {
        // This may still be the previous row's. Showing it until the next is read spares a blank frame at each move.
        text.extend(content.window(source, width, height, &mut model.preview_scroll));
    }
    frame.render_widget(Text::from(text), area);
    rows_area
}

/// The dialog that is being answered gets the room of the rows too.
pub fn draw_dialog(frame: &mut Frame, body: Rect, answering: &Answering, scroll: &mut isize) {
    let Answering { session, question, .. } = answering;
    let size @ (width, _) = (usize::from(body.width), usize::from(body.height).saturating_sub(1));
    let mut text = vec![caption(session, Some(session.label()), width)];
    text.extend(question::lines(question, &session.cwd, Some(answering), size, scroll));
    frame.render_widget(Text::from(text), body);
}

fn split_across(frame: &mut Frame, body: Rect) -> [Rect; 2] {
    let [left, right] = Layout::horizontal([Constraint::Percentage(48), Constraint::Fill(1)]).areas(body);
    let divider = Block::new().borders(Borders::LEFT).border_style(theme::FAINT);
    frame.render_widget(divider, right.inner(Margin::new(1, 0)));
    [left, Rect { x: right.x + 3, width: right.width - 3, ..right }]
}

/// The height of the rows follows the filter and not the matches, so that nothing jumps while the user types.
/// They give way, up to a point, if the preview needs more lines to show a whole question.
fn split_down(body: Rect, list: &List, needed: question::Height) -> [Rect; 2] {
    let Totals { rows, blocked, .. } = list.totals();
    let second_lines = if list.query().is_empty() { blocked } else { rows };
    let height = usize::from(body.height);
    // The caption takes a line too.
    let left_by = |lines: usize| height.saturating_sub(1 + lines);
    let mut wanted = (1 + rows + second_lines).clamp(4, height.div_ceil(2));
    wanted = wanted.min(left_by(needed.full).max(THREE_BLOCKED_ROWS));
    if left_by(needed.least) >= ONE_BLOCKED_ROW {
        wanted = wanted.min(left_by(needed.least));
    }
    Layout::vertical([Constraint::Length(wanted as u16), Constraint::Fill(1)]).areas(body)
}

fn caption(session: &Session, name: Option<&str>, width: usize) -> Line<'static> {
    let mut facts: Vec<String> = name.map(|name| fit(name, width / 3)).into_iter().collect();
    facts.push(session.state.name().into());
    facts.extend(session.location());
    facts.extend(session.is_remote.then(|| "remote".into()));
    facts.extend(accounts::of(&session.transcript).and_then(|account| account.name.clone()));
    facts.push(session.short_id().into());
    let room = width.saturating_sub(facts.join(" · ").width() + "── · ──".width() + 2);
    if !session.cwd.as_os_str().is_empty() {
        facts.push(paths::fit(&short_path(&session.cwd), room));
    }
    let text = fit(&format!(" {} ", facts.join(" · ")), width.saturating_sub(2));
    let rule = "─".repeat(width.saturating_sub(text.width() + 2));
    vec![Span::styled("──", theme::FAINT), Span::raw(text), Span::styled(rule, theme::FAINT)].into()
}
