//! `monitor agents`: a session's subagents.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use ratatui::text::{Line, Span};
use serde::Deserialize;
use serde_json::{Value, json};

use super::options::{self, Shown};
use super::{Common, Follower, Monitor, Page, Preset};
use crate::agent::claude::history::{
    Spend, Stats, Subagent, SubagentStatus, Subagents, ranked, short_model_name,
};
use crate::sessions::ui::format::{self, counted};
use crate::sessions::ui::page::Toggle;
use crate::sessions::ui::{lines, theme};

/// With no sign of its Claude, a subagent that has been silent this many seconds has died with it.
const ABANDONED: i64 = 600;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common<Part>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Finished,
    Tools,
    Activity,
    Tokens,
    Ids,
}

impl options::Part for Part {
    fn key_and_preset(self) -> (char, Preset) {
        match self {
            Part::Finished => ('f', Preset::Minimal),
            Part::Tools => ('c', Preset::Normal),
            Part::Activity => ('a', Preset::Normal),
            Part::Tokens => ('t', Preset::Verbose),
            Part::Ids => ('i', Preset::Debug),
        }
    }
}

impl Args {
    pub fn run(self) -> Result<u8> {
        let shown = self.common.shown(|settings| settings.agents)?;
        self.common.show(AgentMonitor {
            follower: self.common.target.follow()?,
            shown,
            agents: Subagents::default(),
        })
    }
}

struct AgentMonitor {
    follower: Follower,
    shown: Shown<Part>,
    agents: Subagents,
}

struct Row<'a> {
    agent: &'a Subagent,
    status: SubagentStatus,
    seconds: u64,
    spend: Spend,
}

impl AgentMonitor {
    fn is_live(&self) -> bool {
        self.follower.subject().is_some_and(|subject| subject.pid.is_some())
    }

    /// Those still running first.
    fn rows(&self) -> Vec<Row<'_>> {
        let now = Timestamp::now().as_second();
        let row = |agent| {
            let (status, stats) = (Subagent::status(agent), &agent.stats);
            let (status, seconds) = match (status, stats.started) {
                (SubagentStatus::Running, Some(started)) if self.is_live() => {
                    (status, (now - started).max(0) as u64)
                }
                (SubagentStatus::Running, _) if now - agent.modified > ABANDONED => {
                    (SubagentStatus::Stopped, stats.seconds())
                }
                _ => (status, stats.seconds()),
            };
            Row { agent, status, seconds, spend: stats.spend_with([]) }
        };
        let mut rows: Vec<Row> = self.agents.list().into_iter().map(row).collect();
        rows.sort_by_key(|row| !row.is_running());
        rows
    }

    fn is_shown(&self, row: &Row) -> bool {
        row.is_running() || self.shown.has(Part::Finished)
    }

    fn spend(&self) -> Spend {
        Stats::default().spend_with(self.agents.list().into_iter().map(|agent| &agent.stats))
    }
}

impl Row<'_> {
    fn is_running(&self) -> bool {
        self.status == SubagentStatus::Running
    }

    fn activity(&self) -> Option<String> {
        let event = self.agent.latest.as_ref()?;
        let text = crate::ansi::plain(event.text.trim());
        Some(event.tool.as_ref().map_or(text.clone(), |tool| format!("{tool} {text}")))
    }

    fn lines(&self, shown: &Shown<Part>, width: usize) -> Vec<Line<'static>> {
        let Row { agent, spend, .. } = self;
        let (status, style) = match self.status {
            SubagentStatus::Running => ("◐ running", theme::accent()),
            SubagentStatus::Done => ("✓ done", theme::good()),
            SubagentStatus::Failed => ("✗ failed", theme::bad()),
            SubagentStatus::Stopped => ("■ stopped", theme::warning()),
        };
        let title = [
            Span::styled(format!("{status:10}"), style),
            Span::styled(agent.description().to_owned(), theme::STRONG),
        ];
        let mut facts = vec![
            agent.agent_type().into(),
            short_model_name(agent.model()).into(),
            format::duration(self.seconds),
            counted(spend.tokens.total(), "token"),
            format::cost(spend),
        ];
        if shown.has(Part::Tokens) {
            facts.extend(format::token_kinds(&spend.tokens));
        }
        if shown.has(Part::Tools) {
            let top = if shown.preset >= Preset::Verbose { usize::MAX } else { 3 };
            facts.extend(
                ranked(agent.stats.messages.tools())
                    .into_iter()
                    .take(top)
                    .map(|(tool, calls)| format!("{tool} {calls}")),
            );
        }
        if shown.has(Part::Ids) {
            facts.push(agent.id.clone());
        }
        let room = width.saturating_sub(2);
        let mut details = lines::facts(facts, room);
        let activity = self.activity().filter(|_| shown.has(Part::Activity));
        details.extend(
            activity.map(|text| lines::clipped([Span::styled(format!("↳ {text}"), theme::FAINT)], room)),
        );
        details.iter_mut().for_each(|line| line.spans.insert(0, Span::raw("  ")));
        [vec![lines::clipped(title, width)], details].concat()
    }

    fn json(&self) -> Value {
        json!({
            "id": self.agent.id,
            "description": self.agent.description(),
            "type": self.agent.agent_type(),
            "model": self.agent.model(),
            "status": self.status,
            "started": self.agent.stats.started,
            "duration_seconds": self.seconds,
            "totals": self.spend,
            "tools": self.agent.stats.messages.tools(),
            "activity": self.activity(),
        })
    }
}

impl Monitor for AgentMonitor {
    fn refresh(&mut self) -> Result<()> {
        if self.follower.refresh() {
            self.agents = Subagents::default();
        }
        if let Some(subject) = self.follower.subject() {
            self.agents.refresh(&subject.transcript, |_, _| {});
        }
        Ok(())
    }

    fn watched(&self) -> Vec<PathBuf> {
        let folders = self.follower.subject().map(|subject| self.agents.folders(&subject.transcript));
        [self.follower.watched(), folders.unwrap_or_default()].concat()
    }

    fn page(&self, width: usize) -> Page {
        let Some(subject) = self.follower.subject() else { return self.follower.waiting(width) };
        let rows = self.rows();
        if rows.is_empty() {
            return Page::waiting(
                "No subagents yet",
                &format!("They show here when session {} starts one.", subject.id),
                width,
            );
        }
        let spend = self.spend();
        let totals = [
            counted(rows.len() as u64, "subagent"),
            format!("{} running", rows.iter().filter(|row| row.is_running()).count()),
            counted(rows.iter().map(|row| row.agent.stats.tool_calls()).sum(), "tool call"),
            counted(spend.tokens.total(), "token"),
            format::cost(&spend),
        ];
        let header = [lines::facts(totals, width), vec![lines::rule(width)]].concat();
        let shown = rows.iter().filter(|row| self.is_shown(row));
        Page::new(header, shown.flat_map(|row| row.lines(&self.shown, width)).collect())
    }

    fn json(&self) -> Value {
        json!({
            "session_id": self.follower.subject().map(|subject| &subject.id),
            "agents": self.rows().iter().filter(|row| self.is_shown(row)).map(Row::json).collect::<Value>(),
            "totals": self.spend(),
        })
    }

    fn redraw_after(&self) -> Option<Duration> {
        let is_running = self.agents.list().iter().any(|agent| agent.status() == SubagentStatus::Running);
        (is_running && self.is_live()).then_some(Duration::from_secs(1))
    }

    fn toggles(&self) -> Vec<Toggle> {
        self.shown.toggles()
    }

    fn toggle(&mut self, key: char) {
        self.shown.toggle(key);
    }
}
