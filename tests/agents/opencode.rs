//! The real OpenCode.

use serde_json::json;
use support::Home;
use support::other_api::Reply;

use crate::lab::{Agent, Lab};
use crate::session::Session;

static OPENCODE: Agent = Agent { name: "opencode", configure, script, ready: "Ask anything" };
const PERMISSION: &str = "Permission required";

fn configure(home: &Home, url: &str) {
    home.set_env("OPENCODE_DISABLE_MODELS_FETCH", "1");
    home.set_env("OPENCODE_DISABLE_AUTOUPDATE", "1");
    // With any plugin, its start otherwise waits for an install from npm.
    home.set_env("npm_config_offline", "true");
    let options = json!({ "baseURL": format!("{url}/v1"), "apiKey": "dummy" });
    let provider =
        json!({ "npm": "@ai-sdk/openai-compatible", "options": options, "models": { "mock": {} } });
    let config =
        json!({ "model": "mock/mock", "provider": { "mock": provider }, "permission": { "bash": "ask" } });
    home.write(".config/opencode/opencode.json", config.to_string());
}

fn script(word: &str, gate: &str) -> Vec<Reply> {
    let task = |word: &str, is_background: bool| {
        let prompt = format!("%{word}-{gate}%");
        let arguments = json!({ "description": "Help", "prompt": prompt, "subagent_type": "general", "background": is_background });
        vec![Reply::Call("task", arguments)]
    };
    match word {
        "ask" => {
            vec![Reply::Call("bash", json!({ "command": format!("await {gate}"), "description": "Wait" }))]
        }
        "agent" => task("ask", false),
        "background" => task("hold", true),
        "plan" => vec![Reply::Call("plan_exit", json!({}))],
        "question" => {
            let options = ["Red", "Blue"].map(|label| json!({ "label": label, "description": "A colour" }));
            let question = json!({ "header": "Colour", "question": "Which colour?", "options": options });
            vec![Reply::Call("question", json!({ "questions": [question] }))]
        }
        _ => Vec::new(),
    }
}

#[test]
fn approval_refusal_error_and_kill() {
    let Some(lab) = Lab::new(&OPENCODE) else { return };
    let mut opencode = Session::start(&lab, "opencode");
    let gate = opencode.prompt("ask");
    opencode.expect_dialog(PERMISSION, "question");
    opencode.key("Enter");
    opencode.expect("running");
    lab.open(&gate);
    opencode.expect("done");

    opencode.prompt("ask");
    opencode.expect_dialog(PERMISSION, "question");
    opencode.key("Escape");
    opencode.expect("none");

    opencode.prompt("fail");
    opencode.expect("error");
    opencode.kill();
    opencode.expect("none");
    opencode.finish("core");
}

#[test]
#[ignore = "slow"]
fn every_other_transition() {
    let Some(lab) = Lab::new(&OPENCODE) else { return };
    let experiments = "OPENCODE_EXPERIMENTAL_PLAN_MODE=1 OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS=1";
    let mut opencode = Session::start(&lab, &format!("{experiments} opencode"));
    opencode.prompt("hold");
    opencode.expect_dialog("Thinking.", "running");
    opencode.escape_twice();
    opencode.expect("none");

    opencode.prompt("ask");
    opencode.expect_dialog(PERMISSION, "question");
    opencode.key("Enter");
    opencode.expect("running");
    opencode.escape_twice();
    opencode.expect("none");

    opencode.prompt("retry");
    opencode.expect_dialog("attempt #2", "running");
    opencode.escape_twice();
    opencode.expect("none");

    opencode.prompt("question");
    opencode.expect_dialog("Which colour", "question");
    opencode.key("Enter");
    opencode.expect("done");

    let gate = opencode.prompt("agent");
    opencode.expect_dialog(PERMISSION, "question");
    opencode.key("Enter");
    opencode.expect("running");
    lab.open(&gate);
    opencode.expect("done");

    let gate = opencode.prompt("background");
    opencode.expect("shells");
    lab.open(&gate);
    opencode.expect("done");

    opencode.key("Tab");
    opencode.prompt("plan");
    opencode.expect_dialog("switch to the build", "plan");
    opencode.key("Escape");
    opencode.expect("none");

    opencode.prompt("hello");
    opencode.expect("done");
    opencode.command("/exit");
    opencode.expect("none");
    opencode.finish("tour");
}
