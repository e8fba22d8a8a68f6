//! Reduces a hook's payload, a status file or a transcript's line to what the badge reads of it, for a trace.
//! No text of a prompt, an answer or a tool call is kept, and no path.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Deserialize;
use serde_json::Value;

use super::transcript_events::{
    COMPACTION_FAILED, DELEGATED, DURING_TOOL, NO_RETRY, PROMPT_BLOCKED, RETRY_AT_RESET, RETRY_IN,
    SHELL_COMMAND, SKILL_FORKED, STOP_BLOCKED, TEAMMATE_IDLE, TEAMMATE_MESSAGE, idle_teammates,
};

/// These hold ids, times, counts and words of Claude Code's own, or objects that are reduced in turn.
const KEPT: &str = "agent_id attachment background_tasks commandMode compactMetadata durable error \
    hookEvent hook_event_name id input isApiErrorMessage isCompactSummary isMeta isSidechain kind launchedAgentId loop \
    maxAgeMs mcp_server_name message model nextFireAt next_fire_at notification_type operation origin \
    otherArmed parkedJobId pendingBackgroundAgentCount pendingWorkflowCount promptId promptSource prompt_id \
    promptedAt quotaLimits reason recurring resetsAt scheduledFor sessionId sessionSince session_crons session_id \
    source status statusUpdatedAt stop_reason subtype taskId taskKind tasks timestamp toolCallEnded toolUseResult \
    tool_name tool_response trigger type waitingFor wakeup humanSchedule";
/// Of these, only the phrases below are kept.
const TEXTS: [&str; 3] = ["content", "text", "prompt"];
/// These belong to whichever tool was called, and matter only for the tools that schedule or delegate.
const TOOL_VALUES: [&str; 3] = ["input", "toolUseResult", "tool_response"];
/// The model has made these up. Only whether two are the same matters.
const NAMES: [&str; 4] = ["name", "to", "id", "humanSchedule"];
const KEPT_OF_DELEGATIONS: &str = "agentId name status tmux_pane_id";
const KEPT_OF_SCHEDULES: &str = "durable humanSchedule id maxAgeMs nextFireAt recurring scheduledFor to";

const OPENINGS: [&str; 12] = [
    "<task-notification>",
    "<local-command-std",
    "<local-command-",
    "<command-name>",
    "<bash-std",
    "[Request interrupted",
    SHELL_COMMAND,
    STOP_BLOCKED,
    PROMPT_BLOCKED,
    NO_RETRY[0],
    NO_RETRY[1],
    "<system-reminder>",
];
const PHRASES: [&str; 9] = [
    DURING_TOOL,
    COMPACTION_FAILED,
    "API Error",
    SKILL_FORKED,
    TEAMMATE_MESSAGE,
    RETRY_AT_RESET[0],
    RETRY_AT_RESET[1],
    RETRY_IN,
    "</system-reminder>",
];

pub fn redact(json: &[u8]) -> Value {
    let text = String::from_utf8_lossy(json);
    let mut value = Value::deserialize(&mut serde_json::Deserializer::from_str(&text)).unwrap_or_default();
    reduce(&mut value);
    value
}

fn reduce(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(reduce),
        Value::Object(members) => {
            let is_tool_call = members.get("type").is_some_and(|kind| kind == "tool_use");
            members.retain(|key, value| (is_tool_call && key == "name") || reduce_member(key, value));
        }
        _ => {}
    }
}

/// Returns whether to keep it.
fn reduce_member(key: &str, value: &mut Value) -> bool {
    let is_among = |list: &str, key: &str| list.split(' ').any(|kept| kept == key);
    let is_word = |text: &str| text.len() <= 40 && text.split(' ').count() <= 2 && !text.contains('/');
    match value {
        Value::String(text) if TEXTS.contains(&key) => {
            *text = known_phrases(text, key == "prompt");
            true
        }
        Value::Object(members) if TOOL_VALUES.contains(&key) => {
            let is_delegation =
                members.get("status").is_some_and(|it| DELEGATED.iter().any(|status| it == status));
            let kept = if is_delegation { KEPT_OF_DELEGATIONS } else { KEPT_OF_SCHEDULES };
            members.retain(|key, value| is_among(kept, key) && value.to_string().len() <= 40);
            for (key, value) in members.iter_mut() {
                let is_id = |text: &str| key == "id" && text.bytes().all(|byte| byte.is_ascii_hexdigit());
                if let Value::String(text) = value
                    && NAMES.contains(&key.as_str())
                    && !is_id(text)
                {
                    *text = short_hash(text);
                }
            }
            !members.is_empty()
        }
        _ if TOOL_VALUES.contains(&key) => false,
        Value::String(text) => is_among(KEPT, key) && key != "message" && is_word(text),
        _ => {
            reduce(value);
            is_among(KEPT, key) || TEXTS.contains(&key)
        }
    }
}

/// A hook's prompt keeps a short hash, which tells a second prompt from a repeated one.
fn known_phrases(text: &str, keeps_hash: bool) -> String {
    let opening = OPENINGS.into_iter().find(|opening| text.trim_start().starts_with(opening));
    let stand_in = if keeps_hash { short_hash(text) } else { "…".into() };
    let phrases = PHRASES.into_iter().filter(|phrase| text.contains(phrase));
    let teammates: String =
        idle_teammates(text).map(|name| format!("{TEAMMATE_IDLE}{}\"", short_hash(name))).collect();
    [opening.unwrap_or_default(), &stand_in, &teammates, &phrases.collect::<String>()].concat()
}

fn short_hash(text: &str) -> String {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    format!("…{:x}", hasher.finish() as u8)
}
