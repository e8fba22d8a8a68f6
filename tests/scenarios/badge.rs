//! Judges a window's badge at each checkpoint, and every value that it took on the way there.

use std::thread::sleep;
use std::time::{Duration, Instant};

use support::Pane;

/// Room for a loaded machine, but less than the six seconds after which Claude Code notifies of a dialog.
const SETTLE: Duration = Duration::from_secs(4);

pub struct Badge {
    pane: Pane,
    /// How many of the values earlier checkpoints have judged.
    judged: usize,
}

impl Badge {
    /// tmux itself notes the badge after every `set-option`, so no value is too brief to be seen.
    pub fn record(pane: &Pane) -> Self {
        let note = format!(
            "set-option -gaF -t {} @badge_trail ' #{{?@claude_status,#{{@claude_status}},none}}'",
            pane.id()
        );
        pane.server().run(&["set-option", "-g", "@badge_trail", "none"]);
        pane.server().run(&["set-hook", "-g", "after-set-option[900]", &note]);
        Self { pane: pane.clone(), judged: 1 }
    }

    /// Every value so far, the present one last.
    pub fn trail(&self) -> Vec<String> {
        let noted = self.pane.expand("#{@badge_trail} #{?@claude_status,#{@claude_status},none}");
        let mut trail: Vec<_> = noted.split(' ').map(str::to_owned).collect();
        trail.dedup();
        trail
    }

    /// The badge must become one of the accepted, and stay so for `steady`.
    pub fn check(&mut self, accepted: &[&str], steady: Duration) -> Result<(), String> {
        let settled = self.settle(accepted, steady);
        let trail = self.trail();
        let news = &trail[self.judged.min(trail.len())..];
        self.judged = trail.len();
        settled?;
        if done_is_earned(news, accepted) { Ok(()) } else { Err(format!("done flashed in {news:?}")) }
    }

    fn settle(&self, accepted: &[&str], steady: Duration) -> Result<(), String> {
        let start = Instant::now();
        loop {
            let overdue = start.elapsed() > SETTLE;
            let mut since = self.trail();
            let present = since.len() - 1;
            if accepted.contains(&since[present].as_str()) {
                sleep(steady);
                since = self.trail();
            }
            match since.iter().skip(present).find(|state| !accepted.contains(&state.as_str())) {
                None => return Ok(()),
                Some(wrong) if overdue => {
                    return Err(format!("expected {}, got {wrong}", accepted.join(" or ")));
                }
                Some(_) => sleep(Duration::from_millis(50)),
            }
        }
    }
}

/// `done` may appear only on the way to a checkpoint that accepts it, and no work may follow it there.
fn done_is_earned(news: &[impl AsRef<str>], accepted: &[&str]) -> bool {
    let mut from_done = news.iter().map(AsRef::as_ref).skip_while(|state| *state != "done");
    from_done.next().is_none() || accepted.contains(&"done") && from_done.all(|state| state == "none")
}

#[test]
fn even_the_briefest_done_between_two_turns_is_caught() {
    let pane = support::Server::start(&support::Home::new()).new_window("work");
    let mut badge = Badge::record(&pane);
    let show = |states: &[&str]| {
        let sets = states
            .iter()
            .map(|state| vec!["set-option", "-w", "-t", pane.id(), "@claude_status", state, ";"]);
        pane.server().run(&sets.collect::<Vec<_>>().concat());
    };

    show(&["running", "done"]);
    assert_eq!(badge.check(&["done"], Duration::ZERO), Ok(()));
    show(&["running", "done", "running", "done"]);
    assert!(badge.check(&["done"], Duration::ZERO).is_err_and(|fault| fault.starts_with("done flashed")));
    show(&["running"]);
    assert_eq!(badge.check(&["running"], Duration::ZERO), Ok(()));
}
