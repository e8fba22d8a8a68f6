//! The isolated server: a tmux server of our own, which reads no tmux.conf.

use std::collections::BTreeMap;
use std::ffi::OsString;

use anyhow::{Context, Result, ensure};

use crate::tmux::format::expanded;
use crate::tmux::plugin::SESSIONS_PROGRAM;
use crate::tmux::{PaneId, Script, Server};

/// Which build last configured the server. Only our own server has it.
const BUILD: &str = "@claude_sessions_build";

/// tmux takes about 1,000 words and 16 KB in one call.
const VARIABLES_PER_CALL: usize = 50;

const KEYS: [(&str, &str); 4] = [
    ("l", "popup -t #{pane_id} pick"),
    ("n", "new-beside #{pane_id}"),
    ("u", "popup -t #{pane_id} usage"),
    ("r", "popup -t #{pane_id} rc"),
];

/// Each is set on the versions that know it.
const OPTIONS: [(&str, &str); 15] = [
    ("prefix", "C-x"),
    ("base-index", "1"),
    ("renumber-windows", "on"),
    // Esc interrupts Claude, and must not wait to see whether it starts a sequence.
    ("escape-time", "10"),
    ("focus-events", "on"),
    ("mouse", "on"),
    ("history-limit", "20000"),
    ("extended-keys", "on"),
    ("allow-passthrough", "on"),
    ("set-clipboard", "on"),
    ("status-style", "default"),
    ("status-left-length", "30"),
    ("status-right-length", "80"),
    ("window-status-format", " #I #W "),
    ("window-status-current-format", "#[reverse] #I #W #[noreverse]"),
];

/// Starts a server with no session. It waits for one until [`let_exit`].
pub fn start(server: &Server, environment: &BTreeMap<OsString, OsString>) -> Result<()> {
    let script =
        Script::of(["start-server"]).and(["set", "-g", "exit-empty", "off"]).and(["set", "-g", BUILD, "new"]);
    let mut command = server.program();
    command.env_clear().envs(environment).args(["-f", "/dev/null"]).args(script.arguments());
    let output = command.output().context("cannot run tmux; is it installed?")?;
    ensure!(output.status.success(), "cannot start tmux: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}

pub fn let_exit(server: &Server) -> Result<()> {
    server.run(&Script::of(["set", "-g", "exit-empty", "on"])).map(drop)
}

/// `None` for any server but our own.
pub fn build(server: &Server) -> Result<Option<String>> {
    server.option(BUILD)
}

pub fn configure(server: &Server, build: &str) -> Result<()> {
    let set = |script: Script, (name, value): (&str, &str)| script.and(["set", "-gq", name, value]);
    let hints =
        "#{?client_prefix,#[reverse],#[dim]}C-x#[noreverse] l list  n new  u usage  r remote  d detach";
    let short_hints = "#{?client_prefix,#[reverse],#[dim]}C-x#[noreverse] l list  d detach";
    let right =
        format!("#{{E:@claude_summary_fmt}}  #{{?#{{m:???*,#{{client_width}}}},{hints},{short_hints}}}");
    let computed = [("status-left", "#[bold]#S#[nobold] "), ("status-right", &right)];
    let mut script = OPTIONS.into_iter().chain(computed).fold(Script::default(), set);
    if server.run(&Script::of(["show", "-gv", "default-terminal"]))? == "screen" {
        script = set(script, ("default-terminal", "screen-256color"));
    }
    for (key, arguments) in KEYS {
        script =
            script.and(["bind", key, "run", "-b", &format!("{} {arguments}", expanded(SESSIONS_PROGRAM))]);
    }
    script = script.and(["bind", "C-x", "send-prefix"]).and(["bind", "d", "detach-client"]);
    server.run(&set(script, (BUILD, build))).map(drop)
}

/// Gives the pane's session an environment of its own, in place of that of whoever started the server.
pub fn set_environment(
    server: &Server,
    pane: PaneId,
    environment: &BTreeMap<OsString, OsString>,
) -> Result<()> {
    let target = pane.to_string();
    let global = server.run(&Script::of(["show-environment", "-g"]))?;
    let names = global.lines().filter_map(|line| Some(line.split_once('=')?.0));
    let absent = names.filter(|name| !environment.contains_key(&OsString::from(name)));
    let removals = absent.map(|name| Script::of(["setenv", "-rt", &target, "--", name]));
    let pairs = environment.iter().filter_map(|(name, value)| name.to_str().zip(value.to_str()));
    let settings = pairs.map(|(name, value)| Script::of(["setenv", "-t", &target, "--", name, value]));
    let scripts: Vec<Script> = removals.chain(settings).collect();
    for batch in scripts.chunks(VARIABLES_PER_CALL) {
        if server.run(&batch.iter().cloned().fold(Script::default(), Script::then)).is_err() {
            // A variable that is too long for tmux must not keep the others from being set.
            batch.iter().for_each(|script| drop(server.run(script)));
        }
    }
    Ok(())
}
