//! A session that is told one thing after another, with a second of quiet after each.

use claude_status::agent::Meaning;
use claude_status::agent::claude::hook::Payload;
use claude_status::state::{Action, Activity, Badge, Clock, Event, Input, Moment, Session, Status, Verdict};
use serde_json::{Value, json};

#[derive(Default)]
pub struct Story {
    session: Session,
    pub verdict: Verdict,
    pub now: Moment,
}

impl Story {
    pub fn in_a_turn() -> Self {
        Self::default()
            .status(Activity::Busy)
            .hook("UserPromptSubmit", json!({"prompt_id": "1", "prompt": "go"}))
    }

    pub fn hook(self, name: &str, mut fields: Value) -> Self {
        fields["hook_event_name"] = name.into();
        let payload = Payload::parse(fields.to_string().as_bytes(), Clock::default()).unwrap();
        let Meaning::Event(event) = payload.meaning else { panic!("{name} is no event") };
        self.event(event)
    }

    pub fn event(self, event: Event) -> Self {
        self.late_event(0, event)
    }

    /// One that happened this many milliseconds ago.
    pub fn late_event(self, age: i64, event: Event) -> Self {
        let at = Moment(self.now.0 - age);
        self.take(Input::Event(at, event))
    }

    pub fn action(self, action: Action) -> Self {
        self.take(Input::Action(action))
    }

    pub fn stop_with(self, task: &str) -> Self {
        self.hook(
            "Stop",
            json!({"prompt_id": "1", "background_tasks": [{"type": task, "status": "running"}]}),
        )
    }

    pub fn status(self, activity: Activity) -> Self {
        let status = Status { activity, stamp: self.now.0 as u64, prompt_stamp: None };
        self.event(Event::Status(Some(status)))
    }

    pub fn wait(mut self, millis: i64) -> Self {
        self.now.0 += millis;
        while let Some(due) = self.verdict.deadline.filter(|due| *due <= self.now) {
            self.verdict = self.session.step([], due);
        }
        self
    }

    #[track_caller]
    pub fn shows(self, state: &str) -> Self {
        assert_eq!(self.verdict.badge().map_or("none", Badge::name), state, "{:#?}", self.session);
        self
    }

    #[track_caller]
    pub fn has_unseen_answer(self, expected: bool) -> Self {
        assert_eq!(self.verdict.unseen_answer.is_some(), expected, "{:#?}", self.session);
        self
    }

    fn take(mut self, input: Input) -> Self {
        self.verdict = self.session.step([input], self.now);
        self.wait(1_000)
    }
}
