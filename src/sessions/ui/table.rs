//! A styled table. In a narrow pane it drops its optional columns, and then cuts its flexible ones.

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{paths, theme};
use crate::text::{fit, one_line};

const GAP: usize = 2;
/// Columns are dropped before a flexible one gets narrower than this.
const MIN_FLEXIBLE_WIDTH: usize = 20;

#[derive(Clone, Copy)]
pub struct Column {
    title: &'static str,
    is_right: bool,
    is_flexible: bool,
    is_path: bool,
    drop_order: Option<u8>,
}

impl Column {
    pub fn left(title: &'static str) -> Column {
        Column { title, is_right: false, is_flexible: false, is_path: false, drop_order: None }
    }

    pub fn right(title: &'static str) -> Column {
        Column { is_right: true, ..Column::left(title) }
    }

    /// Its text may be cut.
    pub fn flexible(self) -> Column {
        Column { is_flexible: true, ..self }
    }

    /// It holds paths, which may lose their start.
    pub fn path(self) -> Column {
        Column { is_path: true, ..self.flexible() }
    }

    /// It may be dropped, lowest `order` first.
    pub fn optional(self, order: u8) -> Column {
        Column { drop_order: Some(order), ..self }
    }
}

/// A line of titles, then a line for each row. A column with nothing in it is left out.
pub fn table(columns: &[Column], rows: Vec<Vec<Span<'static>>>, width: usize) -> Vec<Line<'static>> {
    let natural =
        |index: usize| rows.iter().map(|row| one_line(&row[index].content).width()).max().unwrap_or(0);
    let mut shown: Vec<(usize, usize)> = (0..columns.len()).map(|index| (index, natural(index))).collect();
    shown.retain(|(_, cells)| *cells > 0);
    shown.iter_mut().for_each(|(index, cells)| *cells = columns[*index].title.len().max(*cells));

    let needed = |shown: &[(usize, usize)], cap: usize| {
        let cells = shown
            .iter()
            .map(|&(index, cells)| if columns[index].is_flexible { cells.min(cap) } else { cells });
        cells.map(|cells| cells + GAP).sum::<usize>().saturating_sub(GAP)
    };
    while needed(&shown, MIN_FLEXIBLE_WIDTH) > width {
        let Some(order) = shown.iter().filter_map(|(index, _)| columns[*index].drop_order).min() else {
            break;
        };
        shown.retain(|(index, _)| columns[*index].drop_order != Some(order));
    }
    let cap = (1..=width).rev().find(|cap| needed(&shown, *cap) <= width).unwrap_or(1);

    let line = |row: &Vec<Span>| {
        let cell = |&(index, cells): &(usize, usize)| {
            let column = columns[index];
            let cells = if column.is_flexible { cells.min(cap) } else { cells };
            let shorten = if column.is_path { paths::fit } else { fit };
            let text = shorten(&row[index].content, cells);
            let padding = cells.saturating_sub(text.width());
            let (before, after) = if column.is_right { (padding, GAP) } else { (0, padding + GAP) };
            Span::styled(format!("{:before$}{text}{:after$}", "", ""), row[index].style)
        };
        shown.iter().map(cell).collect::<Line>()
    };
    let titles = columns.iter().map(|column| Span::styled(column.title, theme::STRONG)).collect();
    [&titles].into_iter().chain(&rows).map(line).collect()
}
