//! Dialogs of every kind, each answered by two scripts that race. `examples/dialog_soak.rs` runs the long form.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use support::{Claude, Home, Reply, Request, wait_for, wait_for_some};

use crate::rig::{Ran, Rig, questions};

pub const KINDS_OF_ROUND: usize = 6;

/// What the model will reply to which words, and the tool results that it has been given.
#[derive(Default)]
struct Model {
    replies: Vec<(String, Reply)>,
    results: HashMap<String, String>,
}

struct Soak {
    rig: Rig,
    model: Arc<Mutex<Model>>,
    answered: Vec<Value>,
}

/// Returns how many dialogs were answered. Panics unless each was described rightly, took exactly one of the two
/// answers, and passed that answer on to Claude.
pub fn run(version: Option<&str>, rounds: Range<usize>) -> usize {
    let model = Arc::new(Mutex::new(Model::default()));
    let home = Home::new();
    let claude = Claude::answering(&home, {
        let model = model.clone();
        move |request| model.lock().unwrap().reply(request)
    });
    let claude = version.into_iter().fold(claude, Claude::with_version);
    let mut soak = Soak { rig: Rig::with_forms(home, claude), model, answered: Vec::new() };
    let pane = soak.rig.start("w");
    for round in rounds {
        let (columns, rows) = [(80, 24), (160, 45), (50, 24)][round / KINDS_OF_ROUND % 3];
        soak.rig.resize(&pane, columns, rows);
        let rule = "─".repeat(columns as usize);
        wait_for(
            "the box at its new width",
            || pane.screen(),
            |screen| screen.lines().any(|line| line == rule),
        );
        let tag = format!("r{round}x");
        match round % KINDS_OF_ROUND {
            0 => soak.permissions(&tag),
            1 => soak.questions(&tag),
            2 => soak.form(&tag),
            3 => soak.plan(&tag),
            4 => soak.subagents(&tag),
            _ => soak.refusal(&tag),
        }
    }
    soak.answered.len()
}

impl Model {
    fn reply(&mut self, request: &Request) -> Reply {
        let news = request.news();
        let messages: Vec<Value> = serde_json::from_str(&news).unwrap();
        for block in messages.iter().filter_map(|message| message["content"].as_array()).flatten() {
            if let Some(id) = block["tool_use_id"].as_str() {
                self.results.insert(id.into(), block["content"].to_string());
            }
        }
        let index = self.replies.iter().position(|(words, _)| news.contains(words));
        index.map_or_else(|| Reply::text("Done."), |index| self.replies.remove(index).1)
    }
}

impl Soak {
    /// Four calls in one reply, so that each dialog follows the last at once. The first two look the same.
    fn permissions(&mut self, tag: &str) {
        let twin = format!("touch twin-{tag}");
        let long = format!("touch long-{tag}\n{}echo ' ❯ 1. No'", "echo a line\n".repeat(50));
        let file = self.rig.claude.project().join(format!("{tag}.txt")).display().to_string();
        let id = |index| format!("toolu_{tag}{index}");
        let calls = Reply::default().bash(&id(0), &twin).bash(&id(1), &twin).bash(&id(2), &long);
        self.start(
            tag,
            calls.tool(&id(3), "Write", json!({ "file_path": file, "content": "1. Yes\n".repeat(60) })),
        );
        // Some comments are long enough to push the dialog's first lines off the screen.
        let comment = |index: usize| format!("{}not {tag}{index}", "no, ".repeat(index * index * 40));
        let ask = |(index, text): (usize, &String)| self.race("permission", text, ["yes", &comment(index)]);
        let winners: Vec<String> = [&twin, &twin, &long, &file].into_iter().enumerate().map(ask).collect();
        self.finish();
        for (index, winner) in winners.iter().enumerate() {
            self.check_permission(&id(index), winner);
        }
    }

    fn questions(&mut self, tag: &str) {
        let texts = ["colour", "sizes", "name"].map(|what| format!("Which {what} for {tag}?"));
        let two = questions(&[(&texts[0], ["Red", "Blue"], false), (&texts[1], ["Big", "Small"], true)]);
        let one = questions(&[(&texts[2], ["Ada", "Bob"], false)]);
        let ids = [0, 1].map(|index| format!("toolu_{tag}{index}"));
        self.on(&ids[0], Reply::default().tool(&ids[1], "AskUserQuestion", one));
        self.start(tag, Reply::default().tool(&ids[0], "AskUserQuestion", two));
        let colour = if self.race("question", &texts[0], ["1", "2"]) == "1" { "Red" } else { "Blue" };
        let sizes =
            if self.race("question", &texts[1], ["1,2", "2"]) == "2" { "Small" } else { "Big, Small" };
        let name = self.race("question", &texts[2], ["Bob", "Zoë, or 日本"]);
        self.finish();
        for (id, text, answer) in [(0, &texts[0], colour), (0, &texts[1], sizes), (1, &texts[2], &name)] {
            let result = self.result(&ids[id]).replace('\\', "");
            assert!(result.contains(&format!("\"{text}\"=\"{answer}\"")), "{answer}: {result}");
        }
    }

    fn form(&mut self, tag: &str) {
        self.start(tag, Reply::default().tool(&format!("toolu_{tag}"), "mcp__demo__ask", json!({})));
        let winner = self.race("form", "MCP server “demo” requests your input\nWho goes there?", [tag, "no"]);
        self.finish();
        let reply: Value =
            serde_json::from_slice(&fs::read(self.rig.home.path("form-reply")).unwrap()).unwrap();
        match winner.as_str() {
            "no" => assert_eq!(reply["result"]["action"], "decline"),
            name => assert_eq!(reply["result"], json!({ "action": "accept", "content": { "name": name } })),
        }
    }

    fn plan(&mut self, tag: &str) {
        let plan = format!("# Plan {tag}\n\n1. Paint the shed.\n2. Rest.");
        let file = json!({ "file_path": "re:(/[^ \"`]+/plans/[\\w-]+\\.md)", "content": plan });
        let id = |index| format!("toolu_{tag}{index}");
        self.on(&id(0), Reply::default().tool(&id(1), "Write", file));
        self.on(&id(1), Reply::default().tool(&id(2), "ExitPlanMode", json!({})));
        self.on(&id(2), Reply::default().tool(&id(3), "ExitPlanMode", json!({})));
        self.start(tag, Reply::default().tool(&id(0), "EnterPlanMode", json!({})));
        let feedback = self.race("plan", &plan, ["make it blue", "make it red"]);
        self.race("plan", &plan, ["yes", "yes"]);
        self.finish();
        assert!(self.result(&id(2)).contains(&feedback));
        assert!(self.result(&id(3)).contains("approved"));
    }

    /// Two subagents ask for the very same thing, and Claude Code's status does not change between their dialogs.
    fn subagents(&mut self, tag: &str) {
        let command = format!("touch twin-{tag}");
        let ids = [0, 1].map(|index| format!("toolu_{index}{tag}"));
        let mut calls = Reply::default();
        for (index, id) in ids.iter().enumerate() {
            let errand = format!("errand {index}{tag}");
            self.on(&format!("\"{errand}\""), Reply::default().bash(id, &command));
            let input = json!({ "description": "Errand", "prompt": errand, "run_in_background": true });
            calls = calls.tool(&format!("toolu_agent{index}{tag}"), "Agent", input);
        }
        self.start(tag, calls);
        let first = self.race("permission", &command, ["yes", "1"]);
        let second = self.race("permission", &command, ["not this one", "nor that one"]);
        self.finish();
        let is_refused = |id: &&String| self.result(id).contains(&second);
        let (refused, allowed): (Vec<_>, Vec<_>) = ids.iter().partition(is_refused);
        assert_eq!((refused.len(), allowed.len()), (1, 1), "{first}, {second}");
        self.check_permission(allowed[0], "yes");
    }

    fn refusal(&mut self, tag: &str) {
        let command = format!("touch {tag}");
        self.start(tag, Reply::default().bash(&format!("toolu_{tag}"), &command));
        let is_allowed = self.race("permission", &command, ["no", "yes"]) == "yes";
        assert_eq!(self.rig.run(&["wait", "w", "--timeout=60"]).code, if is_allowed { 0 } else { 6 });
        assert_eq!(self.rig.claude.project().join(tag).exists(), is_allowed);
        self.rig.run(&["send", "w", "--command", "/clear"]).text();
    }

    fn on(&self, words: &str, reply: Reply) {
        self.model.lock().unwrap().replies.push((words.into(), reply));
    }

    fn start(&self, tag: &str, reply: Reply) {
        self.on(&format!("start {tag}"), reply);
        self.rig.run(&["send", "w", &format!("start {tag}"), "--timeout=60"]).text();
    }

    /// Waits for the next dialog, gives it both answers at once, and returns the one that was taken.
    fn race(&mut self, kind: &str, text: &str, mut answers: [&str; 2]) -> String {
        let dialog = self.rig.run(&["wait", "w", "--json", "--timeout=60"]).json(4)["dialog"].clone();
        assert_eq!([&dialog["kind"], &dialog["text"]], [kind, text], "{dialog}");
        assert!(!self.answered.contains(&dialog["id"]), "two dialogs have one id: {dialog}");
        let id = dialog["id"].as_str().unwrap();
        fastrand::Rng::with_seed(self.answered.len() as u64).shuffle(&mut answers);
        let racers = answers.map(|answer| self.rig.spawn(&["answer", "w", "--id", id, answer], ""));
        let results = racers.map(Ran::from);
        let winner = results.iter().position(|ran| ran.code == 0);
        let winner =
            winner.unwrap_or_else(|| panic!("{results:?}\n{}", self.rig.run(&["capture", "w"]).stdout));
        results[1 - winner].fails(1, "dialog");
        self.answered.push(dialog["id"].clone());
        answers[winner].into()
    }

    /// No key may be left over, in a dialog or in the prompt box.
    fn finish(&self) {
        assert!(self.rig.run(&["wait", "w", "--timeout=60"]).text().ends_with("Done."));
        let screen = self.rig.run(&["capture", "w"]).text();
        assert!(screen.lines().any(|line| line == "❯"), "{screen}");
    }

    fn result(&self, id: &str) -> String {
        wait_for_some(&format!("the result of {id}"), || self.model.lock().unwrap().results.get(id).cloned())
    }

    fn check_permission(&self, id: &str, answer: &str) {
        let result = self.result(id);
        let is_refused = result.contains("rejected") || result.contains("denied");
        assert!(if answer == "yes" { !is_refused } else { result.contains(answer) }, "{answer}: {result}");
    }
}
