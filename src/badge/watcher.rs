//! One small process a pane, for the transitions that fire no hook. It feeds the same reducer as the hooks,
//! sleeps in the kernel, and ends with the pane's owner.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsFd;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use super::bell::{Bell, Ear};
use super::store::{self, Locked};
use super::update::forget;
use super::{Pane, Record};
use crate::agent::claude::transcript_end;
use crate::state::{Badge, Millis};
use crate::system::{self, Sleeper};
use crate::tmux::states::{self, Delivery};
use crate::tmux::{PaneId, Server};

/// How long a badge has to stand before it is worth a notification. Another hook may answer a dialog at once.
pub(super) const NEWS_DELAY: Millis = 500;
/// How often to look when the kernel refuses to watch the status file, or tmux did not take a change.
const RETRY: Millis = 250;

/// The caller holds the record's lock. The watcher inherits its end of the bell, so there is never a second one.
pub(super) fn start(pane: &Pane, path: &Path, record: &Record) -> Result<()> {
    let ear = Ear::replace(path).context("cannot make the watcher's FIFO")?;
    let mut command = Command::new(system::status_binary()?);
    command
        .arg("watch")
        .args([Some(record.owner.process.pid), record.pane_pid].iter().flatten().map(u32::to_string));
    command.env("TMUX", format!("{},{},0", pane.server.socket().display(), pane.server_pid));
    command.env("TMUX_PANE", pane.id.to_string());
    command.stdin(ear.0).stdout(Stdio::null()).stderr(Stdio::null());
    command.spawn().map(drop).context("cannot start the watcher")
}

/// Gives a watcher to each record of this server that has lost its own, and removes what dead servers left.
pub fn revive(server: &Server, server_pid: u32) -> Result<()> {
    for entry in fs::read_dir(store::folder(server)?)? {
        let path = entry?.path();
        let ids = path.file_name().and_then(|name| name.to_str()?.split_once('-'));
        let Some((Ok(pid), Ok(id))) = ids.map(|(pid, id)| (pid.parse::<u32>(), id.parse())) else { continue };
        if Bell::open(&path).is_some() {
            continue;
        }
        let mut file = Locked::open(path)?;
        match file.read() {
            _ if Bell::open(&file.path).is_some() => {}
            Some(record) if pid == server_pid => {
                let pane = Pane { server: server.clone(), server_pid, id: PaneId(id) };
                if record.owner.process.is_alive() {
                    start(&pane, &file.path, &record)?;
                } else {
                    clear(&pane, &mut file);
                }
            }
            _ => forget(&mut file),
        }
    }
    Ok(())
}

/// The watcher's whole life. `pids` are the processes whose end is the badge's end.
pub fn run(pane: &Pane, pids: &[u32], notify: impl Fn(&Record)) -> Result<()> {
    let _ = nix::unistd::setsid();
    std::env::set_current_dir("/")?;
    let ear = Ear(File::from(io::stdin().as_fd().try_clone_to_owned()?));
    let mut watcher = Watcher { pane, ear, sleeper: Sleeper::new(pids), last: None };
    let _ = revive(&pane.server, pane.server_pid);
    let mut is_alive = true;
    while let Some(mut file) = watcher.lock(is_alive)? {
        if !is_alive {
            clear(pane, &mut file);
            break;
        }
        // With no record, as on a full disk, hooks manage alone. The end is still ours to report.
        let deadline = file.read().and_then(|stored| watcher.look(file, stored, &notify));
        let longest = deadline.map(|due| due.saturating_sub(system::now()));
        is_alive = watcher.sleeper.sleep(Some(watcher.ear.0.as_fd()), longest);
    }
    Ok(())
}

struct Watcher<'a> {
    pane: &'a Pane,
    ear: Ear,
    sleeper: Sleeper,
    last: Option<Record>,
}

impl Watcher<'_> {
    /// `None` once the pane has another watcher, or needs none.
    fn lock(&mut self, is_alive: bool) -> Result<Option<Locked>> {
        let locked = self.pane.lock();
        if self.ear.is_dismissed() {
            return Ok(None);
        }
        let mut file = locked.inspect_err(|_| self.pane.clear_badge(Delivery::Await))?;
        let was_cleaned_up = self.ear.is_deleted();
        if was_cleaned_up && Bell::open(&file.path).is_some() {
            return Ok(None);
        }
        if was_cleaned_up && is_alive {
            self.ear = Ear::replace(&file.path)?;
        }
        if let Some(record) = self.last.as_ref().filter(|_| file.is_new()) {
            let _ = file.write(record);
        }
        Ok(Some(file))
    }

    /// Brings the badge up to date, and says when to look again at the latest.
    fn look(&mut self, mut file: Locked, stored: Record, notify: impl Fn(&Record)) -> Option<Millis> {
        let is_watching = stored.owner.status_file().is_none_or(|path| self.sleeper.watch(path));
        let (record, now) = (self.last.insert(stored.clone()), system::now());
        if let Some(transcript) = record.transcript.as_ref().filter(|_| record.session.needs_transcript()) {
            self.sleeper.watch(transcript);
            record.session.observe_aftermath(transcript_end::read(transcript).unwrap_or_default(), now);
        }
        record.session.observe(record.read_status(), now);
        let is_ripe =
            record.is_news && record.since + NEWS_DELAY <= now && record.session.badge(now) == record.badge;
        record.is_news &= !is_ripe;
        let published = self.pane.commit(Some(&mut file), record, Some(&stored), now);
        drop(file);
        if is_ripe {
            notify(record);
        }
        let is_at_work =
            record.badge.is_some_and(|badge| !matches!(badge, Badge::Done | Badge::Error | Badge::Loop));
        let is_blind = !is_watching && is_at_work && record.session.activity().is_some();
        let retry = (published.is_err() || is_blind).then_some(now + RETRY);
        let news = record.is_news.then_some(record.since + NEWS_DELAY).filter(|due| *due > now);
        [record.session.deadline(now), retry, news].into_iter().flatten().min()
    }
}

fn clear(pane: &Pane, file: &mut Locked) {
    pane.clear_badge(file.read().map_or(Delivery::Await, |record| record.delivery));
    forget(file);
}

impl Pane {
    fn clear_badge(&self, delivery: Delivery) {
        // The server may well have gone before us.
        let _ = states::publish(&self.server, self.server_pid, self.id, None, delivery);
    }
}
