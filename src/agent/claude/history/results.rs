//! Tool results and errors without the parts that are meant for the model alone.

use super::field::Field;
use super::role::inside_tag;
use super::tool::describe_json;

/// How a result starts if it only confirms what its call says already.
const CONFIRMATIONS: [&str; 5] = [
    "File created successfully",
    "Updated task #",
    "Todos have been modified successfully",
    "Launching skill:",
    "(Bash completed with no output)",
];

/// How a result starts, and what to say in its place.
const SHORT_FORMS: [(&str, &str); 9] = [
    ("The user doesn't want to proceed", "Refused by the user"),
    ("The user doesn't want to take this action", "Refused by the user"),
    ("File does not exist.", "File does not exist"),
    ("Async agent launched", "Started in the background"),
    ("Command running in background", "Started in the background"),
    ("Monitor started", "Started in the background"),
    ("User has approved your plan", "Plan approved"),
    ("User has approved exiting plan mode", "Plan approved"),
    ("Entered plan mode", "Entered plan mode"),
];

/// What a person would want to read of a tool's result. Empty if that is nothing.
pub fn brief_result(tool: &str, text: &str, failed: bool) -> String {
    let text = without_element(text, "system-reminder");
    let text = without_element(&text, "usage");
    let text =
        if text.contains("<tool_use_error>") { inside_tag(&text, "tool_use_error") } else { &text }.trim();
    if let Some((_, short)) = SHORT_FORMS.iter().find(|(start, _)| text.starts_with(start)) {
        return match text.split_once("the user said:") {
            Some((_, comment)) => {
                format!("{short}: {}", comment.trim().split("\n\n").next().unwrap_or_default())
            }
            None => (*short).into(),
        };
    }
    let is_edit_confirmation = text.starts_with("The file ") && text.contains(" has been updated");
    if !failed && (is_edit_confirmation || CONFIRMATIONS.iter().any(|start| text.starts_with(start))) {
        return String::new();
    }
    match tool {
        "Read" if !failed && text.starts_with(|letter: char| letter.is_ascii_digit()) => {
            match text.lines().count() {
                1 => "1 line".into(),
                lines => format!("{lines} lines"),
            }
        }
        "TaskCreate" => text.split(" successfully").next().unwrap_or(text).into(),
        "AskUserQuestion" => {
            let answers = text.split_once(": ").map_or(text, |(_, answers)| answers);
            answers.split(" You can now continue").next().unwrap_or(answers).into()
        }
        "Agent" | "Task" => text.split("agentId: ").next().unwrap_or(text).trim().into(),
        // What a command prints is shown as it is, even if that is JSON.
        "Bash" => text.strip_prefix("<persisted-output>").unwrap_or(text).trim().into(),
        _ => serde_json::from_str(text).map_or_else(|_| text.into(), describe_json),
    }
}

/// An API error with the message from its JSON body in place of that body.
pub fn brief_error(text: &str) -> String {
    let with_message = || {
        let (status, body) = text.split_at(text.find('{')?);
        let body: Field = serde_json::Deserializer::from_str(body).into_iter().next()?.ok()?;
        let message: String = body.member("error").member("message").get()?;
        Some(format!("{status}{message}"))
    };
    with_message().unwrap_or_else(|| text.into())
}

/// A prompt without the tags that Claude Code puts around what was pasted.
pub fn brief_prompt(text: &str) -> String {
    without_spans(&without_spans(text, "<pasted_content", ">"), "</pasted_content", ">")
}

fn without_element(text: &str, tag: &str) -> String {
    without_spans(text, &format!("<{tag}>"), &format!("</{tag}>"))
}

/// Removes each `opening`, and what follows it up to and including `closing`.
fn without_spans(text: &str, opening: &str, closing: &str) -> String {
    let mut pieces = text.split(opening);
    let first = pieces.next();
    let rests = pieces.map(|piece| piece.split_once(closing).map_or(piece, |(_, rest)| rest));
    first.into_iter().chain(rests).collect()
}
