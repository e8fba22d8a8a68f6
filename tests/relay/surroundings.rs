//! Popups, and what macOS does to a watcher: a cleaned or linked temporary folder, and few open files.

use std::fs;
use std::os::unix::fs::symlink;

use claude_status::{badge, tmux};
use serde_json::json;
use support::{Home, Server, stdout_of, wait_for_eq, wait_for_some};

use crate::agent::{Agent, LOG, loaded, log, rows};

#[test]
fn an_agent_in_a_popup_badges_no_pane_and_still_notifies() {
    let home = Home::new();
    let server = loaded(&home, LOG);
    let (pane, client) = (server.pane("%0"), server.attach());
    let mut popup = server.tmux();
    popup.args(["display-popup", "-c", &client.name(), "-E", "echo $$ >~/pid; exec sleep 600"]);
    let mut popup = popup.spawn().unwrap();
    let pid = wait_for_some("the popup", || fs::read_to_string(home.path("pid")).ok()?.trim().parse().ok());
    let agent = Agent { pane, pid };
    agent.local_hook("PermissionRequest", json!({}));
    wait_for_eq("the log", || log(&home), "Claude has a question\n");
    assert_eq!(agent.pane.badge(), "");
    assert_eq!(rows(&agent.pane)[0]["pane"], json!(null));
    agent.kill();
    popup.wait().unwrap();
}

#[test]
fn records_come_back_when_a_cleaner_removes_the_regular_files() {
    let home = Home::new();
    let server = loaded(&home, LOG);
    let agent = Agent::start(&server.new_window("work"));
    agent.local_hook("PermissionRequest", json!({}));
    agent.pane.wait_for_badge("question");
    // The watcher has read the record once it has notified.
    wait_for_eq("the log", || log(&home), "Claude has a question\n");
    let folder = badge::folder(&tmux::Server::at(server.socket())).unwrap();
    let files = || fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path()).filter(|path| path.is_file());
    files().for_each(|file| fs::remove_file(file).unwrap());
    wait_for_eq(
        "the session",
        || rows(&agent.pane).pop().unwrap_or_default()["session_id"].clone(),
        "the-session",
    );
    agent.kill();
    agent.pane.wait_for_badge("");
}

#[test]
fn a_linked_temporary_folder_serves_both_sides() {
    let home = Home::new();
    symlink(home.folder("private"), home.path("linked")).unwrap();
    home.set_env("TMPDIR", home.path("linked"));
    let server = Server::on_socket(&home, &home.path("linked/socket"), "");
    let (local, far) = (Agent::start(&server.new_window("a")), Agent::start(&server.new_window("b")));
    local.local_hook("UserPromptSubmit", json!({}));
    far.far_hook("PermissionRequest", json!({}));
    local.pane.wait_for_badge("running");
    far.pane.wait_for_badge("question");
}

#[test]
fn a_watcher_with_256_open_files_follows_300_sessions() {
    let home = Home::new();
    let server = Server::start(&home);
    let pane = server.pane("%0");
    stdout_of(pane.command("sh").args(["-c", "ulimit -Sn 256; claude-status load"]));
    let mut processes: Vec<_> = (0..300).map(|_| pane.command("sleep").arg("600").spawn().unwrap()).collect();
    for process in &processes {
        Agent { pane: pane.clone(), pid: process.id() as i32 }.local_hook("UserPromptSubmit", json!({}));
    }
    wait_for_eq("the sessions", || rows(&pane).len(), 300);
    for process in &mut processes {
        process.kill().unwrap();
        process.wait().unwrap();
    }
    pane.wait_for_badge("");
}
