//! The keys with which the user answers a dialog or writes a prompt.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use tui_input::{Input, InputRequest};

use super::edit;
use crate::sessions::cmd::picker::model::{Effect, Mode, Model, SCROLL_LINES};
use crate::sessions::cmd::picker::notice::Notice;
use crate::sessions::cmd::picker::reply::{Answering, Prompting};
use crate::sessions::core::drive::Answer;
use crate::sessions::core::session::{Session, State};
use crate::state::Badge;

enum Typed {
    More,
    Submit,
    Cancel,
}

/// Opens the selected session's dialog, or a line for a prompt if it has none.
pub fn start(model: &mut Model) {
    let Some(row) = model.list.selected() else { return };
    let session = row.session.clone();
    let refusal = match &row.question {
        _ if !row.is_live() => "It is closed. Enter resumes it",
        _ if session.interactive_pane().is_err() => "No tmux pane shows it, so it cannot be typed to",
        Some(question) => {
            let question = question.clone();
            let answering = Answering { session, question, pointer: None, ticked: [].into(), text: None };
            model.mode = Mode::Answering(answering.into());
            model.preview_scroll = 0;
            return;
        }
        None if row.is_blocked() => "Its dialog has not been read yet. Enter goes to it",
        None if session.state == State::Badge(Badge::Running) => "It is still working. Enter goes to it",
        None => {
            let text = take_draft(model, &session);
            model.mode = Mode::Prompting(Prompting { session, text }.into());
            return;
        }
    };
    model.notify(Notice::info(refusal));
}

pub fn prompt(model: &mut Model, mut prompting: Box<Prompting>, key: KeyEvent) -> Option<Effect> {
    match type_key(model, &mut prompting.text, key) {
        Typed::More => model.mode = Mode::Prompting(prompting),
        Typed::Cancel => model.keep_draft(&prompting.session, prompting.text.value().into()),
        Typed::Submit => {
            model.notify(Notice::progress("Sending…").about(&prompting.session));
            let Prompting { session, text } = *prompting;
            return Some(Effect::Send { session: session.into(), text: text.into() });
        }
    }
    None
}

pub fn answer(model: &mut Model, mut answering: Box<Answering>, key: KeyEvent) -> Option<Effect> {
    let answer = if let Some(mut text) = answering.text.take() {
        match type_key(model, &mut text, key) {
            Typed::Submit => return send_answer(model, *answering, Answer::Text(text.into())),
            Typed::More => answering.text = Some(text),
            Typed::Cancel => model.keep_draft(&answering.session, text.into()),
        }
        None
    } else if is_cancel(key) || key.code == KeyCode::Left {
        model.preview_scroll = 0;
        return None;
    } else if key.code == KeyCode::Enter && answering.pointer.is_none() && answering.ticked.is_empty() {
        return Some(Effect::Open(answering.session.into()));
    } else {
        choose(model, &mut answering, key)
    };
    match answer {
        Some(answer) => send_answer(model, *answering, answer),
        None => {
            model.mode = Mode::Answering(answering);
            None
        }
    }
}

/// Returns the answer once the user has made it.
fn choose(model: &mut Model, answering: &mut Answering, key: KeyEvent) -> Option<Answer> {
    use KeyCode::*;
    let count = answering.question.choices.len();
    let pointer = answering.pointer;
    match (key.modifiers, key.code) {
        (KeyModifiers::SHIFT, Up) | (_, PageUp) => model.preview_scroll -= SCROLL_LINES,
        (KeyModifiers::SHIFT, Down) | (_, PageDown) => model.preview_scroll += SCROLL_LINES,
        (_, Up) | (KeyModifiers::CONTROL, Char('p')) if count > 0 => {
            answering.pointer = Some(pointer.map_or(count, |number| (number - 1).max(1)));
        }
        (_, Down) | (KeyModifiers::CONTROL, Char('n')) if count > 0 => {
            answering.pointer = Some(pointer.map_or(1, |number| (number + 1).min(count)));
        }
        (_, Enter) if !answering.ticked.is_empty() => {
            return Some(Answer::Choices(answering.ticked.iter().copied().collect()));
        }
        (_, Enter) => return pick(model, answering, pointer?),
        (KeyModifiers::NONE, Char(' ')) if answering.question.takes_several => {
            return pick(model, answering, pointer?);
        }
        (KeyModifiers::NONE, Char('y')) if answering.takes_yes_or_no() => return Some(Answer::Yes),
        (KeyModifiers::NONE, Char('n')) if answering.takes_yes_or_no() => return Some(Answer::No),
        (KeyModifiers::NONE, Char('t')) if answering.question.takes_text => {
            answering.text = Some(take_draft(model, &answering.session));
        }
        (KeyModifiers::NONE, Char(digit)) => return pick(model, answering, digit.to_digit(10)? as usize),
        _ => {}
    }
    None
}

fn pick(model: &mut Model, answering: &mut Answering, number: usize) -> Option<Answer> {
    if !(1..=answering.question.choices.len()).contains(&number) {
        return None;
    }
    answering.pointer = Some(number);
    if answering.question.text_choice == Some(number) {
        answering.text = Some(take_draft(model, &answering.session));
    } else if !answering.can_tick(number) {
        return Some(Answer::Choices(vec![number]));
    } else if !answering.ticked.remove(&number) {
        answering.ticked.insert(number);
    }
    None
}

fn send_answer(model: &mut Model, answering: Answering, answer: Answer) -> Option<Effect> {
    model.notify(Notice::progress("Answering…").about(&answering.session));
    model.preview_scroll = 0;
    Some(Effect::Answer { session: answering.session.into(), dialog: answering.question.id, answer })
}

fn type_key(model: &mut Model, text: &mut Input, key: KeyEvent) -> Typed {
    match (key.modifiers, key.code) {
        _ if is_cancel(key) => return Typed::Cancel,
        (KeyModifiers::ALT, KeyCode::Enter) | (KeyModifiers::CONTROL, KeyCode::Char('j')) => {
            text.handle(InputRequest::InsertChar('\n'));
        }
        (_, KeyCode::Enter) if !text.value().trim().is_empty() => return Typed::Submit,
        (KeyModifiers::SHIFT, KeyCode::Up) => model.preview_scroll -= SCROLL_LINES,
        (KeyModifiers::SHIFT, KeyCode::Down) => model.preview_scroll += SCROLL_LINES,
        _ => _ = edit::request(key).map(|request| text.handle(request)),
    }
    Typed::More
}

fn is_cancel(key: KeyEvent) -> bool {
    matches!((key.modifiers, key.code), (_, KeyCode::Esc) | (KeyModifiers::CONTROL, KeyCode::Char('c' | 'g')))
}

fn take_draft(model: &mut Model, session: &Session) -> Input {
    Input::new(model.drafts.remove(&session.id).unwrap_or_default())
}
