//! What a blocked session asks, as `ls`, the picker, events and scripts are told it.

use serde::Serialize;

use crate::agent::claude::screen::{DialogKind, last_panel};
use crate::text;
use crate::tmux::input::Screen;

const LONGEST_SUMMARY: usize = 200;
const LONGEST_LABEL: usize = 28;

/// All of its text comes from the model or from files, and can hold anything.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Question {
    /// Names this dialog, and no other that comes after it.
    pub id: String,
    pub kind: DialogKind,
    /// The tool that asks, or the MCP server behind a form.
    pub tool: Option<String>,
    /// The command, file, question or plan, in full. If the transcript does not have it, the words on the screen.
    pub text: String,
    /// The first is choice 1. Empty if no pane shows them.
    pub choices: Vec<String>,
    /// Whether it can be answered with text.
    pub takes_text: bool,
    /// Whether several choices can be picked together.
    pub takes_several: bool,
    /// What the dialog shows above its choices, such as the change to a file.
    #[serde(skip)]
    pub details: String,
    /// What Claude says about each choice of its own question.
    #[serde(skip)]
    pub descriptions: Vec<String>,
    /// The number of the choice that is a text field.
    #[serde(skip)]
    pub text_choice: Option<usize>,
}

impl Question {
    /// For something on the screen that has the keyboard and offers no choices that we can read.
    pub(super) fn of_panel(screen: &Screen) -> Self {
        Self::new(String::new(), DialogKind::Other, last_panel(&screen.styled))
    }

    pub(super) fn new(id: String, kind: DialogKind, text: String) -> Self {
        Self {
            id,
            kind,
            tool: None,
            text,
            choices: Vec::new(),
            takes_text: false,
            takes_several: false,
            details: String::new(),
            descriptions: Vec::new(),
            text_choice: None,
        }
    }

    /// One line, such as `Bash: rm -r build`.
    pub fn summary(&self) -> String {
        let label = match (self.kind, &self.tool) {
            (DialogKind::Permission, Some(tool)) => tool,
            (kind, _) => kind.name(),
        };
        text::one_line(&format!("{label}: {}", self.text.split_whitespace().collect::<Vec<_>>().join(" ")))
    }

    /// One line, such as `Bash: rm -r build [1. Yes | 2. No]`. A long text is cut, to leave room for the choices.
    pub fn summary_with_choices(&self) -> String {
        let summary = text::fit(&self.summary(), LONGEST_SUMMARY);
        let numbered = (1..).zip(&self.choices);
        let choices: Vec<String> = numbered
            .map(|(number, label)| format!("{number}. {}", text::fit(label, LONGEST_LABEL)))
            .collect();
        if choices.is_empty() { summary } else { format!("{summary} [{}]", choices.join(" | ")) }
    }
}

/// Each choice on a line of its own, after its number.
pub(super) fn numbered_choices(labels: &[String]) -> String {
    (1..).zip(labels).map(|(number, label)| format!("\n  {number}. {label}")).collect()
}
