//! The loop: it draws the model, feeds it keys and news, and carries out its effects.

use std::path::PathBuf;
use std::sync::mpsc;
use std::thread::{self, Scope};
use std::time::Duration;

use anyhow::Result;
use ratatui::crossterm::terminal;

use super::library::Library;
use super::model::{Destination, Effect, Model, News, Notice};
use super::preview::Source;
use super::{view, worker};
use crate::agent::claude::history;
use crate::sessions::core::archive;
use crate::sessions::core::live;
use crate::sessions::core::session::Session;
use crate::sessions::core::{end, show, start};
use crate::sessions::ui::{Event, Screen};
use crate::system;

/// Ages are in minutes. It also bounds how long a Claude that was killed outside tmux stays listed.
const TICK: Duration = Duration::from_secs(30);
/// How long the first frame waits for a tmux server that does not answer.
const PATIENCE: Duration = Duration::from_millis(500);

pub fn run(mut model: Model) -> Result<u8> {
    loop {
        // The terminal is given back first, since going somewhere may attach to tmux in it.
        let destination = thread::scope(|errands| App::open(&mut model)?.choose(errands))?;
        match go(destination) {
            Ok(code) => return Ok(code),
            // A popup would close before anyone could read it.
            Err(error) => _ = model.learn(failure(&error)),
        }
    }
}

fn go(destination: Destination) -> Result<u8> {
    match destination {
        Destination::Back => Ok(0),
        Destination::Live(live) => show::show(&live),
        Destination::New(folder) => start::open(&folder, None),
        Destination::Closed { id, cwd } => start::open(&cwd, Some(&id)),
    }
}

struct App<'a> {
    model: &'a mut Model,
    screen: Screen<News>,
    transcripts: mpsc::Sender<Vec<PathBuf>>,
    sessions: mpsc::Sender<()>,
    counts: mpsc::Sender<Vec<(PathBuf, u64)>>,
    previews: mpsc::Sender<Option<Source>>,
    previewed: Option<Source>,
}

impl<'a> App<'a> {
    /// Draws a first frame from the live sessions and a screenful of the newest transcripts.
    fn open(model: &'a mut Model) -> Result<Self> {
        let mut screen = Screen::open()?;
        let (news, (listed, sessions)) = (screen.sender(), mpsc::channel());
        thread::spawn(move || drop(listed.send(live::list())));
        let mut library = Library::default();
        library.look_at(&match model.list.filter().all_projects {
            true => history::project_dirs(),
            false => model.list.project().transcript_folders(),
        });
        let newest = library.read(terminal::size()?.1.into());
        let sessions = sessions.recv_timeout(PATIENCE).map(News::Live);
        for news in sessions.into_iter().chain([archived(), News::Stored(newest)]) {
            model.learn(news);
        }
        screen.draw(|frame| _ = view::draw(frame, model, now()))?;

        screen.watch(watched());

        let mut app = Self {
            model,
            screen,
            transcripts: worker::transcripts(library, news.clone()),
            sessions: worker::sessions(news.clone()),
            counts: worker::counts(news.clone()),
            previews: worker::previews(news),
            previewed: None,
        };
        app.draw()?;
        Ok(app)
    }

    fn choose<'s>(mut self, errands: &'s Scope<'s, '_>) -> Result<Destination> {
        loop {
            let events = self.screen.wait(Some(TICK))?;
            if events.is_empty() {
                let _ = self.sessions.send(());
            }
            for event in events {
                match self.handle(event) {
                    Some(Effect::Leave(destination)) => return Ok(destination),
                    Some(Effect::Kill(live)) => self.kill(*live, errands),
                    Some(Effect::Archive { id, is_archived }) => {
                        self.model.learn(
                            archive::set(&id, is_archived).map_or_else(|it| failure(&it), |()| archived()),
                        );
                    }
                    None => {}
                }
            }
            self.draw()?;
        }
    }

    fn handle(&mut self, event: Event<News>) -> Option<Effect> {
        match event {
            Event::Key(key) => return self.model.press(key),
            Event::Message(news) => return self.model.learn(news),
            Event::Paste(text) => self.model.paste(&text),
            Event::Files(paths) => self.notice_files(paths),
            Event::Resize => {}
        }
        None
    }

    fn draw(&mut self) -> Result<()> {
        let wanted = self.model.wanted_preview();
        if wanted != self.previewed {
            self.previewed = wanted.clone();
            let _ = self.previews.send(wanted);
        }
        let mut in_view = 0..0;
        self.screen.draw(|frame| in_view = view::draw(frame, self.model, now()))?;
        let _ = self.counts.send(self.model.list.uncounted(in_view));
        Ok(())
    }

    fn notice_files(&mut self, paths: Vec<PathBuf>) {
        let projects = history::projects_dir();
        let (stored, others): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| path.starts_with(&projects));
        if others.contains(&archive::path()) {
            self.model.learn(archived());
        }
        let are_folders_new = stored.iter().any(|path| *path == projects || path.parent() == Some(&projects));
        let _ = self.transcripts.send(stored);
        if !others.is_empty() {
            let _ = self.sessions.send(());
        }
        if are_folders_new || !others.is_empty() {
            self.screen.watch(watched());
        }
    }

    /// On a thread, because Claude takes a moment to end. The picker does not exit before it.
    fn kill<'s>(&self, live: Session, errands: &'s Scope<'s, '_>) {
        let (news, sessions) = (self.screen.sender(), self.sessions.clone());
        errands.spawn(move || {
            let ended = News::Notice(Notice::Remark("Ended. Its conversation is kept".into()));
            news.send(end::end(&live).map_or_else(|error| failure(&error), |()| ended));
            let _ = sessions.send(());
        });
    }
}

fn watched() -> Vec<PathBuf> {
    [vec![archive::path(), history::projects_dir()], live::watch_paths(), history::project_dirs()].concat()
}

fn archived() -> News {
    archive::ids().map_or_else(|error| failure(&error), News::Archived)
}

fn failure(error: &anyhow::Error) -> News {
    News::Notice(Notice::Failure(format!("{error:#}")))
}

fn now() -> i64 {
    (system::now() / 1000) as i64
}
