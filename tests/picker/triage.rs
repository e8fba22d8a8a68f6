//! Seeing what blocked sessions of the real Claude Code ask, answering them, and sending prompts.

use serde_json::json;
use support::{Claude, Home, Pane, Reply, Server, wait_for};

use crate::fixture::*;

fn blocked(server: &Server, claude: &Claude, name: &str) -> Pane {
    let pane = server.new_window(name);
    claude.start(&pane, &format!("--name {name}"));
    pane.submit(name);
    pane.wait_for_badge("question");
    pane
}

#[track_caller]
fn wait_for_request(claude: &Claude, text: &str) {
    let news = || claude.requests().iter().map(|request| request.news()).collect::<Vec<_>>();
    wait_for(&format!("a request with {text:?}"), news, |all| all.iter().any(|news| news.contains(text)));
}

#[test]
fn three_dialogs_are_readable_at_80_by_24_and_each_takes_its_own_answer() {
    let home = Home::new();
    let words: Vec<String> = (1..=35).map(|number| format!("host{number}.example")).collect();
    let command = format!("touch {}", words.join(" "));
    let option = |label| json!({ "label": label, "description": "A size" });
    let options = ["Small", "Medium", "Large"].map(option);
    let question =
        json!({ "question": "Which sizes?", "header": "Size", "multiSelect": true, "options": options });
    let file = json!({ "file_path": home.path("project/src/new.rs"), "content": "fn added() {}\n" });
    let replies = [
        Reply::on("a-command").bash("toolu_1", &command),
        Reply::on("b-file").tool("toolu_2", "Write", file),
        Reply::on("c-question").tool("toolu_3", "AskUserQuestion", json!({ "questions": [question] })),
    ];
    let claude = Claude::scripted(&home, replies).with_plugin();
    let server = Server::start(&home);
    let panes = ["a-command", "b-file", "c-question"].map(|name| blocked(&server, &claude, name));
    let picker = run_in_terminal(&home, 80, "pick --all --sort name");
    let asked =
        ["a-command", "Bash: touch host1", "b-file", "Write: src/new.rs", "c-question", "Which sizes?"];
    wait_for_rows(&picker, &asked);
    let shows_the_dialog = |screen: &String| {
        let preview = screen.split_once("── question").unwrap_or_default().1;
        let preview = preview.split_whitespace().collect::<Vec<_>>().join(" ");
        preview.contains(&command) && preview.contains("1. Yes") && preview.contains(". No")
    };
    wait_for("the whole dialog in the preview", || picker.screen(), shows_the_dialog);

    picker.keys(&["Right", "y"]);
    panes[0].wait_for_badge("done");
    assert!(home.path("project/host35.example").exists());

    picker.keys(&["Down"]);
    picker.wait_for_text("fn added() {}");
    picker.keys(&["Right", "t"]);
    picker.type_text("Use a module");
    picker.keys(&["Enter"]);
    wait_for_request(&claude, "Use a module");
    assert!(!home.path("project/src/new.rs").exists());

    picker.keys(&["Down"]);
    picker.wait_for_text("2. Medium");
    picker.keys(&["Right", "1", "3"]);
    picker.wait_for_text("[x] Large");
    picker.keys(&["Enter"]);
    picker.wait_for_text("Answered “c-question”");
    wait_for_request(&claude, "Small, Large");
}

#[test]
fn the_top_line_counts_the_blocked_sessions_of_other_projects() {
    let home = Home::new();
    let claude = Claude::scripted(&home, [Reply::on("far").bash("toolu_1", "touch it")]).with_plugin();
    let server = Server::start(&home);
    let pane = blocked(&server, &claude, "far");
    let picker = server.new_window("picker");
    picker.enter(&format!("cd {} && claude-sessions pick", home.folder("other").display()));
    picker.wait_for_text("1 blocked elsewhere (Tab)");
    picker.keys(&["Tab"]);
    assert!(!picker.wait_for_text("Bash: touch it").contains("elsewhere"));
    picker.keys(&["Tab"]);
    picker.wait_for_text("elsewhere");
    pane.keys(&["Escape"]);
    wait_for("the count to go", || picker.screen(), |screen| !screen.contains("elsewhere"));
}

#[test]
fn an_answer_never_reaches_the_dialog_that_took_the_place_of_the_one_shown() {
    let home = Home::new();
    let replies = [
        Reply::on("work").bash("toolu_1", "touch first"),
        Reply::on("toolu_1").bash("toolu_2", "touch second"),
    ];
    let claude = Claude::scripted(&home, replies).with_plugin();
    let server = Server::start(&home);
    let pane = blocked(&server, &claude, "work");
    let picker = pick(&home, 80, "--all");
    picker.wait_for_text("Bash: touch first");
    picker.keys(&["Right"]);
    picker.wait_for_text("yes, this once");

    support::stdout_of(home.command("claude-sessions").args(["answer", "work", "yes"]));
    pane.wait_for_text("touch second");
    assert!(picker.wait_for_text("no longer open").contains("touch first"));
    // Quitting at once must not hide the refusal.
    picker.keys(&["y", "C-c"]);
    picker.wait_for_text("“work” was not answered");
    picker.wait_for_text("Bash: touch second");
    assert!(pane.screen().contains("Do you want to proceed?"));

    picker.keys(&["Right", "n"]);
    picker.wait_for_text("Answered “work”");
    assert!(home.path("project/first").exists() && !home.path("project/second").exists());
}

#[test]
fn an_idle_session_takes_a_prompt_and_a_draft_is_kept() {
    let home = Home::new();
    let claude = Claude::scripted(&home, [Reply::on("second line").say("Both lines came.")]).with_plugin();
    let server = Server::start(&home);
    claude.start(&server.pane("%0"), "--name helper");
    let picker = pick(&home, 80, "--all help");
    picker.wait_for_text("^Q prompt");
    picker.keys(&["C-q"]);
    picker.type_text("first line");
    picker.wait_for_text("❯ first line");
    picker.keys(&["Escape"]);
    picker.wait_for_text("^Q prompt");
    picker.keys(&["C-q", "C-j"]);
    picker.type_text("second line");
    picker.wait_for_text("❯ first line↵second line");
    picker.keys(&["Enter"]);
    picker.wait_for_text("Sent to “helper”");
    picker.wait_for_text("Both lines came.");
}

#[test]
fn a_new_folder_is_trusted_and_a_long_plan_is_read_and_approved_from_a_popup() {
    let home = Home::new();
    let steps: Vec<String> = (1..=40).map(|number| format!("Step {number} of the plan.")).collect();
    let plan_file =
        json!({ "file_path": r"re:(/[^\s\x22]*/plans/[^\s\x22]*\.md)", "content": steps.join("\n") });
    let replies = [
        Reply::on("plan it").tool("toolu_1", "Write", plan_file),
        Reply::on("toolu_1").tool("toolu_2", "ExitPlanMode", json!({})),
        Reply::on("toolu_2").say("On my way."),
    ];
    let _claude = Claude::scripted(&home, replies);
    let server = Server::with_config(&home, "bind a run -b 'claude-sessions popup -t #{pane_id} pick --all'");
    let client = server.attach_to("main", support::Terminal::sized(80, 24));
    let mut new = server.pane("%0").command("claude-sessions");
    new.args(["new", "-d", "--name", "fresh"]).arg(home.folder("fresh")).args([
        "--",
        "--permission-mode",
        "plan",
    ]);
    assert_eq!(new.output().unwrap().status.code(), Some(4));

    client.keys(&["C-b", "a"]);
    let screen = client.wait_for_text(". Yes, I trust this folder");
    let number = screen.split_once(". Yes, I trust").unwrap().0.chars().last().unwrap().to_string();
    client.keys(&["Right", &number]);
    client.wait_for_text("── idle");
    client.keys(&["Right"]);
    client.type_text("plan it");
    client.keys(&["Enter"]);
    client.wait_for_text("Claude has a plan");
    client.keys(&["Right"]);
    client.wait_for_text("yes, this once");
    client.keys(&["PageDown"; 12]);
    client.wait_for_text("Step 40 of the plan.");
    client.keys(&["y"]);
    client.wait_for_text("On my way.");
}
