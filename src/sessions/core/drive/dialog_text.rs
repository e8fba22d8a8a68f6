//! Answering a dialog with text.

use std::thread;

use anyhow::{Context, Result, bail, ensure};

use super::dialog_keys::{DialogKeys, FIELD_DELAY, MOST_TRIES, REPLACED, RETRY_DELAY, Reaction};
use super::keyboard::REACTION_TIMEOUT;
use crate::agent::claude::keys::{KeyAction, SUBMIT_FIELD};
use crate::agent::claude::prompt::paste_into_field;
use crate::agent::claude::screen::{DialogKind, shows_end_of};
use crate::tmux::input::Screen;

const NOT_TAKEN: &str = "Claude did not take the text; it is still in the dialog";
const TAKES_NO_TEXT: &str = "this dialog takes no text; answer no, and then use `send`";

pub fn enter_text(keys: &mut DialogKeys, text: &str) -> Result<()> {
    ensure!(!keys.dialog.has_typed_text(), "someone has begun to type an answer; finish it in the pane");
    let field = open_field(keys)?;
    match keys.write(&paste_into_field(text), REACTION_TIMEOUT)? {
        Reaction::Nothing => bail!(TAKES_NO_TEXT),
        Reaction::Closed => return submit_tall_field(keys, text),
        // On any other choice, the next key would pick that choice.
        Reaction::Changed => ensure!(keys.dialog.pointer() == field, NOT_TAKEN),
    }
    if !keys.dialog.checks().is_empty() {
        // The text is one more checked box, and the button that goes on is under it.
        keys.press_within(KeyAction::NextChoice)?;
    }
    let reaction = submit_field(keys)?;
    // A form moves on to its next field, and after the last one to the button that accepts it.
    let is_form_open = keys.dialog.kind == DialogKind::Form && reaction == Reaction::Changed;
    match keys.dialog.yes() {
        Some(accept) if is_form_open && keys.dialog.pointer() == Some(accept) => keys.pick(&[accept]),
        _ => Ok(()),
    }
}

/// Returns the choice that takes the text. A form's field is no choice.
fn open_field(keys: &mut DialogKeys) -> Result<Option<usize>> {
    let is_comment = keys.dialog.kind == DialogKind::Permission;
    let field =
        if is_comment { Some(keys.dialog.no().context(TAKES_NO_TEXT)?) } else { keys.dialog.text_choice() };
    if let Some(field) = field {
        keys.point_at(field)?;
    }
    keys.wait_until_ready();
    if is_comment {
        // The hint about this key is not always drawn, so only its effect tells whether it works.
        let timeout = if keys.dialog.can_amend() { REACTION_TIMEOUT } else { RETRY_DELAY };
        let reaction = keys.write(&keys.keyboard.keymap.input(KeyAction::Amend)?, timeout)?;
        ensure!(reaction != Reaction::Closed, REPLACED);
        ensure!(reaction == Reaction::Changed && keys.dialog.pointer() == field, TAKES_NO_TEXT);
    }
    Ok(field)
}

fn submit_field(keys: &mut DialogKeys) -> Result<Reaction> {
    let field = keys.dialog.pointer();
    for earlier_tries in 0..MOST_TRIES {
        if let Some(field) = field
            && earlier_tries > 0
        {
            match keys.nudge().and_then(|()| keys.point_at(field)) {
                // The last key was slow, and not ignored.
                Err(_) if keys.look()?.is_none() => return Ok(Reaction::Closed),
                moved => moved?,
            }
        }
        thread::sleep(FIELD_DELAY);
        // Where the pointer cannot go away and come back, nothing would show that a second try is safe.
        let timeout = if field.is_some() { RETRY_DELAY } else { REACTION_TIMEOUT };
        match keys.write(SUBMIT_FIELD, timeout)? {
            Reaction::Nothing if field.is_none() => break,
            Reaction::Nothing => {}
            Reaction::Changed if field.is_some() && !keys.may_have_twin => {}
            reaction => return Ok(reaction),
        }
    }
    bail!(NOT_TAKEN)
}

/// A long text pushes the dialog's own words off the screen. The dialog is then known by the end of that text, and
/// by Claude Code not having stopped waiting.
fn submit_tall_field(keys: &DialogKeys, text: &str) -> Result<()> {
    let keyboard = keys.keyboard;
    let is_open =
        |screen: &Screen| keys.open.is_still_waiting(&keyboard.session) && shows_end_of(&screen.styled, text);
    ensure!(keyboard.wait_for(RETRY_DELAY, |screen| is_open(screen).then_some(()))?.is_some(), REPLACED);
    // The key would only move on within such a dialog, and its next step would be out of sight.
    let is_last_key = keys.dialog.kind != DialogKind::Form && keys.dialog.checks().is_empty();
    ensure!(
        is_last_key,
        "the text is in the dialog, but is too long to submit from here; do that in the pane"
    );
    thread::sleep(4 * FIELD_DELAY);
    let screen = keyboard.look()?;
    ensure!(is_open(&screen), REPLACED);
    keyboard.write(&screen, SUBMIT_FIELD)?;
    let has_reacted =
        |now: &Screen| (!is_open(now) || now.styled != screen.styled && keys.may_have_twin).then_some(());
    keyboard.wait_for(REACTION_TIMEOUT, has_reacted)?.context(NOT_TAKEN).map(drop)
}
