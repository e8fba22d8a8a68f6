//! The loop: it draws the model, feeds it keys and updates, and carries out its effects.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use ratatui::crossterm::terminal;

use super::loader::{self, Loader};
use super::model::{Effect, Mode, Model, Update};
use super::notice::Notice;
use super::preview::Source;
use super::worker::{self, Previewer, Searcher};
use super::{actions, keys, view};
use crate::sessions::core::{accounts, archive, drive, live};
use crate::sessions::ui::{FullScreen, ScreenEvent};
use crate::system;

/// Ages are shown in minutes, so they need no quicker redraw. It also bounds how long a Claude that was killed
/// outside tmux stays listed.
const REFRESH_INTERVAL: Duration = Duration::from_secs(30);
/// How long the first frame waits for a tmux server that does not answer.
const FIRST_FRAME_TIMEOUT: Duration = Duration::from_millis(500);

pub fn run(mut model: Model) -> Result<u8> {
    loop {
        // The terminal is given back before leaving, because going to a session may attach tmux in it.
        let effect = App::open(&mut model)?.run_until_left()?;
        let left = match effect {
            Effect::Open(session) => actions::open(&session),
            Effect::New(folder) => actions::start(&folder),
            _ => Ok(0),
        };
        match left {
            Ok(code) => return Ok(code),
            // A popup would close before anyone could read the error, so the picker opens again and shows it.
            Err(error) => {
                model.mode = Mode::Browsing;
                model.apply(Update::failure(&error));
            }
        }
    }
}

struct App<'a> {
    model: &'a mut Model,
    screen: FullScreen<Update>,
    projects_dirs: Vec<PathBuf>,
    transcripts: mpsc::Sender<Vec<PathBuf>>,
    sessions: mpsc::Sender<()>,
    counts: mpsc::Sender<Vec<(PathBuf, u64)>>,
    searcher: Searcher,
    previewer: Previewer,
    previewed: Option<Source>,
    /// The pids of the sessions whose questions are being read.
    reading_questions: HashSet<Option<u32>>,
    running_actions: usize,
    /// What the user has asked to leave for. It waits for the running actions.
    leaving: Option<Effect>,
}

impl<'a> App<'a> {
    /// Draws a first frame from the live sessions and a screenful of the newest transcripts.
    fn open(model: &'a mut Model) -> Result<Self> {
        let projects_dirs = accounts::projects_dirs()?;
        let mut screen = FullScreen::open()?;
        let (listed, sessions) = mpsc::channel();
        thread::spawn(move || drop(listed.send(live::everywhere())));
        let mut loader = Loader::new(projects_dirs.clone());
        let folders = if model.list.filter().all_projects {
            loader::all_folders()
        } else {
            loader::folders_of(model.list.project())
        };
        loader.scan(&folders);
        let newest = loader.read(terminal::size()?.1.into());
        let sessions = sessions.recv_timeout(FIRST_FRAME_TIMEOUT).map(Update::Live);
        for update in sessions.into_iter().chain([archived(), Update::Stored(newest)]) {
            model.apply(update);
        }
        screen.draw(|frame| _ = view::draw(frame, model, now()))?;

        let updates = screen.sender();
        let mut app = Self {
            model,
            screen,
            projects_dirs,
            transcripts: worker::read_transcripts(loader, updates.clone()),
            sessions: worker::list_sessions(updates.clone()),
            counts: worker::count_messages(updates.clone()),
            searcher: Searcher::start(updates.clone()),
            previewer: Previewer::start(updates),
            previewed: None,
            reading_questions: HashSet::new(),
            running_actions: 0,
            leaving: None,
        };
        app.watch();
        app.draw()?;
        Ok(app)
    }

    /// Returns the effect that ends the picker.
    fn run_until_left(mut self) -> Result<Effect> {
        loop {
            let notice_timeout = self.model.notice.as_ref().and_then(Notice::time_left);
            let mut events = self.screen.wait(notice_timeout.or(Some(REFRESH_INTERVAL)))?;
            self.model.notice.take_if(|notice| notice.time_left() == Some(Duration::ZERO));
            if events.is_empty() {
                let _ = self.sessions.send(());
            }
            // Keys go first, so that they act on what the user saw and not on an update that was never drawn.
            events.sort_by_key(|event| !matches!(event, ScreenEvent::Key(_) | ScreenEvent::Paste(_)));
            for event in events {
                if let Some(effect) = self.handle(event) {
                    self.carry_out(effect);
                }
                if self.running_actions == 0
                    && let Some(leaving) = self.leaving.take()
                {
                    self.model.list.forget_running_searches();
                    return Ok(leaving);
                }
            }
            self.draw()?;
        }
    }

    fn handle(&mut self, event: ScreenEvent<Update>) -> Option<Effect> {
        match event {
            ScreenEvent::Key(_) | ScreenEvent::Paste(_) if self.leaving.is_some() => {}
            ScreenEvent::Key(key) => return keys::press(self.model, key),
            ScreenEvent::Paste(text) => keys::paste(self.model, &text),
            ScreenEvent::Message(update) => return self.receive(update),
            ScreenEvent::Files(paths) => self.files_changed(paths),
            ScreenEvent::Resize => {}
        }
        None
    }

    fn receive(&mut self, update: Update) -> Option<Effect> {
        match &update {
            Update::Asked(session, _) => _ = self.reading_questions.remove(&session.pid()),
            Update::Finished(outcome) => {
                self.running_actions -= 1;
                let _ = self.sessions.send(());
                // The picker stays open to tell of the failure.
                if outcome.is_failure() {
                    self.leaving = None;
                }
            }
            _ => {}
        }
        self.model.apply(update)
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Quit | Effect::Open(_) | Effect::New(_) => {
                if self.running_actions > 0 {
                    self.model.notify(Notice::progress("Finishing what was started…"));
                }
                self.leaving = Some(effect);
            }
            Effect::End(ending) => self.in_background(move || actions::end(&ending)),
            Effect::Answer { session, dialog, answer } => {
                self.in_background(move || actions::answer(session, &dialog, answer))
            }
            Effect::Send { session, text } => self.in_background(move || actions::send(session, text)),
            Effect::Archive { id, is_archived } => {
                let stored = archive::set(&id, is_archived);
                self.model.apply(stored.map_or_else(|error| Update::failure(&error), |()| archived()));
            }
        }
    }

    /// Draws a frame, and then asks the workers for whatever it lacks.
    fn draw(&mut self) -> Result<()> {
        let mut in_view = 0..0;
        self.screen.draw(|frame| in_view = view::draw(frame, self.model, now()))?;
        let transcripts = self.model.list.start_searches();
        self.searcher.search(self.model.list.query().phrase(), transcripts);
        let wanted = self.model.wanted_preview();
        if wanted != self.previewed {
            self.previewer.show(wanted.clone());
            self.previewed = wanted;
        }
        let _ = self.counts.send(self.model.list.uncounted(in_view.clone()));
        in_view.for_each(|position| self.read_question(position));
        Ok(())
    }

    /// Each on a thread of its own, because a dialog that has just opened takes a moment to be drawn.
    fn read_question(&mut self, position: usize) {
        let pid = self.model.list.row(position).session.pid();
        if !self.reading_questions.contains(&pid)
            && let Some(session) = self.model.list.take_unread_question(position)
        {
            self.reading_questions.insert(pid);
            let updates = self.screen.sender();
            thread::spawn(move || {
                let question = drive::question(&session);
                updates.send(Update::Asked(session.into(), question));
            });
        }
    }

    fn watch(&self) {
        let folders = loader::all_folders();
        self.screen.watch(
            [vec![archive::path()], self.projects_dirs.clone(), live::watch_paths(), folders].concat(),
        );
    }

    fn files_changed(&mut self, paths: Vec<PathBuf>) {
        let depth = |path: &PathBuf| {
            self.projects_dirs
                .iter()
                .find_map(|projects| Some(path.strip_prefix(projects).ok()?.iter().count()))
        };
        let (stored, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| depth(path).is_some());
        let may_have_new_folders = stored.iter().any(|path| matches!(depth(path), Some(0 | 1)));
        if others.contains(&archive::path()) {
            self.model.apply(archived());
        }
        let _ = self.transcripts.send(stored);
        if !others.is_empty() {
            let _ = self.sessions.send(());
        }
        if may_have_new_folders || !others.is_empty() {
            self.watch();
        }
    }

    /// For work that takes Claude a moment.
    fn in_background(&mut self, work: impl FnOnce() -> Update + Send + 'static) {
        self.running_actions += 1;
        let updates = self.screen.sender();
        thread::spawn(move || updates.send(Update::Finished(work().into())));
    }
}

fn archived() -> Update {
    archive::ids().map_or_else(|error| Update::failure(&error), Update::Archived)
}

/// Unix seconds.
fn now() -> i64 {
    (system::now() / 1000) as i64
}
