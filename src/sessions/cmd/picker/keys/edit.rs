//! Editing a line of text.

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};

/// The editing keys of `tui_input`, and those of readline that it lacks or gives another meaning.
pub fn request(key: KeyEvent) -> Option<InputRequest> {
    Some(match (key.modifiers, key.code) {
        (KeyModifiers::ALT, KeyCode::Char('b') | KeyCode::Left) => InputRequest::GoToPrevWord,
        (KeyModifiers::ALT, KeyCode::Char('f') | KeyCode::Right) => InputRequest::GoToNextWord,
        (KeyModifiers::ALT, KeyCode::Char('d')) => InputRequest::DeleteNextWord,
        (KeyModifiers::CONTROL, KeyCode::Char('d')) => InputRequest::DeleteNextChar,
        (KeyModifiers::CONTROL, KeyCode::Char('u')) => InputRequest::DeleteFromStart,
        _ => return to_input_request(&Event::Key(key)),
    })
}

/// Inserts pasted text at the cursor in one step. Terminals send its line breaks as carriage returns.
pub fn insert(input: &mut Input, text: &str) {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let before: String = input.value().chars().take(input.cursor()).collect();
    let value = format!("{before}{text}{}", &input.value()[before.len()..]);
    *input = Input::new(value).with_cursor(input.cursor() + text.chars().count());
}
