//! Files of the user's that are linked, belong to someone else, or cannot be changed.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

use serde_json::Value;
use support::{Home, claude_status, stdout_of};

use crate::setup::{json_in, with_idle_claude};
use crate::user::{User, assert_says, outcome};

#[test]
fn hard_links_and_owners_are_kept() {
    for is_linked in [true, false] {
        let user = User::new();
        let files =
            [user.home.write(".tmux.conf", "set -g mouse on\n"), user.home.path(".claude/settings.json")];
        for file in &files {
            if is_linked {
                fs::hard_link(file, file.with_extension("dotfile")).unwrap();
            }
            if nix::unistd::geteuid().is_root() {
                chown(file, Some(1234), Some(4321)).unwrap();
            }
        }
        let identities = || {
            files
                .each_ref()
                .map(|file| fs::metadata(file).unwrap())
                .map(|it| (it.nlink(), it.uid(), it.gid(), it.mode()))
        };
        let before = identities();
        for (command, is_set_up) in [(&["setup", "--tmux"][..], true), (&["uninstall"], false)] {
            user.status(command);
            assert_eq!(identities(), before);
            for file in &files {
                let other_name = if is_linked { file.with_extension("dotfile") } else { file.clone() };
                assert_eq!(fs::read_to_string(other_name).unwrap().contains("claude-status"), is_set_up);
            }
        }
    }
}

#[test]
fn for_read_only_settings_it_prints_what_to_add_and_that_works() {
    let user = User::new();
    let settings = user.home.path(".claude/settings.json");
    let mut content = json_in(&settings);
    // As home-manager does: a link to a file that nobody may write.
    let generate = |name: &str, content: &Value| {
        let file = user.home.write(name, content.to_string());
        fs::set_permissions(&file, Permissions::from_mode(0o444)).unwrap();
        fs::remove_file(&settings).unwrap();
        symlink(file, &settings).unwrap();
    };
    generate("store/one.json", &content);

    let (code, said) = outcome(user.home.command(claude_status()).args(["setup", "--tmux"]));
    assert_eq!(code, 1);
    assert_eq!(json_in(&settings), content);
    let (_, to_add) = said.split_once("is read-only, so add these settings to it yourself:").expect(&said);
    content.as_object_mut().unwrap().append(&mut serde_json::from_str(to_add).unwrap());
    generate("store/two.json", &content);

    assert_says(&user.status(&["setup"]), "Already set up");
    let spy = format!("#!/bin/sh\necho \"$1\" >>~/calls\nexec '{}' \"$@\"\n", claude_status().display());
    user.home.set_env("CLAUDE_STATUS_BIN", user.home.script("spy", &spy));
    let server = user.start_tmux();
    let work = user.sees_badges(&server, &server.attach());
    assert_says(&fs::read_to_string(user.home.path("calls")).unwrap(), "hook");
    user.home.unset_env("CLAUDE_STATUS_BIN");
    stdout_of(work.command(claude_status()).arg("doctor"));
    assert_says(&user.status(&["uninstall"]), "settings.json is read-only. Take out its entries");
    assert_eq!(json_in(&settings), content);
}

#[test]
fn a_machine_without_tmux_gets_only_the_claude_code_half() {
    let user = User::new();
    fs::remove_file(user.home.path("bin/tmux")).unwrap();
    user.home.set_env("PATH", format!("{0}/bin:{0}/.local/bin", user.home.root().display()));
    let said = user.status(&["setup", "--tmux"]);
    assert_says(&said, "Installed the plugin");
    assert_says(&said, "There is no tmux here");
    assert!(!user.home.path(".tmux.conf").exists());
    assert_says(&user.status(&["doctor"]), "set CLAUDE_STATUS_RELAY=on");
    user.home.set_env("TERM", "tmux-256color");
    assert_says(&user.status(&["doctor"]), "ok    sessions report through this terminal");
    assert_says(&user.status(&["uninstall"]), "Uninstalled the plugin");
}

#[test]
fn a_tmux_conf_that_has_become_read_only_does_not_stop_uninstall() {
    let user = with_idle_claude(Home::new());
    let config = user.home.write(".tmux.conf", "set -g mouse on\n");
    user.status(&["setup", "--tmux"]);
    fs::set_permissions(config, Permissions::from_mode(0o444)).unwrap();
    assert_says(&user.status(&["uninstall"]), "~/.tmux.conf is read-only. Take out the line");
    assert!(!user.data("").exists());
}
