//! The real TPM, and `claude-status.tmux`.

use std::fs;
use std::path::Path;

use support::{
    Client, Home, Server, Terminal, claude_status, on_every_tmux, repo, stdout_of, tools, wait_for,
    wait_for_eq,
};

use crate::project::{Project, binary_of_version, next_version};
use crate::user::{User, VERSION, assert_says};

/// Writes the two lines, starts tmux and presses prefix+I. `None` means that the test is skipped.
pub fn install(user: &User, url: &str) -> Option<(Server, Client)> {
    let tpm = tools::tpm()?.join("tpm");
    user.home.write(".tmux.conf", format!("set -g @plugin '{url}'\nrun '{}'\n", tpm.display()));
    let server = user.start_tmux();
    let client = server.attach_to("main", Terminal::sized(80, 24));
    wait_for("TPM's key", || server.run(&["list-keys"]), |keys| keys.contains("install_plugins"));
    client.keys(&["C-b", "I"]);
    Some((server, client))
}

pub fn wait_for_log(user: &User, text: &str) -> String {
    let log = || fs::read_to_string(user.data("install.log")).unwrap_or_default();
    wait_for(text, log, |log| log.contains(text))
}

/// Waits for the last message, and dismisses it.
pub fn wait_until_ready(client: &Client) {
    client.wait_for_status("claude-status: ready");
    client.keys(&["q"]);
}

#[test]
fn the_plugin_line_and_a_key_are_enough_and_so_is_an_update() {
    let (user, project) = (User::new(), Project::new());
    project.release(VERSION);
    let stall = project.stall_downloads();
    let Some((server, client)) = install(&user, &project.url) else { return };
    // tmux goes on, and more reloads wait for the one download.
    client.wait_for_text("Done, press");
    wait_for_eq("the downloads", || project.downloads(), 1);
    let reload = || server.run(&["source-file", user.home.path(".tmux.conf").to_str().unwrap()]);
    reload();
    drop(stall);
    wait_until_ready(&client);
    assert_eq!(project.downloads(), 1);
    assert_says(&wait_for_log(&user, "Installed the plugin"), "Linked ~/.local/bin/claude-sessions");
    let work = user.start_work(&server, &client);

    let version = next_version();
    project.release(&version);
    stdout_of(work.command(tools::tpm().unwrap().join("bin/update_plugins")).arg("all"));
    reload();
    wait_until_ready(&client);
    wait_for_log(&user, &format!("Updated the plugin tmux-status@claude-status to {version}"));
    assert_eq!(
        stdout_of(work.command("claude-sessions").arg("--version")),
        format!("claude-sessions {version}")
    );
    client.wait_for_status("work 🔄");
    user.claude.release("reply");
    client.wait_for_status("work ✅");

    stdout_of(work.command("sed").args(["-i.old", "/@plugin/d"]).arg(user.home.path(".tmux.conf")));
    stdout_of(&mut work.command(tools::tpm().unwrap().join("bin/clean_plugins")));
    let verdict = stdout_of(work.command("claude-status").arg("doctor"));
    assert_says(
        &verdict,
        "was removed, but Claude Code still has the plugin\n        fix: claude-status uninstall",
    );
    fs::rename(user.home.path(".tmux.conf.old"), user.home.path(".tmux.conf")).unwrap();
    assert_says(
        &stdout_of(work.command("claude-status").arg("uninstall")),
        "Take this line of yours out of ~/.tmux.conf",
    );
}

fn load(server: &Server, checkout: &Path) {
    stdout_of(&mut server.pane("main:").command(checkout.join("claude-status.tmux")));
}

#[test]
fn with_no_release_and_no_cargo_it_says_what_to_do() {
    let project = Project::new();
    on_every_tmux(|home| {
        let user = User::at(home.clone()).with_spaces_in_paths();
        // One that the system has must not be found.
        home.script("cargo", "#!/bin/sh\nexit 1\n");
        let server = Server::with_config(home, "set -g display-time 60000");
        let client = server.attach_to("main", Terminal::sized(160, 10));
        load(&server, &project.clone_to(&home.path("my checkout")));
        let message = client.wait_for_status("failed; needs Rust. See ");
        assert_says(&message, "~/my data's #1/claude-status/install.log");
        assert_says(&wait_for_log(&user, "my checkout/scripts/install"), "cannot fetch http://127.0.0.1");
        assert!(!user.data("claude-status").exists());
    });
}

#[test]
fn it_leaves_claude_code_alone_when_told_to() {
    let project = Project::new();
    project.release(VERSION);
    let user = User::new();
    let checkout = project.clone_to(&user.home.path("checkout"));
    let server = Server::with_config(&user.home, "set -g @claude_auto_setup off");
    let (client, stall) = (server.attach(), project.stall_downloads());
    // Left by an install that was killed.
    std::os::unix::fs::symlink("1", user.home.folder(user.data("")).join("install.lock")).unwrap();
    load(&server, &checkout);
    // On the screen too briefly to count on seeing it.
    let progress = format!("message: claude-status: downloading version {VERSION}");
    wait_for(&progress, || server.run(&["show-messages"]), |log| log.contains(&progress));
    drop(stall);
    client.wait_for_status(&format!("version {VERSION} is in"));
    assert!(!user.claude.config_dir().join("plugins").exists());

    user.status(&["setup"]);
    user.claude_plugin(&["disable", "tmux-status@claude-status"]);
    server.run(&["set-option", "-gu", "@claude_auto_setup"]);
    fs::remove_file(user.data("claude-status")).unwrap();
    load(&server, &checkout);
    wait_for_log(&user, "Left the plugin off");
}

#[test]
fn a_binary_that_is_there_loads_at_once() {
    let is_loaded = |server: &Server| !server.expand("%0", "#{@claude_badge_fmt}").is_empty();
    for place in ["bin", ".cargo/bin"] {
        let user = User::new().with_spaces_in_paths();
        let binary = user.home.folder(place).join("claude-status");
        std::os::unix::fs::symlink(claude_status(), &binary).unwrap();
        binary_of_version(&user.home, &next_version(), &user.data("claude-status"));
        let server = Server::start(&user.home);
        load(&server, repo());
        assert!(is_loaded(&server));
        assert_eq!(fs::read_link(user.data("claude-status")).unwrap(), binary);
    }

    let home = Home::new();
    binary_of_version(&home, &next_version(), &home.path("my build/claude-status"));
    home.set_env("CLAUDE_STATUS_BIN", home.path("my build/claude-status"));
    let server = Server::start(&home);
    load(&server, repo());
    assert!(is_loaded(&server));
    assert!(!home.path(".local/share/claude-status").exists());
}
