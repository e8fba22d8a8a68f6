//! `send`, `wait`, `steer` and the rest, and the Pi extension, on the real Claude Code.

mod answering;
mod dialog_soak;
mod mixed_soak;
mod outcomes;
mod pi;
mod reporting;
mod rig;
mod soak;
mod typing;
mod watching;

#[test]
fn sends_to_four_sessions_arrive_once_and_return_their_own_answers() {
    assert_eq!(soak::run(4, 24).len(), 24);
}

#[test]
fn each_kind_of_dialog_gets_the_answer_of_the_one_who_won_the_race() {
    assert_eq!(dialog_soak::run(None, 0..dialog_soak::KINDS_OF_ROUND), 13);
}

#[test]
fn mixed_sends_to_an_older_version_arrive_whole_and_are_reported_truly() {
    assert_eq!(mixed_soak::run(Some("2.1.220"), 0..12).sends, 12);
}
