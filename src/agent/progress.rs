//! Turns what an adapter learns into the reducer's events, and into the status that Claude Code would report.

use serde::{Deserialize, Serialize};

use super::feed::Feed;
use crate::state::{Activity, Background, Dialog, Ending, Event, Prompt, Status, Tasks};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    in_turn: bool,
    dialog: Option<Dialog>,
    tasks: Tasks,
    /// What the pane's title says. Where there is one it is the status, since it misses nothing.
    title: Option<Activity>,
    /// The turn was cut short, and the title has yet to show that.
    is_title_behind: bool,
    reported: Option<Activity>,
}

impl Progress {
    pub fn in_turn(&self) -> bool {
        self.in_turn
    }

    pub fn title(&self) -> Option<Activity> {
        self.title
    }

    pub fn shows_plan(&self) -> bool {
        self.dialog.as_ref().is_some_and(|dialog| dialog.is_plan)
    }

    /// A conversation begins. Tasks belong to the process, and live on.
    pub fn start(&mut self, feed: &mut Feed) {
        self.in_turn = false;
        self.dialog = None;
        feed.event(Event::Started);
        self.send_status(feed);
    }

    /// A turn begins.
    pub fn prompt(&mut self, feed: &mut Feed) {
        self.in_turn = true;
        self.is_title_behind = false;
        self.dialog = None;
        // Any digest will do: these agents report each prompt once, and every one is a person's.
        feed.event(Event::Prompted(Prompt { turn: None, digest: Some(0) }));
        self.send_status(feed);
    }

    /// A turn is in flight, which may be known already.
    pub fn work(&mut self, feed: &mut Feed) {
        if !self.in_turn {
            self.prompt(feed);
        }
    }

    /// The dialog that is open now, if any.
    pub fn set_dialog(&mut self, dialog: Option<Dialog>, feed: &mut Feed) {
        if dialog == self.dialog {
            return;
        }
        match &dialog {
            Some(dialog) => feed.event(Event::Asked(dialog.clone())),
            None if self.in_turn => feed.event(Event::Worked { subagent: None }),
            None => {}
        }
        self.dialog = dialog;
        self.send_status(feed);
    }

    /// The turn is over. A failure also counts after the turn's end, since some agents tell of it second.
    pub fn end(&mut self, ending: Ending, feed: &mut Feed) {
        if !self.in_turn && !matches!(ending, Ending::Failed(_)) {
            return;
        }
        self.in_turn = false;
        self.dialog = None;
        self.is_title_behind = ending != Ending::Finished;
        feed.event(match ending {
            Ending::Finished => Event::Stopped {
                turn: None,
                background: Background { tasks: self.tasks, wakeups: Vec::new() },
            },
            Ending::Failed(error) => Event::Failed { turn: None, error },
            Ending::Interrupted => Event::Interrupted { turn: None, cancels_loop: false },
        });
        self.send_status(feed);
    }

    /// The turn has finished, but this agent does not say whether a queued prompt is about to follow.
    pub fn finish_tentatively(&mut self, feed: &mut Feed) {
        // With subagents the reducer waits anyway, and would wait for the queued turn for ever.
        if self.in_turn && self.tasks.subagents == 0 {
            feed.event(Event::Queued(true));
        }
        self.end(Ending::Finished, feed);
    }

    pub fn set_tasks(&mut self, shells: usize, subagents: usize, feed: &mut Feed) {
        if !self.in_turn && subagents > self.tasks.subagents {
            feed.event(Event::SubagentStarted { subagent: String::new() });
        }
        self.tasks = Tasks { shells, subagents, teammates: 0 };
        self.send_status(feed);
    }

    pub fn set_title(&mut self, title: Option<Activity>, feed: &mut Feed) {
        if self.title == Some(Activity::Asking) && title != self.title {
            self.dialog = None;
        }
        self.is_title_behind &= title.is_some_and(|title| title != Activity::Idle);
        self.title = title;
        self.send_status(feed);
    }

    fn send_status(&mut self, feed: &mut Feed) {
        let activity = match self.title {
            Some(shown @ (Activity::Asking | Activity::Busy)) if !self.is_title_behind => shown,
            None if self.dialog.is_some() => Activity::Asking,
            None if self.in_turn => Activity::Busy,
            _ if self.tasks.subagents > 0 => Activity::Busy,
            _ if self.tasks.shells > 0 => Activity::Shell,
            _ => Activity::Idle,
        };
        if self.reported.replace(activity) != Some(activity) {
            feed.event(Event::Status(Some(Status { activity, stamp: 0, prompt_stamp: None })));
        }
    }
}

/// A dialog about this tool, which may be unknown.
pub fn dialog(tool: &str, is_plan: bool) -> Dialog {
    Dialog { subagent: None, tool: (!tool.is_empty()).then(|| tool.to_owned()), is_plan }
}

/// A failure of this kind, which may be unknown.
pub fn failure(error: &str) -> Ending {
    Ending::Failed(if error.is_empty() { "unknown" } else { error }.into())
}
