//! The model under random events, and the cases that a real terminal cannot time.

use std::collections::BTreeSet;
use std::path::PathBuf;

use fastrand::Rng;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::filter::Filter;
use super::list::List;
use super::loader::Changes;
use super::model::{Effect, Model, Update};
use super::order::{Order, Sort};
use super::preview::{Content, Source};
use super::row::{MessageCount, SearchState};
use super::{keys, view};
use crate::agent::claude::history::{ConversationEvent, EventKind, Match, Summary};
use crate::sessions::core::project::Project;
use crate::sessions::core::session::{self, Session};
use crate::state::Badge;
use crate::system::process::Process;

const PIECES: [&str; 12] = [
    "fix",
    " ",
    "日本語",
    "👩‍💻",
    "❤️",
    "e\u{301}",
    "\x1b]0;x\x07",
    "\u{9b}31m",
    "\n",
    "\t",
    "\u{202e}",
    "Login",
];

fn model(by: Sort) -> Model {
    let project = Project::of("/p".as_ref());
    Model::new(List::new(project, Filter::default(), Order { by, is_reversed: false }), "/p".into(), true)
}

fn path(id: u32) -> PathBuf {
    format!("/projects/-p/{id}.jsonl").into()
}

fn summary(id: u32, title: &str, modified: i64) -> Summary {
    let (title, cwd) = (title.into(), Some("/p".into()));
    Summary {
        id: id.to_string(),
        path: path(id),
        title,
        cwd,
        modified,
        size: 1,
        has_prompt: true,
        ..Summary::default()
    }
}

fn stored(changed: Vec<Summary>, is_complete: bool) -> Update {
    Update::Stored(Changes { changed, removed: Vec::new(), is_complete })
}

fn live(id: u32, pid: u32, badge: Option<Badge>) -> Session {
    Session {
        id: id.to_string(),
        name: Some("name".into()),
        title: "name".into(),
        cwd: "/p".into(),
        process: Some(Process { pid, started: 0, birth: None }),
        state: session::State::live(badge),
        transcript: path(id),
        ..Session::default()
    }
}

fn ids(model: &Model) -> Vec<String> {
    (0..model.list.len()).map(|position| model.list.row(position).session.id.clone()).collect()
}

fn control(letter: char) -> KeyEvent {
    KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL)
}

fn text(rng: &mut Rng) -> String {
    (0..rng.usize(1..40)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}

fn change(rng: &mut Rng) -> Update {
    let id = rng.u32(..20);
    match rng.u8(..4) {
        0 => stored(vec![summary(id, &text(rng), rng.i64(..))], true),
        1 => Update::Stored(Changes { removed: vec![path(id)], ..Changes::default() }),
        2 => Update::Archived(BTreeSet::from([id.to_string()])),
        _ => {
            let running: Vec<u32> = (0..6).filter(|_| rng.bool()).collect();
            Update::Live(running.into_iter().map(|id| live(id, id, rng.choice(Badge::ALL))).collect())
        }
    }
}

#[test]
fn no_update_reorders_rows_or_takes_the_cursor_from_its_row() {
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let mut model = model(rng.choice([Sort::State, Sort::Name, Sort::Project, Sort::Age]).unwrap());
        model.apply(stored(Vec::new(), true));
        for _ in 0..60 {
            if rng.bool() {
                keys::press(&mut model, rng.choice([KeyCode::Up, KeyCode::Down]).unwrap().into());
            }
            let (before, selected) = (ids(&model), model.list.selected().map(|row| row.session.id.clone()));
            model.apply(change(&mut rng));
            let after = ids(&model);
            let kept = |these: &[String], those: &[String]| -> Vec<String> {
                these.iter().filter(|id| those.contains(id)).cloned().collect()
            };
            assert_eq!(kept(&before, &after), kept(&after, &before), "seed {seed}");
            if let Some(id) = selected.filter(|id| after.contains(id)) {
                assert_eq!(model.list.selected().unwrap().session.id, id, "seed {seed}");
            }
        }
    }
}

#[test]
fn any_text_keys_and_size_draw_without_a_control_character() {
    use KeyCode::*;
    let plain = [Up, Down, PageDown, End, Home, Left, Tab, Esc, Backspace, Char('?'), Char('i'), Char('語')];
    let keys: Vec<KeyEvent> =
        plain.map(KeyEvent::from).into_iter().chain("tsvlxrwua".chars().map(control)).collect();
    for seed in 0..20 {
        let (mut rng, mut model) = (Rng::with_seed(seed), model(Sort::State));
        for _ in 0..40 {
            model.apply(change(&mut rng));
            match (rng.u8(..8), model.list.selected().map(|row| Source::of(row, None))) {
                (0, _) => keys::paste(&mut model, &text(&mut rng)),
                (1, Some(source)) => {
                    let (kind, tool) = (EventKind::Reply, rng.bool().then(|| text(&mut rng)));
                    let event = ConversationEvent {
                        kind,
                        time: None,
                        text: text(&mut rng),
                        tool,
                        tool_use_id: None,
                        failed: false,
                    };
                    model.apply(Update::Preview(source, Content::LastMessages(vec![event])));
                }
                _ => _ = keys::press(&mut model, keys[rng.usize(..keys.len())]),
            }
            let mut terminal = Terminal::new(TestBackend::new(rng.u16(..180), rng.u16(..24))).unwrap();
            let frame = terminal.draw(|frame| _ = view::draw(frame, &mut model, 1 << 30)).unwrap();
            assert!(
                !frame.buffer.content.iter().any(|cell| cell.symbol().contains(char::is_control)),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn enter_waits_until_the_search_has_seen_everything() {
    let mut model = model(Sort::State);
    model.apply(stored(vec![summary(1, "a long way to begin", 9)], false));
    keys::paste(&mut model, "login");
    assert_eq!(ids(&model), ["1"]);
    assert!(keys::press(&mut model, KeyCode::Enter.into()).is_none());
    let effect = model.apply(stored(vec![summary(2, "login", 1)], true));
    assert!(matches!(effect, Some(Effect::Open(session)) if session.id == "2"));
}

#[test]
fn a_kill_hits_the_session_that_was_asked_about() {
    let mut model = model(Sort::State);
    model.apply(Update::Live(vec![live(1, 10, Some(Badge::Done)), live(2, 20, None)]));
    keys::press(&mut model, control('x'));
    model.apply(Update::Live(vec![live(2, 20, None)]));
    assert!(
        matches!(keys::press(&mut model, KeyCode::Char('y').into()), Some(Effect::End(ending)) if ending.session.pid() == Some(10))
    );
}

#[test]
fn the_cursor_follows_a_process_into_its_next_conversation() {
    let mut model = model(Sort::State);
    model.apply(Update::Live(vec![live(1, 10, None)]));
    model.apply(stored(vec![summary(1, "before", 5)], true));
    model.apply(Update::Live(vec![live(2, 10, None)]));
    assert_eq!(ids(&model).len(), 2);
    assert_eq!(model.list.selected().unwrap().session.id, "2");
}

#[test]
fn two_processes_on_one_conversation_have_a_row_each_while_they_run() {
    let mut model = model(Sort::State);
    model.apply(stored(vec![summary(1, "shared", 5)], true));
    model.apply(Update::Live(vec![live(1, 10, None), live(1, 20, None)]));
    assert_eq!(ids(&model), ["1", "1"]);
    model.apply(Update::Live(vec![live(1, 20, None)]));
    assert_eq!(ids(&model), ["1"]);
    assert_eq!(model.list.selected().unwrap().session.pid(), Some(20));
    model.apply(Update::Live(Vec::new()));
    assert_eq!(ids(&model), ["1"]);
}

#[test]
fn sorting_by_messages_leaves_the_cursor_on_the_longest() {
    let mut model = model(Sort::Messages);
    model.apply(stored(vec![summary(1, "short", 9), summary(2, "long", 1)], true));
    for (id, messages) in [(1, 2), (2, 50)] {
        model.apply(Update::Counts(vec![(path(id), MessageCount { size: 1, messages })]));
    }
    assert_eq!(ids(&model), ["2", "1"]);
    assert_eq!(model.list.cursor(), 0);
}

fn report(model: &mut Model, id: u32, line: Option<&str>) -> Option<Effect> {
    let phrase = model.list.query().phrase().unwrap().clone();
    let found = line.map(|line| Match {
        kind: EventKind::Reply,
        line: line.into(),
        phrase: phrase.find(line).unwrap(),
    });
    let result = found.map_or(SearchState::NoMatch { size: 1 }, SearchState::Found);
    model.apply(Update::Searched(phrase, vec![(path(id), result)]))
}

#[test]
fn what_was_said_ranks_between_whole_words_and_scattered_letters() {
    let mut model = model(Sort::State);
    let titles = ["a long way to begin", "other", "the login form"];
    model.apply(stored(
        (1..).zip(titles).map(|(id, title)| summary(id, title, 9 - i64::from(id))).collect(),
        true,
    ));
    keys::paste(&mut model, "login");
    assert_eq!(model.list.start_searches(), [(path(1), 1), (path(2), 1)]);
    report(&mut model, 2, Some("Login is broken"));
    assert_eq!(ids(&model), ["3", "2", "1"]);
}

#[test]
fn enter_waits_for_the_transcripts_and_typing_on_reads_only_those_that_may_still_match() {
    let mut model = model(Sort::State);
    model.apply(stored((1..=3).map(|id| summary(id, "other", 9 - i64::from(id))).collect(), true));
    keys::paste(&mut model, "zeb");
    assert_eq!(model.list.start_searches().len(), 3);
    let earlier = model.list.query().phrase().unwrap().clone();
    report(&mut model, 1, None);
    report(&mut model, 2, Some("a zebu"));
    report(&mut model, 3, Some("a zebra"));

    keys::paste(&mut model, "ra");
    assert_eq!(ids(&model), ["3"]);
    assert_eq!(model.list.start_searches(), [(path(2), 1)]);
    assert!(keys::press(&mut model, KeyCode::Enter.into()).is_none());
    assert!(
        model.apply(Update::Searched(earlier, vec![(path(2), SearchState::NoMatch { size: 1 })])).is_none()
    );
    let effect = report(&mut model, 2, Some("later, a zebra"));
    assert!(matches!(effect, Some(Effect::Open(session)) if session.id == "2"));
}
