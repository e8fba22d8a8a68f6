//! Hooks say what happened.

use super::{Ending, Forced, Session, Turn};
use crate::state::{Activity, Background, Badge, Dialog, Event, Millis, Prompt};

impl Session {
    pub fn apply(&mut self, event: Event, now: Millis) {
        if matches!(event, Event::Asked(_)) || !(event.is_subagents() || event == Event::Seen) {
            self.forced = None;
        }
        match event {
            Event::Started => self.reset(Background::default()),
            Event::Cleared => self.reset(self.background.clone()),
            Event::Resumed => self.reset(Background { tasks: self.background.tasks, wakeups: Vec::new() }),
            Event::Prompted(prompt) => self.take_prompt(prompt, now),
            Event::Asked(dialog) => {
                self.dialogs.retain(|(open, _)| open.agent != dialog.agent);
                self.dialogs.push((dialog, now));
            }
            Event::Reminded if self.dialogs.is_empty() => self.dialogs.push((Dialog::default(), now)),
            Event::Reminded => {}
            Event::Worked { agent: None } => {
                self.close_dialogs(|dialog| dialog.agent.is_none());
                // Claude Code hands a queued prompt to the model along with the next tool results.
                self.queued = false;
                if !matches!(self.turn, Turn::Running { .. }) {
                    self.prompt = Prompt::default();
                    self.enter(Turn::Running { since: now }, None, now);
                }
            }
            Event::AgentStarted { agent } => self.agents_at_work.push(agent),
            Event::AgentEnded { agent } => {
                self.agents_at_work.retain(|known| *known != agent);
                self.close_dialogs(|dialog| dialog.agent.as_ref() == Some(&agent));
            }
            Event::Worked { agent: Some(agent) } => {
                self.close_dialogs(|dialog| dialog.agent.as_ref() == Some(&agent));
            }
            Event::Stopped { turn, background } => {
                self.close_dialogs(|dialog| dialog.agent.is_none() || !background.tasks.explain_busy());
                self.background = background;
                let tasks = &mut self.background.tasks;
                if !tasks.explain_busy() {
                    self.agents_at_work.clear();
                } else if !self.agents_at_work.is_empty() {
                    // A teammate that works in this process is as good as an agent.
                    tasks.agents = tasks.agents.max(1);
                }
                self.background.postpone_wakeups_to(now);
                self.end_turn(turn, Ending::Finished, now);
            }
            Event::Failed { turn, .. } | Event::Interrupted { turn }
                if turn.is_some() && turn == self.earlier_turn => {}
            Event::Failed { turn, error } => {
                self.close_dialogs(|dialog| dialog.agent.is_none());
                self.end_turn(turn, Ending::Failed(error), now);
            }
            Event::Interrupted { turn } => {
                self.close_dialogs(|_| true);
                self.background.wakeups.retain(|wakeup| !wakeup.self_paced);
                if self.turn != Turn::Over {
                    self.end_turn(turn, Ending::Interrupted, now);
                }
            }
            Event::Scheduled(wakeup) => {
                self.background.wakeups.retain(|known| known.id != wakeup.id);
                self.background.wakeups.push(wakeup);
            }
            Event::Unscheduled { id } => self.background.wakeups.retain(|wakeup| wakeup.id != id),
            Event::LongIdle => {
                self.close_dialogs(|dialog| dialog.agent.is_none());
                self.turn = Turn::Over;
                self.outdate_reading();
            }
            Event::Seen => {
                self.forced.take_if(|forced| forced.badge == Some(Badge::Done));
                self.unseen &= self.turn != Turn::Over;
            }
            Event::Unread => (self.unseen, self.is_reminder) = (true, true),
            Event::Forced(badge) => self.forced = Some(Forced { badge }),
        }
        self.advance(now);
    }

    fn take_prompt(&mut self, prompt: Prompt, now: Millis) {
        self.close_dialogs(|dialog| dialog.agent.is_none());
        self.moments.prompted = prompt.digest.map(|_| now).or(self.moments.prompted);
        let same_turn =
            prompt.turn.is_some() && (prompt.turn == self.prompt.turn || self.prompt.turn.is_none());
        if same_turn && matches!(self.turn, Turn::Running { .. }) {
            self.queued |= prompt.digest.is_some() && prompt != self.prompt;
            self.prompt = prompt;
        } else {
            self.queued = false;
            self.earlier_turn = self.prompt.turn.take().filter(|_| !same_turn);
            self.prompt = prompt;
            self.enter(Turn::Running { since: now }, None, now);
        }
    }

    pub(super) fn end_turn(&mut self, turn: Option<String>, ending: Ending, now: Millis) {
        // With another id, what ends is the queued prompt's own turn.
        self.queued &= turn == self.prompt.turn;
        self.moments.ended = Some(now);
        self.enter(Turn::Closing { since: now }, Some(ending), now);
    }

    fn close_dialogs(&mut self, is_closed: impl Fn(&Dialog) -> bool) {
        // While the status still shows a dialog, the last one stays: it alone tells a plan from a question.
        if self.activity() != Some(Activity::Asking)
            || !self.dialogs.iter().all(|(dialog, _)| is_closed(dialog))
        {
            self.dialogs.retain(|(dialog, _)| !is_closed(dialog));
        }
    }
}
