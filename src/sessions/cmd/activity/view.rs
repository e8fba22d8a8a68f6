//! The report as lines: a headline, then tables and charts.

use std::collections::BTreeMap;

use ratatui::text::{Line, Span};

use super::charts::{heat_map, hour_chart};
use super::part::ActivityPart;
use super::report::{ActivityReport, Group, SessionTotals, costliest_first};
use crate::agent::claude::history::{self, Summary, short_model_name};
use crate::sessions::core::folders::folder_name;
use crate::sessions::core::session::{Session, short_id};
use crate::sessions::ui::parts::{Preset, Shown};
use crate::sessions::ui::table::{Column, table};
use crate::sessions::ui::{format, lines, paths, theme};
use crate::text::short_path;

/// From this width on, the sections stand in two columns.
const TWO_COLUMN_WIDTH: usize = 140;
const COLUMN_GAP: usize = 3;

type Lines = Vec<Line<'static>>;

pub fn headline(report: &ActivityReport, width: usize) -> Vec<Line<'static>> {
    let counts = &report.totals.counts;
    let title: String = match (report.period.days, report.days.keys().next()) {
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
    let title = Span::styled(title, theme::STRONG);
    let room = width.saturating_sub(title.width() + 2);
    let project = report.project.as_ref().map(|root| paths::fit(&short_path(root.as_ref()), room));
    let title =
        Line::from(vec![title, Span::styled(format!("  {}", project.unwrap_or_default()), theme::FAINT)]);
    [vec![title], lines::facts(facts, width)].concat()
}

pub fn body(report: &ActivityReport, shown: &Shown<ActivityPart>, width: usize) -> Lines {
    use ActivityPart::{Days, HeatMap, Hours, Models, Projects, Sessions};

    if report.days.is_empty() {
        let message = format!("No messages in this period under {}.", short_path(&history::projects_dir()));
        return lines::wrap(&message, theme::PLAIN, width);
    }
    let stack = |parts: &[ActivityPart], width: usize| -> Lines {
        let sections = Sections { report, shown, width };
        let drawn = parts.iter().filter(|part| shown.has(**part)).map(|part| sections.draw(*part));
        drawn
            .filter(|lines| !lines.is_empty())
            .flat_map(|lines| [vec![Line::default()], lines].concat())
            .collect()
    };
    let column = width.saturating_sub(COLUMN_GAP) / 2;
    let left = [Days, Projects, Models];
    let right = [Sessions, HeatMap, Hours];
    let has_any = |parts: &[ActivityPart]| parts.iter().any(|part| shown.has(*part));
    let mut body = if width >= TWO_COLUMN_WIDTH && has_any(&left) && has_any(&right) {
        lines::side_by_side(stack(&left, column), stack(&right, column), column + COLUMN_GAP)
    } else {
        stack(&[Days, Models, Projects, Sessions, HeatMap, Hours], width)
    };

    let mut notes = format!("Costs are at API list prices of {}.", history::prices_date());
    if let unpriced @ [_, ..] = &report.unpriced_models()[..] {
        notes += &format!(" They leave out what is unpriced: {}.", unpriced.join(", "));
    }
    body.push(Line::default());
    body.extend(lines::wrap(&notes, theme::FAINT, width));
    body
}

struct Sections<'a> {
    report: &'a ActivityReport,
    shown: &'a Shown<ActivityPart>,
    width: usize,
}

impl Sections<'_> {
    fn draw(&self, part: ActivityPart) -> Lines {
        match part {
            ActivityPart::Days => self.days(),
            ActivityPart::Models => self.models(),
            ActivityPart::Projects if self.report.project.is_none() => self.projects(),
            ActivityPart::Sessions => self.sessions(),
            ActivityPart::HeatMap => heat_map(self.report, self.width),
            ActivityPart::Hours => hour_chart(&self.report.hours, self.width),
            _ => Vec::new(),
        }
    }

    fn max_rows(&self) -> usize {
        match self.shown.preset {
            Preset::Minimal => 7,
            Preset::Normal => 10,
            Preset::Verbose => 50,
            Preset::Debug => usize::MAX,
        }
    }

    fn days(&self) -> Lines {
        let all = &self.report.days;
        let limit = if self.report.period.days.is_some() { usize::MAX } else { self.max_rows() };
        let rows =
            all.iter().rev().take(limit).map(|(date, group)| (date.strftime("%F %a").to_string(), group));
        let mut lines = self.groups(Column::left("Day").flexible(), rows);
        if all.len() > limit {
            let earlier = format::counted((all.len() - limit) as u64, "earlier day");
            lines.push(Line::styled(format!("and {earlier}: see --days N"), theme::FAINT));
        }
        lines
    }

    /// The spellings of one model share a row.
    fn models(&self) -> Lines {
        let mut models: BTreeMap<String, Group> = BTreeMap::new();
        for (name, group) in &self.report.models {
            models.entry(short_model_name(name)).or_default().merge(group);
        }
        let rows = costliest_first(&models, |group| group.counts).into_iter();
        self.groups(Column::left("Model").flexible(), rows.map(|(name, group)| (name.clone(), group)))
    }

    fn projects(&self) -> Lines {
        let all = costliest_first(&self.report.projects, |group| group.counts);
        let rows = all.iter().take(self.max_rows()).map(|(root, group)| (short_path(root.as_ref()), *group));
        let mut lines = self.groups(Column::left("Project").path(), rows);
        lines.extend(self.rest(all.len(), "project"));
        lines
    }

    fn sessions(&self) -> Lines {
        let columns = [
            Column::left("Session"),
            Column::left("Title").flexible(),
            Column::left("Project").flexible().optional(2),
            Column::right("Msgs").optional(3),
            Column::right("Tokens").optional(1),
            Column::right("Cost"),
        ];
        let row = |(id, totals): &(&String, &SessionTotals)| {
            let id = if self.shown.has(ActivityPart::Ids) { id } else { short_id(id) };
            let project = if self.report.project.is_none() { folder_name(&totals.project) } else { "" };
            vec![
                Span::styled(id.to_owned(), theme::FAINT),
                title(totals),
                Span::raw(project.to_owned()),
                Span::raw(format::count(totals.counts.messages())),
                Span::raw(format::count(totals.counts.spend.tokens.total())),
                Span::raw(format::cost(&totals.counts.spend)),
            ]
        };
        let all = costliest_first(&self.report.sessions, |totals| totals.counts);
        let mut lines = table(&columns, all.iter().take(self.max_rows()).map(row).collect(), self.width);
        lines.extend(self.rest(all.len(), "session"));
        lines
    }

    /// A line that says how many rows were left out.
    fn rest(&self, rows: usize, noun: &str) -> Option<Line<'static>> {
        let more = rows.checked_sub(self.max_rows()).filter(|more| *more > 0)?;
        let more = format::counted(more as u64, &format!("more {noun}"));
        let preset = if self.shown.preset < Preset::Verbose { "verbose" } else { "debug" };
        Some(Line::styled(format!("and {more}: see --preset {preset}"), theme::FAINT))
    }

    fn groups<'a>(&self, name: Column, rows: impl Iterator<Item = (String, &'a Group)>) -> Lines {
        let by_kind = self.shown.has(ActivityPart::Tokens);
        let mut columns = vec![
            name,
            Column::right("Sess").optional(3),
            Column::right("Msgs"),
            Column::right("Tools").optional(2),
        ];
        if by_kind {
            columns.extend([
                Column::right("In").optional(1),
                Column::right("Out").optional(4),
                Column::right("Cache r").optional(1),
                Column::right("Cache w").optional(1),
            ]);
        } else {
            columns.push(Column::right("Tokens").optional(4));
        }
        columns.push(Column::right("Cost"));
        let cells = |(name, group): (String, &Group)| {
            let counts = &group.counts;
            let tokens = &counts.spend.tokens;
            let mut numbers = vec![group.sessions.len() as u64, counts.messages(), counts.tool_calls];
            if by_kind {
                numbers.extend([
                    tokens.input_tokens,
                    tokens.output_tokens,
                    tokens.cache_read_input_tokens,
                    tokens.cache_creation_input_tokens,
                ]);
            } else {
                numbers.push(tokens.total());
            }
            let texts = [name].into_iter().chain(numbers.into_iter().map(format::count));
            texts.chain([format::cost(&counts.spend)]).map(Span::raw).collect()
        };
        table(&columns, rows.map(cells).collect(), self.width)
    }
}

/// Titles are not saved with the sums, so they are read for the rows that are shown.
fn title(totals: &SessionTotals) -> Span<'static> {
    match totals.transcript.as_ref().and_then(|path| Summary::read(path).ok()) {
        Some(summary) => Span::raw(Session::closed(summary).name_and_title()),
        None => {
            let day = totals.days.map(|(_, last)| last.to_string()).unwrap_or_default();
            Span::styled(format!("(deleted; last used {day})"), theme::FAINT)
        }
    }
}
