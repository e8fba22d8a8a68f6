//! `send`, `wait`, `steer` and the rest, and the Pi extension, on the real Claude Code.

mod outcomes;
mod pi;
mod rig;
mod soak;
mod typing;

#[test]
fn sends_to_four_sessions_arrive_once_and_return_their_own_answers() {
    assert_eq!(soak::run(4, 24).len(), 24);
}
