//! Plays a scenario as a person would, in a window that the attached client is not looking at.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, UNIX_EPOCH};

use claude_status::system::process;
use regex::Regex;
use serde_json::json;
use support::{Claude, Home, Link, PATIENCE, Pane, Server, repo, stdout_of, wait_for, wait_within};

use crate::badge::Judge;
use crate::scenario::{Action, Look, Scenario, Step};

const STEADY_SECONDS: f64 = 0.6;

/// Fails at the end, with every checkpoint that was wrong.
pub fn check(name: &str, version: Option<&str>) {
    play(name, version, None);
}

/// The same, with a link between the pane and Claude Code.
pub fn check_through(name: &str, link: Link) {
    if link.prepare() {
        play(name, None, Some(link));
    }
}

fn play(name: &str, version: Option<&str>, link: Option<Link>) {
    let scenario = Scenario::load(name);
    println!("{}", scenario.about);
    let home = Home::new();
    let claude = set_up(&home, &scenario, version);
    let server = Server::start(&home);
    let pane = server.new_window("work");
    let _client = server.attach();
    server.load_plugin();
    let mut judge = Judge::new(&pane);
    let _far = link.map(|link| link.open(&pane));
    pane.enter("cd ~/project");

    let mut faults = Vec::new();
    for step in &scenario.steps {
        match step {
            Step::Act(Action::Signal(signal)) if link.is_some() => signal_far_claude(signal, &claude),
            Step::Act(action) => {
                if let Some(description) = action.by_user() {
                    judge.note_action(description);
                }
                act(action, &claude, &pane);
            }
            Step::Look(look) => {
                wait_for_screen(look, &pane);
                let Some(expect) = &look.expect else { continue };
                let steady = Duration::from_secs_f64(look.steady.unwrap_or(STEADY_SECONDS));
                match judge.check(&look.name, expect, steady) {
                    Ok(()) => println!("right: {}", look.name),
                    Err(fault) => {
                        println!("wrong: {}, with this on the screen:\n{}", look.name, pane.screen());
                        faults.push(format!("{}: {fault}", look.name));
                    }
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}\n{}", faults.join("\n"), judge.recording());
    if let Some(folder) = std::env::var_os("CLAUDE_STATUS_TEST_RECORD")
        && link.is_none()
    {
        let suffix = version.map(|version| format!("@{version}")).unwrap_or_default();
        let path = Path::new(&folder).join(format!("{}{suffix}.trace", name.replace('_', "-")));
        if !judge.recording().is_empty() {
            fs::write(path, judge.recording()).unwrap();
        }
    }
}

fn set_up(home: &Home, scenario: &Scenario, version: Option<&str>) -> Claude {
    let mut claude = Claude::scripted(home, scenario.replies.clone());
    home.set_env("CLAUDE_STATUS_BIN", support::claude_status());
    if !scenario.without_plugin {
        claude = claude.with_plugin();
    }
    if let Some(version) = version {
        claude = claude.with_version(version);
    }
    if let Some(settings) = &scenario.settings {
        claude = claude.with_settings(settings.clone());
    }
    if let Some(hooks) = &scenario.other_hooks {
        home.write("other/.claude-plugin/plugin.json", json!({ "name": "other" }).to_string());
        home.write("other/hooks/hooks.json", json!({ "hooks": hooks }).to_string());
        claude = claude.with_plugin_dir(&home.path("other"));
    }
    for (path, text) in &scenario.files {
        home.write(path, text);
    }
    if scenario.mcp {
        let server = json!({ "command": repo().join("tests/fixtures/mcp-server.sh") });
        claude = claude.with_state(json!({ "mcpServers": { "demo": server } }));
    }
    for (name, value) in &scenario.env {
        home.set_env(name, value);
    }
    claude
}

fn act(action: &Action, claude: &Claude, pane: &Pane) {
    match action {
        Action::Start(args) => claude.start(pane, args),
        Action::Submit(line) => pane.submit(line),
        Action::Type(text) => pane.type_text(text),
        Action::Key(key) => pane.keys(&[key]),
        Action::Release(gate) => claude.release(gate),
        Action::Signal(signal) => signal_foreground_job(signal, pane),
        Action::Asked(text) => {
            let asked = || claude.requests().iter().any(|request| request.texts().concat().contains(text));
            wait_for(&format!("a request with {text:?}"), asked, |asked| *asked);
        }
        Action::Sleep(seconds) => sleep(Duration::from_secs_f64(*seconds)),
        Action::Clock(latest) => {
            let second = || UNIX_EPOCH.elapsed().unwrap().as_secs() % 60;
            wait_for("the next minute", second, |second| second <= latest);
        }
    }
}

fn signal_foreground_job(signal: &str, pane: &Pane) {
    let leader = stdout_of(pane.command("ps").args(["-o", "tpgid=", "-p", &pane.expand("#{pane_pid}")]));
    let leader = nix::unistd::Pid::from_raw(leader.trim().parse::<u32>().unwrap().cast_signed());
    nix::sys::signal::kill(leader, Some(signal.parse().unwrap())).unwrap();
}

/// The pane's foreground job is then only the link.
fn signal_far_claude(signal: &str, claude: &Claude) {
    let is_it = |pid: &u32| {
        process::working_directory(*pid) == Some(claude.project())
            && process::arguments(*pid).first().is_some_and(|program| program == "claude")
    };
    let pid = process::all_pids().into_iter().find(is_it).unwrap();
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid.cast_signed()), Some(signal.parse().unwrap()))
        .unwrap();
}

fn wait_for_screen(look: &Look, pane: &Pane) {
    let see = Regex::new(&look.see).unwrap();
    let gone = look.gone.as_deref().map(|pattern| Regex::new(pattern).unwrap());
    wait_within(
        look.timeout.map_or(PATIENCE, Duration::from_secs),
        &format!("a screen with {:?} and without {:?}", look.see, look.gone),
        || pane.screen(),
        |screen| see.is_match(screen) && !gone.as_ref().is_some_and(|gone| gone.is_match(screen)),
    );
}
