//! The keys that move through the list, search it, and act on a row.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use tui_input::InputRequest;

use super::{edit, reply};
use crate::sessions::cmd::picker::filter::{Filter, States};
use crate::sessions::cmd::picker::model::{Effect, EndRequest, Mode, Model, SCROLL_LINES};
use crate::sessions::cmd::picker::notice::Notice;
use crate::sessions::cmd::picker::order::Order;
use crate::sessions::cmd::picker::row::Row;
use crate::sessions::core::session::State;
use crate::text::{fit, one_line};

const MAX_QUERY_CHARS: usize = 200;
const CONTROL: KeyModifiers = KeyModifiers::CONTROL;
const ALT: KeyModifiers = KeyModifiers::ALT;

pub fn paste(model: &mut Model, text: &str) {
    let text: String = text.trim().chars().take(MAX_QUERY_CHARS).collect();
    edit_query(model, one_line(&text).chars().map(InputRequest::InsertChar));
}

pub fn press(model: &mut Model, key: KeyEvent) -> Option<Effect> {
    use KeyCode::*;
    let order = model.list.order();
    let page = model.page as isize;
    let is_blank = model.query.value().is_empty();
    match (key.modifiers, key.code) {
        (_, Enter) => return model.open(),
        (CONTROL, Char('o')) => return Some(new_session(model)),
        (CONTROL, Char('r')) => return archive_or_restore(model),
        (CONTROL, Char('q')) => reply::start(model),
        (_, Right) if is_blank => reply::start(model),
        (CONTROL, Char('x')) => ask_to_end(model, false),
        (_, Esc) if !is_blank => edit_query(model, [InputRequest::DeleteLine]),
        (_, Esc) if model.list.filter().archive => model.list.change_filter(|it| it.archive = false),
        (_, Esc) | (CONTROL, Char('c' | 'g')) => return Some(Effect::Quit),

        (KeyModifiers::SHIFT, Up) => model.preview_scroll -= SCROLL_LINES,
        (KeyModifiers::SHIFT, Down) => model.preview_scroll += SCROLL_LINES,
        (_, Up) | (CONTROL, Char('p')) => model.list.move_by(-1),
        (_, Down) | (CONTROL, Char('n' | 'j')) => model.list.move_by(1),
        (_, PageUp) => model.list.move_by(-page),
        (_, PageDown) => model.list.move_by(page),
        (_, Home) if is_blank => model.list.move_by(isize::MIN),
        (_, End) if is_blank => model.list.move_by(isize::MAX),

        (_, Tab) => model.list.change_filter(|it| it.all_projects = !it.all_projects),
        (CONTROL, Char('v')) => model.list.change_filter(|it| it.archive = !it.archive),
        (CONTROL, Char('t')) => {
            let states = model.list.filter().states.next(model.list.states_in_scope());
            model.list.change_filter(|it| it.states = states);
        }
        (ALT, Char('t')) | (_, F(2)) => model.mode = Mode::ChoosingStates,
        (CONTROL, Char('s')) => model.list.set_order(Order { by: order.by.next(), is_reversed: false }),
        (ALT, Char('s')) => model.list.set_order(Order { is_reversed: !order.is_reversed, ..order }),
        (CONTROL, Char('l')) => model.shows_preview = !model.shows_preview,
        (_, F(1)) => model.mode = Mode::Help,
        (_, Char('?')) if is_blank => model.mode = Mode::Help,
        // Many people start a search with a slash out of habit.
        (_, Char('/')) if is_blank => {}
        _ => edit_query(model, edit::request(key)),
    }
    None
}

/// A digit adds or drops the state with that number, and `0` shows all. Any other key closes the menu.
pub fn choose_states(model: &mut Model, key: KeyEvent) -> Option<Effect> {
    let number = key.code.as_char()?.to_digit(10)? as usize;
    let state = number.checked_sub(1).and_then(|index| State::all().nth(index));
    model.list.change_filter(|Filter { states, .. }| match state {
        Some(state) => states.toggle(state),
        None => *states = States::default(),
    });
    model.mode = Mode::ChoosingStates;
    None
}

pub fn confirm_end(model: &mut Model, request: Box<EndRequest>, key: KeyEvent) -> Option<Effect> {
    if !matches!(key.code, KeyCode::Char('y' | 'Y')) || key.modifiers.contains(CONTROL) {
        return None;
    }
    model.notify(Notice::progress("Ending it…"));
    Some(Effect::End(request))
}

fn new_session(model: &Model) -> Effect {
    let selected = if model.list.filter().all_projects { model.list.selected() } else { None };
    Effect::New(selected.and_then(Row::cwd).unwrap_or(&model.working_dir).into())
}

fn ask_to_end(model: &mut Model, then_archive: bool) {
    let Some(row) = model.list.selected() else { return };
    if row.is_live() {
        model.mode = Mode::ConfirmingEnd(EndRequest { session: row.session.clone(), then_archive }.into());
    } else {
        model.notify(Notice::info("It is closed already. ^R archives it"));
    }
}

fn archive_or_restore(model: &mut Model) -> Option<Effect> {
    let row = model.list.selected()?;
    if row.is_live() {
        ask_to_end(model, true);
        return None;
    }
    let name = fit(&row.name, 24);
    let done = if row.is_archived {
        format!("Restored “{name}”")
    } else {
        format!("Archived “{name}”. ^V shows the archive")
    };
    let effect = Effect::Archive { id: row.session.id.clone(), is_archived: !row.is_archived };
    model.notify(Notice::info(done));
    Some(effect)
}

fn edit_query(model: &mut Model, requests: impl IntoIterator<Item = InputRequest>) {
    let before = model.query.value().to_owned();
    for request in requests {
        let is_full = model.query.value().chars().count() >= MAX_QUERY_CHARS;
        if !(is_full && matches!(request, InputRequest::InsertChar(_) | InputRequest::Yank)) {
            model.query.handle(request);
        }
    }
    if model.query.value() != before {
        model.list.set_query(model.query.value());
    }
}
