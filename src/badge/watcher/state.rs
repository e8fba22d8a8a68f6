//! What the watcher keeps in memory.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::path::PathBuf;
use std::process::Child;
use std::time::Duration;

use super::notification::Notify;
use super::rate_limit::RateLimit;
use crate::badge::record::Record;
use crate::badge::record_id::RecordId;
use crate::badge::registry::Registry;
use crate::badge::relay::Outlet;
use crate::badge::wake_pipe::Inbox;
use crate::state::{Badge, Millis, Moment};
use crate::system::process::Process;
use crate::system::{self, Poller};
use crate::tmux::PaneId;
use crate::tmux::states::PaneState;
use crate::tmux::titles::Listener;

/// How often to look at what the kernel refuses to watch, and to try tmux again.
pub(super) const RETRY_INTERVAL: Duration = Duration::from_millis(250);

/// Something to do, when a file changes, a process ends or its time comes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Task {
    /// See whether the server, our folder and our pipe are still there.
    CheckSurroundings,
    /// Put back the folder and what was in it.
    Rebuild,
    /// Look for records that we do not follow yet.
    Rescan,
    /// Make sure that tmux has the hooks which wake the listener.
    InstallHooks,
    /// Start the listener anew, and read the panes.
    Listen,
    /// Read the panes' titles and reports.
    ReadPanes,
    Follow(RecordId),
    /// Keys were typed in its terminal, and one of them may have been Ctrl-Z.
    NoticeKeys(RecordId),
    /// Look for agents that have no record.
    Discover,
    /// Work out which panes show the background sessions.
    MatchViewers,
    /// Report the most urgent session to the outlets.
    Forward,
    /// Make sure that tmux shows what the records say.
    Verify(PaneId),
    /// The same for every pane, and for the sessions that have none.
    VerifyAll,
    /// Collect the programs of notifications that have ended.
    Reap,
    /// Let other servers announce this session again.
    ReleaseClaim(RecordId),
}

pub(super) struct Watcher {
    pub registry: Registry,
    /// `None` in a sandbox, which hides it.
    pub server: Option<Process>,
    pub inbox: Inbox,
    pub poller: Poller<Task>,
    pub timers: BTreeMap<Task, Moment>,
    pub sessions: HashMap<RecordId, Followed>,
    pub namespace: u64,
    /// The agents' config folders, in which new sessions show up.
    pub config_dirs: HashSet<PathBuf>,
    /// Agents that get no record here, such as those of other terminals.
    pub ignored: Vec<Process>,
    /// The agents that have no status yet, with the number of looks at their screen and the time of the next.
    pub starting: HashMap<u32, (u32, Moment)>,
    /// Panes whose records were another version's. What such a pane shows is all that is known of it.
    pub inherited: HashSet<PaneId>,
    pub listening: Listening,
    /// The terminals that lead to another tmux: each by its client's process id, or our own as 0.
    pub outlets: HashMap<u32, Outlet>,
    pub notify: Notify,
    /// The programs that notifications have started.
    pub programs: Vec<Child>,
}

/// How the watcher learns of what programs tell tmux through their panes.
#[derive(Default)]
pub(super) struct Listening {
    pub listener: Option<Listener>,
    /// Without it the panes have to be polled.
    pub has_title_hook: bool,
    pub polls_for_reports: bool,
    pub changes: RateLimit,
    /// Of every pane, as they were last read.
    pub titles: Vec<(PaneId, String)>,
    /// The report in each pane's path. `None` before the first reading.
    pub paths: Option<HashMap<PaneId, String>>,
    /// Of the notifications that each pane's reports cause.
    pub notifications: HashMap<PaneId, RateLimit>,
}

#[derive(Default)]
pub(super) struct Followed {
    /// From which its file is restored, if that is deleted.
    pub record: Option<Record>,
    /// The state for which a [`Task::Verify`] was last scheduled.
    pub verified: PaneState,
    /// The variables that its hooks get beyond those that its process was started with.
    pub variables: HashMap<String, String>,
    /// Until when to look whether a key has stopped or continued the process.
    pub keys_matter_until: Option<Moment>,
    /// Its pane's title, if its adapter reads that.
    pub title: Option<String>,
    /// The start of the state that a notification is due for, and what it could be about. It waits while tmux stalls.
    pub unsent: Option<(Millis, Vec<Badge>)>,
    /// The start of the state, and the answer, that its last notification was about.
    pub last_notified: Option<(Millis, Option<Moment>)>,
    /// The lock of [`super::Notification::claim`].
    pub claim: Option<File>,
}

impl Watcher {
    /// Does the task after this long at the latest.
    pub fn schedule(&mut self, task: Task, delay: Duration) {
        self.schedule_at(task, system::moment() + delay);
    }

    pub fn schedule_at(&mut self, task: Task, due: Moment) {
        let timer = self.timers.entry(task).or_insert(due);
        *timer = due.min(*timer);
    }

    /// Does the task when one of the files changes or one of the processes ends. False if the kernel refuses.
    pub fn watch(&mut self, task: Task, files: &[PathBuf], pids: &[u32]) -> bool {
        self.poller.watch(task, &files.iter().map(PathBuf::as_path).collect::<Vec<_>>(), pids)
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.sessions.values().filter_map(|followed| followed.record.as_ref())
    }
}
