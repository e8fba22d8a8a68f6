//! The extension, installed in the real Pi.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::{iter, thread};

use serde_json::{Value, json};
use support::{Claude, Home, PATIENCE, Reply, repo, stdout_of, tools, wait_for};

use crate::rig::{Rig, approve};

const OPUS: [&str; 2] = ["--model", "claude-sessions/opus"];

fn install(claude: impl FnOnce(&Home) -> Claude) -> Option<Rig> {
    let (node, program) = tools::node_and_pi()?;
    let home = Home::new();
    home.link_program("node", &node);
    home.link_program("pi", &program);
    home.set_env("PI_OFFLINE", "1");
    let claude = claude(&home);
    let rig = Rig::around(home, claude);
    stdout_of(pi(&rig).arg("install").arg(repo()));
    Some(rig)
}

fn pi(rig: &Rig) -> Command {
    let mut command = rig.home.command("pi");
    command.current_dir(rig.claude.project());
    command
}

/// Pi in RPC mode, which has a user as its terminal does.
struct Rpc {
    pi: Child,
    events: Receiver<Value>,
}

impl Rpc {
    fn start(rig: &Rig) -> Self {
        let mut command = pi(rig);
        command.args(OPUS).args(["--mode", "rpc"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut pi = command.spawn().unwrap();
        let (lines, (sender, events)) = (BufReader::new(pi.stdout.take().unwrap()).lines(), mpsc::channel());
        thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        Self { pi, events }
    }

    fn tell(&mut self, command: Value) {
        writeln!(self.pi.stdin.as_ref().unwrap(), "{command}").unwrap();
    }

    fn prompt(&mut self, text: &str) {
        self.tell(json!({ "type": "prompt", "message": text }));
    }

    #[track_caller]
    fn next(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let mut events = iter::from_fn(|| self.events.recv_timeout(PATIENCE).ok());
        let event = events.find(|event| is_wanted(event) || event["type"] == "agent_end").unwrap();
        assert!(is_wanted(&event), "{event}");
        event
    }

    #[track_caller]
    fn progress(&mut self) -> String {
        let event = self.next(|event| event["assistantMessageEvent"]["type"] == "thinking_delta");
        event["assistantMessageEvent"]["delta"].as_str().unwrap().into()
    }

    fn reply(&mut self) -> Value {
        let end = self.next(|event| event["type"] == "agent_end");
        self.next(|event| event["type"] == "agent_settled");
        end["messages"].as_array().unwrap().last().unwrap().clone()
    }
}

#[test]
fn the_provider_relays_turns_to_one_conversation() {
    let replies = [
        Reply::on("build it").bash("toolu_1", "risky-job build"),
        Reply::on("toolu_1").say("Built 日本語."),
        Reply::on("dawdle").bash("toolu_2", "job never"),
        Reply::on("remember").say("I do."),
        Reply::on("break").error(400).repeat(),
    ];
    let Some(rig) = install(|home| Claude::scripted(home, replies)) else { return };
    let sessions = || rig.run(&["ls", "--json"]).json(0);
    let mut rpc = Rpc::start(&rig);

    rpc.prompt("build it");
    assert_eq!(rpc.progress(), "Bash: risky-job build");
    assert!(rpc.progress().contains("needs you"));
    let session = sessions()[0].clone();
    rig.claude.release("build");
    approve(&rig.server.pane(session["pane"].as_str().unwrap()));
    let reply = rpc.reply();
    assert_eq!([&reply["stopReason"], &reply["content"][2]["text"]], ["stop", "Built 日本語."]);

    rpc.prompt("dawdle");
    assert_eq!(rpc.progress(), "Bash: job never");
    rpc.tell(json!({ "type": "abort" }));
    assert_eq!(rpc.reply()["stopReason"], "aborted");
    assert_eq!([&sessions()[0]["pid"], &sessions()[0]["state"]], [&session["pid"], &json!("idle")]);

    rpc.prompt("break");
    let reply = rpc.reply();
    assert!(reply["stopReason"] == "error" && reply["errorMessage"].to_string().contains("400"), "{reply}");

    drop(rpc.pi.stdin.take());
    wait_for("Pi to end", || rpc.pi.try_wait().unwrap(), Option::is_some);
    wait_for("the session to end with Pi", sessions, |listed| *listed == json!([]));
    let resumed = ["--continue", "--model", "claude-sessions/sonnet", "--print", "remember?"];
    assert_eq!(stdout_of(pi(&rig).args(resumed)), "I do.");
    let request = rig.claude.requests().pop().unwrap().body;
    assert!(request["model"].to_string().contains("sonnet") && request.to_string().contains("Built 日本語."));
}

/// Pi's own model is the scripted API too.
#[test]
fn another_model_drives_a_session_with_the_tools() {
    let call = |after: &str, id: &str, tool: &str, input| Reply::on(after).tool(id, tool, input);
    let replies = [
        call("delegate", "call_1", "claude_start", json!({ "name": "w" })),
        call("call_1", "call_2", "claude_send", json!({ "session": "w", "text": "-compile", "wait": false })),
        call("call_2", "call_3", "claude_steer", json!({ "session": "w", "text": "with care" })),
        call("call_3", "call_4", "claude_status", json!({})),
        call("call_4", "call_5", "claude_wait", json!({ "session": "w" })),
        call("call_5", "call_6", "claude_capture", json!({ "session": "w" })),
        call("call_6", "call_7", "claude_send", json!({ "session": "nobody", "text": "hello" })),
        Reply::on("call_7").say("Delegated."),
        Reply::on("-compile").bash("toolu_1", "job compile"),
        Reply::on("with care").say("Compiled carefully."),
    ];
    let Some(rig) = install(|home| Claude::scripted(home, replies)) else { return };
    let url = rig.home.env("ANTHROPIC_BASE_URL").unwrap().into_string().unwrap();
    let provider = json!({ "baseUrl": url, "api": "anthropic-messages", "apiKey": "dummy", "models": [{ "id": "boss" }] });
    rig.home.write(".pi/agent/models.json", json!({ "providers": { "scripted": provider } }).to_string());

    thread::scope(|scope| {
        scope.spawn(|| {
            rig.wait_for_request("call_4");
            rig.claude.release("compile");
        });
        assert_eq!(
            stdout_of(pi(&rig).args(["--model", "scripted/boss", "--print", "delegate"])),
            "Delegated."
        );
    });
    let news: Vec<String> = rig.claude.requests().iter().map(|request| request.news()).collect();
    for (call, said) in [
        ("call_4", "running"),
        ("call_5", "Compiled carefully."),
        ("call_6", "with care"),
        ("call_7", "no live session"),
    ] {
        let result = news.iter().find(|news| news.contains(call)).unwrap();
        assert!(
            result.contains(said) && result.contains(r#""is_error":true"#) == (call == "call_7"),
            "{result}"
        );
    }
}
