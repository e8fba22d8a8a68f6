//! What the user has seen, dismissed or snoozed.

use std::time::Duration;

use claude_status::state::Activity::{Asking, Busy, Idle, Shell};
use claude_status::state::{Action, Badge, Event, Urgency};
use serde_json::json;

use crate::story::Story;

const DISMISS: Action = Action::Hide { until: None };

fn failed() -> Story {
    Story::in_a_turn().status(Idle).hook("StopFailure", json!({})).shows("error")
}

#[test]
fn an_answer_beside_a_shell_is_unseen_until_a_look() {
    let answered =
        Story::in_a_turn().stop_with("shell").status(Shell).shows("shells").has_unseen_answer(true);
    assert_eq!(answered.verdict.urgency(), Urgency::NeedsYou(Badge::Done));
    answered.action(Action::Look).shows("shells").has_unseen_answer(false).status(Idle).shows("none");
}

#[test]
fn a_subagent_holds_the_answer_back_until_it_has_reported() {
    let waiting = Story::in_a_turn().stop_with("subagent").shows("shells").has_unseen_answer(false);
    let report = json!({"prompt_id": "2", "prompt": "<task-notification>"});
    let reported = waiting.action(Action::Look).hook("UserPromptSubmit", report).stop_with("shell");
    reported.status(Shell).shows("shells").has_unseen_answer(true);
}

#[test]
fn a_round_of_a_loop_is_no_new_answer_and_does_not_bury_the_old_one() {
    let stop = || json!({"session_crons": [{"id": "a", "recurring": true, "next_fire_at": 5_000}]});
    let round = |story: Story| {
        let prompted = story.wait(3_000).status(Busy).hook("UserPromptSubmit", json!({"prompt": "round"}));
        prompted.hook("Stop", stop()).status(Idle).shows("loop")
    };
    let first = Story::in_a_turn().event(Event::TranscriptFound).hook("Stop", stop()).status(Idle);
    let answer = first.verdict.unseen_answer;
    assert!(answer.is_some());
    let second = round(first);
    assert_eq!(second.verdict.unseen_answer, answer);
    round(second.action(Action::Look)).has_unseen_answer(false);
}

#[test]
fn a_seen_error_stays_and_goes_last() {
    let unseen = failed();
    assert_eq!(unseen.verdict.urgency(), Urgency::NeedsYou(Badge::Error));
    let urgency = unseen.action(Action::Look).shows("error").verdict.urgency();
    assert!(Urgency::NeedsYou(Badge::Done) < urgency && urgency < Urgency::AtWork(Badge::Running));
}

#[test]
fn a_dismissed_error_does_not_come_back_but_the_next_one_shows() {
    let after_command =
        failed().action(DISMISS).shows("none").status(Busy).shows("running").status(Idle).shows("none");
    let again = after_command.status(Busy).hook("UserPromptSubmit", json!({"prompt_id": "2"}));
    again.status(Idle).hook("StopFailure", json!({})).shows("error");
}

#[test]
fn a_dismissed_question_gives_way_to_the_next() {
    let asking = Story::in_a_turn().status(Asking).hook("PermissionRequest", json!({}));
    asking.action(DISMISS).wait(60_000).shows("none").hook("PermissionRequest", json!({})).shows("question");
}

#[test]
fn a_snoozed_badge_returns_even_if_its_pane_was_visited() {
    let done = Story::in_a_turn().hook("Stop", json!({})).status(Idle);
    let until = Some(done.now + Duration::from_secs(60));
    let snoozed =
        done.action(Action::Hide { until }).action(Action::Look).shows("none").has_unseen_answer(false);
    snoozed.wait(60_000).shows("done");
}

#[test]
fn something_new_ends_a_snooze() {
    let story = Story::in_a_turn();
    let until = Some(story.now + Duration::from_secs(600));
    story.action(Action::Hide { until }).shows("none").status(Asking).shows("question");
}

#[test]
fn a_scripts_badge_outlasts_what_only_confirms_the_past() {
    let done = Story::in_a_turn().hook("Stop", json!({})).status(Idle);
    let set =
        done.action(Action::Set(Some(Badge::Plan))).late_event(2_500, Event::Closed { subagents: None });
    set.late_event(9_000, Event::Answered).shows("plan").status(Busy).shows("running");
}
