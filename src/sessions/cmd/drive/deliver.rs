//! Typing into a session: one step at a time, each only after the screen shows that it is safe.

use anyhow::{Result, bail, ensure};
use nix::sys::signal::{SigSet, Signal};

use super::input_box::{Content, InputBox};
use super::job::Job;
use super::outcome::Outcome;
use super::prompt::Prompt;
use super::target::{GLANCE, Target};
use super::transcript::{Role, Transcript};
use super::wait;
use crate::badge::Record;
use crate::state::{Activity, Millis};
use crate::system;
use crate::tmux::input::{self, Screen};

const STASH: &str = "\x13";
const ENTER: &str = "\r";
const ESCAPE: &str = "\x1b";
/// How long a session that has just started or closed a dialog gets to draw its box.
const TO_DRAW: Millis = 3_000;
/// How long Claude Code gets to react to input, on a machine that is far too busy.
const TO_REACT: Millis = 30_000;
/// The slowest that it lays out a prompt, during which it does nothing else.
const BYTES_IN_A_MILLISECOND: Millis = 5;
/// Any sooner, a second Esc would open the rewind menu.
const BETWEEN_ESCAPES: Millis = 1_500;

/// `None` for a command that leaves no trace in the conversation.
pub fn send(target: &mut Target, prompt: &Prompt) -> Result<Option<Job>> {
    target.refuse_own_session()?;
    let (_keyboard, before) = loop {
        wait::for_rest(target)?;
        let keyboard = target.keyboard()?;
        let record = target.record()?;
        if record.session.is_at_rest() {
            break (keyboard, record);
        }
    };
    let mut transcript = Transcript::from_end(target.transcript(&before))?;
    let signals = HeldSignals::new()?;
    let mut submission = enter(target, prompt)?;
    let entered = submission.at;
    let (mut quiet_since, mut entries) = (entered, Vec::new());
    loop {
        target.watch(transcript.path());
        entries.extend(transcript.read()?.into_iter().filter(|entry| entry.time >= entered));
        // Older versions can write the end of a first turn before its prompt.
        entries.sort_by_key(|entry| entry.time);
        let is_start = |role| role == Role::Prompt || (prompt.is_command && role == Role::Command);
        if let Some(first) = entries.iter().position(|entry| is_start(entry.role)) {
            ensure!(
                prompt.is_command || prompt.is_whole_in(&entries[first].text),
                "Claude got other text than was sent ({} bytes for {}), and is at work on it; see {}",
                entries[first].text.len(),
                prompt.size(),
                crate::text::short_path(transcript.path())
            );
            return Ok(Some(Job::new(transcript, entries.split_off(first))));
        }
        let (record, now) = (target.record()?, system::now());
        if prompt.is_command && has_switched(&before, &record) {
            return Ok(None);
        }
        if record.session.in_turn() {
            quiet_since = now;
        }
        if record.session.in_turn() && now > entered + wait::TRANSCRIPT_LAG {
            // Another hook, a compaction or a command takes its time. The text has left our hands.
            signals.release();
            if wait::is_asking(&record) {
                wait::for_no_dialog(target)?;
            }
            target.sleep(Some(wait::TRANSCRIPT_LAG / 4))?;
            continue;
        }
        let was_submitted = record.session.moments().prompted >= Some(entered);
        let has_left = was_submitted || submission.has_left_the_box(target)?;
        if !has_left && now < entered + TO_REACT {
            quiet_since = now;
        }
        if now > quiet_since + wait::TRANSCRIPT_LAG + prompt.size() as Millis / BYTES_IN_A_MILLISECOND {
            let screen = target.pane.server.text_of(target.pane.id)?;
            let why =
                if was_submitted { ": a hook refused it, or the session keeps no transcript" } else { "" };
            bail!("Claude did not take the prompt{why}. Its screen ends:\n{}", wait::last_lines(&screen));
        }
        target.sleep_past_deadline(Some(5 * GLANCE))?;
    }
}

/// Whether a command has opened a dialog or another conversation.
fn has_switched(before: &Record, now: &Record) -> bool {
    now.session_id != before.session_id || now.session.activity() == Some(Activity::InDialog)
}

pub fn steer(target: &mut Target, prompt: &Prompt) -> Result<()> {
    let _keyboard = target.keyboard()?;
    let record = wait::for_no_dialog(target)?;
    ensure!(!record.session.is_at_rest(), "no turn is running; start one with `claude-sessions send`");
    let _signals = HeldSignals::new()?;
    let mut submission = enter(target, prompt)?;
    let entered = submission.at;
    // Older versions run the hook only when the message's time has come.
    while target.record()?.session.moments().prompted < Some(entered)
        && !submission.has_left_the_box(target)?
    {
        ensure!(
            system::now() < entered + TO_REACT,
            "Claude did not take the message; it is still in the box"
        );
        target.sleep_past_deadline(Some(5 * GLANCE))?;
    }
    Ok(())
}

/// Presses Esc again if the first only left vim's insert mode, or let a queued message start a turn.
pub fn interrupt(target: &mut Target) -> Result<()> {
    let _keyboard = target.keyboard()?;
    let (start, mut next_escape) = (system::now(), 0);
    loop {
        let (session, now) = (target.record()?.session, system::now());
        if !session.in_turn() {
            return Ok(());
        }
        ensure!(now < start + TO_REACT, "the turn goes on in spite of Esc");
        if now >= next_escape {
            let screen = look(target)?;
            press(target, &screen, ESCAPE)?;
            next_escape = now + BETWEEN_ESCAPES;
        }
        target.sleep(Some(BETWEEN_ESCAPES / 4))?;
    }
}

/// A dialog cannot take the Enter: while the box holds text, the box has the keyboard.
fn enter(target: &mut Target, prompt: &Prompt) -> Result<Submission> {
    let Some((mut screen, found)) = wait_for_box(target, TO_DRAW, |found| found.content != Content::Unclear)?
    else {
        bail!(Outcome::NeedsYou { tool: None, question: wait::dialog_on_screen(target)? });
    };
    ensure!(found.content != Content::Shell, "the prompt box is in shell mode; leave it with Backspace");
    if found.content == Content::Text {
        ensure!(!found.has_stash, "the box holds a draft and another is stashed; send or clear one of them");
        // Claude Code puts the draft back by itself, after the next prompt.
        press(target, &screen, STASH)?;
        let emptied = wait_for_box(target, TO_REACT, |found| found.content == Content::Empty)?;
        let Some((emptied, _)) = emptied else { bail!("Ctrl-S did not put the draft in the box aside") };
        screen = emptied;
    }
    press(target, &screen, &prompt.input(screen.styled.split('\n').count()))?;
    let pane = target.pane.clone();
    let holds_it = |found: &InputBox| match found.content {
        Content::Empty => false,
        Content::Text => true,
        Content::Shell => prompt.is_command,
        Content::Unclear => pane.record().is_some_and(|record| !wait::is_asking(&record)),
    };
    let Some((screen, filled)) = wait_for_box(target, TO_REACT, holds_it)? else {
        bail!("the text did not show up in the prompt box, so it was not submitted");
    };
    let submission = Submission { at: system::now(), had_stash: filled.has_stash, is_reviewed: false };
    press(target, &screen, ENTER)?;
    target.has_sent = true;
    Ok(submission)
}

fn wait_for_box(
    target: &mut Target,
    patience: Millis,
    is_wanted: impl Fn(&InputBox) -> bool,
) -> Result<Option<(Screen, InputBox)>> {
    let start = system::now();
    loop {
        let is_overdue = system::now() > start + patience;
        let screen = look(target)?;
        match InputBox::find(&screen.styled).filter(&is_wanted) {
            Some(found) => return Ok(Some((screen, found))),
            None if is_overdue => return Ok(None),
            None => {
                target.sleep_past_deadline(Some(GLANCE / 2 + (system::now().saturating_sub(start)) / 20))?
            }
        }
    }
}

/// The screen, if Claude was running when it was taken. Its box can stay there above a shell's prompt.
fn look(target: &Target) -> Result<Screen> {
    let screen = input::screen(&target.pane.server, target.pane.id);
    match crate::system::process::lineage(target.pid).next() {
        None => bail!(Outcome::Gone),
        Some(claude) if claude.is_suspended => bail!("Claude is suspended; run `fg` in its pane"),
        Some(_) => screen,
    }
}

fn press(target: &Target, seen: &Screen, keys: &str) -> Result<()> {
    input::write(&target.pane.server, target.pane.id, seen, keys)
}

struct Submission {
    at: Millis,
    had_stash: bool,
    is_reviewed: bool,
}

impl Submission {
    /// Deals with the one case in which Enter has to be pressed twice.
    fn has_left_the_box(&mut self, target: &Target) -> Result<bool> {
        let screen = look(target)?;
        let Some(found) = InputBox::find(&screen.styled) else { return Ok(false) };
        if found.wants_review && found.content == Content::Text && !self.is_reviewed {
            self.is_reviewed = true;
            press(target, &screen, ENTER)?;
        }
        Ok(found.content == Content::Empty || (self.had_stash && !found.has_stash))
    }
}

/// Ctrl-C and its like wait, so that they leave no text in the box.
struct HeldSignals(SigSet);

impl HeldSignals {
    fn new() -> Result<Self> {
        let signals = SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP]);
        signals.thread_block()?;
        Ok(Self(signals))
    }

    fn release(&self) {
        let _ = self.0.thread_unblock();
    }
}

impl Drop for HeldSignals {
    fn drop(&mut self) {
        self.release();
    }
}
