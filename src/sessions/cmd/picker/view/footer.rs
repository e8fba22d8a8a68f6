//! The bottom of the screen: the likeliest keys, a notice, or what the current mode asks for.

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::agent::claude::screen::DialogKind;
use crate::sessions::cmd::picker::list::List;
use crate::sessions::cmd::picker::model::{EndRequest, Mode, Model};
use crate::sessions::cmd::picker::notice::NoticeKind;
use crate::sessions::cmd::picker::reply::Answering;
use crate::sessions::core::session::State;
use crate::sessions::ui::{lines, theme};
use crate::state::Badge;
use crate::text::fit;

/// While text is being typed, the first line is left empty for it.
pub fn lines(model: &Model, width: usize) -> Vec<Line<'static>> {
    let mut footer: Vec<Line> = model.mode.text().map(|_| Line::default()).into_iter().collect();
    let (failure, remark) = match &model.notice {
        Some(notice) if notice.kind == NoticeKind::Failure => (notice.text.as_str(), None),
        notice => ("", notice.as_ref()),
    };
    match (&model.mode, remark) {
        (Mode::ConfirmingEnd(request), _) => footer.push(confirmation(request, width)),
        (Mode::ChoosingStates, _) => footer.extend(state_menu(&model.list, width)),
        (Mode::Prompting(prompting), _) => {
            let send = format!("send to “{}”", fit(prompting.session.label(), width / 3));
            footer.push(hints(vec![("Enter", &send), ("Esc", "back"), ("^J", "new line")], width));
        }
        (Mode::Answering(answering), _) => footer.push(answering_hints(answering, &model.list, width)),
        (_, Some(remark)) => footer.push(Line::styled(fit(&remark.text, width), theme::good())),
        (_, None) => footer.push(hints(browsing_keys(&model.list), width)),
    }
    footer.extend(lines::wrap(failure, theme::bad(), width));
    footer
}

fn confirmation(EndRequest { session, then_archive }: &EndRequest, width: usize) -> Line<'static> {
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

fn answering_hints(answering: &Answering, list: &List, width: usize) -> Line<'static> {
    let question = &answering.question;
    if list.question_of(&answering.session).is_none_or(|current| current.id != question.id) {
        return Line::styled(fit("This dialog is no longer open. Esc goes back", width), theme::bad());
    }
    // Text refuses a request or a plan, and tells Claude why.
    let is_refusal = matches!(question.kind, DialogKind::Permission | DialogKind::Plan);
    if answering.text.is_some() {
        let send = if is_refusal { "refuse, and tell Claude this" } else { "answer with this" };
        return hints(vec![("Enter", send), ("Esc", "back")], width);
    }
    let numbers = format!("1-{}", question.choices.len().min(9));
    let enter = match answering.pointer {
        _ if !answering.ticked.is_empty() => Some("submit"),
        Some(_) => Some("choose"),
        None => None,
    };
    let keys = [
        (!question.choices.is_empty())
            .then_some((&*numbers, if question.takes_several { "tick" } else { "choose" })),
        answering.takes_yes_or_no().then_some(("y", "yes, this once")),
        answering.takes_yes_or_no().then_some(("n", "no")),
        question.takes_text.then_some(("t", if is_refusal { "no, and why" } else { "type" })),
        enter.map(|meaning| ("Enter", meaning)),
        Some(("Esc", "back")),
        enter.is_none().then_some(("Enter", "go to it")),
    ];
    hints(keys.into_iter().flatten().collect(), width)
}

fn browsing_keys(list: &List) -> Vec<(&'static str, &'static str)> {
    let filter = list.filter();
    let selected = list.selected();
    let reply_key = if list.query().is_empty() { "→" } else { "^Q" };
    let reply = selected.filter(|row| row.session.interactive_pane().is_ok()).and_then(|row| {
        match row.session.state {
            _ if row.is_blocked() => Some((reply_key, "answer")),
            State::Badge(Badge::Running) => None,
            _ => Some((reply_key, "prompt")),
        }
    });
    let keys = [
        Some((if list.query().is_empty() { "?" } else { "F1" }, "keys")),
        selected.map(|row| ("Enter", if row.is_live() { "go" } else { "resume" })),
        reply,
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
fn hints(keys: Vec<(&str, &str)>, width: usize) -> Line<'static> {
    let mut line = Line::default();
    for (key, meaning) in keys {
        if line.width() + key.width() + 1 + meaning.width() > width {
            break;
        }
        line.extend([
            Span::styled(key.to_owned(), theme::STRONG),
            Span::styled(format!(" {meaning}  "), theme::FAINT),
        ]);
    }
    line
}
