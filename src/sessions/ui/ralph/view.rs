//! A project's loop as a page or as JSON.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use ratatui::text::{Line, Span};
use serde::Deserialize;
use serde_json::{Value, json};

use super::report;
use crate::agent::claude::history::short_model_name;
use crate::sessions::core::ralph::{Checklist, ChecklistItem, LoopStatus, Round, StoredLoop, WorkTree};
use crate::sessions::core::session::short_id;
use crate::sessions::ui::page::{Monitor, Page};
use crate::sessions::ui::parts::{Preset, Shown, ViewPart};
use crate::sessions::ui::table::{Column, table};
use crate::sessions::ui::{format, lines, paths, theme};
use crate::text::short_path;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LoopPart {
    Rounds,
    Checklist,
    /// The ticked boxes too
    Ticked,
    Tokens,
    Ids,
}

impl ViewPart for LoopPart {
    fn key_and_preset(self) -> (char, Preset) {
        match self {
            LoopPart::Rounds => ('r', Preset::Normal),
            LoopPart::Checklist => ('c', Preset::Normal),
            LoopPart::Ticked => ('x', Preset::Verbose),
            LoopPart::Tokens => ('t', Preset::Verbose),
            LoopPart::Ids => ('i', Preset::Debug),
        }
    }
}

pub struct LoopView {
    tree: WorkTree,
    stored: StoredLoop,
    /// `None` before the first loop, and if the state names a file that may not be read.
    file: Option<PathBuf>,
    /// `None` while the file cannot be read.
    checklist: Option<Checklist>,
}

impl LoopView {
    pub fn new(tree: WorkTree) -> LoopView {
        LoopView { tree, stored: StoredLoop::default(), file: None, checklist: None }
    }

    fn header(&self, with_tokens: bool, width: usize) -> Vec<Line<'static>> {
        let state = &self.stored.state;
        let mut header = lines::wrap(&report::headline(state), report::status(state.status).1.bold(), width);
        let mut bar = Vec::new();
        if let Some(progress) = self.checklist.as_ref().map(Checklist::progress).filter(|it| it.total > 0) {
            let gauge = lines::gauge(progress.done, progress.total, (width / 4).clamp(1, 20));
            let share = format!(" {} {}%  ", report::boxes(progress), progress.done * 100 / progress.total);
            bar.extend([Span::styled(gauge, theme::good()), Span::raw(share)]);
        }
        let room = width.saturating_sub(bar.iter().map(Span::width).sum());
        bar.push(Span::raw(paths::fit(&state.file.to_string_lossy(), room)));
        header.push(lines::clipped(bar, width));
        let mut facts = report::totals(state);
        let model = state.rounds.iter().map(|round| &round.model).rfind(|model| !model.is_empty());
        facts.extend(model.map(|model| short_model_name(model)));
        if with_tokens {
            facts.extend(format::token_kinds(&state.spend().tokens));
        }
        [header, lines::facts(facts, width)].concat()
    }

    /// Those of the latest round that the headline does not give already.
    fn problems(&self, width: usize) -> Vec<Line<'static>> {
        let state = &self.stored.state;
        let mut problems = state
            .rounds
            .last()
            .map(|round| report::problems(round, self.refused_calls()))
            .unwrap_or_default();
        problems.retain(|problem| state.reason.as_ref().is_none_or(|reason| !reason.contains(problem)));
        problems.iter().flat_map(|problem| lines::wrap(problem, theme::bad(), width)).collect()
    }

    fn refused_calls(&self) -> &[String] {
        self.stored.record.as_ref().map_or(&[], |record| &record.refused_calls)
    }

    fn items(&self) -> &[ChecklistItem] {
        self.checklist.as_ref().map_or(&[], |checklist| &checklist.items)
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
        let session_id = if with_ids { round.session_id.as_deref().unwrap_or_default() } else { "" };
        vec![
            Span::raw(round.number.to_string()),
            Span::styled(outcome, style),
            Span::raw(report::boxes(round.progress)),
            Span::raw(format::duration(report::seconds(round))),
            Span::raw(format::count(round.tokens.total())),
            Span::raw(format::cost(&round.spend())),
            Span::styled(report::calls(&round.tools), theme::FAINT),
            Span::raw(short_id(session_id).to_owned()),
        ]
    };
    table(&columns, rounds.iter().rev().map(row).collect(), width)
}

fn checkbox(item: &ChecklistItem, width: usize) -> Line<'static> {
    let (mark, style) = if item.done { ('x', theme::FAINT) } else { (' ', theme::PLAIN) };
    lines::clipped([Span::styled(format!("{}[{mark}] {}", "  ".repeat(item.depth), item.text), style)], width)
}

impl Monitor for LoopView {
    type Part = LoopPart;

    fn refresh(&mut self) -> Result<()> {
        self.stored = self.tree.load()?;
        self.file = match self.stored.state.status {
            LoopStatus::NotStarted => None,
            _ => self.tree.checklist_of(&self.stored).ok(),
        };
        self.checklist = self.file.as_ref().and_then(|file| Checklist::read(file).ok());
        Ok(())
    }

    fn watched(&self) -> Vec<PathBuf> {
        self.tree.stored_files().into_iter().chain(self.file.clone()).collect()
    }

    fn page(&self, shown: &Shown<LoopPart>, width: usize) -> Page {
        let state = &self.stored.state;
        if state.status == LoopStatus::NotStarted {
            let title = format!("No Ralph loop in {}", short_path(&self.tree.root));
            let advice = "Write a checklist with `claude-sessions ralph init`, then run `claude-sessions ralph start`.";
            return Page::waiting(&title, advice, width);
        }
        let mut sections = vec![self.problems(width)];
        if shown.has(LoopPart::Rounds) && !state.rounds.is_empty() {
            sections.push(rounds(&state.rounds, shown.has(LoopPart::Ids), width));
        }
        if shown.has(LoopPart::Checklist) {
            let items = self.items().iter().filter(|item| !item.done || shown.has(LoopPart::Ticked));
            sections.push(items.map(|item| checkbox(item, width)).collect());
        }
        sections.retain(|section| !section.is_empty());
        let mut header = self.header(shown.has(LoopPart::Tokens), width);
        if !sections.is_empty() {
            header.push(lines::rule(width));
        }
        Page::new(header, sections.join(&Line::default()))
    }

    fn json(&self, _: &Shown<LoopPart>) -> Value {
        let state = &self.stored.state;
        json!({
            "project": self.tree.root.to_string_lossy(),
            "status": state.status,
            "reason": state.reason,
            "file": self.file.as_ref().map(|file| file.to_string_lossy()),
            "last_round": state.last_round,
            "progress": self.checklist.as_ref().map(Checklist::progress),
            "checklist": self.items(),
            "rounds": state.rounds,
            "refused_calls": self.refused_calls(),
            "totals": state.spend(),
        })
    }

    fn redraw_after(&self) -> Option<Duration> {
        (self.stored.state.status == LoopStatus::Running).then_some(Duration::from_secs(1))
    }

    fn needs_refresh(&self) -> bool {
        self.tree.has_crashed(&self.stored)
    }
}
