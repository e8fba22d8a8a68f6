//! Replays the recordings in `traces/` through each agent's adapter and the reducer.

use std::fs;

use claude_status::agent::{Feed, Kind, Other, Signal};
use claude_status::state::{Badge, Clock, Event, Moment, Session, Verdict};

/// The checkpoints at which the badge was not right, and the number of all checkpoints.
fn replay(kind: Kind, trace: &str) -> (Vec<String>, usize) {
    let (mut adapter, mut session, mut verdict) = (Other::new(kind), Session::default(), Verdict::default());
    let (mut misses, mut checkpoints) = (Vec::new(), 0);
    let lines: Vec<Vec<&str>> = trace.lines().map(|line| line.splitn(3, ' ').collect()).collect();
    // The lines of one moment were read together.
    for together in lines.chunk_by(|one, other| one[0] == other[0]) {
        let now = Moment(together[0][0].parse().unwrap());
        while let Some(due) = verdict.deadline.filter(|due| *due < now) {
            verdict = session.step([], due);
        }
        let mut feed = Feed::new(now, Clock::default(), false);
        for line in together {
            match line[1] {
                "start" => feed.event(Event::Started),
                "signal" => adapter.source_mut().take(&Signal::parse(line[2]).unwrap(), &mut feed),
                "action" => feed.action(serde_json::from_str(line[2]).unwrap()),
                "suspended" => feed.event(Event::Suspended(line[2] == "true")),
                "badge" | "expect" => {}
                _ => panic!("{line:?}"),
            }
        }
        verdict = session.step(feed.inputs, now);
        let shown = verdict.badge().map_or("none", Badge::name);
        for line in together.iter().filter(|line| line[1] == "expect") {
            checkpoints += 1;
            misses.extend((line[2] != shown).then(|| format!("{}: {shown}", line.join(" "))));
        }
    }
    (misses, checkpoints)
}

#[test]
fn every_checkpoint_of_every_agent_is_right() {
    for kind in Kind::ALL {
        let mut checkpoints = 0;
        for entry in fs::read_dir(support::repo().join("tests/agents/traces")).unwrap().flatten() {
            if entry.file_name().to_str().unwrap().starts_with(kind.name()) {
                let (misses, count) = replay(kind, &fs::read_to_string(entry.path()).unwrap());
                assert_eq!(misses, [""; 0], "{:?}", entry.file_name());
                checkpoints += count;
            }
        }
        assert!(checkpoints >= 15, "{kind:?} has only {checkpoints} checkpoints");
    }
}
