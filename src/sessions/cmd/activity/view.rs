//! The report as lines: a headline, two charts and three tables.

use jiff::ToSpan;
use jiff::civil::Date;
use ratatui::text::{Line, Span};

use super::report::{Group, Report, costliest_first};
use crate::agent::claude::history::{self, short_model_name};
use crate::sessions::ui::table::{Column, table};
use crate::sessions::ui::{format, lines, theme};
use crate::text::short_path;

/// Without `--days`, the table of days stops here.
const RECENT_DAYS: usize = 14;
const SHADES: [&str; 5] = ["·", "░", "▒", "▓", "█"];
const EIGHTHS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
const CHART_ROWS: u64 = 4;

pub fn headline(report: &Report, width: usize) -> Vec<Line<'static>> {
    let counts = &report.totals.counts;
    let title = match (report.period.days, report.days.keys().next()) {
        (Some(1), _) => "Activity today".into(),
        (Some(days), _) => format!("Activity in the last {days} days"),
        (None, Some(first)) => format!("Activity since {first}"),
        (None, None) => "Activity".into(),
    };
    let facts = [
        format::counted(report.totals.sessions.len() as u64, "session"),
        format::counted(counts.messages(), "message"),
        format::counted(counts.tool_calls, "tool call"),
        format::counted(counts.spend.tokens.total(), "token"),
        format::cost(&counts.spend),
    ];
    [vec![Line::styled(title, theme::STRONG)], lines::facts(facts, width)].concat()
}

pub fn body(report: &Report, width: usize) -> Vec<Line<'static>> {
    if report.days.is_empty() {
        let message = format!("No messages in this period under {}.", short_path(&history::projects_dir()));
        return lines::wrap(&message, theme::PLAIN, width);
    }
    let shown = report.period.days.map_or(RECENT_DAYS, |_| usize::MAX);
    let days =
        report.days.iter().rev().take(shown).map(|(date, group)| (date.strftime("%F %a").to_string(), group));
    let models = costliest_first(&report.models)
        .into_iter()
        .map(|(name, group)| (short_model_name(name).into(), group));
    let projects =
        costliest_first(&report.projects).into_iter().map(|(path, group)| (path_end(path, width), group));
    let mut days = groups("Day", days, width);
    if report.days.len() > shown {
        let earlier = format::counted((report.days.len() - shown) as u64, "earlier day");
        days.push(Line::styled(format!("and {earlier}: see --days N"), theme::FAINT));
    }
    let mut notes = format!("Costs are at API list prices of {}.", history::prices_date());
    if let unpriced @ [_, ..] = &report.unpriced_models()[..] {
        notes += &format!(" They leave out what is unpriced: {}.", unpriced.join(", "));
    }
    let sections = [
        heat_map(report, width),
        hour_chart(&report.hours, width),
        days,
        groups("Model", models, width),
        groups("Project", projects, width),
        lines::wrap(&notes, theme::FAINT, width),
    ];
    sections.into_iter().flat_map(|section| [vec![Line::default()], section].concat()).collect()
}

/// The end of a path tells projects apart, so a long one loses its start.
fn path_end(path: &str, width: usize) -> String {
    let mut path = short_path(path.as_ref());
    while path.chars().count() > width.saturating_sub(60).max(20) {
        let Some((_, rest)) = path.trim_start_matches("…/").split_once('/') else { break };
        path = format!("…/{rest}");
    }
    path
}

fn groups<'a>(
    title: &'static str,
    rows: impl Iterator<Item = (String, &'a Group)>,
    width: usize,
) -> Vec<Line<'static>> {
    let columns = [
        Column::left(title).flexible(),
        Column::right("Sess").optional(3),
        Column::right("Msgs"),
        Column::right("Tools").optional(2),
        Column::right("In").optional(1),
        Column::right("Out").optional(4),
        Column::right("Cache r").optional(1),
        Column::right("Cache w").optional(1),
        Column::right("Cost"),
    ];
    let cells = |(name, group): (String, &Group)| {
        let (counts, tokens) = (&group.counts, &group.counts.spend.tokens);
        let numbers = [
            group.sessions.len() as u64,
            counts.messages(),
            counts.tool_calls,
            tokens.input_tokens,
            tokens.output_tokens,
            tokens.cache_read_input_tokens,
            tokens.cache_creation_input_tokens,
        ];
        let texts = [name].into_iter().chain(numbers.map(format::count)).chain([format::cost(&counts.spend)]);
        texts.map(Span::raw).collect()
    };
    table(&columns, rows.map(cells).collect(), width)
}

/// A column a week, a row a weekday.
fn heat_map(report: &Report, width: usize) -> Vec<Line<'static>> {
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

fn hour_chart(hours: &[u64; 24], width: usize) -> Vec<Line<'static>> {
    let cell = (width / 24).clamp(1, 2);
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
