//! Typing a prompt into the box. Each step is taken only after the screen shows that it is safe.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use super::deadline::Deadline;
use super::driver::find_session;
use super::keyboard::{self, Keyboard, REACTION_TIMEOUT};
use super::outcome::Outcome;
use super::progress::Progress;
use super::question::Question;
use super::read_question::{self, time_left};
use crate::agent::claude::keys::{CLEAR_BOX, KeyAction};
use crate::agent::claude::prompt::{Pastes, Prompt};
use crate::agent::claude::screen::{BoxContent, InputBox};
use crate::state::Millis;
use crate::system::{self, spawn};
use crate::tmux::input::Screen;

/// How long a session that has just started or closed a dialog gets to draw its box.
const DRAW_TIMEOUT: Duration = Duration::from_secs(3);
/// How long after the end of a command Claude Code may take to put a stashed draft back.
const UNSTASH_TIMEOUT: Duration = Duration::from_secs(1);
/// Claude Code ignores the key that confirms a reviewed prompt if it comes at once.
const REVIEW_DELAY: Duration = Duration::from_millis(500);
/// How long a prompt may stay in the box after Claude Code has reacted to the submit key in some other way.
const SUBMIT_TIMEOUT: Duration = Duration::from_secs(3);
/// A pane with fewer rows has no room for the box.
const FEWEST_ROWS: usize = 5;

/// Text of ours that is in the box, or on its way there, and was not submitted.
#[derive(clap::Args)]
pub struct Leftover {
    /// What the box ends with once all of it has arrived
    #[arg(long, default_value = "")]
    ending: String,
    /// The user's draft was put aside for it
    #[arg(long)]
    has_stashed: bool,
}

/// A prompt that is whole in the box, and what comes of submitting it.
pub struct Submission {
    /// When the submit key was first pressed.
    pub time: Millis,
    screen: Screen,
    /// The box as it was before that.
    filled: InputBox,
    has_stashed: bool,
    /// When the box was first seen to have changed with the prompt still in it, or the key was pressed again.
    held_since: Option<Instant>,
    presses: u32,
}

#[derive(PartialEq)]
pub enum Whereabouts {
    /// Claude Code has not reacted yet, or is being asked again.
    InBox,
    /// Claude Code has read the key, and did something other than submit.
    Stuck,
    Left,
}

/// The longest that Claude Code takes to lay out a prompt, during which it does nothing else.
pub fn layout_time(prompt: &Prompt) -> Duration {
    Duration::from_micros(200) * prompt.size() as u32
}

/// Types the prompt without submitting it. After an error, nothing of it is left in the box.
pub fn fill_box(keyboard: &mut Keyboard, prompt: &Prompt) -> Result<Submission> {
    keyboard.keymap.input(KeyAction::Submit)?;
    keyboard.keymap.input(KeyAction::DeleteWord)?;
    let (screen, has_stashed) = empty_box(keyboard)?;
    let pastes = prompt.pastes(screen.rows());
    let mut leftover = Leftover { ending: pastes.end_marker.clone().unwrap_or_default(), has_stashed };
    let shown = paste(keyboard, screen, prompt, &pastes, &mut leftover);
    if let Ok(Some((screen, filled))) = shown {
        return Ok(Submission {
            time: system::now(),
            screen,
            filled,
            has_stashed,
            held_since: None,
            presses: 0,
        });
    }
    if shown.is_ok() {
        // Nothing more is on its way, so whatever is in the box is ours.
        leftover.ending.clear();
    }
    leftover.clear(keyboard);
    shown?;
    bail!("the text did not show up in the prompt box, so it was not submitted")
}

/// Returns the box with the whole prompt in it. `None` if it does not show up.
fn paste(
    keyboard: &Keyboard,
    mut screen: Screen,
    prompt: &Prompt,
    pastes: &Pastes,
    leftover: &mut Leftover,
) -> Result<Option<(Screen, InputBox)>> {
    let timeout = REACTION_TIMEOUT + layout_time(prompt);
    let mut filled: Option<InputBox> = None;
    for input in &pastes.inputs {
        keyboard.write(&screen, input)?;
        let has_arrived = |found: &InputBox| match &pastes.end_marker {
            Some(marker) => found.text().ends_with(marker),
            None => {
                let is_text = found.content == BoxContent::Text
                    || found.content == BoxContent::Shell && prompt.is_command;
                is_text && filled.as_ref().is_none_or(|before| before.lines != found.lines)
            }
        };
        let Some((next_screen, found)) = wait_for_text(keyboard, timeout, has_arrived)? else {
            return Ok(None);
        };
        screen = next_screen;
        filled = Some(found);
    }
    leftover.ending.clear();
    match (&pastes.end_marker, filled) {
        (Some(marker), Some(marked)) => {
            keyboard.press(&screen, KeyAction::DeleteWord)?;
            wait_for_text(keyboard, timeout, |found| {
                let is_same_box =
                    found.content != BoxContent::Unclear || marked.content == BoxContent::Unclear;
                is_same_box && found.has_lost_last_word(marker, &marked)
            })
        }
        (_, filled) => Ok(filled.map(|filled| (screen, filled))),
    }
}

/// Returns the screen with the empty box, and whether a draft had to be put aside.
fn empty_box(keyboard: &Keyboard) -> Result<(Screen, bool)> {
    let find_box = || wait_for_box(keyboard, DRAW_TIMEOUT, |found| found.content != BoxContent::Unclear);
    let mut found = find_box()?;
    if found.as_ref().is_some_and(|(_, found)| found.content == BoxContent::Empty && found.has_stash) {
        // A draft that came back while we type would be submitted with the prompt.
        wait_for_box(keyboard, UNSTASH_TIMEOUT, |found| found.content != BoxContent::Empty)?;
        found = find_box()?;
    }
    let Some((screen, found)) = found else {
        let screen = keyboard.look()?;
        ensure!(screen.rows() >= FEWEST_ROWS, "the pane is too low to show the prompt box; enlarge it");
        let asked = read_question::read(&keyboard.session, keyboard.deadline)?;
        bail!(Outcome::NeedsYou(asked.unwrap_or_else(|| Question::of_panel(&screen)).into()));
    };
    ensure!(found.content != BoxContent::Shell, "the prompt box is in shell mode; leave it with Backspace");
    if found.content == BoxContent::Empty {
        return Ok((screen, false));
    }
    ensure!(!found.has_stash, "the box holds a draft and another is stashed; send or clear one of them");
    // Claude Code puts the draft back by itself, after the next prompt.
    keyboard.press(&screen, KeyAction::Stash)?;
    match wait_for_box(keyboard, REACTION_TIMEOUT, |found| found.content == BoxContent::Empty)? {
        Some((emptied, _)) => Ok((emptied, true)),
        None => bail!("the draft in the box could not be put aside; send or clear it"),
    }
}

fn wait_for_box(
    keyboard: &Keyboard,
    timeout: Duration,
    is_wanted: impl Fn(&InputBox) -> bool,
) -> Result<Option<(Screen, InputBox)>> {
    keyboard.wait_for(timeout, |screen| InputBox::find(&screen.styled).filter(&is_wanted))
}

/// For text that only our own paste can have put at the end of the screen.
fn wait_for_text(
    keyboard: &Keyboard,
    timeout: Duration,
    is_wanted: impl Fn(&InputBox) -> bool,
) -> Result<Option<(Screen, InputBox)>> {
    keyboard
        .wait_for(timeout, |screen| Some(InputBox::find_or_whole_screen(&screen.styled)).filter(&is_wanted))
}

impl Submission {
    /// A dialog cannot take the key: while the box holds text, Claude Code keeps dialogs back.
    pub fn press_submit(&mut self, keyboard: &Keyboard) -> Result<()> {
        self.presses += 1;
        keyboard.press(&self.screen, KeyAction::Submit)
    }

    /// Submits again if Claude Code holds the prompt back for review, but never merely because it is slow.
    pub fn whereabouts(&mut self, keyboard: &Keyboard) -> Result<Whereabouts> {
        let Some(found) = InputBox::find(&keyboard.look()?.styled) else { return Ok(Whereabouts::Left) };
        let letters = |found: &InputBox| found.text().replace(|it: char| !it.is_ascii_graphic(), "");
        let (now, before) = (letters(&found), letters(&self.filled));
        let is_draft_back = self.has_stashed && self.filled.has_stash && !found.has_stash;
        if found.content == BoxContent::Empty
            || is_draft_back
            || !(now.ends_with(&before) || before.ends_with(&now))
        {
            return Ok(Whereabouts::Left);
        }
        // A narrow pane cuts the notice off, but the marks for the removed characters still vanish.
        let marks = |found: &InputBox| found.text().matches(char::REPLACEMENT_CHARACTER).count();
        let is_in_review = found.removal_notice.is_some() || marks(&found) < marks(&self.filled);
        let is_unchanged = found.lines == self.filled.lines
            && (found.removal_notice.is_none() || found.removal_notice == self.filled.removal_notice);
        // A notice that is cut off can look the same as the one about the last prompt.
        if is_unchanged && !(is_in_review && time_left(self.time, SUBMIT_TIMEOUT).is_zero()) {
            return Ok(Whereabouts::InBox);
        }
        let held_for = self.held_since.get_or_insert_with(Instant::now).elapsed();
        if is_in_review && self.presses < 4 {
            if held_for > REVIEW_DELAY * self.presses * self.presses {
                self.held_since = None;
                self.press_submit(keyboard)?;
            }
        } else if held_for > SUBMIT_TIMEOUT {
            return Ok(Whereabouts::Stuck);
        }
        Ok(Whereabouts::InBox)
    }

    /// Whether Claude Code has read the submit key without submitting, and no further key is on its way.
    pub fn is_held_back(&self) -> bool {
        self.held_since.is_some_and(|since| self.presses == 1 || since.elapsed() > SUBMIT_TIMEOUT)
    }

    pub fn take_back(&self, keyboard: &mut Keyboard) {
        Leftover { ending: String::new(), has_stashed: self.has_stashed }.clear(keyboard);
    }
}

impl Leftover {
    /// Past the deadline, or with a tmux that does not answer, it leaves the work to a process of its own.
    fn clear(&self, keyboard: &mut Keyboard) {
        if keyboard.deadline.has_passed() || self.clear_now(keyboard, Duration::ZERO).is_err() {
            let _ = self.clear_in_background(keyboard);
        }
    }

    fn clear_now(&self, keyboard: &Keyboard, timeout: Duration) -> Result<()> {
        let has_arrived =
            |found: &InputBox| found.content != BoxContent::Empty && found.text().ends_with(&self.ending);
        let arrived = match self.ending.is_empty() {
            true => wait_for_box(keyboard, timeout, has_arrived)?,
            false => wait_for_text(keyboard, timeout, has_arrived)?,
        };
        let Some((screen, _)) = arrived else { return Ok(()) };
        // The key would interrupt a turn.
        if Progress::read(&keyboard.session).is_none_or(|progress| !progress.is_at_rest) {
            return Ok(());
        }
        keyboard.write(&screen, CLEAR_BOX)?;
        let emptied = wait_for_box(keyboard, REACTION_TIMEOUT, |found| found.content == BoxContent::Empty)?;
        if let Some((screen, _)) = emptied
            && self.has_stashed
        {
            // In an empty box, the key brings the stashed draft back. The next sender has to see it there.
            keyboard.press(&screen, KeyAction::Stash)?;
            wait_for_box(keyboard, REACTION_TIMEOUT, |found| found.content != BoxContent::Empty)?;
        }
        Ok(())
    }

    /// The new process inherits the pane's lock, so the next sender waits for it.
    fn clear_in_background(&self, keyboard: &mut Keyboard) -> Result<()> {
        let Some(lock) = &mut keyboard.lock else { return Ok(()) };
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["clear-box", &keyboard.session.id, &format!("--ending={}", self.ending)]);
        command.args(self.has_stashed.then_some("--has-stashed"));
        spawn::detach(&mut command)
            .stdin(lock.share()?)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(())
    }
}

/// The other end of [`Leftover::clear_in_background`].
pub fn finish_clearing(session_id: &str, leftover: &Leftover) -> Result<()> {
    let deadline = Deadline::default();
    let session = find_session(session_id)?;
    let keyboard = Keyboard { keymap: keyboard::keymap(&session), session, deadline, lock: None };
    leftover.clear_now(&keyboard, REACTION_TIMEOUT)
}
