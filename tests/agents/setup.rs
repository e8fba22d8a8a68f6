//! `setup --agent`, `doctor` and `uninstall`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::Value;
use support::{Home, claude_status, stdout_of};

use crate::codex::CODEX;
use crate::lab::Lab;

const DROPPED_IN: [(&str, &str); 3] = [
    ("gemini", ".gemini/extensions/claude-status"),
    ("opencode", ".config/opencode/plugins/claude-status.js"),
    ("copilot", ".copilot/hooks/claude-status.json"),
];

/// Agents copy the whole folder of a plugin, which in a checkout would include its build.
pub fn copy_of_claude_plugin(home: &Home, checkout: &Path) -> PathBuf {
    let copy = home.folder("marketplace");
    let parts = [".claude-plugin", "plugin", "hooks.json"].map(|part| checkout.join(part));
    stdout_of(home.command("cp").arg("-R").args(parts).arg(&copy));
    copy
}

fn run(home: &Home, arguments: &[&str]) -> String {
    let output = home.command(claude_status()).args(arguments).output().unwrap();
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

#[test]
fn each_agent_is_set_up_checked_and_removed() {
    let home = Home::new();
    let users_own = home.write(".copilot/hooks/mine.json", "{}");
    for (agent, path) in DROPPED_IN {
        home.script(agent, "#!/bin/sh\n");
        assert!(run(&home, &["doctor"]).contains(&format!("fix: claude-status setup --agent {agent}")));
        assert!(run(&home, &["setup", "--agent", agent]).contains("It asks nothing"));
        assert!(run(&home, &["setup", "--agent", agent]).contains("Already set up"));
        assert!(run(&home, &["doctor"]).contains(&format!("has its hooks, from ~/{path}")));
    }
    assert!(!home.path(".claude").exists());

    home.write(DROPPED_IN[2].1, "{}");
    assert!(run(&home, &["doctor"]).contains("FAIL  The hooks of Copilot are changed or out of date"));
    run(&home, &["uninstall"]);
    assert!(DROPPED_IN.iter().all(|(_, path)| !home.path(path).exists()));
    assert!(users_own.exists() && !home.path(".local/share/claude-status").exists());
}

#[test]
fn plain_setup_only_mentions_the_others() {
    let home = Home::new();
    let _claude = support::Claude::scripted(&home, []);
    home.script("gemini", "#!/bin/sh\n");
    let said = run(&home, &["setup"]);
    assert!(said.contains("For Gemini too, run claude-status setup --agent gemini"), "{said}");
    assert!(!said.contains("Codex") && !home.path(".gemini").exists());
}

#[test]
fn a_hook_is_silent_and_succeeds_whatever_becomes_of_the_binary() {
    let home = Home::new();
    home.set_env("XDG_DATA_HOME", home.folder("it's $my data"));
    run(&home, &["setup", "--agent", "copilot"]);
    let hooks: Value = serde_json::from_slice(&fs::read(home.path(DROPPED_IN[2].1)).unwrap()).unwrap();
    let program = home.path("it's $my data/claude-status/agents/claude-status");
    let check = || {
        for entry in hooks["hooks"].as_object().unwrap().values() {
            let mut command = home.command("sh");
            let output = command
                .args(["-c", entry[0]["bash"].as_str().unwrap()])
                .stdin(Stdio::null())
                .output()
                .unwrap();
            assert!(
                output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(),
                "{output:?}"
            );
        }
    };
    check();
    fs::remove_file(&program).unwrap();
    check();
    let broken = home.script("broken", "#!/bin/sh\ntouch \"$HOME/ran\"; echo deny; exit 2\n");
    std::os::unix::fs::symlink(broken, &program).unwrap();
    check();
    assert!(home.path("ran").exists());
}

#[test]
fn codex_gets_a_plugin_that_no_upgrade_changes() {
    let Some(lab) = Lab::unwired(&CODEX) else { return };
    let home = lab.home();
    assert!(run(home, &["setup", "--agent", "codex"]).contains("Trust all and continue"));
    assert!(run(home, &["doctor"]).contains("Codex does not trust the hooks yet"));
    let folder = home.path(".local/share/claude-status/agents/codex");
    let files =
        || stdout_of(home.command("sh").args(["-c", "cat $(find . -type f | sort)"]).current_dir(&folder));
    let before = files();
    assert!(!before.contains(env!("CARGO_PKG_VERSION")));

    let moved = home.path("moved");
    stdout_of(home.command("install").arg(claude_status()).arg(&moved));
    home.set_env("CLAUDE_STATUS_BIN", &moved);
    assert!(run(home, &["setup", "--agent", "codex"]).contains("Already set up"));
    assert_eq!(files(), before);
    assert_eq!(fs::read_link(folder.with_file_name("claude-status")).unwrap(), moved);

    assert!(run(home, &["uninstall"]).contains("Removed the plugin from Codex"));
    assert!(!fs::read_to_string(home.path(".codex/config.toml")).unwrap().contains("claude-status"));
}
