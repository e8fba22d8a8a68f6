//! Combinations that no recording has.

use claude_status::state::Activity::{Asking, Busy, Idle, Parked, Shell};
use claude_status::state::{Action, Activity, Event};
use serde_json::json;

use crate::story::Story;

#[test]
fn an_idle_teammate_does_not_hold_done_back() {
    let working = Story::in_a_turn().hook("SubagentStart", json!({"agent_id": "a"})).stop_with("teammate");
    let resting = working.shows("shells").status(Idle).shows("shells").wait(500).shows("done");
    resting.action(Action::Look).status(Busy).shows("running").status(Idle).shows("none");
    // One in a pane of its own keeps the status busy, and fires no hook here.
    Story::in_a_turn().stop_with("teammate").shows("done");
    Story::default().stop_with("teammate").shows("done");
}

#[test]
fn an_agent_that_outlives_an_interrupt_shows_as_shells() {
    Story::in_a_turn().hook("Interrupt", json!({})).shows("shells").status(Idle).shows("none");
}

#[test]
fn an_error_outranks_a_living_shell() {
    Story::in_a_turn().status(Shell).hook("StopFailure", json!({})).shows("error");
}

#[test]
fn a_queued_prompt_runs_although_an_agent_keeps_the_status_busy() {
    let story = Story::in_a_turn().hook("UserPromptSubmit", json!({"prompt_id": "1", "prompt": "and more"}));
    let last_stop = json!({"prompt_id": "2", "background_tasks": [{"type": "subagent"}]});
    story.stop_with("subagent").shows("running").hook("Stop", last_stop).shows("shells");
}

#[test]
fn a_late_interrupt_does_not_end_the_next_turn() {
    let story = Story::in_a_turn().hook("UserPromptSubmit", json!({"prompt_id": "2", "prompt": "again"}));
    story.hook("Interrupt", json!({"prompt_id": "1"})).shows("running");
}

#[test]
fn a_cron_outlives_the_interrupted_turn_that_made_it() {
    let made = json!({"tool_name": "CronCreate", "tool_response": {"id": "a", "recurring": true, "nextFireAt": 9e9}});
    Story::in_a_turn().hook("PostToolUse", made).status(Idle).hook("Interrupt", json!({})).shows("loop");
}

#[test]
fn a_wakeup_that_passes_with_no_turn_stops_showing() {
    let stop = json!({"session_crons": [{"id": "a", "loop": true, "next_fire_at": 60_000}]});
    let waiting = || Story::in_a_turn().hook("Stop", stop.clone()).status(Idle).shows("loop");
    waiting().wait(60_000).shows("done");
    waiting().action(Action::Look).wait(60_000).shows("none");
}

#[test]
fn a_recurring_job_outlives_an_interrupted_round() {
    let stop = json!({"session_crons": [{"id": "a", "recurring": true, "next_fire_at": 60_000}]});
    let round = Story::in_a_turn()
        .hook("Stop", stop)
        .status(Idle)
        .wait(56_000)
        .status(Busy)
        .hook("UserPromptSubmit", json!({}));
    round.status(Idle).hook("Interrupt", json!({})).wait(60_000).shows("loop");
}

#[test]
fn a_seen_done_does_not_return_after_a_local_command() {
    let seen = Story::in_a_turn().hook("Stop", json!({})).status(Idle).shows("done").action(Action::Look);
    seen.status(Busy).shows("running").status(Idle).shows("none");
}

#[test]
fn a_parked_session_shows_nothing() {
    Story::in_a_turn().status(Parked).shows("none");
}

#[test]
fn a_question_outranks_a_plan_until_it_is_answered() {
    let story = Story::in_a_turn().status(Asking).hook("PermissionRequest", json!({"agent_id": "a"}));
    let both = story.hook("PermissionRequest", json!({"tool_name": "ExitPlanMode"})).shows("question");
    both.hook("PostToolBatch", json!({"agent_id": "a"})).shows("plan");
}

#[test]
fn a_status_file_that_has_frozen_holds_done_back_for_a_minute_at_most() {
    let stuck = Story::in_a_turn().hook("Stop", json!({})).shows("running");
    stuck.hook("Notification", json!({"notification_type": "idle_prompt"})).shows("done");
}

#[test]
fn a_wakeup_waits_behind_a_dialog() {
    let stop = json!({"session_crons": [{"id": "a", "next_fire_at": 60_000}]});
    let behind = Story::in_a_turn().hook("Stop", stop).status(Idle).status(Activity::InDialog).wait(90_000);
    behind.shows("loop").status(Idle).shows("loop");
}

#[test]
fn an_error_outlasts_a_local_command() {
    let failed = Story::in_a_turn().status(Idle).hook("StopFailure", json!({}));
    failed.status(Busy).shows("running").status(Idle).shows("error");
}

#[test]
fn a_transcripts_line_does_not_undo_a_later_hook() {
    let stopped = Story::in_a_turn().hook("Stop", json!({})).status(Idle).shows("done");
    stopped.late_event(2_100, Event::Worked { subagent: None }).shows("done");
}

#[test]
fn an_interrupt_ends_a_turn_that_a_stop_hook_had_made_go_on() {
    let continued = Story::in_a_turn().stop_with("subagent").event(Event::Worked { subagent: None });
    continued.shows("running").hook("Interrupt", json!({"prompt_id": "1"})).shows("shells");
}

#[test]
fn a_refused_prompt_in_the_queue_does_not_end_the_turn() {
    let queued = Story::in_a_turn().hook("UserPromptSubmit", json!({"prompt_id": "1", "prompt": "and more"}));
    queued.event(Event::PromptRefused).shows("running");
}

#[test]
fn a_dialog_that_the_status_does_not_show_stands_until_a_look() {
    let after_turn = Story::in_a_turn().stop_with("shell").status(Shell).wait(5_000);
    let asking = after_turn.hook("Notification", json!({"notification_type": "permission_prompt"}));
    asking.shows("question").action(Action::Look).shows("shells");
}
