//! What each event does to the work.

use super::data::Work;
use crate::state::background::{Background, WakeupKind};
use crate::state::event::{Activity, Dialog, Event, Prompt};
use crate::state::phase::{Ending, Phase, StopProgress};
use crate::state::time::Moment;
use crate::state::tuning::{SIGNAL_SKEW, UNCONFIRMED_TURN};

impl Work {
    /// Returns whether the agent has thereby done something new, which ends what the user or a script has set.
    pub fn apply(&mut self, event: Event, at: Moment) -> bool {
        if self.is_out_of_date(&event, at) {
            return false;
        }
        let mut is_new = matches!(event, Event::Asked(_));
        if event.moves_the_turn() {
            // These two only confirm what other events have said.
            is_new = !matches!(event, Event::Closed { .. } | Event::LongIdle);
            self.latest_event = Some(at);
            self.dialog_outside_status.take_if(|_| is_new);
        }
        match event {
            Event::Status(status) => is_new = self.take_status(status, at),
            Event::Suspended(is_suspended) => self.is_suspended = is_suspended,
            Event::TranscriptFound => self.has_transcript = true,
            Event::Started => self.start_conversation(at),
            Event::Resumed => {
                self.start_conversation(at);
                self.background.replace_wakeups(false, Vec::new());
                self.wakeups_listed = None;
            }

            Event::Prompted(prompt) => self.take_prompt(prompt, at),
            Event::PromptRefused => self.refuse_prompt(at),
            Event::Requested => self.times.requested = self.times.requested.max(Some(at)),
            Event::Queued(has_queue) => self.turn.has_queue = has_queue,
            Event::Called { tool, is_plan } => {
                self.turn.call = Some(Dialog { subagent: None, tool: Some(tool), is_plan });
            }
            Event::Worked { subagent } => self.take_work(subagent, at),
            Event::Asked(dialog) => self.dialogs.open(dialog, at),
            Event::DialogStillOpen => self.take_reminder(at),

            Event::Answered => {
                self.close_dialogs(|dialog| dialog.subagent.is_none(), at);
                self.end_turn(Ending::Finished, StopProgress::Answered, at);
            }
            Event::Stopped { turn, background } => {
                // With another id, what stops is the queued prompt's own turn.
                self.turn.has_queue &= turn == self.turn.prompt.turn || self.turn.prompt.turn.is_none();
                self.take_stop(background, at);
            }
            Event::Closed { subagents } => self.close_turn(subagents, at),
            Event::Failed { error, .. } => {
                self.close_dialogs(|dialog| dialog.subagent.is_none(), at);
                self.end_turn(Ending::Failed(error), StopProgress::Closed, at);
            }
            Event::Interrupted { cancels_loop, .. } => self.take_interrupt(cancels_loop, at),
            Event::LongIdle => {
                self.close_dialogs(|dialog| dialog.subagent.is_none(), at);
                self.phase = Phase::Resting;
            }

            Event::CompactionStarted => self.begin(Phase::Compacting { since: at }, at),
            Event::CompactionEnded { error } => self.end_compaction(error, at),
            Event::CommandEnded => self.end_command(at),

            Event::SubagentStarted { subagent } => self.take_subagent(subagent),
            Event::SubagentEnded { subagent } => {
                self.subagents_at_work.retain(|known| *known != subagent);
                self.close_dialogs(|dialog| dialog.subagent.as_ref() == Some(&subagent), at);
            }
            Event::TeammateStarted => {
                self.background.tasks.teammates = self.background.tasks.teammates.max(1)
            }

            Event::Scheduled(wakeup) => self.background.schedule(wakeup),
            Event::Unscheduled { id } => self.background.wakeups.retain(|wakeup| wakeup.id != id),
            Event::Fired { id, is_self_paced } => self.take_fire(&id, is_self_paced, at),
            Event::LoopStopped => self.background.cancel_wakeups(WakeupKind::SelfPaced),
            Event::WakeupsListed(wakeups) => {
                self.background.replace_wakeups(false, wakeups);
                self.wakeups_listed = Some(at);
            }
            Event::DurableWakeupsListed(wakeups) => self.background.replace_wakeups(true, wakeups),
        }
        is_new
    }

    /// Hooks are prompt and the transcript is late, so the same thing can be told twice, and out of order.
    fn is_out_of_date(&self, event: &Event, at: Moment) -> bool {
        let came_before = |later: Option<Moment>| later.is_some_and(|later| at < later);
        match event {
            Event::Failed { turn, .. } | Event::Interrupted { turn, .. }
                if turn.is_some() && *turn == self.earlier_turn =>
            {
                true
            }
            Event::Scheduled(wakeup) => match wakeup.kind {
                _ if wakeup.is_durable => false,
                // It goes with the next turn, or with an interrupt.
                WakeupKind::Retry => came_before(self.times.began.or(self.started)),
                WakeupKind::SelfPaced => came_before(self.times.ended.max(self.started)),
                WakeupKind::Once | WakeupKind::Recurring => came_before(self.wakeups_listed),
            },
            Event::Fired { .. } | Event::LoopStopped | Event::WakeupsListed(_) => {
                came_before(self.wakeups_listed)
            }
            Event::Requested | Event::Queued(_) => came_before(self.started),
            Event::TeammateStarted | Event::SubagentStarted { .. } if self.in_turn() => {
                came_before(self.started)
            }
            Event::TeammateStarted | Event::SubagentStarted { .. } | Event::Called { .. } => {
                came_before(self.times.ended.max(self.started))
            }
            _ => event.moves_the_turn() && came_before(self.latest_event),
        }
    }

    fn take_prompt(&mut self, prompt: Prompt, at: Moment) {
        self.close_dialogs(|dialog| dialog.subagent.is_none(), at);
        if prompt.digest.is_some() {
            self.times.prompted = Some(at);
            // Only the transcript tells a person's prompt from a wake-up's.
            let is_wakeup_due = self.background.next_wakeup().is_some_and(|due| due <= at);
            if !self.has_transcript && !is_wakeup_due {
                self.times.requested = Some(at);
            }
        }
        // A prompt that is typed during a turn has that turn's id. The same digest again is a repeat, and another is queued.
        let current = &self.turn.prompt;
        let is_same_turn = prompt.turn.is_some() && (current.turn == prompt.turn || current.turn.is_none());
        if !is_same_turn || !matches!(self.phase, Phase::Running { .. }) {
            return self.begin_turn(prompt, at);
        }
        let is_another_prompt = current.digest.is_some() && current.digest != prompt.digest;
        if prompt.digest.is_some() {
            self.turn.has_queue |= is_another_prompt || current.turn.is_none();
            self.turn.prompt = prompt;
        }
    }

    /// The hook that refuses runs beside ours, so the refusal can be dated a little before the prompt.
    fn refuse_prompt(&mut self, at: Moment) {
        let (Phase::Running { since } | Phase::LocalWork { since }) = self.phase else { return };
        if since <= at + SIGNAL_SKEW && !std::mem::take(&mut self.turn.has_queue) {
            self.end_turn(Ending::Interrupted, StopProgress::Closed, at.max(since));
        }
    }

    fn take_fire(&mut self, id: &str, is_self_paced: bool, at: Moment) {
        self.background.pass_wakeups(|wakeup| {
            wakeup.id == id || (is_self_paced && wakeup.kind == WakeupKind::SelfPaced)
        });
        if !self.in_turn() && self.activity() == Some(Activity::Busy) && Some(at) > self.latest_event {
            self.begin(Phase::LocalWork { since: at }, at);
        }
    }

    fn take_work(&mut self, subagent: Option<String>, at: Moment) {
        self.close_dialogs(|dialog| dialog.subagent == subagent, at);
        if subagent.is_some() {
            return;
        }
        self.turn.call = None;
        if !matches!(self.phase, Phase::Running { .. }) {
            self.begin_turn(Prompt::default(), at);
        }
    }

    fn take_reminder(&mut self, at: Moment) {
        match self.reading {
            None if self.dialogs.all().next().is_none() => self.dialogs.open(Dialog::default(), at),
            // The sandbox can ask about a shell's port after the turn, and the status does not show that.
            Some(reading)
                if matches!(reading.status.activity, Activity::Idle | Activity::Shell)
                    && reading.since + UNCONFIRMED_TURN <= at =>
            {
                self.dialog_outside_status = Some(at);
            }
            _ => {}
        }
    }

    fn take_stop(&mut self, listed: Background, at: Moment) {
        let mut tasks = listed.tasks;
        let has_helpers = tasks.can_keep_status_busy();
        self.close_dialogs(|dialog| dialog.subagent.is_none() || !has_helpers, at);
        if !has_helpers {
            self.subagents_at_work.clear();
        } else if !self.subagents_at_work.is_empty() {
            // A teammate that works in this process counts as a subagent.
            tasks.subagents = tasks.subagents.max(1);
        }
        self.end_turn(Ending::Finished, StopProgress::HooksRunning, at);
        self.background.tasks = tasks;
        self.background.replace_wakeups(false, listed.wakeups);
        self.background.postpone_wakeups_to(at);
        self.wakeups_listed = Some(at);
    }

    fn close_turn(&mut self, subagents: Option<usize>, at: Moment) {
        match self.phase {
            Phase::Stopping { since, .. } => {
                self.phase = Phase::Stopping { since: since.max(at), progress: StopProgress::Closed };
            }
            Phase::Running { .. } => self.end_turn(Ending::Finished, StopProgress::Closed, at),
            Phase::Resting | Phase::LocalWork { .. } | Phase::Compacting { .. } => {}
        }
        if let Some(subagents) = subagents {
            self.background.tasks.subagents = subagents;
        }
    }

    fn take_interrupt(&mut self, cancels_loop: bool, at: Moment) {
        self.close_dialogs(|_| true, at);
        if cancels_loop {
            self.background.cancel_wakeups(WakeupKind::SelfPaced);
        }
        if self.in_turn() {
            self.end_turn(Ending::Interrupted, StopProgress::Closed, at);
        }
    }

    fn end_compaction(&mut self, error: Option<String>, at: Moment) {
        match (self.phase, error) {
            // The agent also compacts by itself, and then goes on with its turn.
            (Phase::Running { .. }, _) => {}
            (_, Some(error)) => self.end_turn(Ending::Failed(error), StopProgress::Closed, at),
            (_, None) => {
                // Compacting is how a person deals with a full context.
                self.turn.ending.take_if(|ending| matches!(ending, Ending::Failed(_)));
                self.end_command(at);
            }
        }
    }

    fn end_command(&mut self, at: Moment) {
        if let Phase::LocalWork { since } | Phase::Compacting { since } = self.phase
            && since <= at
        {
            self.phase = Phase::Stopping { since: at, progress: StopProgress::Closed };
        }
    }

    fn take_subagent(&mut self, subagent: String) {
        if !self.subagents_at_work.contains(&subagent) {
            self.subagents_at_work.push(subagent);
        }
        // One that starts during a turn is listed when the turn stops. This one explains why the status is busy.
        if matches!(self.phase, Phase::Resting | Phase::LocalWork { .. }) && !self.turn.has_queue {
            self.phase = Phase::Resting;
            self.background.tasks.subagents = self.background.tasks.subagents.max(1);
        }
    }
}
