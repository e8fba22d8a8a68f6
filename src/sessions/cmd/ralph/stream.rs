//! What `claude -p --output-format stream-json` prints, summed up as a round.

use std::collections::HashSet;

use super::state::{Outcome, Round};
use crate::agent::claude::history::{Event, EventKind, Field, Kind, Record, Stats, Tokens};

const EDITING_TOOLS: [&str; 4] = ["Edit", "MultiEdit", "Write", "NotebookEdit"];

#[derive(Default)]
pub struct Stream {
    stats: Stats,
    session_id: Option<String>,
    model: String,
    /// The ids of the calls that edit a file, less those that failed.
    edits: HashSet<Option<String>>,
    /// A background subagent makes for several results. The last has the totals.
    result: Option<String>,
}

impl Stream {
    /// Takes in a line, and returns what Claude said or did in it.
    pub fn add(&mut self, line: &str) -> Vec<Event> {
        let Ok(record) = serde_json::from_str::<Record>(line) else { return Vec::new() };
        match record.kind {
            Kind::System if record.subtype.text() == "init" => {
                self.session_id = field(line).member("session_id").get();
                self.model = field(line).member("model").text().into();
            }
            Kind::Assistant => self.stats.add(&record),
            Kind::Other if field(line).member("type").text() == "result" => self.result = Some(line.into()),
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
        events.retain(|event| record.is_reply() && matches!(event.kind, EventKind::Tool | EventKind::Reply));
        events
    }

    pub fn edited_files(&self) -> bool {
        !self.edits.is_empty()
    }

    /// Until Claude Code gives its own totals, they are those of the messages so far, at list prices.
    pub fn tally(&self, round: &mut Round) {
        let (spend, result) = (self.stats.spend_with([]), self.result());
        round.session_id.clone_from(&self.session_id);
        round.model.clone_from(&self.model);
        round.tools.clone_from(self.stats.messages.tools());
        round.tokens = reported_tokens(result).unwrap_or(spend.tokens);
        round.cost_usd = result.member("total_cost_usd").get().or(spend.dollars());
        round.refused.clear();
        for denial in result.member("permission_denials").get::<Vec<Field>>().unwrap_or_default() {
            *round.refused.entry(denial.member("tool_name").text().into()).or_default() += 1;
        }
    }

    /// How the round ended, with its last message or its error.
    pub fn ending(&self) -> Option<(Outcome, String)> {
        let result = self.result.as_deref().map(field)?;
        let (subtype, message) = (result.member("subtype").text(), result.member("result").text());
        Some(if subtype == "error_max_budget_usd" {
            (Outcome::OverBudget, String::new())
        } else if result.member("is_error").is_true() {
            // Even with the subtype `success`, as after an API error.
            let errors = result.member("errors").get::<Vec<String>>().unwrap_or_default().join("; ");
            let told = [&*message, &errors, &subtype].into_iter().find(|text| !text.is_empty());
            (Outcome::Failed, told.unwrap_or_default().into())
        } else {
            (Outcome::Finished, message.into())
        })
    }

    fn result(&self) -> Field<'_> {
        self.result.as_deref().map(field).unwrap_or_default()
    }
}

fn field(line: &str) -> Field<'_> {
    serde_json::from_str(line).unwrap_or_default()
}

/// `modelUsage` is complete, while `usage` leaves out subagents and the request that broke the budget.
fn reported_tokens(result: Field) -> Option<Tokens> {
    let models = result.member("modelUsage").get::<std::collections::BTreeMap<String, Field>>();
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
