//! Pressing keys in one dialog. Each key follows a look that showed the same dialog, and none is repeated before
//! Claude Code has shown that it has read the one before, so that no key is left over for the next dialog.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::keyboard::{Keyboard, REACTION_TIMEOUT};
use super::open_dialog::OpenDialog;
use super::read_question::{requests, time_left};
use crate::agent::claude::calls::Request;
use crate::agent::claude::keys::{KeyAction, SUBMIT_FIELD};
use crate::agent::claude::screen::{Dialog, DialogKind};
use crate::tmux::input::Screen;

pub const REPLACED: &str = "that dialog has been answered, and another has taken its place";

/// A new dialog ignores the keys that would answer it for a little less than this, and puts its pointer back.
const INPUT_DELAY: Duration = Duration::from_millis(250);
/// A text field draws what was pasted a moment before it would submit that.
pub const FIELD_DELAY: Duration = Duration::from_millis(60);
/// After this long with no change, a key may have been ignored.
pub const RETRY_DELAY: Duration = Duration::from_secs(3);

pub const MOST_TRIES: usize = 3;
/// No list or form takes more moves of the pointer to get through.
const MOST_MOVES: usize = 60;

pub struct DialogKeys<'a> {
    pub keyboard: &'a Keyboard,
    pub open: &'a OpenDialog,
    /// The dialog as it was last seen.
    pub dialog: Dialog,
    /// Whether another request for the very same thing may be waiting behind this one.
    pub may_have_twin: bool,
    first_seen: Instant,
}

#[derive(PartialEq)]
pub enum Reaction {
    Nothing,
    Changed,
    /// The dialog has closed, or another has taken its place.
    Closed,
}

impl<'a> DialogKeys<'a> {
    pub fn new(keyboard: &'a Keyboard, open: &'a OpenDialog, dialog: Dialog) -> Self {
        let is_shown = |request: &&Request| request.is_shown_in(&dialog);
        let may_have_twin = dialog.kind == DialogKind::Permission
            && requests(&keyboard.session).iter().filter(is_shown).count() != 1;
        Self { keyboard, open, dialog, may_have_twin, first_seen: Instant::now() }
    }

    pub fn pick(&mut self, indexes: &[usize]) -> Result<()> {
        let checks = self.dialog.checks();
        if !checks.is_empty() && indexes.iter().all(|index| *index < checks.len()) {
            return self.check_and_go_on(indexes);
        }
        let [index] = *indexes else { bail!("this dialog takes only one choice") };
        if self.dialog.has_numbers() {
            self.finish(&(index + 1).to_string(), Self::nudge)
        } else {
            let accept = self.keyboard.keymap.input(KeyAction::AcceptChoice)?;
            self.finish(&accept, |keys| keys.nudge().and_then(|()| keys.point_at(index)))
        }
    }

    pub fn close(&mut self) -> Result<()> {
        self.finish(&self.keyboard.keymap.input(KeyAction::CloseDialog)?, Self::nudge)
    }

    fn check_and_go_on(&mut self, indexes: &[usize]) -> Result<()> {
        self.nudge()?;
        self.wait_until_ready();
        for (index, is_checked) in self.dialog.checks().into_iter().enumerate() {
            if is_checked != indexes.contains(&index) {
                self.write_within(&(index + 1).to_string())?;
            }
        }
        // The button that goes on is under the text field.
        let field = self.dialog.text_choice().context("the question has no button to submit it")?;
        self.finish(SUBMIT_FIELD, |keys| {
            keys.point_at(field)?;
            keys.press_within(KeyAction::NextChoice)?;
            thread::sleep(FIELD_DELAY);
            Ok(())
        })
    }

    /// Presses the key that closes the dialog. `prepare` has to move the pointer, which proves that Claude Code has
    /// read all earlier keys.
    fn finish(&mut self, key: &str, prepare: impl Fn(&mut Self) -> Result<()>) -> Result<()> {
        for earlier_tries in 0..MOST_TRIES {
            match prepare(self) {
                // The last key was slow, and not ignored.
                Err(_) if earlier_tries > 0 && self.look()?.is_none() => return Ok(()),
                prepared => prepared?,
            }
            if earlier_tries > 0 || !self.is_probably_ready() {
                self.wait_until_ready();
            }
            let pointer = self.dialog.pointer();
            match self.write(key, RETRY_DELAY)? {
                Reaction::Closed => return Ok(()),
                Reaction::Changed if self.dialog.kind == DialogKind::Form => {
                    bail!("the form was not accepted; it shows:\n{}", self.dialog.body.join("\n"))
                }
                // Only the pointer, back in its first place, tells that the twin has taken this one's place.
                Reaction::Changed if self.may_have_twin && self.dialog.pointer() != pointer => return Ok(()),
                _ => {}
            }
        }
        bail!("Claude did not take the answer")
    }

    pub fn wait_until_ready(&self) {
        thread::sleep(INPUT_DELAY.saturating_sub(self.first_seen.elapsed()));
    }

    /// Whether the dialog has been open long enough to take keys. The status can be older than the dialog, so this can
    /// be wrong, which costs only a second try unless an identical dialog may follow.
    fn is_probably_ready(&self) -> bool {
        let is_old =
            self.open.waiting_since > 0 && time_left(self.open.waiting_since, 2 * INPUT_DELAY).is_zero();
        is_old && !self.may_have_twin && self.open.answers_given == 0
    }

    /// Moves the pointer to any other choice that is no text field.
    pub fn nudge(&mut self) -> Result<()> {
        // Going up from a permission's first choice leads to No, which is the safest place to leave the pointer.
        let is_at_top = self.dialog.pointer() == Some(0) && self.dialog.kind != DialogKind::Permission;
        let is_on_form_field = self.dialog.kind == DialogKind::Form && self.dialog.pointer().is_none();
        let key =
            if is_at_top || is_on_form_field { KeyAction::NextChoice } else { KeyAction::PreviousChoice };
        self.press_within(key)?;
        if self.dialog.text_choice().is_some() && self.dialog.pointer() == self.dialog.text_choice() {
            self.press_within(KeyAction::PreviousChoice)?;
        }
        Ok(())
    }

    pub fn point_at(&mut self, index: usize) -> Result<()> {
        for _ in 0..MOST_MOVES {
            match self.dialog.pointer() {
                Some(pointer) if pointer == index => return Ok(()),
                Some(pointer) if pointer > index => self.press_within(KeyAction::PreviousChoice)?,
                None if self.dialog.kind != DialogKind::Form => {
                    self.press_within(KeyAction::PreviousChoice)?
                }
                _ => self.press_within(KeyAction::NextChoice)?,
            }
        }
        bail!("the pointer does not reach that choice")
    }

    pub fn press_within(&mut self, action: KeyAction) -> Result<()> {
        self.write_within(&self.keyboard.keymap.input(action)?)
    }

    /// For input that changes something in the dialog and leaves it open.
    fn write_within(&mut self, input: &str) -> Result<()> {
        match self.write(input, REACTION_TIMEOUT)? {
            Reaction::Changed => Ok(()),
            Reaction::Closed => bail!(REPLACED),
            Reaction::Nothing => bail!("the dialog does not react to keys, so it was not answered"),
        }
    }

    pub fn write(&mut self, input: &str, timeout: Duration) -> Result<Reaction> {
        let (screen, dialog) = self.look()?.context(REPLACED)?;
        self.dialog = dialog;
        self.keyboard.write(&screen, input)?;
        let session = &self.keyboard.session;
        let changed = self.keyboard.wait_for(timeout, |screen| match self.open.same_on(session, screen) {
            Some(dialog) if !dialog.differs_from(&self.dialog) => None,
            dialog => Some(dialog),
        });
        // A screen that is captured while it is being drawn can look like another, so it gets a second look.
        let seen = match changed {
            Ok(None) => return Ok(Reaction::Nothing),
            Ok(Some((_, Some(dialog)))) => Some(dialog),
            // Saying no to the trust dialog ends Claude.
            Err(_) if !session.process.is_some_and(|process| process.is_alive()) => None,
            Err(error) => return Err(error),
            Ok(Some((_, None))) => self.look().ok().flatten().map(|(_, dialog)| dialog),
        };
        let Some(dialog) = seen else { return Ok(Reaction::Closed) };
        self.dialog = dialog;
        Ok(Reaction::Changed)
    }

    /// `None` if this dialog is no longer on the screen.
    pub fn look(&self) -> Result<Option<(Screen, Dialog)>> {
        let same = |screen: &Screen| self.open.same_on(&self.keyboard.session, screen);
        self.keyboard.wait_for(Duration::from_millis(20), same)
    }
}
