//! What `claude -p --output-format stream-json` prints.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use super::history::{
    ConversationEvent, EDITING_TOOLS, EventKind, Field, LineType, ParsedLine, Stats, Tokens, describe_input,
};

/// Claude Code would wait ten minutes for a background shell. This is time enough for it to start another turn.
const EXIT_TIMEOUT_WITH_SHELLS: Duration = Duration::from_secs(1);
/// This is time enough for it to run its last hooks.
const EXIT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct PrintStream {
    pub session_id: Option<String>,
    pub model: String,
    stats: Stats,
    /// The ids of the calls that edit a file, less those that failed.
    edits: HashSet<Option<String>>,
    /// The background tasks that are running, by id, and whether each is a model at work.
    background: HashMap<String, bool>,
    /// The last `result` line, which has the totals. There is one for each turn, and a background task that ends
    /// starts another turn.
    result: Option<String>,
    is_in_turn: bool,
    /// The calls that lacked permission, by id.
    refusals: Vec<(String, Refusal)>,
}

pub struct Refusal {
    pub tool: String,
    /// Its command, file or other main input.
    pub input: String,
}

pub enum PrintResult {
    Answer(String),
    OverBudget,
    Error(String),
}

impl PrintStream {
    /// Takes in a line, and returns what Claude said or did in it.
    pub fn add(&mut self, line: &str) -> Vec<ConversationEvent> {
        let Ok(record) = serde_json::from_str::<ParsedLine>(line) else { return Vec::new() };
        match record.kind {
            LineType::System => self.add_system(&record.subtype.text(), field(line)),
            LineType::Assistant => self.stats.add(&record),
            LineType::Other if field(line).member("type").text() == "result" => self.add_result(line),
            _ => {}
        }
        let mut events = record.events();
        for event in &events {
            if event.tool.as_deref().is_some_and(|tool| EDITING_TOOLS.contains(&tool)) {
                self.edits.insert(event.tool_use_id.clone());
            } else if event.failed {
                self.edits.remove(&event.tool_use_id);
            }
        }
        events.retain(|event| matches!(event.kind, EventKind::Tool | EventKind::Reply));
        events
    }

    fn add_system(&mut self, subtype: &str, line: Field) {
        match subtype {
            "init" => {
                self.session_id = line.member("session_id").get();
                self.model = line.member("model").text().into();
                self.is_in_turn = true;
            }
            "task_started" => {
                let kind = line.member("task_type").text();
                let is_shell = kind.contains("bash") || kind.contains("monitor");
                self.background.insert(line.member("task_id").text().into(), !is_shell);
            }
            "task_notification" => _ = self.background.remove(&*line.member("task_id").text()),
            _ => {}
        }
    }

    fn add_result(&mut self, line: &str) {
        self.result = Some(line.into());
        self.is_in_turn = false;
        for denial in field(line).member("permission_denials").get::<Vec<Field>>().unwrap_or_default() {
            let id = denial.member("tool_use_id").text();
            if !self.refusals.iter().any(|(known, _)| *known == id) {
                let tool = denial.member("tool_name").text().into();
                self.refusals
                    .push((id.into(), Refusal { tool, input: describe_input(denial.member("tool_input")) }));
            }
        }
    }

    /// Once Claude has given its last message and no subagent is at work, how long it may take to exit by itself.
    pub fn exit_timeout(&self) -> Option<Duration> {
        if self.result.is_none() || self.is_in_turn || self.background.values().any(|is_model| *is_model) {
            None
        } else if self.background.is_empty() {
            Some(EXIT_TIMEOUT)
        } else {
            Some(EXIT_TIMEOUT_WITH_SHELLS)
        }
    }

    pub fn edited_files(&self) -> bool {
        !self.edits.is_empty()
    }

    /// How often each tool was called.
    pub fn tools(&self) -> &BTreeMap<String, u64> {
        self.stats.messages.tools()
    }

    pub fn refusals(&self) -> impl Iterator<Item = &Refusal> {
        self.refusals.iter().map(|(_, refusal)| refusal)
    }

    /// The tokens and dollars so far. Until Claude Code gives its own totals, they are those of the messages at list
    /// prices.
    pub fn usage(&self) -> (Tokens, Option<f64>) {
        let listed = self.stats.spend_with([]);
        let result = self.result.as_deref().map(field).unwrap_or_default();
        let tokens = reported_tokens(result).unwrap_or(listed.tokens);
        (tokens, result.member("total_cost_usd").get().or(listed.dollars()))
    }

    /// How the last turn ended. `None` if none has.
    pub fn result(&self) -> Option<PrintResult> {
        let result = self.result.as_deref().map(field)?;
        let subtype = result.member("subtype").text();
        let message = result.member("result").text();
        Some(if subtype == "error_max_budget_usd" {
            PrintResult::OverBudget
        } else if result.member("is_error").is_true() {
            // An API error has this flag too, although its subtype is `success`.
            let errors = result.member("errors").get::<Vec<String>>().unwrap_or_default().join("; ");
            let reason = [&*message, &errors, &subtype].into_iter().find(|text| !text.is_empty());
            PrintResult::Error(reason.unwrap_or_default().into())
        } else {
            PrintResult::Answer(message.into())
        })
    }
}

fn field(line: &str) -> Field<'_> {
    serde_json::from_str(line).unwrap_or_default()
}

/// `modelUsage` is complete, while `usage` leaves out subagents and the request that broke the budget.
fn reported_tokens(result: Field) -> Option<Tokens> {
    let models = result.member("modelUsage").get::<BTreeMap<String, Field>>();
    let Some(models) = models.filter(|models| !models.is_empty()) else {
        return result.member("usage").get();
    };
    let sum = |key| models.values().filter_map(|model| model.member(key).get::<u64>()).sum();
    Some(Tokens {
        input_tokens: sum("inputTokens"),
        output_tokens: sum("outputTokens"),
        cache_read_input_tokens: sum("cacheReadInputTokens"),
        cache_creation_input_tokens: sum("cacheCreationInputTokens"),
    })
}
