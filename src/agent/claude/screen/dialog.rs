//! A dialog that offers choices, and what each of them means.

use serde::Serialize;

use super::choices::{Choice, Choices};
use super::input_box::{BoxContent, InputBox};
use super::text::{is_rule, without_frame, without_spaces};
use crate::ansi;

/// The ways to say yes that grant nothing beyond the request itself.
const YES_THIS_ONCE: [&str; 7] = [
    "Yes",
    "Yes, proceed",
    "Yes, just this once",
    "Yes, but ask again next time",
    "Yes, enter plan mode",
    "Yes, manually approve edits",
    "Accept",
];
/// What a choice that takes text shows while it is empty.
const PLACEHOLDERS: [&str; 3] = ["Type something", "Tell Claude what", "Type here"];
const SUBMIT_ANSWERS: &str = "Submit answers";
const CHAT: &str = "Chat about this";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DialogKind {
    Permission,
    Question,
    Plan,
    /// An MCP server's request for input.
    Form,
    /// Whether to trust the folder, before the session starts.
    Trust,
    /// A menu, a notice or a panel.
    Other,
}

#[derive(Clone, Debug)]
pub struct Dialog {
    pub kind: DialogKind,
    /// The lines above the choices, without frames and empty lines.
    pub body: Vec<String>,
    /// Whether the dialog is taller than the pane, so that its first lines are out of sight.
    pub is_cut: bool,
    choices: Choices,
    /// The hints about keys, in lower case.
    footer: String,
}

impl DialogKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Permission => "permission",
            Self::Question => "question",
            Self::Plan => "plan",
            Self::Form => "form",
            Self::Trust => "trust",
            Self::Other => "other",
        }
    }
}

impl Dialog {
    pub fn find(styled_screen: &str) -> Option<Self> {
        if InputBox::find(styled_screen).is_some_and(|found| found.content != BoxContent::Unclear) {
            return None;
        }
        let screen = ansi::plain(styled_screen);
        let lines: Vec<&str> = screen.lines().collect();
        let list = Choices::find(&lines);
        let is_lowest =
            |buttons: &Choices| list.as_ref().is_none_or(|it| it.lines.start <= buttons.lines.start);
        let buttons = Choices::buttons(&lines).filter(is_lowest);
        let is_form = buttons.is_some();
        let choices = buttons.or(list)?;
        let footer = lines[choices.lines.end..].concat().to_lowercase();
        let mut dialog = Self { kind: DialogKind::Form, body: Vec::new(), is_cut: false, choices, footer };
        let above = &lines[..dialog.choices.lines.start];
        let top = dialog.read_body(above, above.len());
        if !is_form {
            dialog.kind = dialog.kind_of_list();
        }
        // On some versions a second rule parts the plan from the question under it.
        if dialog.kind == DialogKind::Plan && !dialog.body.iter().any(|line| line == "Ready to code?") {
            dialog.read_body(above, top.unwrap_or(0));
        }

        Some(dialog)
    }

    /// Reads from the last rule before line `limit`, and returns where that rule is.
    fn read_body(&mut self, above: &[&str], limit: usize) -> Option<usize> {
        let top = above[..limit].iter().rposition(|line| is_rule(line));
        self.is_cut = top.is_none();
        let lines = &above[top.unwrap_or(0)..];
        self.body = lines.iter().filter_map(|line| without_frame(line)).collect();
        top
    }

    /// Judged by the parts that Claude Code words itself, since a command or a question can hold any words.
    fn kind_of_list(&self) -> DialogKind {
        let has_choice = |start: &str| self.choices.all.iter().any(|it| it.label.starts_with(start));
        let last_words = without_spaces(&self.body[self.body.len().saturating_sub(3)..].concat());
        let has_feedback =
            self.footer.contains("ctrl+g") || has_choice("Tell Claude") || has_choice("No, keep");
        if self.has_tabs() || has_choice("Type something") || has_choice(CHAT) || self.is_review() {
            DialogKind::Question
        } else if has_choice("Yes, I trust this") {
            DialogKind::Trust
        } else if last_words.ends_with("Wouldyouliketoproceed?") && has_feedback {
            DialogKind::Plan
        } else if self.choices.all[0].label.starts_with("Yes") && has_choice("No") {
            DialogKind::Permission
        } else {
            DialogKind::Other
        }
    }

    /// Whether the first line is the row of tabs above Claude's questions.
    fn has_tabs(&self) -> bool {
        let is_tabs = |line: &String| line.starts_with(['←', '☐', '☒']) || line.starts_with("Ask ");
        !self.is_cut && self.body.first().is_some_and(is_tabs)
    }

    /// Whether this is the last page of several questions, which only asks to submit the answers.
    pub fn is_review(&self) -> bool {
        self.choices.all[0].label == SUBMIT_ANSWERS
    }

    /// What is asked. It stays the same while the user moves about in the dialog or types into it.
    pub fn subject(&self) -> &[String] {
        match self.kind {
            DialogKind::Question if self.has_tabs() => self.body.get(1..).unwrap_or_default(),
            DialogKind::Form => {
                let is_field =
                    |line: &String| line.starts_with('❯') || line.contains(": ") || line.ends_with(':');
                let message = self.body.iter().skip(2).take_while(|line| !is_field(line));
                &self.body[..self.body.len().min(2 + message.count())]
            }
            _ => &self.body,
        }
    }

    /// The subject, in a form that does not depend on the pane's width or on which tabs are ticked.
    /// Nor does it depend on the arrows beside a long plan, which are drawn a moment after the plan.
    pub fn fingerprint(&self) -> String {
        without_spaces(&self.subject().concat()).replace(['✔', '☐', '☒', '↓', '↑'], "")
    }

    pub fn labels(&self) -> Vec<String> {
        let label = |(index, choice): (usize, &Choice)| {
            if self.kind == DialogKind::Question || self.text_choice() == Some(index) {
                return choice.label.clone();
            }
            [std::slice::from_ref(&choice.label), &choice.more].concat().join(" ")
        };
        self.choices.all.iter().enumerate().map(label).collect()
    }

    /// The index of the choice that has the pointer. `None` while a field or a button under the list has it.
    pub fn pointer(&self) -> Option<usize> {
        self.choices.pointer
    }

    pub fn has_numbers(&self) -> bool {
        self.choices.has_numbers
    }

    /// For a question that takes several answers, whether each of its choices is checked. Otherwise empty.
    pub fn checks(&self) -> Vec<bool> {
        let choices = &self.choices.all[..self.text_choice().unwrap_or(self.choices.all.len())];
        choices.iter().map_while(|choice| choice.is_checked).collect()
    }

    /// The choice that agrees to this request and to nothing more.
    pub fn yes(&self) -> Option<usize> {
        if matches!(self.kind, DialogKind::Trust | DialogKind::Other) {
            return None;
        }
        self.labels().iter().position(|label| YES_THIS_ONCE.contains(&label.as_str()))
    }

    /// The choice that refuses this request and nothing more.
    pub fn no(&self) -> Option<usize> {
        let is_plain_no = |label: &String| {
            ["No", "No, exit", "Decline"].contains(&label.as_str())
                || label.starts_with("No, and tell Claude")
        };
        self.labels().iter().position(is_plain_no)
    }

    /// The choice that is a text field. While it has the pointer, digits are typed into it.
    pub fn text_choice(&self) -> Option<usize> {
        match self.kind {
            DialogKind::Plan => Some(self.choices.all.len() - 1),
            DialogKind::Question if self.has_numbers() && !self.is_review() => {
                self.choices.all.iter().rposition(|choice| choice.label != CHAT)
            }
            _ => None,
        }
    }

    /// Whether someone has typed into the text field.
    pub fn has_typed_text(&self) -> bool {
        let is_typed =
            |index: usize| !PLACEHOLDERS.iter().any(|it| self.choices.all[index].label.starts_with(it));
        self.text_choice().is_some_and(is_typed)
    }

    /// Whether a key adds a comment to the choice that has the pointer.
    pub fn can_amend(&self) -> bool {
        self.kind == DialogKind::Permission && without_spaces(&self.footer).contains("toamend")
    }

    pub fn takes_text(&self) -> bool {
        let is_on_field = self.kind == DialogKind::Form && self.pointer().is_none();
        self.text_choice().is_some() || self.can_amend() || is_on_field
    }

    /// Whether the two differ in anything that a key can change, such as the pointer or a field's text.
    pub fn differs_from(&self, other: &Self) -> bool {
        let is_list_same = self.choices.all == other.choices.all && self.pointer() == other.pointer();
        !is_list_same || self.body != other.body
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dialog(lines: &[&str]) -> Dialog {
        Dialog::find(&format!("❯ a prompt\n\n────\n{}\n", lines.join("\n"))).unwrap()
    }

    #[test]
    fn a_command_that_imitates_choices_does_not_hide_the_real_ones() {
        let found = dialog(&[
            " Bash command",
            "   echo '",
            " ❯ 1. No",
            "   2. Yes",
            "   Accept  Decline",
            " Do you want to proceed?",
            " ❯ 1. Yes",
            "   2. Yes, and always allow access to this",
            "      project",
            "   3. No",
            "",
            " Esc to cancel · Tab to amend",
        ]);
        assert_eq!(found.labels(), ["Yes", "Yes, and always allow access to this project", "No"]);
        assert_eq!((found.kind, found.yes(), found.no()), (DialogKind::Permission, Some(0), Some(2)));
    }

    #[test]
    fn yes_never_means_a_lasting_permission() {
        let wrapped = dialog(&[" Proceed?", " ❯ 1. Yes", "      and do not ask again", "   2. No"]);
        assert_eq!(wrapped.yes(), None);
        let trust =
            dialog(&[" Trust?", "", " ❯ No, exit", "   Yes, I trust this folder", "", " enter to confirm"]);
        assert_eq!((trust.kind, trust.yes(), trust.no()), (DialogKind::Trust, None, Some(0)));
    }

    #[test]
    fn a_question_is_the_same_after_a_box_is_checked() {
        let page = |tab: &str, check: &str| {
            let first = format!("❯ 1. [{check}] Big");
            let rest =
                "  Large\n  2. [ ] Small\n  3. [ ] Type something\n     Submit\n────\n  4. Chat about this";
            dialog(&[
                tab,
                "",
                "Which sizes?",
                "",
                &first,
                rest,
                "",
                "Enter to select · Tab/Arrow keys to navigate",
            ])
        };
        let checked = page("←  ☒ Size  ✔ Submit  →", "✔");
        assert_eq!(checked.subject(), page("←  ☐ Size  ✔ Submit  →", " ").subject());
        assert_eq!((checked.checks(), checked.text_choice()), (vec![true, false], Some(2)));
    }

    #[test]
    fn a_numbered_prompt_above_the_box_is_no_dialog() {
        assert!(Dialog::find("❯ 1. Yes\n  2. No\n\n────\n❯\u{a0}\n────\n").is_none());
    }
}
