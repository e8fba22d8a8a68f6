//! Tool calls and their results in a few readable words.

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

/// The main input of a call, such as its command or file. Failing that, all of its inputs as `name: value`.
pub fn describe_input(input: Field) -> String {
    let members: BTreeMap<String, Field> = input.get().unwrap_or_default();
    if let (Some(task), Some(status)) = (members.get("taskId"), members.get("status")) {
        return format!("#{} {}", describe_value(*task), status.text().replace('_', " "));
    }
    let mut main = MAIN_INPUTS.iter().filter_map(|name| members.get(*name)).map(|value| value.text());
    if let Some(text) = main.find(|text| !text.is_empty()) {
        return text.into();
    }
    if let Some(questions) = members.get("questions") {
        return describe_value(*questions);
    }
    describe_value_within(input, DEEPEST + 1)
}

/// How many levels of lists and objects are spelled out.
const DEEPEST: usize = 3;

fn describe_value(value: Field) -> String {
    describe_value_within(value, DEEPEST)
}

fn describe_value_within(value: Field, levels: usize) -> String {
    let inner = |value| describe_value_within(value, levels - 1);
    match value.json().as_bytes().first() {
        Some(b'"') => value.text().into(),
        Some(b'[' | b'{') if levels == 0 => "…".into(),
        Some(b'[') => {
            let items: Vec<Field> = value.get().unwrap_or_default();
            items.into_iter().map(inner).collect::<Vec<_>>().join(", ")
        }
        Some(b'{') => {
            let members: BTreeMap<String, Field> = value.get().unwrap_or_default();
            if let Some(question) = members.get("question") {
                return inner(*question);
            }
            let named = members.into_iter().map(|(name, value)| format!("{name}: {}", inner(value)));
            named.collect::<Vec<_>>().join(" · ")
        }
        _ => value.json().into(),
    }
}
