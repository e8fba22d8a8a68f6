//! The real Codex, with its shared daemon unless a test says otherwise.

use std::time::Duration;

use serde_json::json;
use support::other_api::Reply;
use support::{Home, repo, stays, stdout_of};

use crate::lab::{Agent, Lab};
use crate::session::Session;

pub static CODEX: Agent = Agent { name: "codex", configure, script, ready: "Ask Codex" };
const PERMISSION: &str = "Would you like to run";

fn configure(home: &Home, url: &str) {
    home.set_env("MOCK_KEY", "dummy");
    let project = home.path("project");
    // Its sandbox would otherwise make folders such as .git in /tmp, to mount over them.
    let config = format!(
        r#"model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
sandbox_workspace_write = {{ exclude_slash_tmp = true, exclude_tmpdir_env_var = true }}
model_providers.mock = {{ name = "mock", base_url = "{url}/v1", env_key = "MOCK_KEY" }}

[projects.{project:?}]
trust_level = "trusted"
"#
    );
    home.write(".codex/config.toml", config);
}

fn script(word: &str, gate: &str) -> Vec<Reply> {
    let run = |command: String, wait: u32, permissions: &str| {
        let arguments = json!({ "cmd": command, "yield_time_ms": wait, "sandbox_permissions": permissions, "justification": "May I?" });
        vec![Reply::Call("exec_command", arguments)]
    };
    let spawn = |word: &str| {
        vec![Reply::Call("multi_agent_v1.spawn_agent", json!({ "message": format!("%{word}-{gate}%") }))]
    };
    match word {
        "ask" => run(format!("await {gate}"), 30_000, "require_escalated"),
        "background" => run(format!("await {gate}"), 500, "require_escalated"),
        "nested" => run(
            format!("codex exec --skip-git-repo-check %hold-{gate}% </dev/null"),
            30_000,
            "require_escalated",
        ),
        "agent" => spawn("hold"),
        "askingagent" => spawn("ask"),
        "plan" => vec![Reply::Say("<proposed_plan>\n# Plan\n1. Do it.\n</proposed_plan>".into())],
        "goal" => vec![Reply::Call("goals.create_goal", json!({ "objective": "Go on" }))],
        "question" => {
            let options = ["Red", "Blue"].map(|label| json!({ "label": label, "description": "A colour" }));
            let question =
                json!({ "id": "q", "header": "Colour", "question": "Which colour?", "options": options });
            vec![
                Reply::Call("message_user.request_user_input", json!({ "questions": [question] })),
                Reply::Hold,
            ]
        }
        _ => Vec::new(),
    }
}

/// The first start after `setup`.
fn start_and_trust<'a>(lab: &'a Lab, command: &str) -> Session<'a> {
    let codex = Session::launch(lab, command);
    codex.wait_for_start("Hooks need review");
    std::thread::sleep(Duration::from_secs(1));
    codex.pane.keys(&["Down", "Enter"]);
    codex.pane.wait_until_gone("Hooks need review");
    codex.wait_for_start(CODEX.ready);
    codex
}

fn approve_refuse_and_fail(codex: &mut Session) {
    let gate = codex.prompt("ask");
    codex.expect_dialog(PERMISSION, "question");
    codex.key("y");
    codex.expect("running");
    codex.lab.open(&gate);
    codex.expect("done");

    codex.prompt("ask");
    codex.expect_dialog(PERMISSION, "question");
    codex.key("Escape");
    codex.expect("none");

    codex.prompt("fail");
    codex.expect("error");
}

#[test]
fn the_second_pane_gets_its_own_badge() {
    let Some(lab) = Lab::new(&CODEX) else { return };
    let mut first = start_and_trust(&lab, "codex");
    let mut second = Session::start(&lab, "codex");
    approve_refuse_and_fail(&mut second);
    first.expect("none");
    second.kill();
    second.expect("none");
    second.finish("core");
}

fn tour(mut codex: Session, name: &str) {
    let lab = codex.lab;
    approve_refuse_and_fail(&mut codex);

    codex.prompt("hold");
    codex.expect("running");
    codex.key("Escape");
    codex.expect("none");

    // Esc leaves the command running.
    let gate = codex.prompt("ask");
    codex.expect_dialog(PERMISSION, "question");
    codex.key("y");
    codex.expect("running");
    codex.key("Escape");
    codex.expect("shells");
    lab.open(&gate);
    codex.expect("none");

    let gate = codex.prompt("background");
    codex.expect_dialog(PERMISSION, "question");
    codex.key("y");
    codex.expect("shells");
    lab.open(&gate);
    codex.expect("done");

    let gate = codex.prompt("agent");
    codex.expect("shells");
    lab.open(&gate);
    codex.expect("done");

    let gate = codex.prompt("askingagent");
    codex.pane.wait_for_text(PERMISSION);
    codex.expect_after("shells", "question");
    codex.key("y");
    codex.expect("shells");
    lab.open(&gate);
    codex.expect("done");

    codex.key("BTab");
    codex.pane.wait_for_text("Plan mode");
    let gate = codex.prompt("question");
    codex.expect_dialog("Which colour", "question");
    codex.key("Enter");
    codex.expect("running");
    lab.open(&gate);
    codex.expect("done");

    codex.prompt("plan");
    codex.expect_dialog("Implement this plan", "plan");
    codex.key("Down");
    codex.expect("plan");
    codex.key("Escape");
    codex.expect("none");
    codex.prompt("plan");
    codex.expect_dialog("Implement this plan", "plan");
    codex.key("Enter");
    codex.pane.wait_until_gone("Implement this plan");
    codex.expect_after("plan", "done");

    codex.prompt("hold");
    codex.expect("running");
    codex.command("/quit");
    codex.expect("none");
    codex.finish(name);
}

#[test]
#[ignore = "slow"]
fn every_transition() {
    let Some(lab) = Lab::new(&CODEX) else { return };
    tour(start_and_trust(&lab, "codex"), "tour");
}

#[test]
#[ignore = "slow"]
fn every_transition_without_the_daemon() {
    let Some(lab) = Lab::new(&CODEX) else { return };
    tour(start_and_trust(&lab, "codex --no-daemon"), "no-daemon");
}

#[test]
#[ignore = "slow"]
fn hooks_and_the_rollout_do_without_a_title() {
    let Some(lab) = Lab::new(&CODEX) else { return };
    let mut codex = start_and_trust(&lab, "codex --no-daemon -c 'tui.terminal_title=[]'");
    let gate = codex.prompt("ask");
    codex.expect_dialog(PERMISSION, "question");
    codex.key("y");
    lab.open(&gate);
    codex.expect("done");
    codex.prompt("hold");
    codex.expect("running");
    codex.key("Escape");
    codex.expect("none");
    codex.prompt("fail");
    codex.expect("error");
    codex.finish("no-title");
}

#[test]
#[ignore = "slow"]
fn three_panes_with_two_prompts_in_the_same_instant() {
    const ROUNDS: usize = 50;
    const OUTCOMES: [(&str, &str); 3] = [("hello", "done"), ("fail", "error"), ("hold", "running")];
    let Some(lab) = Lab::new(&CODEX) else { return };
    let mut panes =
        [start_and_trust(&lab, "codex"), Session::start(&lab, "codex"), Session::start(&lab, "codex")];
    panes.iter_mut().for_each(|pane| pane.expect("none"));
    let mut states = ["none"; 3];
    for round in 0..ROUNDS {
        let chosen = [round % 3, (round + 1) % 3];
        let outcomes = [OUTCOMES[round / 3 % 3], OUTCOMES[(round / 3 + 1 + round % 2) % 3]];
        let gates = [0, 1].map(|index| panes[chosen[index]].type_prompt(outcomes[index].0));
        let [one, other] = chosen.map(|index| panes[index].pane.id().to_owned());
        lab.server.run(&["send-keys", "-t", &one, "Enter", ";", "send-keys", "-t", &other, "Enter"]);
        for index in [0, 1] {
            let (pane, state) = (&mut panes[chosen[index]], outcomes[index].1);
            pane.expect_anew(state);
            states[chosen[index]] = if state == "running" { "done" } else { state };
            if state == "running" {
                lab.open(&gates[index]);
                pane.expect("done");
            }
        }
        let bystander = (round + 2) % 3;
        assert_eq!(panes[bystander].new_values(), [""; 0], "round {round}");
        assert_eq!(panes.each_ref().map(Session::badge), states, "round {round}");
    }
}

#[test]
#[ignore = "slow"]
fn a_goal_is_running_until_it_is_stopped() {
    let Some(lab) = Lab::new(&CODEX) else { return };
    let mut codex = start_and_trust(&lab, "codex");
    codex.prompt("goal");
    codex.expect("running");
    stays(Duration::from_secs(3), "the badge", || codex.badge(), "running");
    assert_eq!(codex.new_values(), [""; 0]);
    codex.finish("goal");
}

#[test]
#[ignore = "slow"]
fn an_agent_that_the_daemon_runs_badges_no_pane() {
    let Some(lab) = Lab::new(&CODEX) else { return };
    let mut first = start_and_trust(&lab, "codex");
    let mut second = Session::start(&lab, "codex");
    first.command("/quit");
    first.pane.wait_until_gone(CODEX.ready);
    let gate = second.prompt("nested");
    second.expect_dialog(PERMISSION, "question");
    second.key("y");
    let find_prompt = ["-rlE", &format!("UserMessage.*%hold-{gate}%"), ".codex/sessions"];
    let is_at_work = || lab.home().command("grep").args(find_prompt).output().unwrap().status.success();
    support::wait_for("the inner Codex's turn", is_at_work, |has_begun| *has_begun);
    second.expect("running");
    first.expect("none");
    assert!(first.record().is_none());
    lab.open(&gate);
    second.expect("done");
}

#[test]
#[ignore = "slow"]
fn the_plugin_for_claude_code_is_silent() {
    let Some(lab) = Lab::unwired(&CODEX) else { return };
    let plugin = crate::setup::copy_of_claude_plugin(lab.home(), repo());
    stdout_of(lab.home().command("codex").args(["plugin", "marketplace", "add"]).arg(plugin));
    stdout_of(lab.home().command("codex").args(["plugin", "add", "tmux-status@claude-status"]));
    let mut first = start_and_trust(&lab, "codex");
    let mut second = Session::start(&lab, "codex");
    approve_refuse_and_fail(&mut second);
    first.expect("none");
    assert_eq!(second.record().unwrap().owner.adapter().unwrap().agent_name(), "codex");
}
