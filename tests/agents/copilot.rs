//! The real GitHub Copilot CLI.

use serde_json::json;
use support::other_api::Reply;
use support::{Home, repo, stdout_of};

use crate::lab::{Agent, Lab};
use crate::session::Session;

static COPILOT: Agent = Agent { name: "copilot", configure, script, ready: "Manual Approval" };
const PERMISSION: &str = "Do you want to run";

fn configure(home: &Home, url: &str) {
    home.set_env("COPILOT_OFFLINE", "true");
    home.set_env("COPILOT_PROVIDER_BASE_URL", format!("{url}/v1"));
    home.set_env("COPILOT_PROVIDER_API_KEY", "dummy");
    home.set_env("COPILOT_MODEL", "mock");
    home.write(".copilot/config.json", json!({ "trustedFolders": [home.path("project")] }).to_string());
}

fn script(word: &str, gate: &str) -> Vec<Reply> {
    let run = |mode: &str| {
        vec![Reply::Call(
            "bash",
            json!({ "command": format!("await {gate}"), "description": "Wait", "mode": mode }),
        )]
    };
    let task = |word: &str, mode: &str| {
        let prompt = format!("%{word}-{gate}%");
        let arguments = json!({ "name": "help", "description": "Help", "prompt": prompt, "agent_type": "general-purpose", "mode": mode });
        vec![Reply::Call("task", arguments)]
    };
    match word {
        "ask" => run("sync"),
        "background" => run("async"),
        "agent" => task("ask", "sync"),
        "backgroundagent" => task("hold", "background"),
        "plan" => vec![Reply::Call("exit_plan_mode", json!({ "summary": "1. Do it." }))],
        "question" => {
            let schema = json!({ "properties": { "colour": { "type": "string", "enum": ["Red", "Blue"] } } });
            vec![Reply::Call("ask_user", json!({ "message": "Which colour?", "requestedSchema": schema }))]
        }
        _ => Vec::new(),
    }
}

#[test]
fn approval_refusal_error_and_kill() {
    let Some(lab) = Lab::new(&COPILOT) else { return };
    let mut copilot = Session::start(&lab, "copilot");
    let gate = copilot.prompt("ask");
    copilot.expect_dialog(PERMISSION, "question");
    copilot.key("Enter");
    copilot.expect("running");
    lab.open(&gate);
    copilot.expect("done");

    copilot.prompt("ask");
    copilot.expect_dialog(PERMISSION, "question");
    copilot.key("Escape");
    copilot.expect("none");

    copilot.prompt("fail");
    copilot.expect("error");
    copilot.kill();
    copilot.expect("none");
    copilot.finish("core");
}

#[test]
#[ignore = "slow"]
fn every_other_transition() {
    let Some(lab) = Lab::new(&COPILOT) else { return };
    let mut copilot = Session::start(&lab, "copilot");
    copilot.prompt("hold");
    copilot.expect("running");
    copilot.escape_twice();
    copilot.expect("none");

    copilot.prompt("ask");
    copilot.expect_dialog(PERMISSION, "question");
    copilot.key("Enter");
    copilot.expect("running");
    copilot.escape_twice();
    copilot.expect("none");

    copilot.prompt("question");
    copilot.expect_dialog("Which colour", "question");
    copilot.key("Enter");
    copilot.expect("done");

    let gate = copilot.prompt("agent");
    copilot.expect_dialog(PERMISSION, "question");
    copilot.key("Enter");
    copilot.expect("running");
    lab.open(&gate);
    copilot.expect("done");

    let gate = copilot.prompt("background");
    copilot.expect_dialog(PERMISSION, "question");
    copilot.key("Enter");
    copilot.expect("shells");
    lab.open(&gate);
    copilot.expect("done");

    let gate = copilot.prompt("backgroundagent");
    copilot.expect("shells");
    lab.open(&gate);
    copilot.expect("done");

    copilot.key("BTab");
    copilot.prompt("plan");
    copilot.expect_dialog("Plan Ready", "plan");
    copilot.key("Escape");
    copilot.expect("none");

    copilot.prompt("hello");
    copilot.expect("done");
    copilot.command("/exit");
    copilot.expect("none");
    copilot.finish("tour");
}

#[test]
#[ignore = "slow"]
fn the_plugin_for_claude_code_is_silent() {
    let Some(lab) = Lab::unwired(&COPILOT) else { return };
    let plugin = crate::setup::copy_of_claude_plugin(lab.home(), repo());
    stdout_of(lab.home().command("copilot").args(["plugin", "marketplace", "add"]).arg(plugin));
    stdout_of(lab.home().command("copilot").args(["plugin", "install", "tmux-status@claude-status"]));
    let mut copilot = Session::start(&lab, "copilot");
    copilot.prompt("ask");
    copilot.expect_dialog(PERMISSION, "none");
    assert!(copilot.record().is_none());
}
