//! Steering and stopping a turn that is running.

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use super::driver::Driver;
use super::keyboard::{HeldSignals, Keyboard, REACTION_TIMEOUT};
use super::outcome::Outcome;
use super::progress::read_status_file;
use super::question::Question;
use super::typing::{self, Whereabouts};
use super::{read_question, wait};
use crate::agent::claude::keys::KeyAction;
use crate::agent::claude::prompt::Prompt;
use crate::agent::claude::screen::InputBox;

const LOOK_INTERVAL: Duration = Duration::from_millis(25);
/// Any sooner, a second Esc would open the rewind menu.
const BETWEEN_ESCAPES: Duration = Duration::from_millis(1_500);
/// How often to press Esc at something that Claude Code's status does not report, such as the search of earlier
/// prompts. It is not pressed for longer, because the pane may be showing an editor.
const ESCAPES_FOR_A_MENU: u32 = 2;

pub fn steer(driver: &mut Driver, prompt: &Prompt) -> Result<()> {
    wait::for_launch_prompt(driver)?;
    let mut keyboard = Keyboard::take(&driver.session, driver.deadline)?;
    let is_at_rest = wait::for_no_dialog(driver)?.is_at_rest;
    ensure!(!is_at_rest, "no turn is running; start one with `claude-sessions send`");
    let _signals = HeldSignals::new()?;
    let mut submission = typing::fill_box(&mut keyboard, prompt)?;
    driver.has_sent = true;
    submission.press_submit(&keyboard)?;
    let start = Instant::now();
    // Older versions run the hook only when the message leaves their queue, so the box is watched too.
    while driver.progress()?.prompted < Some(submission.time) {
        match submission.whereabouts(&keyboard)? {
            Whereabouts::Left => break,
            Whereabouts::InBox if start.elapsed() < REACTION_TIMEOUT => driver.sleep(Some(LOOK_INTERVAL))?,
            _ => bail!("Claude did not take the message; it is still in the box"),
        }
    }
    Ok(())
}

/// Presses Esc until no turn is running and no dialog is open. One Esc may only leave vim's insert mode, close one
/// of two dialogs, or let a queued message start a turn.
pub fn interrupt(driver: &mut Driver) -> Result<()> {
    wait::for_launch_prompt(driver)?;
    let keyboard = Keyboard::take(&driver.session, driver.deadline)?;
    let mut last_escape: Option<Instant> = None;
    let mut escapes = 0;
    loop {
        let screen = keyboard.look()?;
        let progress = driver.progress()?;
        let has_box = InputBox::find(&screen.styled).is_some();
        if !progress.in_turn && !progress.has_dialog && has_box {
            return Ok(());
        }
        if last_escape.is_none_or(|last| last.elapsed() > BETWEEN_ESCAPES) {
            // At a dialog that comes before the session starts, Esc would end Claude.
            let is_starting = progress.session_id.is_none() && read_status_file(&driver.session).is_none();
            let is_menu = !progress.in_turn && !progress.has_dialog;
            if is_starting || is_menu && escapes >= ESCAPES_FOR_A_MENU {
                let asked = read_question::read(&driver.session, driver.deadline)?;
                bail!(Outcome::NeedsYou(asked.unwrap_or_else(|| Question::of_panel(&screen)).into()));
            }
            ensure!(BETWEEN_ESCAPES * escapes < REACTION_TIMEOUT, "Claude goes on in spite of Esc");
            keyboard.press(&screen, if has_box { KeyAction::Interrupt } else { KeyAction::CloseDialog })?;
            last_escape = Some(Instant::now());
            escapes += 1;
        }
        driver.sleep(Some(LOOK_INTERVAL))?;
    }
}
