//! How a job ends, and what is told of it.

use std::time::Duration;

use serde_json::{Value, json};
use support::{Claude, Home, Reply, stays};

use crate::rig::{Ran, Rig, approve};

#[test]
fn a_dialog_is_reported_and_never_answered() {
    let question = json!({ "questions": [{ "question": "Which colour?", "header": "Colour", "multiSelect": false,
        "options": [{ "label": "Red", "description": "Warm" }, { "label": "Blue", "description": "Cold" }] }] });
    let rig = Rig::scripted([
        Reply::on("deploy").bash("toolu_1", "risky-job upload"),
        Reply::on("toolu_1").say("Uploaded."),
        Reply::on("paint").tool("toolu_2", "AskUserQuestion", question),
    ]);
    let pane = rig.start("w");
    rig.claude.release("upload");
    let asked = rig.run(&["send", "w", "deploy", "--wait", "--json"]).json(4);
    assert_eq!(
        [&asked["outcome"], &asked["tool"], &asked["question"]],
        ["needs_you", "Bash", "risky-job upload"]
    );
    rig.run(&["send", "w", "1"]).fails(4, "risky-job upload");
    rig.run(&["steer", "w", "1"]).fails(4, "Nothing was sent");
    assert_eq!((pane.badge().as_str(), rig.claude.requests().len()), ("question", 1));

    approve(&pane);
    assert_eq!(rig.run(&["wait", "w"]).text(), "Uploaded.");

    let asked = rig.run(&["send", "w", "paint", "--wait", "--json"]).json(4);
    assert_eq!([&asked["tool"], &asked["question"]], ["AskUserQuestion", "Which colour? (Red / Blue)"]);
    rig.run(&["interrupt", "w"]).text();
    rig.run(&["wait", "w"]).fails(6, "interrupted");
}

#[test]
fn each_ending_has_its_exit_code() {
    let rig = Rig::scripted([
        Reply::on("first").say("One."),
        Reply::on("silent").hold("never"),
        Reply::on("slow").say("Thinking.").hold("slow").then("Done."),
        Reply::on("farewell").say("Thinking.").hold("never"),
        Reply::on("break").error(400).repeat(),
    ]);
    let pane = rig.start("w");
    let first = rig.run(&["send", "w", "first"]).text();
    rig.run(&["send", "w", "break", "--wait"]).fails(5, "400 scripted failure");

    let silent = rig.run(&["send", "w", "silent"]).text();
    rig.wait_for_request("silent");
    rig.run(&["interrupt", "w"]).text();
    rig.run(&["wait", "w"]).fails(6, "interrupted");
    rig.run(&["interrupt", "w"]).text();
    rig.run(&["steer", "w", "more"]).fails(1, "no turn is running");

    let mut caller = rig.spawn(&["send", "w", "slow", "--wait"], "");
    pane.wait_for_text("Thinking.");
    caller.kill().unwrap();
    caller.wait().unwrap();
    rig.run(&["wait", "w", "--timeout", "0.2"]).fails(124, "timed out");
    assert_eq!(rig.run(&["send", "w", "unsent", "--timeout=0.2", "--json"]).json(124)["sent"], false);
    assert_eq!(rig.run(&["wait", "w", "--job", &first[..8]]).text(), "One.");
    rig.claude.release("slow");
    assert_eq!(rig.run(&["wait", "w"]).text(), "Thinking.\n\nDone.");
    rig.run(&["wait", "w", "--job", &silent]).fails(6, "interrupted");
    rig.run(&["wait", "w", "--job", "nosuch"]).fails(1, "no job");

    let waiter = rig.spawn(&["send", "w", "farewell", "--wait"], "");
    rig.wait_for_request("farewell");
    rig.server.run(&["kill-pane", "-t", pane.id()]);
    Ran::from(waiter).fails(3, "left the pane");
    assert_eq!(rig.copies_of("unsent"), 0);
}

#[test]
fn agents_are_waited_for_but_not_shells_or_loops() {
    let agent = json!({ "description": "Survey", "prompt": "north wing", "subagent_type": "general-purpose",
        "run_in_background": true });
    let rig = Rig::scripted([
        Reply::on("serve it")
            .tool("toolu_shell", "Bash", json!({ "command": "job server", "run_in_background": true }))
            .tool("toolu_cron", "CronCreate", json!({ "cron": "7 3 1 * *", "prompt": "water the plants" })),
        Reply::on("toolu_cron").say("Serving."),
        Reply::on("survey it").tool("toolu_agent", "Agent", agent),
        Reply::on("toolu_agent").say("Left it running."),
        Reply::on("north wing").say("Surveyed.").hold("agent"),
        Reply::on("Surveyed.").say("All reported."),
        Reply::on("job server").say("The server ended."),
    ]);
    let pane = rig.start("w");
    assert_eq!(rig.ask("serve it"), "Serving.");
    let mut waiter = rig.spawn(&["send", "w", "survey it", "--wait"], "");
    pane.wait_for_text("Left it running.");
    stays(Duration::from_secs(1), "the wait", || waiter.try_wait().unwrap(), None);
    rig.claude.release("agent");
    assert_eq!(Ran::from(waiter).text(), "Left it running.\n\nAll reported.");

    rig.claude.release("server");
    pane.wait_for_text("The server ended.");
    assert_eq!(rig.run(&["wait", "w"]).text(), "Left it running.\n\nAll reported.");
}

#[test]
fn a_steer_joins_the_job_and_events_tell_of_it() {
    let rig = Rig::scripted([
        Reply::on("build").say("Starting.").bash("toolu_1", "job build"),
        Reply::on("in blue").say("Built in blue.").hold("reply"),
        Reply::on("and sign it").say("Signed."),
    ]);
    let pane = rig.start("w");
    let everything = rig.spawn(&["events", "w", "--follow"], "");
    let job = rig.run(&["send", "w", "build"]).text();
    let follower = rig.spawn(&["events", "w", "--follow", "--job", &job], "");
    pane.wait_for_text("job build");
    rig.run(&["steer", "w", "in blue"]).text();
    rig.claude.release("build");
    pane.wait_for_text("Built in blue.");
    // Too late for this turn, so it gets one of its own.
    rig.run(&["steer", "w", "and sign it"]).text();
    rig.claude.release("reply");

    let events = Ran::from(follower).json_lines();
    let all = |events: &[Value], kind: &str, key: &str| -> Value {
        events.iter().filter(|event| event["event"] == kind).map(|event| event[key].clone()).collect()
    };
    assert!(events.iter().all(|event| event["job"] == *job && event["time"].is_u64()));
    assert_eq!(all(&events, "prompt", "summary"), json!(["build", "in blue", "and sign it"]));
    assert_eq!(all(&events, "tool_start", "summary"), json!(["job build"]));
    assert_eq!(all(&events, "tool_end", "tool"), json!(["Bash"]));
    assert_eq!(all(&events, "state", "state"), json!(["running", "done"]));
    assert_eq!(events.last().unwrap()["answer"], "Signed.");
    assert_eq!(all(&rig.run(&["events", "w"]).json_lines(), "result", "answer"), json!(["Signed."]));

    rig.run(&["kill", "-f", "w"]).text();
    let events = Ran::from(everything).json_lines();
    assert_eq!(all(&events, "tool_start", "job"), json!([job]));
    assert_eq!(events.last().unwrap()["state"], "gone");
}

#[test]
fn the_answer_is_the_one_that_a_stop_hook_lets_stand() {
    let home = Home::new();
    let command = "if mkdir ~/objected 2>/dev/null; then echo 'try harder' >&2; exit 2; fi";
    let hooks = json!({ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": command }] }] } });
    let long = "A long answer. ".repeat(5_000);
    let replies = [Reply::on("try harder").say(&long), Reply::text("Too short.")];
    let claude = Claude::scripted(&home, replies).with_settings(hooks);
    let rig = Rig::around(home, claude);
    rig.start("w");
    assert!(rig.ask("write") == long.trim_end());
}

#[test]
fn older_versions_are_driven_too() {
    for version in ["2.1.150", "2.1.220"] {
        let home = Home::new();
        let replies = [Reply::on("first").say("One."), Reply::on("slow").say("Thinking.").hold("never")];
        let claude = Claude::scripted(&home, replies).with_version(version);
        let rig = Rig::around(home, claude);
        let pane = rig.start("w");
        let prompt = format!("first\n{}end", "and more\n".repeat(100));
        assert_eq!((rig.ask(&prompt).as_str(), rig.copies_of(&prompt)), ("One.", 1), "{version}");
        rig.run(&["send", "w", "slow"]).text();
        pane.wait_for_text("Thinking.");
        rig.run(&["steer", "w", "faster"]).text();
        rig.run(&["interrupt", "w"]).text();
        assert_eq!(rig.ask("again"), "Nothing more.", "{version}");
    }
}
