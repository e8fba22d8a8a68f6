//! The one path by which a badge changes: lock, claim, reduce, store, publish, tell the watcher.

use anyhow::Result;

use super::bell::Bell;
use super::owner::Claim;
use super::store::{self, Locked};
use super::{Owner, Pane, Record, Role, Sender, watcher};
use crate::state::{Event, Millis};
use crate::system::{self, process::Process};
use crate::tmux::states;

impl Pane {
    pub fn report(&self, sender: Sender, event: Event) -> Result<()> {
        self.update(sender, |record, now| record.session.apply(event, now))
    }

    /// Lets `change` edit the record, if the sender owns the pane or may take it.
    pub fn update(&self, sender: Sender, change: impl FnOnce(&mut Record, Millis)) -> Result<()> {
        // Without a file there is no memory and no watcher, but each event still gives a badge.
        let mut file = self.lock().inspect_err(|error| self.note_error(error)).ok();
        let bell = file.as_ref().and_then(|file| Bell::open(&file.path));
        let stored = file.as_ref().and_then(Locked::read);
        let stored = stored.filter(|record| bell.is_some() || record.owner.process.is_alive());
        let (mut record, stored) =
            match (sender.claim(stored.as_ref().map(|it| &it.owner), self.server_pid), stored) {
                (Claim::Held, Some(record)) => (record.clone(), Some(record)),
                (claim, _) => match self.new_record(claim)? {
                    Some(record) => (record, None),
                    None => return Ok(()),
                },
            };

        let (owner, now) = (record.owner.process, system::now());
        record.session.observe(record.read_status(), now);
        change(&mut record, now);
        let bell = bell.filter(|_| stored.is_some() && record.owner.process == owner);
        let published = self.commit(file.as_mut(), &mut record, stored.as_ref(), now);

        match (&mut file, bell) {
            (Some(file), _) if record.owner.role == Role::Pane && record.badge.is_none() => forget(file),
            (Some(file), None) => watcher::start(self, &file.path, &record)?,
            (_, Some(bell)) if Some(&record) != stored.as_ref() || published.is_err() => bell.ring(),
            _ => {}
        }
        published
    }

    /// The sender is leaving: clears the badge and all that stands behind it, if they are the sender's.
    pub fn leave(&self, sender: Sender) -> Result<()> {
        // One who is leaving displaces nobody.
        let sender = match sender {
            Sender::Claude { pid, .. } => Sender::Claude { pid, is_interactive: false },
            other => other,
        };
        self.update(sender, |record, now| {
            record.owner.role = Role::Pane;
            record.session.apply(Event::Forced(None), now);
        })
    }

    pub fn note_error(&self, error: &anyhow::Error) {
        store::note_error(&self.server, system::now(), &format!("pane {}: {error:#}", self.id));
    }

    pub(super) fn lock(&self) -> Result<Locked> {
        Ok(Locked::open(self.record_path()?)?)
    }

    /// Stores the record if it differs from `stored`, and tells tmux if the badge has changed.
    pub(super) fn commit(
        &self,
        mut file: Option<&mut Locked>,
        record: &mut Record,
        stored: Option<&Record>,
        now: Millis,
    ) -> Result<()> {
        let shown = (record.badge, record.since, record.is_news);
        let reduce = |record: &mut Record| {
            let badge = record.session.badge(now);
            let changed = (badge, now, badge.is_some() && !record.session.is_reminder());
            (record.badge, record.since, record.is_news) = if badge == shown.0 { shown } else { changed };
        };
        let mut save = |record: &Record| {
            let write =
                |file: &mut &mut Locked| file.write(record).inspect_err(|error| self.note_write_error(error));
            stored == Some(record) || file.as_mut().is_some_and(|file| write(file).is_ok())
        };
        reduce(record);
        if !save(record) {
            // Nothing can be left for the watcher to finish, so hooks alone decide.
            record.session.observe(None, now);
            reduce(record);
        }
        if record.badge == shown.0 {
            return Ok(());
        }
        states::publish(&self.server, self.server_pid, self.id, record.badge, record.delivery).inspect_err(
            |_| {
                // The watcher sees the difference and tries again.
                (record.badge, record.since, record.is_news) = shown;
                let _ = file.map(|file| file.write(record));
            },
        )
    }

    fn note_write_error(&self, error: &std::io::Error) {
        self.note_error(&anyhow::anyhow!("cannot write its record: {error}"));
    }

    fn new_record(&self, claim: Claim) -> Result<Option<Record>> {
        if matches!(claim, Claim::Lost) {
            return Ok(None);
        }
        let Some(facts) = states::facts(&self.server, self.server_pid, self.id)? else { return Ok(None) };
        let owner = match claim {
            Claim::Won(owner) => Some(owner),
            _ => Process::find(facts.pid).map(|process| Owner { process, role: Role::Pane }),
        };
        Ok(owner.map(|owner| Record::new(owner, &facts, system::now())))
    }
}

pub(super) fn forget(file: &mut Locked) {
    Bell::dismiss(&file.path);
    file.discard();
}
