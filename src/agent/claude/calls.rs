//! What open tool calls ask of the user. The one behind a dialog holds its command, plan or question in full,
//! where the screen wraps it and cuts it off.

use std::path::Path;

use super::history::{self, Block, Field, describe_input};
use super::hook::PLAN_TOOL;
use super::open_calls::open_calls;
use super::screen::{Dialog, DialogKind, without_spaces};

/// Of a session's subagents, only this many of the latest are looked at.
const MOST_SUBAGENTS: usize = 32;

/// What a call would ask of the user. A call with several questions gives one of these for each.
#[derive(Clone, PartialEq)]
pub struct Request {
    pub kind: DialogKind,
    pub tool: String,
    /// The command, file, address, plan or question.
    pub text: String,
    /// The answers that a question offers.
    pub labels: Vec<String>,
    /// What each of those answers means.
    pub descriptions: Vec<String>,
}

/// The open requests of the main conversation, oldest first, and then those of its subagents.
pub fn open_requests(transcript: &Path) -> Vec<Request> {
    let mut subagents = history::subagent_transcripts(transcript);
    subagents.sort_by_cached_key(|path| path.metadata().and_then(|file| file.modified()).ok());
    let latest = subagents.iter().rev().take(MOST_SUBAGENTS).map(|path| path.as_path());
    [transcript].into_iter().chain(latest).flat_map(|path| open_calls(path, requests_of)).collect()
}

fn requests_of(call: &Block) -> Vec<Request> {
    let tool = call.name.text();
    let request = |kind, text: &str| Request {
        kind,
        tool: tool.to_string(),
        text: text.into(),
        labels: Vec::new(),
        descriptions: Vec::new(),
    };
    let list = |field: Field<'_>, key| -> Vec<String> {
        let items: Vec<Field> = field.get().unwrap_or_default();
        items.iter().map(|item| item.member(key).text().into()).collect()
    };
    match &*tool {
        "AskUserQuestion" => {
            let questions: Vec<Field> = call.input.member("questions").get().unwrap_or_default();
            let with_labels = |question: &Field| Request {
                labels: list(question.member("options"), "label"),
                descriptions: list(question.member("options"), "description"),
                ..request(DialogKind::Question, &question.member("question").text())
            };
            questions.iter().map(with_labels).collect()
        }
        PLAN_TOOL => vec![request(DialogKind::Plan, call.input.member("plan").text().trim_end())],
        _ => vec![request(DialogKind::Permission, &describe_input(call.input))],
    }
}

impl Request {
    /// The request that the dialog shows. `None` if it is not among these, or if it could be either of two.
    pub fn shown_in(dialog: &Dialog, requests: &[Self]) -> Option<Self> {
        let mut matches = requests.iter().filter(|it| it.is_shown_in(dialog));
        let first = matches.next()?;
        matches.all(|other| other == first).then(|| first.clone())
    }

    pub fn is_shown_in(&self, dialog: &Dialog) -> bool {
        if self.kind != dialog.kind {
            return false;
        }
        let lines: Vec<String> = dialog.subject().iter().map(|line| without_spaces(line)).collect();
        let (body, text) = (lines.concat(), without_spaces(&self.text));
        if self.kind == DialogKind::Plan {
            return true;
        } else if let Some((_, name)) = self.tool.strip_prefix("mcp__").and_then(|rest| rest.split_once("__"))
        {
            let letters = |text: &str| text.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
            return letters(&body).contains(&letters(name));
        }
        // Only whole lines count, so that `rm a` is not taken for the start of `rm a b`.
        let mut line_ends = vec![0];
        lines.iter().for_each(|line| line_ends.push(line_ends[line_ends.len() - 1] + line.len()));
        let is_run = |run: &str, start: usize| match &*self.tool {
            _ if start == 0 && dialog.is_cut && run.len() >= lines[0].len() + 16 && text.ends_with(run) => {
                true
            }
            "Bash" | "AskUserQuestion" => run == text,
            // A file is shown relative to the project.
            tool if history::EDITING_TOOLS.contains(&tool) => {
                let path = run.strip_prefix("Doyouwantto").map_or(run, file_in_question);
                let path = path.trim_start_matches("../").trim_start_matches("~/");
                !path.is_empty() && Path::new(&text).ends_with(path)
            }
            _ => !text.is_empty() && run.contains(&text),
        };
        line_ends
            .iter()
            .enumerate()
            .any(|(index, &start)| line_ends[index + 1..].iter().any(|&end| is_run(&body[start..end], start)))
    }
}

/// The file's name in the rest of `Do you want to create a.txt?`, which is all that a long change leaves in sight.
fn file_in_question(rest: &str) -> &str {
    let name = ["makethiseditto", "create", "overwrite"].iter().find_map(|verb| rest.strip_prefix(verb));
    name.and_then(|name| name.strip_suffix('?')).unwrap_or(rest)
}
