//! A project's loop as a page or as JSON.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use ratatui::text::{Line, Span};
use serde::Deserialize;
use serde_json::{Value, json};

use super::checklist::{Checklist, Item};
use super::report;
use super::state::{Project, Round, State, Status};
use crate::agent::claude::history::short_model_name;
use crate::sessions::core::session::short_id;
use crate::sessions::ui::page::{Monitor, Page};
use crate::sessions::ui::table::{Column, table};
use crate::sessions::ui::{format, lines, theme};
use crate::text::short_path;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Rounds,
    Checklist,
    /// The ticked boxes too
    Ticked,
    Tokens,
    Ids,
}

pub struct View {
    project: Project,
    state: State,
    /// `None` while the file cannot be read.
    checklist: Option<Checklist>,
}

impl View {
    pub fn new(project: Project) -> View {
        View { project, state: State::default(), checklist: None }
    }

    pub fn page_of(&self, has: impl Fn(Part) -> bool, width: usize) -> Page {
        if self.state.status == Status::NotStarted {
            let title = format!("No Ralph loop in {}", short_path(&self.project.0));
            let advice = "Write a checklist with `claude-sessions ralph init`, then run `claude-sessions ralph start`.";
            return Page::waiting(&title, advice, width);
        }
        // No file changes when the loop's process dies.
        let reloaded = self.state.has_crashed().then(|| self.project.load().ok()).flatten();
        let state = reloaded.as_ref().unwrap_or(&self.state);

        let mut sections = Vec::new();
        let trouble = state.rounds.last().map(report::trouble).unwrap_or_default();
        let unsaid =
            trouble.iter().filter(|text| state.reason.as_ref().is_none_or(|reason| !reason.contains(*text)));
        sections.push(unsaid.flat_map(|text| lines::wrap(text, theme::bad(), width)).collect());
        if has(Part::Rounds) && !state.rounds.is_empty() {
            sections.push(rounds(&state.rounds, has(Part::Ids), width));
        }
        if has(Part::Checklist) {
            let shown = self.items().iter().filter(|item| !item.done || has(Part::Ticked));
            sections.push(shown.map(|item| checkbox(item, width)).collect());
        }
        sections.retain(|section: &Vec<Line>| !section.is_empty());
        let mut header = self.header(state, has(Part::Tokens), width);
        header.extend((!sections.is_empty()).then(|| lines::rule(width)));
        Page::new(header, sections.join(&Line::default()))
    }

    fn header(&self, state: &State, with_tokens: bool, width: usize) -> Vec<Line<'static>> {
        let mut header = lines::wrap(&report::headline(state), report::status(state.status).1.bold(), width);
        let mut bar = Vec::new();
        if let Some(progress) = self.checklist.as_ref().map(Checklist::progress).filter(|it| it.total > 0) {
            let gauge = lines::gauge(progress.done, progress.total, (width / 4).clamp(1, 20));
            let share = format!(" {} {}%  ", report::boxes(progress), progress.done * 100 / progress.total);
            bar.extend([Span::styled(gauge, theme::good()), Span::raw(share)]);
        }
        bar.push(Span::raw(state.file.display().to_string()));
        header.push(lines::clipped(bar, width));
        let mut facts = report::totals(state);
        let model = state.rounds.iter().map(|round| &round.model).rfind(|model| !model.is_empty());
        facts.extend(model.map(|model| short_model_name(model).into()));
        if with_tokens {
            facts.extend(format::token_kinds(&state.spend().tokens));
        }
        [header, lines::facts(facts, width)].concat()
    }

    fn items(&self) -> &[Item] {
        self.checklist.as_ref().map_or(&[], |checklist| &checklist.items)
    }

    fn file(&self) -> Option<PathBuf> {
        (self.state.status != Status::NotStarted).then(|| self.project.0.join(&self.state.file))
    }
}

/// The newest first.
fn rounds(rounds: &[Round], with_ids: bool, width: usize) -> Vec<Line<'static>> {
    let columns = [
        Column::right("#"),
        Column::left("Result"),
        Column::right("Boxes").optional(4),
        Column::right("Time").optional(3),
        Column::right("Tokens").optional(2),
        Column::right("Cost"),
        Column::left("Tools").flexible().optional(1),
        Column::left("Session").optional(5),
    ];
    let row = |round: &Round| {
        let (outcome, style) = report::outcome(round);
        vec![
            Span::raw(round.number.to_string()),
            Span::styled(outcome, style),
            Span::raw(report::boxes(round.progress)),
            Span::raw(format::duration(report::seconds(round))),
            Span::raw(format::count(round.tokens.total())),
            Span::raw(format::cost(&round.spend())),
            Span::styled(report::calls(&round.tools), theme::FAINT),
            Span::raw(round.session_id.as_deref().filter(|_| with_ids).map_or("", short_id).to_owned()),
        ]
    };
    table(&columns, rounds.iter().rev().map(row).collect(), width)
}

fn checkbox(item: &Item, width: usize) -> Line<'static> {
    let (mark, style) = if item.done { ('x', theme::FAINT) } else { (' ', theme::PLAIN) };
    lines::clipped([Span::styled(format!("{}[{mark}] {}", "  ".repeat(item.depth), item.text), style)], width)
}

impl Monitor for View {
    fn refresh(&mut self) -> Result<()> {
        self.state = self.project.load()?;
        self.checklist = self.file().and_then(|file| Checklist::read(&file).ok());
        Ok(())
    }

    fn watched(&self) -> Vec<PathBuf> {
        self.file().into_iter().chain([self.project.store().path().into()]).collect()
    }

    fn page(&self, width: usize) -> Page {
        self.page_of(|part| matches!(part, Part::Rounds | Part::Checklist), width)
    }

    fn json(&self) -> Value {
        json!({
            "project": self.project.0.to_string_lossy(),
            "status": self.state.status,
            "reason": self.state.reason,
            "file": self.file().as_ref().map(|file| file.to_string_lossy()),
            "last_round": self.state.last_round,
            "progress": self.checklist.as_ref().map(Checklist::progress),
            "checklist": self.items(),
            "rounds": self.state.rounds,
            "totals": self.state.spend(),
        })
    }

    fn redraw_after(&self) -> Option<Duration> {
        (self.state.status == Status::Running).then_some(Duration::from_secs(1))
    }
}
