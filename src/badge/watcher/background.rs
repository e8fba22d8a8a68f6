//! Showing background sessions in the panes whose viewers are attached to them.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::state::{RETRY_INTERVAL, Task, Watcher};
use crate::agent::claude::discovery;
use crate::agent::{BackgroundSession, Viewer};
use crate::badge::placement::viewed_session;
use crate::badge::record::Record;
use crate::badge::sender::Ancestry;
use crate::state::Action;
use crate::tmux::PaneId;

impl Watcher {
    pub(super) fn match_viewers(&mut self) -> Result<()> {
        let records: Vec<Record> =
            self.records().filter(|it| it.background_session().is_some()).cloned().collect();
        let config_dir = |record: &Record| Some(record.owner.adapter()?.config_dir()?.to_owned());
        let config_dirs: HashSet<PathBuf> = records.iter().filter_map(config_dir).collect();
        let files: Vec<PathBuf> = config_dirs.iter().flat_map(|it| discovery::viewer_files(it)).collect();
        self.watch(Task::MatchViewers, &files, &[]);
        let viewers: Vec<Viewer> = config_dirs.iter().flat_map(|it| discovery::viewers(it)).collect();
        if !self.watch(Task::MatchViewers, &files, &viewers.iter().map(|it| it.pid).collect::<Vec<_>>()) {
            self.schedule(Task::MatchViewers, RETRY_INTERVAL * 4);
        }

        let jobs: Vec<BackgroundSession> =
            records.iter().filter_map(Record::background_session).cloned().collect();
        let mut attachments = Vec::new();
        for viewer in &viewers {
            if let Some(position) = viewed_session(viewer, &jobs) {
                attachments.push((position, self.pane_of(viewer)?));
            }
        }
        for (position, record) in records.into_iter().enumerate() {
            let own = || attachments.iter().filter(|(viewed, _)| *viewed == position).map(|(_, pane)| *pane);
            let attached_in: Vec<PaneId> = own().flatten().collect();
            let is_attached_elsewhere = own().any(|pane| pane.is_none());
            if (&attached_in, is_attached_elsewhere) != (&record.attached_in, record.is_attached_elsewhere) {
                self.schedule(Task::Follow(record.id()), Duration::ZERO);
                self.registry.update(record, |record, feed| {
                    // Going into a session or out of it is a look at it.
                    feed.action(Action::Look);
                    record.attached_in = attached_in;
                    record.is_attached_elsewhere = is_attached_elsewhere;
                })?;
            }
        }
        Ok(())
    }

    fn pane_of(&self, viewer: &Viewer) -> Result<Option<PaneId>> {
        let ancestry = Ancestry::of(viewer.pid, self.registry.server_pid);
        ancestry.map_or(Ok(None), |ancestry| ancestry.pane(&self.registry.server))
    }
}
