//! `monitor agents`: a session's subagents.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use ratatui::text::{Line, Span};
use serde::Deserialize;
use serde_json::{Value, json};

use super::common::{CommonArgs, SessionMonitor};
use super::follower::Follower;
use crate::agent::claude::history::{
    Spend, Stats, Subagent, SubagentStatus, Subagents, ranked, short_model_name,
};
use crate::ansi;
use crate::sessions::core::folders;
use crate::sessions::core::session::Session;
use crate::sessions::ui::format::{self, counted};
use crate::sessions::ui::page::{Monitor, Page};
use crate::sessions::ui::parts::{PartChoice, Preset, Shown, ViewPart};
use crate::sessions::ui::{events, lines, theme};

/// If its Claude cannot be found, a subagent that has been silent for this many seconds is taken to have died with it.
const ABANDONED_AFTER: i64 = 600;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    common: CommonArgs<AgentPart>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AgentPart {
    Finished,
    Tools,
    Activity,
    Tokens,
    Ids,
}

impl ViewPart for AgentPart {
    fn key_and_preset(self) -> (char, Preset) {
        match self {
            AgentPart::Finished => ('f', Preset::Minimal),
            AgentPart::Tools => ('c', Preset::Normal),
            AgentPart::Activity => ('a', Preset::Normal),
            AgentPart::Tokens => ('t', Preset::Verbose),
            AgentPart::Ids => ('i', Preset::Debug),
        }
    }
}

impl Arguments {
    pub fn run(self, configured: PartChoice<AgentPart>) -> Result<u8> {
        self.common.show::<AgentMonitor>(self.common.parts.over(configured), ())
    }
}

struct AgentMonitor {
    session: Session,
    subagents: Subagents,
}

struct AgentRow<'a> {
    agent: &'a Subagent,
    project: &'a Path,
    status: SubagentStatus,
    seconds: u64,
    spend: Spend,
}

impl AgentMonitor {
    /// Those still running first.
    fn rows(&self) -> Vec<AgentRow<'_>> {
        let now = Timestamp::now().as_second();
        let project = folders::checkout(&self.session.cwd);
        let row = |agent| {
            let status = self.status(agent, now);
            let seconds = match (status, agent.stats.started) {
                (SubagentStatus::Running, Some(started)) => (now - started).max(0) as u64,
                _ => agent.stats.seconds(),
            };
            AgentRow { agent, project, status, seconds, spend: agent.stats.spend_with([]) }
        };
        let mut rows: Vec<AgentRow> = self.subagents.list().into_iter().map(row).collect();
        rows.sort_by_key(|row| !row.is_running());
        rows
    }

    fn status(&self, agent: &Subagent, now: i64) -> SubagentStatus {
        let is_abandoned = match self.session.process {
            // It was left by an earlier run of this conversation.
            Some(process) => agent.modified < process.started as i64,
            None => now - agent.modified > ABANDONED_AFTER,
        };
        match agent.status() {
            SubagentStatus::Running if is_abandoned => SubagentStatus::Stopped,
            status => status,
        }
    }

    fn spend(&self) -> Spend {
        Stats::default().spend_with(self.subagents.list().into_iter().map(|agent| &agent.stats))
    }
}

impl AgentRow<'_> {
    fn is_running(&self) -> bool {
        self.status == SubagentStatus::Running
    }

    fn is_shown(&self, shown: &Shown<AgentPart>) -> bool {
        self.is_running() || shown.has(AgentPart::Finished)
    }

    fn activity(&self) -> Option<String> {
        let event = self.agent.latest.as_ref()?;
        let text = ansi::plain(event.text.trim());
        Some(event.tool.as_ref().map_or(text.clone(), |tool| format!("{tool} {text}")))
    }

    fn lines(&self, shown: &Shown<AgentPart>, width: usize) -> Vec<Line<'static>> {
        let AgentRow { agent, spend, .. } = self;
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
            short_model_name(agent.model()),
            format::duration(self.seconds),
            counted(spend.tokens.total(), "token"),
            format::cost(spend),
        ];
        if shown.has(AgentPart::Tokens) {
            facts.extend(format::token_kinds(&spend.tokens));
        }
        if shown.has(AgentPart::Tools) {
            let top = if shown.preset >= Preset::Verbose { usize::MAX } else { 3 };
            facts.extend(
                ranked(agent.stats.messages.tools())
                    .into_iter()
                    .take(top)
                    .map(|(tool, calls)| format!("{tool} {calls}")),
            );
        }
        if shown.has(AgentPart::Ids) {
            facts.push(agent.id.clone());
        }
        let room = width.saturating_sub(2);
        let mut details = lines::facts(facts, room);
        if let Some(event) = &agent.latest
            && shown.has(AgentPart::Activity)
        {
            let text = events::one_row(event, self.project, room.saturating_sub(2));
            details.push(Line::styled(format!("↳ {text}"), theme::FAINT));
        }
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

impl SessionMonitor for AgentMonitor {
    type Options = ();

    fn open(follower: &Follower, (): &()) -> Result<Option<Self>> {
        Ok(follower
            .session()
            .cloned()
            .map(|session| AgentMonitor { session, subagents: Subagents::default() }))
    }

    fn update_session(&mut self, session: &Session) {
        self.session = session.clone();
    }

    fn empty_json() -> Value {
        json!({ "session_id": null, "agents": [], "totals": Spend::default() })
    }
}

impl Monitor for AgentMonitor {
    type Part = AgentPart;

    fn refresh(&mut self) -> Result<()> {
        self.subagents.refresh(&self.session.transcript, |_, _| {});
        Ok(())
    }

    fn watched(&self) -> Vec<PathBuf> {
        self.subagents.folders(&self.session.transcript)
    }

    fn page(&self, shown: &Shown<AgentPart>, width: usize) -> Page {
        let rows = self.rows();
        if rows.is_empty() {
            let explanation = format!("They show here when session {} starts one.", self.session.short_id());
            return Page::waiting("No subagents yet", &explanation, width);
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
        let listed = rows.iter().filter(|row| row.is_shown(shown));
        Page::new(header, listed.flat_map(|row| row.lines(shown, width)).collect())
    }

    fn json(&self, shown: &Shown<AgentPart>) -> Value {
        json!({
            "session_id": self.session.id,
            "agents": self.rows().iter().filter(|row| row.is_shown(shown)).map(AgentRow::json).collect::<Value>(),
            "totals": self.spend(),
        })
    }

    fn redraw_after(&self) -> Option<Duration> {
        let now = Timestamp::now().as_second();
        let is_running = |agent: &&Subagent| self.status(agent, now) == SubagentStatus::Running;
        self.subagents.list().iter().any(is_running).then_some(Duration::from_secs(1))
    }

    fn needs_refresh(&self) -> bool {
        self.session.process.is_some_and(|process| !process.is_alive())
    }
}
