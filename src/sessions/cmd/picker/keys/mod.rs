//! What each key does, in each mode.

mod browse;
mod edit;
mod reply;

use ratatui::crossterm::event::KeyEvent;

use super::model::{Effect, Mode, Model};

pub fn press(model: &mut Model, key: KeyEvent) -> Option<Effect> {
    model.notice.take_if(|notice| !notice.is_unread_failure());
    model.is_enter_pending = false;
    // A mode that goes on puts itself back.
    let effect = match std::mem::take(&mut model.mode) {
        Mode::Browsing => browse::press(model, key),
        Mode::Help => None,
        Mode::ChoosingStates => browse::choose_states(model, key),
        Mode::ConfirmingEnd(ending) => browse::confirm_end(model, ending, key),
        Mode::Answering(answering) => reply::answer(model, answering, key),
        Mode::Prompting(prompting) => reply::prompt(model, prompting, key),
    };
    model.follow_best_row();
    effect
}

pub fn paste(model: &mut Model, text: &str) {
    match &mut model.mode {
        Mode::Browsing => browse::paste(model, text),
        Mode::Answering(answering) if answering.question.takes_text => {
            edit::insert(answering.text.get_or_insert_default(), text);
        }
        Mode::Prompting(prompting) => edit::insert(&mut prompting.text, text),
        _ => {}
    }
    model.follow_best_row();
}
