//! The records of one tmux server: finding, reading and locking them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::failures::note_error;
use super::folder::folder;
use super::locked_file::{self, LockedFile};
use super::placement::{self, Place};
use super::record::Record;
use super::record_id::RecordId;
use crate::system::process;
use crate::tmux::Server;

#[derive(Clone, Debug)]
pub struct Registry {
    pub server: Server,
    /// Tells the server from an earlier one on the same socket. Each file's name starts with it.
    pub server_pid: u32,
    /// Without one there are no records and no watcher, but each hook still gives a badge.
    folder: Option<PathBuf>,
    /// These are the records of a terminal that cannot reach tmux, and only the watcher publishes them.
    pub(super) is_terminal: bool,
    /// That terminal, for a watcher that has yet to be started.
    pub(super) terminal: Option<Arc<File>>,
}

impl Registry {
    pub fn new(server: &Server, server_pid: u32) -> Self {
        Self {
            server: server.clone(),
            server_pid,
            folder: folder(server).ok(),
            is_terminal: false,
            terminal: None,
        }
    }

    /// No server listens at `place`, which only names the folder. `number` tells the terminal from others.
    pub fn of_terminal(place: &Server, number: u32) -> Self {
        Self { is_terminal: true, ..Self::new(place, number) }
    }

    /// Makes the folder again, after it was deleted.
    pub(super) fn restore_folder(&mut self) {
        self.folder = folder(&self.server).ok();
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub fn note_error(&self, error: &anyhow::Error) {
        note_error(&self.server, &format!("{error:#}"));
    }

    /// Every session that some place could show.
    pub fn records(&self) -> Vec<Record> {
        self.read_all(self.ids(), None)
    }

    /// The sessions that a place shows.
    pub fn shown_in(&self, place: Place) -> Vec<Record> {
        self.shown_with(place, None)
    }

    /// The files of which one changes whenever [`Self::shown_in`] would, or [`Self::records`] if no place is given.
    pub fn files(&self, place: Option<Place>) -> Vec<PathBuf> {
        let ids = place.map_or_else(|| self.ids(), |place| self.claimants(place));
        self.folder.iter().cloned().chain(ids.into_iter().filter_map(|id| self.path(id))).collect()
    }

    /// `own` stands in for its file, which need not be read again, or could not be written.
    pub(super) fn shown_with(&self, place: Place, own: Option<&Record>) -> Vec<Record> {
        let ids = if own.is_some_and(|own| own.is_alone) { Vec::new() } else { self.claimants(place) };
        placement::shown_in(place, self.read_all(ids, own), Record::facts)
    }

    pub(super) fn path(&self, name: impl std::fmt::Display) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{}-{name}", self.server_pid)))
    }

    pub(super) fn read(&self, id: RecordId) -> Option<Record> {
        Record::decode(&locked_file::read(&self.path(id)?).ok()?)
    }

    pub(super) fn is_of_another_version(&self, id: RecordId) -> bool {
        let bytes = self.path(id).and_then(|path| locked_file::read(&path).ok());
        bytes.is_some_and(|bytes| Record::is_of_another_version(&bytes))
    }

    /// False in a sandbox that has process ids of its own.
    pub(super) fn can_see_server(&self) -> bool {
        !self.is_terminal && process::info(self.server_pid).is_some_and(|info| info.is_tmux_server())
    }

    pub(super) fn lock(&self, id: RecordId, creates: bool) -> Result<LockedFile> {
        Ok(LockedFile::open(self.path(id).context("there is no folder for records")?, creates)?)
    }

    pub(super) fn ids(&self) -> Vec<RecordId> {
        self.own_names().iter().filter_map(|name| RecordId::parse(name)).collect()
    }

    /// The names of this server's files, without the server's process id in front.
    pub(super) fn own_names(&self) -> Vec<String> {
        let prefix = format!("{}-", self.server_pid);
        self.file_names().iter().filter_map(|name| Some(name.strip_prefix(&prefix)?.to_owned())).collect()
    }

    pub(super) fn file_names(&self) -> Vec<String> {
        let entries = self.folder.iter().flat_map(fs::read_dir).flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    /// A pane can show the sessions that run in it, and those that run in none.
    pub(super) fn claimants(&self, place: Place) -> Vec<RecordId> {
        let mut ids = self.ids();
        ids.retain(|id| id.pane.is_none_or(|pane| Place::Pane(pane) == place));
        ids
    }

    fn read_all(&self, ids: Vec<RecordId>, own: Option<&Record>) -> Vec<Record> {
        let others = ids.into_iter().filter(|id| own.is_none_or(|own| own.id() != *id));
        let records = others.filter_map(|id| self.read(id)).chain(own.cloned());
        records.filter(|record| !record.is_over()).collect()
    }
}
