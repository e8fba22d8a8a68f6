//! The terminal as every full-screen view uses it.
//!
//! A view owns its loop: `draw`, then `wait`, which sleeps until something happens.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Result, ensure};
use nix::sys::signal::{Signal, raise};
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, KeyCode, KeyEvent, KeyModifiers};
use ratatui::{Frame, Terminal};

use super::emoji;
use super::terminal::RawMode;
use crate::sessions::core::watch::Watcher;

pub enum ScreenEvent<M> {
    Key(KeyEvent),
    Paste(String),
    Resize,
    /// These watched paths, or entries of watched folders, may have changed.
    Files(Vec<PathBuf>),
    Message(M),
}

/// Lets a worker thread wake the screen.
pub struct Sender<M>(mpsc::Sender<ScreenEvent<M>>);

impl<M> Sender<M> {
    /// False once the screen has closed.
    pub fn send(&self, message: M) -> bool {
        self.0.send(ScreenEvent::Message(message)).is_ok()
    }
}

impl<M> Clone for Sender<M> {
    fn clone(&self) -> Self {
        Sender(self.0.clone())
    }
}

pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

pub fn is_ctrl_c(key: KeyEvent) -> bool {
    key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL)
}

/// The terminal, taken over until this is dropped, or until a panic or a signal ends the process.
pub struct FullScreen<M = ()> {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    sender: mpsc::Sender<ScreenEvent<M>>,
    receiver: Receiver<ScreenEvent<M>>,
    watcher: Watcher,
    _keys: KeyReader,
    _raw: RawMode,
}

impl<M: Send + 'static> FullScreen<M> {
    pub fn open() -> Result<Self> {
        ensure!(is_interactive(), "this view needs a terminal");
        let (sender, receiver) = mpsc::channel();
        let files = sender.clone();
        let watcher = Watcher::new(move |paths| drop(files.send(ScreenEvent::Files(paths))));
        let raw = RawMode::enter()?;
        let keys = KeyReader::listen(sender.clone())?;
        let terminal = Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout())))?;
        Ok(FullScreen { terminal, sender, receiver, watcher, _keys: keys, _raw: raw })
    }

    pub fn sender(&self) -> Sender<M> {
        Sender(self.sender.clone())
    }

    /// Replaces the files and folders that wake `wait`. They need not exist yet. A folder is watched one
    /// level deep. Each new path is reported once, since it may have changed before it was watched.
    pub fn watch(&self, paths: Vec<PathBuf>) {
        self.watcher.set(paths);
    }

    pub fn draw(&mut self, render: impl FnOnce(&mut Frame)) -> Result<()> {
        self.terminal.draw(|frame| {
            render(frame);
            emoji::simplify(frame.buffer_mut());
        })?;
        Ok(())
    }

    /// Sleeps until something happens and returns all that has, with file events merged into one at the
    /// end. It returns nothing if `timeout` passes first.
    pub fn wait(&mut self, timeout: Option<Duration>) -> Result<Vec<ScreenEvent<M>>> {
        let first = self.receiver.recv_timeout(timeout.unwrap_or(Duration::MAX)).ok();
        let mut events = Vec::new();
        let mut changed = Vec::new();
        for event in first.into_iter().chain(self.receiver.try_iter()) {
            match event {
                ScreenEvent::Files(paths) => changed.extend(paths),
                other => events.push(other),
            }
        }
        if !changed.is_empty() {
            changed.sort();
            changed.dedup();
            events.push(ScreenEvent::Files(changed));
        }
        Ok(events)
    }
}

/// The thread that reads keys. It stops with the screen, so that it takes none from the next program.
struct KeyReader {
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl KeyReader {
    fn listen<M: Send + 'static>(sender: mpsc::Sender<ScreenEvent<M>>) -> io::Result<Self> {
        // Installs crossterm's resize handler, which `drop` relies on.
        event::poll(Duration::ZERO)?;
        let stop = Arc::new(AtomicBool::new(false));
        let stopped = stop.clone();
        let thread = thread::spawn(move || {
            while !stopped.load(Ordering::SeqCst) {
                let _ = sender.send(match event::read() {
                    Ok(event::Event::Key(key)) if key.is_press() => ScreenEvent::Key(key),
                    Ok(event::Event::Paste(text)) => ScreenEvent::Paste(text),
                    Ok(event::Event::Resize(..)) => ScreenEvent::Resize,
                    Ok(_) => continue,
                    Err(_) => break,
                });
            }
        });
        Ok(KeyReader { stop, thread: Some(thread) })
    }
}

impl Drop for KeyReader {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::SeqCst);
        // A resize is the one thing that wakes crossterm's read without a key.
        if raise(Signal::SIGWINCH).is_ok() {
            self.thread.take().map(JoinHandle::join);
        }
    }
}
