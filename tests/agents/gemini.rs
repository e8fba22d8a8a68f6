//! The real Gemini CLI.

use serde_json::json;
use support::Home;
use support::other_api::Reply;

use crate::lab::{Agent, Lab};
use crate::session::Session;

static GEMINI: Agent = Agent { name: "gemini", configure, script, ready: "Type your message" };
const PERMISSION: &str = "Allow execution";

fn configure(home: &Home, url: &str) {
    home.set_env("GEMINI_API_KEY", "dummy");
    home.set_env("GOOGLE_GEMINI_BASE_URL", url);
    home.set_env("GEMINI_MODEL", "gemini-2.5-flash");
    let settings = json!({
        "security": { "auth": { "selectedType": "gemini-api-key" } },
        "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
        "privacy": { "usageStatisticsEnabled": false },
    });
    home.write(".gemini/settings.json", settings.to_string());
    let trusted = json!({ home.path("project").to_str().unwrap(): "TRUST_FOLDER" });
    home.write(".gemini/trustedFolders.json", trusted.to_string());
}

fn script(word: &str, gate: &str) -> Vec<Reply> {
    let run = |is_background: bool| {
        vec![Reply::Call(
            "run_shell_command",
            json!({ "command": format!("await {gate}"), "is_background": is_background }),
        )]
    };
    match word {
        "ask" => run(false),
        "background" => run(true),
        "agent" => {
            vec![Reply::Call(
                "invoke_agent",
                json!({ "agent_name": "generalist", "prompt": format!("%ask-{gate}%") }),
            )]
        }
        "plan" => vec![
            Reply::Call("write_file", json!({ "file_path": "plan.md", "content": "1. Do it." })),
            Reply::Call("exit_plan_mode", json!({ "plan_filename": "plan.md" })),
        ],
        "question" => {
            let options = ["Red", "Blue"].map(|label| json!({ "label": label, "description": "A colour" }));
            let question = json!({ "header": "Colour", "question": "Which colour?", "type": "choice", "options": options });
            vec![Reply::Call("ask_user", json!({ "questions": [question] }))]
        }
        _ => Vec::new(),
    }
}

fn start(lab: &Lab) -> Session<'_> {
    let gemini = Session::start(lab, "gemini");
    support::wait_for_some("its first hook", || gemini.record());
    gemini
}

#[test]
fn approval_refusal_error_and_kill() {
    let Some(lab) = Lab::new(&GEMINI) else { return };
    let mut gemini = start(&lab);
    let gate = gemini.prompt("ask");
    gemini.expect_dialog(PERMISSION, "question");
    gemini.key("Enter");
    gemini.expect("running");
    lab.open(&gate);
    gemini.expect("done");

    gemini.prompt("ask");
    gemini.expect_dialog(PERMISSION, "question");
    gemini.key("Escape");
    gemini.expect("none");

    gemini.prompt("fail");
    gemini.expect("error");
    gemini.kill();
    gemini.expect("none");
    gemini.finish("core");
}

#[test]
#[ignore = "slow"]
fn every_other_transition() {
    let Some(lab) = Lab::new(&GEMINI) else { return };
    let mut gemini = start(&lab);
    gemini.prompt("hold");
    gemini.expect("running");
    gemini.key("Escape");
    gemini.expect("none");

    gemini.prompt("ask");
    gemini.expect_dialog(PERMISSION, "question");
    gemini.key("Enter");
    gemini.expect("running");
    gemini.key("Escape");
    gemini.expect("none");

    let gate = gemini.prompt("hold");
    gemini.expect("running");
    let queued = gemini.prompt("hold");
    lab.open(&gate);
    gemini.expect("running");
    lab.open(&queued);
    gemini.expect("done");

    gemini.prompt("question");
    gemini.expect_dialog("Which colour", "question");
    gemini.key("Enter");
    gemini.expect("done");

    let gate = gemini.prompt("background");
    gemini.expect_dialog(PERMISSION, "question");
    gemini.key("Enter");
    gemini.expect("shells");
    lab.open(&gate);
    gemini.expect("done");

    let gate = gemini.prompt("agent");
    gemini.expect_dialog(PERMISSION, "question");
    gemini.key("Enter");
    gemini.expect("running");
    lab.open(&gate);
    gemini.expect("done");

    gemini.command("/plan");
    gemini.pane.wait_for_text("Plan Mode");
    gemini.prompt("plan");
    gemini.expect_dialog("Ready to start", "plan");
    gemini.key("Enter");
    gemini.expect("done");

    gemini.command("/quit");
    gemini.expect("none");
    gemini.finish("tour");
}
