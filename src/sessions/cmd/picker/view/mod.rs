//! Draws the model: a heading, the search line, the rows, the preview and a footer.

mod footer;
mod help;
mod preview;
mod question;
mod rows;

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::Paragraph;
use tui_input::Input;
use unicode_width::UnicodeWidthStr;

use super::model::{Mode, Model};
use crate::sessions::ui::{lines, paths, theme};
use crate::text::{fit, one_line, short_path};

/// Returns the positions of the rows in view. `now` is in Unix seconds.
pub fn draw(frame: &mut Frame, model: &mut Model, now: i64) -> Range<usize> {
    if matches!(model.mode, Mode::Help) {
        frame.render_widget(help::page(frame.area()), frame.area());
        return 0..0;
    }
    let width = usize::from(frame.area().width);
    let footer = footer::lines(model, width);
    let footer_height = Constraint::Length(footer.len() as u16);
    let heights = [Constraint::Length(1), Constraint::Length(1), Constraint::Fill(1), footer_height];
    let [heading_area, query_area, body, footer_area] = Layout::vertical(heights).areas(frame.area());
    frame.render_widget(heading(model, width), heading_area);
    frame.render_widget(Text::from(footer), footer_area);
    if let Some(text) = model.mode.text() {
        draw_text_field(frame, footer_area, text);
    }
    if let Mode::Answering(answering) = &model.mode {
        preview::draw_dialog(frame, query_area.union(body), answering, &mut model.preview_scroll);
        // Its row is hidden, but must stay up to date, so that the footer can tell if the dialog has closed.
        return model.list.cursor()..model.list.len().min(model.list.cursor() + 1);
    }

    draw_query(frame, query_area, model);
    let rows_area = preview::draw(frame, body, model);
    // One line goes to the titles of the columns.
    let in_view = model.list.scroll_into(rows_area.height.saturating_sub(1).into());
    model.page = in_view.len().max(1);
    let text = if in_view.is_empty() {
        lines::wrap(&format!("\n{}", why_empty(model)), theme::PLAIN, width)
    } else {
        rows::table(&mut model.list, in_view.clone(), rows_area.width.into(), now)
    };
    frame.render_widget(Text::from(text), rows_area);
    in_view
}

fn heading(model: &Model, width: usize) -> Line<'static> {
    let list = &model.list;
    let total = list.totals().rows;
    let count = if list.query().is_empty() { total.to_string() } else { format!("{}/{total}", list.len()) };
    let reversed = if list.order().is_reversed { " reversed" } else { "" };
    let more = if model.is_loading() { "+" } else { "" };
    let right = format!(" by {}{reversed} · {count}{more}", list.order().by.name());

    let filter = list.filter();
    let tags = filter.archive.then(|| "archive".to_owned()).into_iter().chain(filter.states.describe());
    let elsewhere = match list.blocked_elsewhere() {
        0 => None,
        count => Some(format!("{count} blocked elsewhere (Tab)")),
    };
    let tags = fit(&tags.chain(elsewhere).map(|tag| format!(" · {tag}")).collect::<String>(), width / 2);
    let room = width.saturating_sub(right.width() + tags.width());
    let scope = if filter.all_projects {
        "All projects".into()
    } else {
        paths::fit(&short_path(list.project().root()), room)
    };
    let gap = " ".repeat(room.saturating_sub(scope.width()));
    let spans = [
        Span::styled(scope, theme::STRONG),
        Span::styled(tags + &gap, theme::warning().bold()),
        Span::styled(right, theme::FAINT),
    ];
    lines::clipped(spans, width)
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
        let column = model.query.visual_cursor().saturating_sub(scroll) as u16;
        frame.set_cursor_position((field.x + column, field.y));
    }
}

/// On the first line of the footer, which leaves that line empty for it.
fn draw_text_field(frame: &mut Frame, footer: Rect, input: &Input) {
    let width = usize::from(footer.width).saturating_sub(3);
    let typed = input.value().replace('\n', "↵");
    let (before, after) =
        typed.split_at(typed.char_indices().nth(input.cursor()).map_or(typed.len(), |(at, _)| at));
    let before = lines::last_cells(&one_line(before), width);
    let cursor = (footer.x + 2 + before.width() as u16, footer.y);
    let after = fit(after, width + 1 - before.width());
    frame.render_widget(
        Line::from(vec![Span::styled("❯ ", theme::accent().bold()), before.into(), after.into()]),
        footer,
    );
    frame.set_cursor_position(cursor);
}

fn why_empty(model: &Model) -> String {
    let filter = model.list.filter();
    if model.is_loading() {
        return if model.list.query().is_empty() { "Reading conversations…" } else { "Searching…" }.into();
    }
    let why = if model.list.totals().rows > 0 {
        "Nothing matches."
    } else if !filter.states.is_all() {
        "Nothing is in this state. ^T shows the next."
    } else if filter.archive {
        "Nothing is archived. ^V goes back."
    } else {
        "No conversations yet. ^O starts one."
    };
    format!("{why}{}", if filter.all_projects { "" } else { " Tab shows all projects." })
}
