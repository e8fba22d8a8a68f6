//! The heat map of days and the chart of hours.

use jiff::ToSpan;
use jiff::civil::Date;
use ratatui::text::{Line, Span};

use super::report::ActivityReport;
use crate::sessions::ui::{format, theme};

const SHADES: [&str; 5] = ["·", "░", "▒", "▓", "█"];
const EIGHTHS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
const CHART_ROWS: u64 = 4;

/// Each column is a week, and each row a day of the week.
pub fn heat_map(report: &ActivityReport, width: usize) -> Vec<Line<'static>> {
    let today = report.period.today;
    let monday = |date: Date| date.saturating_sub(i64::from(date.weekday().to_monday_zero_offset()).days());
    let most_weeks = (width.saturating_sub(4) / 2).clamp(1, 53) as i64;
    let earliest = monday(today).saturating_sub((most_weeks - 1).weeks());
    let first =
        report.period.first.or(report.days.keys().next().copied()).unwrap_or(today).clamp(earliest, today);
    let weeks: Vec<Date> = monday(first).series(1.week()).take_while(|week| *week <= today).collect();
    let mut counts: Vec<u64> = report.days.range(first..).map(|(_, group)| group.counts.messages()).collect();
    counts.sort_unstable();
    let busiest = counts.last().copied().unwrap_or(0);
    // By quartile, so that one long day does not wash out the rest.
    let shade = |count| SHADES[(counts.partition_point(|other| *other <= count) * 4).div_ceil(counts.len())];

    let mut months = String::new();
    for (column, week) in weeks.iter().enumerate() {
        if (week.day() <= 7 || (column == 0 && (week.day() <= 21 || weeks.len() == 1)))
            && months.len() <= column * 2
        {
            months = format!("{months:<0$}{1} ", column * 2, week.strftime("%b"));
        }
    }
    let mut lines = vec![
        Line::from(vec![
            Span::styled("Messages by day", theme::STRONG),
            Span::styled(format!("  {} up to {}", SHADES.concat(), format::count(busiest)), theme::FAINT),
        ]),
        Line::styled(format!("    {months}"), theme::FAINT),
    ];
    for (offset, name) in (0i64..).zip(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]) {
        let cell = |week: &Date| {
            let date = week.saturating_add(offset.days());
            match report.days.get(&date).map_or(0, |group| group.counts.messages()) {
                _ if date < first || date > today => Span::raw("  "),
                0 => Span::styled(format!("{} ", SHADES[0]), theme::FAINT),
                count => Span::styled(shade(count).repeat(2), theme::good()),
            }
        };
        lines.push(
            [Span::styled(format!("{name} "), theme::FAINT)]
                .into_iter()
                .chain(weeks.iter().map(cell))
                .collect(),
        );
    }
    lines
}

pub fn hour_chart(hours: &[u64; 24], width: usize) -> Vec<Line<'static>> {
    let cell = (width / 24).clamp(1, 4);
    let busiest = hours.iter().copied().max().unwrap_or(0).max(1);
    let mut lines = vec![Line::from(vec![
        Span::styled("Messages by hour", theme::STRONG),
        Span::styled(format!("  up to {}", format::count(busiest)), theme::FAINT),
    ])];
    for row in (0..CHART_ROWS).rev() {
        let eighths = |count: &u64| (count * CHART_ROWS * 8).div_ceil(busiest).saturating_sub(row * 8).min(8);
        let bars: String = hours.iter().map(|count| EIGHTHS[eighths(count) as usize].repeat(cell)).collect();
        lines.push(Line::styled(bars, theme::accent()));
    }
    let labels: String = (0..24).step_by(3).map(|hour| format!("{hour:<0$}", cell * 3)).collect();
    lines.push(Line::styled(labels, theme::FAINT));
    lines
}
