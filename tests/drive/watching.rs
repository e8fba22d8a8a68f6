//! Waiting for several sessions, and following all of them.

use std::io::{BufRead, BufReader};

use serde_json::Value;
use support::Reply;

use crate::rig::{Ran, Rig};

#[test]
fn several_sessions_are_waited_for_and_followed_together() {
    let rig = Rig::scripted([
        Reply::on("slowly").say("Slow.").hold("slow"),
        Reply::on("quickly").bash("toolu_1", "touch made"),
        Reply::on("toolu_1").say("Quick."),
    ]);
    rig.start("a");
    let mut follower = rig.spawn(&["events", "--follow"], "");
    let mut events = BufReader::new(follower.stdout.take().unwrap()).lines();
    let mut next = |name: &str, kind: &str| -> Value {
        let mut parsed = events.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        parsed.find(|event| event["name"] == name && event["event"] == kind).unwrap()
    };
    next("a", "state");
    rig.run(&["send", "a", "slowly"]).text();
    assert_eq!(next("a", "prompt")["summary"], "slowly");
    rig.start("b");
    let job = rig.run(&["send", "b", "quickly"]).text();
    assert_eq!(next("b", "question")["summary"], "Bash: touch made");

    assert_eq!(rig.run(&["wait", "a", "b", "--any", "--json"]).json(4)["name"], "b");
    let first = rig.spawn(&["wait", "a", "b", "--any", "--through-dialogs"], "");
    rig.run(&["answer", "b", "yes"]).text();
    assert_eq!(Ran::from(first).text(), "==> b <==\nQuick.");
    assert_eq!(next("b", "text")["text"], "Quick.");
    rig.run(&["wait", "a", "nobody", "--any"]).fails(1, "no live session");

    rig.claude.release("slow");
    let mut answers: Vec<String> = rig
        .run(&["wait", "a", "b", "--json"])
        .json_lines()
        .iter()
        .map(|it| it["answer"].to_string())
        .collect();
    answers.sort();
    assert_eq!(answers, ["\"Quick.\"", "\"Slow.\""]);

    rig.run(&["kill", "-f", "b"]).text();
    while next("b", "state")["state"] != "gone" {}
    follower.kill().unwrap();
    follower.wait().unwrap();

    let closed = rig.run(&["events", "b", "--follow", "--job", &job]).json_lines();
    let kinds: Vec<&Value> = closed.iter().map(|event| &event["event"]).collect();
    assert_eq!(kinds, ["prompt", "tool_start", "tool_end", "text", "state", "result"]);
    assert_eq!([&closed[4]["state"], &closed[5]["answer"]], ["closed", "Quick."]);
}
