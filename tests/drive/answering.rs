//! Seeing what a blocked session asks, and answering it.

use serde_json::{Value, json};
use support::{Claude, Home, Reply, wait_for};

use crate::rig::{Ran, Rig, questions};

fn question_in_list(rig: &Rig) -> Value {
    rig.run(&["ls", "--json"]).json(0)[0]["question"].clone()
}

#[test]
fn a_permission_is_listed_and_answered_only_while_it_is_the_one_shown() {
    let rig = Rig::scripted([
        Reply::on("deploy").bash("toolu_1", "touch first").bash("toolu_2", "touch second"),
        Reply::on("toolu_2").say("Finished."),
    ]);
    rig.start("w");
    rig.run(&["answer", "w", "yes"]).fails(1, "no open dialog");
    assert_eq!(question_in_list(&rig), Value::Null);

    let patient = rig.spawn(&["send", "w", "deploy", "--wait", "--through-dialogs"], "");
    let first = wait_for("a question", || question_in_list(&rig), |question| !question.is_null());
    assert_eq!([&first["kind"], &first["tool"], &first["text"]], ["permission", "Bash", "touch first"]);
    let choices = first["choices"].as_array().unwrap();
    assert_eq!([&choices[0], choices.last().unwrap()], ["Yes", "No"]);
    assert!(rig.run(&["ls"]).text().contains("asks: Bash: touch first [1. Yes | 2. Yes, and"));
    let events = rig.run(&["events", "w"]).json_lines();
    assert_eq!(events.last().unwrap()["question"], first);

    let id = first["id"].as_str().unwrap();
    rig.run(&["answer", "w", "9", "--id", id]).fails(1, "no such choice");
    rig.run(&["answer", "w", "1,2", "--id", id]).fails(1, "only one choice");
    rig.run(&["answer", "w", "yes", "--id", id]).text();
    wait_for("the next question", || question_in_list(&rig), |question| question["text"] == "touch second");
    rig.run(&["answer", "w", "yes", "--id", id]).fails(1, "another has taken its place");
    let taller_than_the_pane = format!("Do not.\n{}Stop.", "3\n".repeat(100));
    Ran::from(rig.spawn(&["answer", "w", "-"], &taller_than_the_pane)).text();

    assert_eq!(Ran::from(patient).text(), "Finished.");
    rig.wait_for_request(&taller_than_the_pane.replace('\n', "\\n"));
    assert!(rig.home.path("project/first").exists() && !rig.home.path("project/second").exists());
    assert!(!rig.home.path("project/.claude/settings.local.json").exists());
}

#[test]
fn questions_and_plans_take_text_and_can_be_declined() {
    let colour = || questions(&[("Which colour?", ["Red", "Blue"], false)]);
    let plan = json!({ "file_path": "re:(/[^ \"`]+/plans/[\\w-]+\\.md)", "content": "Paint it." });
    let rig = Rig::scripted([
        Reply::on("paint").tool("toolu_1", "AskUserQuestion", colour()),
        Reply::on("toolu_1").tool("toolu_2", "AskUserQuestion", questions(&[("Sizes?", ["S", "L"], true)])),
        Reply::on("toolu_2").tool(
            "toolu_both",
            "AskUserQuestion",
            questions(&[("Sides?", ["L", "R"], true)]),
        ),
        Reply::on("toolu_both").tool("toolu_3", "AskUserQuestion", colour()),
        Reply::on("think").tool("toolu_4", "EnterPlanMode", json!({})),
        Reply::on("toolu_4").tool("toolu_5", "Write", plan),
        Reply::on("toolu_5").tool("toolu_6", "ExitPlanMode", json!({})),
    ]);
    rig.start("w");
    rig.run(&["send", "w", "paint", "--wait"]).fails(4, "Which colour?\n  1. Red\n  2. Blue");
    rig.run(&["answer", "w", "yes"]).fails(1, "answer with a number");
    rig.run(&["answer", "w", "3"]).fails(1, "text field");
    rig.run(&["answer", "w", "--text", "2"]).text();
    rig.wait_for_request(r#"colour?\"=\"2\""#);

    assert_eq!(rig.run(&["wait", "w", "--json"]).json(4)["dialog"]["takes_several"], true);
    rig.run(&["answer", "w", "Huge"]).text();
    rig.wait_for_request(r#"Sizes?\"=\"Huge\""#);

    rig.run(&["wait", "w"]).fails(4, "Sides?");
    rig.run(&["answer", "w", "2,1"]).text();
    rig.wait_for_request(r#"Sides?\"=\"L, R\""#);

    rig.run(&["wait", "w"]).fails(4, "Which colour?");
    rig.run(&["answer", "w", "no"]).text();
    rig.run(&["wait", "w"]).fails(6, "interrupted");

    assert_eq!(rig.run(&["send", "w", "think", "--wait", "--json"]).json(4)["dialog"]["text"], "Paint it.");
    rig.run(&["answer", "w", "no"]).text();
    rig.run(&["wait", "w"]).fails(6, "interrupted");
}

#[test]

fn trusting_a_folder_takes_its_number() {
    let rig = Rig::scripted([]);
    let folder = rig.home.folder("stranger");
    assert_eq!(rig.run(&["new", "-d", "--name", "w", folder.to_str().unwrap()]).code, 4);
    let asked = wait_for("a question", || question_in_list(&rig), |question| !question.is_null());
    assert_eq!(asked["kind"], "trust");
    assert_eq!(rig.run(&["send", "w", "hello", "--json"]).json(4)["dialog"], asked);
    rig.run(&["interrupt", "w"]).fails(4, "stranger");
    rig.run(&["answer", "w", "yes"]).fails(1, "answer with a number");

    let trusts = |label: &Value| label == "Yes, I trust this folder";
    let number = asked["choices"].as_array().unwrap().iter().position(trusts).unwrap() + 1;
    rig.run(&["answer", "w", &number.to_string()]).text();
    assert_eq!(rig.ask("hello"), "Nothing more.");
}

#[test]
fn yes_does_not_approve_an_api_key_for_good() {
    let home = Home::new();
    let claude = Claude::scripted(&home, []).with_state(json!({ "customApiKeyResponses": {} }));
    let rig = Rig::around(home, claude);
    assert_eq!(rig.run(&["new", "-d", "--name", "w"]).code, 4);
    let asked = wait_for("a question", || question_in_list(&rig), |question| !question.is_null());
    assert_eq!([&asked["kind"], &asked["choices"][0]], ["other", "Yes"]);
    rig.run(&["answer", "w", "yes"]).fails(1, "answer with a number");
    rig.run(&["answer", "w", "1"]).text();
    assert_eq!(rig.ask("hello"), "Nothing more.");
}
