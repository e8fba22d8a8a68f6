//! The bottom of the screen: the likeliest keys, a notice, or what the current mode asks for.

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::sessions::cmd::picker::list::List;
use crate::sessions::cmd::picker::model::{Ending, Mode, Model, Notice};
use crate::sessions::core::session::State;
use crate::sessions::ui::{lines, theme};
use crate::text::fit;

pub fn lines(model: &Model, width: usize) -> Vec<Line<'static>> {
    match (&model.mode, &model.notice) {
        (Mode::ConfirmingEnd(ending), _) => vec![confirmation(ending, width)],
        (Mode::ChoosingStates, _) => state_menu(&model.list, width),
        (_, Some(Notice::Info(text))) => vec![Line::styled(fit(text, width), theme::good())],
        (_, Some(Notice::Failure(text))) => lines::wrap(text, theme::bad(), width),
        _ => vec![hints(browsing_keys(&model.list), width)],
    }
}

fn confirmation(Ending { session, then_archive }: &Ending, width: usize) -> Line<'static> {
    let before = if *then_archive { "End and archive “" } else { "End “" };
    let after = format!("” ({})? y/N", session.state.name());
    let name = fit(&session.name_and_title(), width.saturating_sub(before.width() + after.width()));
    Line::styled(format!("{before}{name}{after}"), theme::bad().bold())
}

fn state_menu(list: &List, width: usize) -> Vec<Line<'static>> {
    const ENTRY_WIDTH: usize = "1 [x] question 1234  ".len();
    let states = &list.filter().states;
    let entry = |(number, state): (usize, State)| {
        let is_chosen = !states.is_all() && states.contains(state);
        let count = list.states_in_scope().filter(|present| *present == state).count();
        let text = format!("{number} [{}] {} {count}", if is_chosen { 'x' } else { ' ' }, state.name());
        Span::styled(
            format!("{text:ENTRY_WIDTH$}"),
            if is_chosen { theme::accent().bold() } else { theme::PLAIN },
        )
    };
    let entries: Vec<Span> = (1..).zip(State::all()).map(entry).collect();
    let mut menu = vec![lines::rule(width)];
    menu.extend(entries.chunks((width / ENTRY_WIDTH).max(1)).map(|row| Line::from(row.to_vec())));
    menu.push(hints(vec![("1-9", "add or drop a state"), ("0", "all states"), ("Enter", "done")], width));
    menu
}

fn browsing_keys(list: &List) -> Vec<(&'static str, &'static str)> {
    let filter = list.filter();
    let selected = list.selected();
    let keys = [
        Some((if list.query().is_empty() { "?" } else { "F1" }, "keys")),
        selected.map(|row| ("Enter", if row.is_live() { "go" } else { "resume" })),
        Some(("Tab", if filter.all_projects { "project" } else { "all" })),
        selected.map(|row| match (row.is_live(), filter.archive) {
            (true, _) => ("^X", "end"),
            (false, false) => ("^R", "archive"),
            (false, true) => ("^R", "restore"),
        }),
        Some(("^O", "new")),
        Some(("^T", "state")),
        Some(("^S", "sort")),
        Some(("^V", if filter.archive { "back" } else { "view archive" })),
    ];
    keys.into_iter().flatten().collect()
}

/// As many of the keys, with their meanings, as fit.
fn hints(keys: Vec<(&'static str, &'static str)>, width: usize) -> Line<'static> {
    let mut line = Line::default();
    for (key, meaning) in keys {
        if line.width() + key.width() + 1 + meaning.width() > width {
            break;
        }
        line.extend([Span::styled(key, theme::STRONG), Span::styled(format!(" {meaning}  "), theme::FAINT)]);
    }
    line
}
