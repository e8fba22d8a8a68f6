//! Tool calls in a few readable words.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::field::Field;

/// The inputs that say most about a call, best first.
const MAIN_INPUTS: [&str; 12] = [
    "command",
    "file_path",
    "notebook_path",
    "pattern",
    "url",
    "query",
    "subject",
    "description",
    "skill",
    "plan",
    "question",
    "path",
];

/// The tools that change files.
pub const EDITING_TOOLS: [&str; 4] = ["Edit", "MultiEdit", "Write", "NotebookEdit"];

/// Whether the main input of this tool is the path of a file.
pub fn takes_file(tool: &str) -> bool {
    tool == "Read" || EDITING_TOOLS.contains(&tool)
}

/// The main input of a call, such as its command or file. Failing that, all of its inputs as `name: value`.
pub fn describe_input(input: Field) -> String {
    let members: BTreeMap<Cow<str>, Field> = input.get().unwrap_or_default();
    if let Some(task) = members.get("taskId") {
        let change = match (members.get("status"), members.get("addBlockedBy")) {
            (Some(status), _) => status.text().replace('_', " "),
            (None, Some(blockers)) => format!("waits for {}", describe_json(*blockers)),
            (None, None) => members.get("subject").map(|subject| subject.text().into()).unwrap_or_default(),
        };
        return format!("#{} {change}", describe_json(*task));
    }
    let mut main = MAIN_INPUTS.iter().filter_map(|name| members.get(*name)).map(|value| value.text());
    if let Some(text) = main.find(|text| !text.is_empty()) {
        return text.into();
    }
    describe_json(members.get("questions").copied().unwrap_or(input))
}

/// A JSON value as plain words, such as `repo: shop · labels: bug, ui`.
pub(super) fn describe_json(value: Field) -> String {
    describe_to_depth(value, 3)
}

fn describe_to_depth(value: Field, depth: usize) -> String {
    let inner = |value| describe_to_depth(value, depth - 1);
    match value.json().as_bytes().first() {
        Some(b'"') => value.text().into(),
        Some(b'[' | b'{') if depth == 0 => "…".into(),
        Some(b'[') => {
            let items: Vec<Field> = value.get().unwrap_or_default();
            items.into_iter().map(inner).collect::<Vec<_>>().join(", ")
        }
        Some(b'{') => {
            let members: BTreeMap<Cow<str>, Field> = value.get().unwrap_or_default();
            // One of several questions, or an item of a to-do list.
            if let Some(text) =
                members.get("question").or(members.get("activeForm").and(members.get("content")))
            {
                return inner(*text);
            }
            let named = members.into_iter().map(|(name, value)| format!("{name}: {}", inner(value)));
            named.collect::<Vec<_>>().join(" · ")
        }
        _ => value.json().into(),
    }
}
