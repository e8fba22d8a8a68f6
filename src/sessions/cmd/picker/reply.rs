//! An answer to a dialog, or a prompt, while the user is putting it together.

use std::collections::BTreeSet;

use tui_input::Input;

use crate::agent::claude::screen::DialogKind;
use crate::sessions::core::drive::Question;
use crate::sessions::core::session::Session;

/// It keeps the dialog as it was shown. The answer names that dialog, and so cannot reach one that has replaced it.
#[derive(Debug)]
pub struct Answering {
    pub session: Session,
    pub question: Question,
    /// The number of the choice that the arrow keys have reached. At first there is none, so that a stray Enter
    /// approves nothing.
    pub pointer: Option<usize>,
    /// The numbers of the choices that are ticked, where the question takes several.
    pub ticked: BTreeSet<usize>,
    /// Set while the user types an answer.
    pub text: Option<Input>,
}

#[derive(Debug)]
pub struct Prompting {
    pub session: Session,
    pub text: Input,
}

impl Answering {
    /// To Claude's own questions, yes and no mean nothing.
    pub fn takes_yes_or_no(&self) -> bool {
        matches!(self.question.kind, DialogKind::Permission | DialogKind::Plan | DialogKind::Form)
    }

    /// While the user types, no choice but the text field is marked, since Enter would not pick it.
    pub fn marked_choice(&self) -> Option<usize> {
        if self.text.is_some() { self.question.text_choice } else { self.pointer }
    }

    /// The choices from the text field on are no answers that could be combined with others.
    pub fn can_tick(&self, number: usize) -> bool {
        self.question.takes_several && self.question.text_choice.is_none_or(|field| number < field)
    }
}
