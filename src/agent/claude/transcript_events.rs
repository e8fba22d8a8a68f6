//! The events that the lines of a transcript stand for. They are enough for a badge where no hook runs.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::crons::Cron;
use super::history::{Field, LineRole, LineType, ParsedLine};
use super::hook::PLAN_TOOL;
use crate::state::{Clock, Event, Millis, Moment, Prompt, Wakeup, WakeupKind};

pub const KINDS: [LineType; 5] =
    [LineType::User, LineType::Assistant, LineType::System, LineType::Attachment, LineType::QueueOperation];
/// A line that concerns a cron holds one of these.
pub const CRON_WORDS: [&str; 4] = ["humanSchedule", "CronDelete", CRON_LIST, CRON_FIRED];

pub const STOP_BLOCKED: &str = "Stop hook feedback";
pub const PROMPT_BLOCKED: &str = "UserPromptSubmit operation blocked by hook";
pub const DURING_TOOL: &str = "for tool use";
pub const COMPACTION_FAILED: &str = "Error during compaction";
pub const SKILL_FORKED: &str = "<forked-skill-launch>";
pub const SHELL_COMMAND: &str = "<bash-input>";
pub const TEAMMATE_MESSAGE: &str = "<teammate-message";
pub const TEAMMATE_IDLE: &str = r#"{"type":"idle_notification","from":""#;
/// The notices that say whether a failed turn will be tried again.
pub const RETRY_AT_RESET: [&str; 2] = ["set to continue automatically", "continues automatically"];
pub const RETRY_IN: &str = "retrying in ";
pub const NO_RETRY: [&str; 2] = ["Automatic continue", "Goal paused"];

pub const DELEGATED: [&str; 2] = ["async_launched", "teammate_spawned"];

const CRON_LIST: &str = "session_cron_carry";
const CRON_FIRED: &str = "scheduled_task_fire";
/// The ids of the wake-ups that the transcript gives no id.
const RETRY_ID: &str = "retry";
const LOOP_ID: &str = "loop";
/// How long a recurring cron lasts in the versions that do not say.
const DEFAULT_MAX_AGE: Millis = 7 * 24 * 60 * 60 * 1000;

/// What has to be remembered from one line to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Translator {
    /// A hook has told Claude to go on, and the summary of the Stop hooks is yet to come.
    is_stop_blocked: bool,
    /// The latest tool call was cut off while it ran, and not refused at its dialog.
    was_tool_stopped: bool,
    /// When the usage limit that was last met resets.
    limit_resets: Option<Millis>,
    /// The names of the teammates that have panes of their own. No hook of this process tells when they work.
    pane_teammates: Vec<String>,
}

impl Translator {
    /// `at` is the line's time.
    pub fn events(&mut self, line: &ParsedLine, at: Moment, now: Moment, clock: Clock) -> Vec<Event> {
        let turn = || line.prompt_id.get();
        match (line.kind, line.role()) {
            (LineType::QueueOperation, _) => queue_change(line).into_iter().collect(),
            (LineType::Attachment, _) => attachment(line.attachment, clock),
            (LineType::System, _) => self.system_line(line, at, clock),
            (_, LineRole::Reply) => self.reply(line),
            (_, LineRole::ApiError) => {
                self.limit_resets = line.quota_limits.member("resetsAt").get::<Millis>().map(|at| at * 1000);
                vec![Event::Failed {
                    turn: None,
                    error: line.error.get().unwrap_or_else(|| "unknown".into()),
                }]
            }
            (_, LineRole::ToolResult) => {
                self.was_tool_stopped = !line.tool_call_ended.json().is_empty();
                let outcome = tool_outcome(line.tool_use_result, at, now, clock);
                [Event::Worked { subagent: None }]
                    .into_iter()
                    .chain(outcome)
                    .chain(self.delegation(line.tool_use_result))
                    .collect()
            }
            (_, LineRole::Interrupt) => {
                let cancels_loop = self.was_tool_stopped || !line.message.text().contains(DURING_TOOL);
                vec![Event::Interrupted { turn: turn(), cancels_loop }]
            }
            (_, LineRole::Wakeup) if line.message.text().starts_with(STOP_BLOCKED) => {
                self.is_stop_blocked = true;
                vec![Event::Worked { subagent: None }]
            }
            // Claude Code's own reminders are filed like this too, and start no turn.
            (_, LineRole::Wakeup) if line.is_meta.is_true() && line.prompt_source.json().is_empty() => {
                Vec::new()
            }
            (_, role @ (LineRole::Prompt | LineRole::Wakeup | LineRole::AgentReport)) => {
                let text = line.message.text();
                let mut events = vec![Event::Prompted(Prompt { turn: turn(), digest: None })];
                if text.contains(TEAMMATE_MESSAGE) {
                    events.extend(teammate_events(&text));
                } else if role == LineRole::Prompt {
                    events.push(Event::Requested);
                }
                events
            }
            (_, LineRole::Command) if line.message.text().starts_with(SHELL_COMMAND) => {
                vec![Event::Requested]
            }
            (_, LineRole::CommandOutput) => command_output(&line.message.text()),
            _ => Vec::new(),
        }
    }

    fn reply(&self, line: &ParsedLine) -> Vec<Event> {
        let has_ended = matches!(&*line.message.stop_reason.text(), "end_turn" | "refusal");
        let mut events = vec![if has_ended { Event::Answered } else { Event::Worked { subagent: None } }];
        for call in line.message.tool_calls() {
            let tool = call.name.text().into_owned();
            match tool.as_str() {
                "CronDelete" => events.push(Event::Unscheduled { id: call.input.member("id").text().into() }),
                "SendMessage" => {
                    let teammate =
                        self.pane_teammates.iter().find(|name| **name == call.input.member("to").text());
                    events.extend(teammate.map(|name| Event::SubagentStarted { subagent: name.clone() }));
                }
                _ => {}
            }
            events.push(Event::Called { is_plan: tool == PLAN_TOOL, tool });
        }
        events
    }

    /// Whether the tool has started a subagent or a teammate that works on in the background.
    fn delegation(&mut self, result: Field) -> Vec<Event> {
        if !DELEGATED.iter().any(|status| result.json().contains(status)) {
            return Vec::new();
        }
        let started =
            |key: &str| result.member(key).get().map(|subagent| Event::SubagentStarted { subagent });
        match &*result.member("status").text() {
            "async_launched" => started("agentId").into_iter().collect(),
            "teammate_spawned" if result.member("tmux_pane_id").text() == "in-process" => {
                [Event::TeammateStarted].into_iter().chain(started("agentId")).collect()
            }
            "teammate_spawned" => {
                self.pane_teammates.extend(result.member("name").get::<String>());
                [Event::TeammateStarted].into_iter().chain(started("name")).collect()
            }
            _ => Vec::new(),
        }
    }

    fn system_line(&mut self, line: &ParsedLine, at: Moment, clock: Clock) -> Vec<Event> {
        let count = |field: Field| field.get::<usize>().unwrap_or(0);
        let event = match &*line.subtype.text() {
            "stop_hook_summary" if std::mem::take(&mut self.is_stop_blocked) => {
                Event::Worked { subagent: None }
            }
            "stop_hook_summary" => Event::Closed { subagents: None },
            "turn_duration" => {
                let pending = count(line.pending_background_agent_count) + count(line.pending_workflow_count);
                Event::Closed { subagents: (pending > 0).then_some(pending) }
            }
            "compact_boundary" if line.compact_metadata.member("trigger").text() == "manual" => {
                Event::CompactionEnded { error: None }
            }
            "local_command" if line.role() == LineRole::CommandOutput => {
                return command_output(&line.content.text());
            }
            "informational" => return self.notice(line, at, clock).into_iter().collect(),
            CRON_FIRED => Event::Fired {
                id: line.task_id.text().into(),
                is_self_paced: line.task_kind.text() == "loop",
            },
            _ => return Vec::new(),
        };
        vec![event]
    }

    fn notice(&self, line: &ParsedLine, at: Moment, clock: Clock) -> Option<Event> {
        let text = line.content.text();
        let retry = |at| {
            Event::Scheduled(Wakeup { id: RETRY_ID.into(), kind: WakeupKind::Retry, at, is_durable: false })
        };
        if text.starts_with(PROMPT_BLOCKED) {
            Some(Event::PromptRefused)
        } else if RETRY_AT_RESET.iter().any(|words| text.contains(words)) {
            Some(retry(self.limit_resets.map(|time| clock.moment(time))))
        } else if let Some((_, delay)) = text.split_once(RETRY_IN) {
            let minutes: Option<u64> = delay.split_once(" min").and_then(|(number, _)| number.parse().ok());
            Some(retry(Some(at + Duration::from_secs(minutes.unwrap_or(0).saturating_mul(60)))))
        } else if NO_RETRY.iter().any(|words| text.starts_with(words)) {
            Some(Event::Unscheduled { id: RETRY_ID.into() })
        } else {
            line.launched_agent_id.get().map(|subagent| Event::SubagentStarted { subagent })
        }
    }
}

fn tool_outcome(result: Field, at: Moment, now: Moment, clock: Clock) -> Option<Event> {
    // Most results are large and of no interest, so they are not decoded.
    let mentions = |word: &str| result.json().len() < 1_000 && result.json().contains(word);
    if mentions("\"humanSchedule\"") {
        let cron = result.get::<Cron>().filter(|cron| cron.id.is_some())?;
        let has_expired = at + Duration::from_millis(cron.max_age_ms.unwrap_or(DEFAULT_MAX_AGE)) < now;
        let wakeup = cron.wakeup(clock);
        (wakeup.kind != WakeupKind::Recurring || !has_expired).then_some(Event::Scheduled(wakeup))
    } else if mentions("\"scheduledFor\"") {
        Some(next_round(result, clock).map_or(Event::LoopStopped, Event::Scheduled))
    } else {
        None
    }
}

/// The next round of a self-paced loop. There is none once the model has stopped the loop.
fn next_round(wakeup: Field, clock: Clock) -> Option<Wakeup> {
    let time = wakeup.member("scheduledFor").get::<f64>().filter(|time| *time > 0.0)?;
    let at = Some(clock.moment(time as Millis));
    Some(Wakeup { id: LOOP_ID.into(), kind: WakeupKind::SelfPaced, at, is_durable: false })
}

/// The names of the teammates that say in this text that they have nothing more to do.
pub fn idle_teammates(text: &str) -> impl Iterator<Item = &str> {
    text.split(TEAMMATE_IDLE).skip(1).filter_map(|rest| rest.split('"').next())
}

fn command_output(text: &str) -> Vec<Event> {
    if text.contains(COMPACTION_FAILED) && text.contains("API Error") {
        vec![Event::CompactionEnded { error: Some("compaction_failed".into()) }]
    } else if text.contains(SKILL_FORKED) {
        // Its prompt has fired a hook, although the work is a subagent's and no turn follows.
        vec![Event::Answered, Event::Closed { subagents: Some(1) }]
    } else {
        vec![Event::CommandEnded]
    }
}

fn queue_change(line: &ParsedLine) -> Option<Event> {
    match &*line.operation.text() {
        "enqueue" => Some(Event::Queued(true)),
        // A `dequeue` comes a moment before its turn begins, so it changes nothing.
        "popAll" | "remove" => Some(Event::Queued(false)),
        _ => None,
    }
}

fn teammate_events(text: &str) -> Vec<Event> {
    idle_teammates(text).map(|name| Event::SubagentEnded { subagent: name.into() }).collect()
}

fn attachment(attachment: Field, clock: Clock) -> Vec<Event> {
    match &*attachment.member("type").text() {
        // A Stop hook that ends the turn only ends one that had finished.
        "hook_stopped_continuation" if attachment.member("hookEvent").text() != "Stop" => {
            vec![Event::Interrupted { turn: None, cancels_loop: false }]
        }
        // A prompt that was typed during the turn has been handed to the model.
        "queued_command" if attachment.member("commandMode").text() == "prompt" => {
            let text = attachment.member("prompt").text();
            if text.contains(TEAMMATE_MESSAGE) { teammate_events(&text) } else { vec![Event::Requested] }
        }
        CRON_LIST => {
            let crons = ["tasks", "otherArmed"].map(|list| attachment.member(list).get::<Vec<Cron>>());
            let wakeups = crons.iter().flatten().flatten().map(|cron| cron.wakeup(clock));
            let wakeups = wakeups.chain(next_round(attachment.member("wakeup"), clock));
            vec![Event::WakeupsListed(wakeups.filter(|wakeup| !wakeup.is_durable).collect())]
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_idle_teammate_of_a_queued_message_has_ended() {
        let message = |name| format!("{TEAMMATE_MESSAGE}>{TEAMMATE_IDLE}{name}\"}}</teammate-message>");
        let prompt = message("ann") + &message("bo");
        let json = json!({"type": "queued_command", "commandMode": "prompt", "prompt": prompt}).to_string();
        assert_eq!(
            attachment(serde_json::from_str(&json).unwrap(), Clock::default()),
            ["ann", "bo"].map(|name| Event::SubagentEnded { subagent: name.into() })
        );
    }
}
