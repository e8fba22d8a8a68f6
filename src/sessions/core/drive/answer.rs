//! Answering a dialog: from what the user said to the choice that means it.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::deadline::Deadline;
use super::dialog_keys::{DialogKeys, REPLACED};
use super::dialog_text::enter_text;
use super::keyboard::{HeldSignals, Keyboard};
use super::open_dialog::OpenDialog;
use super::progress::read_status_file;
use super::question::numbered_choices;
use crate::agent::claude::prompt::Prompt;
use crate::agent::claude::screen::{Dialog, DialogKind};
use crate::sessions::core::live;
use crate::sessions::core::session::Session;
use crate::tmux::input::Screen;

const START_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// Agrees this once. It never picks a choice that grants something lasting.
    Yes,
    No,
    /// By their numbers, from 1. Only some questions take several.
    Choices(Vec<usize>),
    /// The answer to a question, a form's field, or what Claude should do in place of what it asked for.
    Text(String),
}

impl Answer {
    /// Reads `yes`, `no`, `2` and `1,3`. Anything else is text.
    pub fn parse(words: &str) -> Self {
        match words.trim().to_lowercase().as_str() {
            "yes" | "y" => Self::Yes,
            "no" | "n" => Self::No,
            list => {
                let numbers: Result<Vec<usize>, _> =
                    list.split(',').map(|number| number.trim().parse()).collect();
                numbers.map_or_else(|_| Self::Text(words.into()), Self::Choices)
            }
        }
    }
}

/// Answers the dialog that has this id, or else the one that is open now. It returns once Claude has taken the
/// answer, and fails if another dialog has taken that one's place.
pub fn answer(session: &Session, id: Option<&str>, answer: &Answer) -> Result<()> {
    let deadline = Deadline::default();
    let find = || OpenDialog::find(session, deadline);
    // Found before waiting for the keyboard, since whoever has it may be answering the same dialog.
    let id = match id {
        Some(id) => id.to_owned(),
        None => find()?.with_context(|| format!("{:?} has no open dialog", session.label()))?.id,
    };
    let keyboard = Keyboard::take(session, deadline)?;
    let open = find()?.with_context(|| format!("{:?} has no open dialog any more", session.label()))?;
    ensure!(open.id == id, REPLACED);
    let _signals = HeldSignals::new()?;
    let was_question =
        open.dialog.as_ref().is_some_and(|it| it.kind == DialogKind::Question && !it.is_review());
    let is_starting = read_status_file(session).is_none();
    give(&keyboard, &open, answer)?;
    if is_starting {
        wait_until_listed(&keyboard);
        return Ok(());
    }

    // After the last of several questions, Claude Code asks whether to submit the answers.
    let is_review = |open: &OpenDialog| open.dialog.as_ref().is_some_and(Dialog::is_review);
    if was_question && let Some(review) = find()?.filter(is_review) {
        give(&keyboard, &review, &Answer::Choices(vec![1]))?;
    }
    Ok(())
}

/// Between a first dialog and the start of the session, the next command would not find it by its name.
fn wait_until_listed(keyboard: &Keyboard) {
    let session = &keyboard.session;
    let has_arrived = |screen: &Screen| {
        let has_status = read_status_file(session).is_some_and(|file| file.status().is_some());
        if has_status || Dialog::find(&screen.styled).is_some() {
            live::in_pane(session.pane.as_ref()?)
        } else {
            None
        }
    };
    // The answer has been given, also if it has ended Claude.
    let _ = keyboard.wait_for(START_TIMEOUT, has_arrived);
}

fn give(keyboard: &Keyboard, open: &OpenDialog, answer: &Answer) -> Result<()> {
    let Some(dialog) = &open.dialog else {
        bail!(
            "the dialog's choices are not on the screen; answer it in its pane, or close it with `interrupt`"
        );
    };
    let labels = dialog.labels();
    let choices = numbered_choices(&labels);
    let mut keys = DialogKeys::new(keyboard, open, dialog.clone());
    match answer {
        Answer::Yes => match dialog.yes() {
            Some(index) => keys.pick(&[index])?,
            None => bail!("no choice here means yes for this once; answer with a number:{choices}"),
        },
        Answer::No => match dialog.no() {
            Some(index) => keys.pick(&[index])?,
            None => keys.close()?,
        },
        Answer::Choices(numbers) => {
            let is_offered = |number: &usize| (1..=labels.len()).contains(number);
            ensure!(numbers.iter().all(is_offered), "there is no such choice; these are offered:{choices}");
            let indexes: Vec<usize> = numbers.iter().map(|number| number - 1).collect();
            let is_field = dialog.text_choice().is_some_and(|index| indexes.contains(&index));
            ensure!(!is_field, "that choice is a text field; answer with the text itself");
            keys.pick(&indexes)?;
        }
        Answer::Text(text) => {
            Prompt::check_size(text.len())?;
            ensure!(!text.trim().is_empty(), "the answer is empty");
            let is_named = |label: &String| dialog.kind == DialogKind::Question && label == text.trim();
            match labels.iter().position(is_named).filter(|index| Some(*index) != dialog.text_choice()) {
                Some(index) => keys.pick(&[index])?,
                None if dialog.takes_text() || dialog.kind == DialogKind::Permission => {
                    enter_text(&mut keys, text)?
                }
                None => bail!("this dialog takes no text; answer with a number:{choices}"),
            }
        }
    }
    open.count_answer(&keyboard.session)
}
