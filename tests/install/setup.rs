//! `scripts/install`, `setup` and `uninstall`.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde_json::{Value, json};
use support::{Home, Server, claude_status, on_every_tmux, repo, stdout_of, wait_for_eq};

use crate::project::Project;
use crate::user::{User, VERSION, assert_says, collect, outcome, watchers};

pub fn json_in(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn all_settings(server: &Server) -> [String; 6] {
    ["show-options -s", "show-options -g", "show-options -gw", "show-hooks -g", "show-hooks -gw", "list-keys"]
        .map(|command| server.run(&command.split(' ').collect::<Vec<_>>()))
}

/// For the tests of tmux.conf, where the real one would only cost time.
pub fn with_idle_claude(home: Home) -> User {
    let user = User::at(home);
    fs::remove_file(user.home.path("bin/claude")).unwrap();
    user.home.script("claude", "#!/bin/sh\n");
    user
}

#[test]
fn one_script_sets_up_everything_and_uninstall_undoes_it_under_a_live_session() {
    let (user, project) = (User::new().with_spaces_in_paths(), Project::new());
    project.release(VERSION);
    let checkout = project.clone_to(&project.source.with_file_name("my checkout"));
    let settings = user.home.path(".claude/settings.json");
    let mut old_settings = json_in(&settings);
    fs::rename(&settings, user.home.path(".claude/dotfile.json")).unwrap();
    symlink("dotfile.json", &settings).unwrap();
    user.home.write(".tmux.conf", "set -g mouse on\n");
    let server = user.start_tmux();
    let (shell, client) = (server.pane("main:"), server.attach());
    let (old_files, old_tmux) = (user.files(), all_settings(&server));

    let said = stdout_of(&mut shell.command(checkout.join("scripts/install")));
    for change in [
        "Put claude-status",
        "Linked ~/.local/bin/claude-sessions",
        "Added to ~/.tmux.conf",
        "Installed the plugin",
    ] {
        assert_says(&said, change);
    }
    fs::remove_dir_all(checkout).unwrap();
    let work = user.sees_badges(&server, &client);
    assert_eq!(
        stdout_of(shell.command("claude-status").args(["setup", "--tmux"])),
        "Already set up: nothing was changed."
    );
    let verdict = stdout_of(shell.command("claude-status").arg("doctor"));
    assert!(!verdict.contains("fix:") && verdict.contains("sessions that report: 1"), "{verdict}");
    assert_eq!(watchers(&work).len(), 1);

    assert_says(&stdout_of(shell.command("claude-status").arg("uninstall")), "Left an empty");
    wait_for_eq("the watchers", || watchers(&work).len(), 0);
    work.submit("again");
    wait_for_eq("the answers", || work.screen().matches("Finished.").count(), 2);
    let screen = work.wait_until_gone("esc to interrupt");
    assert!(!screen.contains("hook"), "{screen}");
    assert_eq!(work.badge(), "");
    assert!(!client.status_line().contains('✅'));
    assert_eq!(all_settings(&server), old_tmux);
    assert!(settings.is_symlink());
    (old_settings["enabledPlugins"], old_settings["extraKnownMarketplaces"]) = (json!({}), json!({}));
    assert_eq!(json_in(&settings), old_settings);
    let mut files = user.files();
    for program in ["hook.sh", "claude-status"] {
        assert!(
            files.remove(&user.data("marketplace/plugin").join(program)).unwrap().starts_with("#!/bin/sh\n#")
        );
    }
    assert_eq!(files, old_files);
}

#[test]
fn the_line_loads_on_every_tmux_from_any_folder_and_after_any_last_line() {
    on_every_tmux(|home| {
        let user = with_idle_claude(home.clone());
        for (data, config) in [
            ("it's \"my\" #{data} $HOME", "set -g mouse on"),
            (".local/share", "set -g mouse on \\\n"),
            (".local/share", "set -g mouse on\\"),
            (".local/share", "set -g mouse on\n# a comment \\\n"),
            // As the first release left it.
            (
                ".local/share",
                "set -g mouse on \\\nrun-shell '~/.local/share/claude-status/claude-status load' # added by claude-status setup\n",
            ),
        ] {
            home.set_env("XDG_DATA_HOME", home.path(data));
            home.write(".tmux.conf", config);
            user.status(&["setup", "--tmux"]);
            let server = user.start_tmux();
            let pane = server.new_window("work");
            stdout_of(pane.command(claude_status()).arg("ask"));
            server.attach().wait_for_status("work ❓");
            assert_eq!(server.run(&["show-options", "-gv", "mouse"]), "on");
        }
    });
}

#[test]
fn any_tmux_conf_comes_back_as_it_was() {
    const LINE: &str = "run-shell '~/.local/share/claude-status/claude-status load' #";
    let added = format!("{LINE} added by claude-status setup");
    for (name, old, new) in [
        (".tmux.conf", None, format!("{LINE} file created by claude-status setup\n")),
        (".tmux.conf", Some(""), format!("{added}\n")),
        (".tmux.conf", Some("a\r\nb\r\n"), format!("a\r\nb\r\n{added}\r\n")),
        (".tmux.conf", Some("a\nb"), format!("a\nb\n{added}")),
        (".config/tmux/tmux.conf", Some("a\n"), format!("a\n{added}\n")),
        ("xdg/tmux/tmux.conf", Some("a\n"), format!("a\n{added}\n")),
        ("dotfiles/tmux", Some("a\n"), format!("a\n{added}\n")),
        (".tmux.conf.local", Some("a\n# EOF\n# \"$@\"\n"), format!("a\n{added}\n# EOF\n# \"$@\"\n")),
        (
            ".tmux.conf",
            Some("set -g @plugin 'o/claude-status'\n"),
            "set -g @plugin 'o/claude-status'\n".into(),
        ),
    ] {
        let user = with_idle_claude(Home::new());
        user.home.set_env("XDG_CONFIG_HOME", user.home.path("xdg"));
        let path = user.home.path(name);
        if let Some(text) = old {
            fs::set_permissions(user.home.write(name, text), Permissions::from_mode(0o640)).unwrap();
        }
        match name {
            "dotfiles/tmux" => symlink(name, user.home.path(".tmux.conf")).unwrap(),
            ".tmux.conf.local" => drop(user.home.write(".tmux.conf", "source \"$TMUX_CONF_LOCAL\"\n")),
            _ => {}
        }
        let before = user.files();
        for _ in 0..2 {
            user.status(&["setup", "--tmux"]);
            assert_eq!(fs::read_to_string(&path).unwrap(), new);
        }
        user.status(&["uninstall"]);
        assert_eq!(user.files(), before, "{name}");
        assert!(old.is_none() || fs::metadata(&path).unwrap().permissions().mode() & 0o777 == 0o640);
        assert!(!user.data("").exists() && !user.home.path(".local/bin").exists());
    }
}

#[test]
fn what_is_the_users_stays() {
    let user = with_idle_claude(Home::new());
    let command = user.home.write(".local/bin/claude-status", "mine");
    let config = user.home.write(".tmux.conf", "set -g mouse on\n");
    fs::set_permissions(config, Permissions::from_mode(0o444)).unwrap();
    let before = user.files();

    let (code, said) = outcome(user.home.command(claude_status()).args(["setup", "--tmux"]));
    assert_eq!(code, 1);
    assert_says(&said, "Left ~/.local/bin/claude-status alone");
    assert_says(&said, "Installed the plugin");
    assert_says(&said, "load'` to it yourself: it is read-only");
    user.status(&["uninstall"]);
    assert_eq!(user.files(), before);
    assert_eq!(fs::read_to_string(command).unwrap(), "mine");
}

#[test]
fn a_marketplace_that_the_user_added_stays_theirs() {
    let home = Home::new();
    home.set_env("CLAUDE_CONFIG_DIR", home.folder("claude config"));
    let (user, project) = (User::at(home), Project::new());
    user.claude_plugin(&["marketplace", "add", project.source.to_str().unwrap()]);
    let theirs = json_in(&user.claude.config_dir().join("settings.json"))["extraKnownMarketplaces"].take();
    for (command, is_enabled) in [("setup", json!(true)), ("uninstall", Value::Null)] {
        user.status(&[command]);
        let settings = json_in(&user.claude.config_dir().join("settings.json"));
        assert_eq!(settings["enabledPlugins"]["tmux-status@claude-status"], is_enabled);
        assert_eq!(settings["extraKnownMarketplaces"], theirs);
    }
}

#[test]
fn it_works_on_the_oldest_claude_code() {
    let User { home, claude } = User::new().with_spaces_in_paths();
    let user = User { home, claude: claude.with_version("2.1.150") };
    user.status(&["setup", "--tmux"]);
    let server = user.start_tmux();
    let work = user.sees_badges(&server, &server.attach());
    assert_says(&stdout_of(work.command(claude_status()).arg("uninstall")), "Removed the marketplace");
}

#[test]
fn uninstall_reaches_named_servers() {
    let user = with_idle_claude(Home::new());
    user.status(&["setup", "--tmux"]);
    let socket = user.home.folder(format!("tmp/tmux-{}", nix::unistd::getuid())).join("work");
    let server = Server::on_socket(&user.home, &socket, "source-file ~/.tmux.conf");
    let is_loaded = || server.run(&["show-options", "-gw"]).contains("claude");
    wait_for_eq("the load", is_loaded, true);
    user.status(&["uninstall"]);
    assert!(!is_loaded());
}

#[test]
fn uninstall_says_how_to_reach_the_sessions_of_the_isolated_server() {
    let user = with_idle_claude(Home::new());
    assert!(!user.status(&["uninstall"]).contains("attach"));
    let socket = ["-L", "claude-sessions", "-f", "/dev/null", "new-session", "-dPF", "#{socket_path}"];
    let _server = Server::adopt(&user.home, stdout_of(user.home.command("tmux").args(socket)).as_ref());
    assert_says(&user.status(&["uninstall"]), "tmux -L claude-sessions attach");
}

#[test]
fn uninstall_removes_the_folder_that_sessions_behind_ssh_have_left() {
    let user = with_idle_claude(Home::new());
    let place = claude_status::tmux::Server::at(user.home.path("tmp/terminal-1-2"));
    let folder = claude_status::badge::folder(&place).unwrap();
    user.status(&["uninstall"]);
    assert!(!folder.exists());
}

#[test]
fn setup_names_what_stops_it() {
    let user = User::new();
    let setup = || outcome(user.home.command(claude_status()).arg("setup"));
    let settings = user.home.write(".claude/settings.json", "{ \"model\": ");
    assert_says(&setup().1, "settings.json is not valid JSON");
    assert_eq!(fs::read_to_string(&settings).unwrap(), "{ \"model\": ");

    fs::remove_file(settings).unwrap();
    fs::remove_file(user.home.path("bin/claude")).unwrap();
    user.home.set_env("PATH", user.home.path("bin"));
    assert_says(&setup().1, "claude is not on PATH");
    user.home.script("claude", "#!/bin/sh\necho blocked by policy >&2; exit 1\n");
    let (code, said) = setup();
    assert_eq!(code, 1);
    assert_says(&said, "failed: blocked by policy");
}

#[test]
fn uninstall_works_after_claude_code_is_gone() {
    let user = User::new();
    assert_says(&user.status(&["setup"]), "For the tmux half");
    fs::remove_file(user.home.path("bin/claude")).unwrap();
    user.home.set_env("PATH", user.home.path("bin"));
    assert_says(&user.status(&["uninstall"]), "run: claude plugin marketplace remove claude-status");
    assert!(!user.data("").exists());
}

#[test]
fn the_binary_carries_every_file_of_the_plugin() {
    let user = with_idle_claude(Home::new());
    user.status(&["setup"]);
    let files_in = |root: &Path| {
        let mut files =
            BTreeMap::from([(root.join("hooks.json"), fs::read_to_string(root.join("hooks.json")).unwrap())]);
        collect(&root.join(".claude-plugin"), &mut files);
        collect(&root.join("plugin"), &mut files);
        // Other agents' files are nothing to Claude Code.
        files.retain(|path, _| {
            !["plugin/pi", "plugin/agents"].iter().any(|it| path.starts_with(root.join(it)))
        });
        files.remove(&user.data("marketplace/plugin/claude-status"));
        files.into_keys().map(|path| path.strip_prefix(root).unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(
        files_in(&user.data("marketplace")),
        files_in(repo()),
        "list each in src/agent/claude/plugin_files.rs"
    );
    for plugin in [".", "plugin/sessions"] {
        assert_eq!(json_in(&repo().join(plugin).join(".claude-plugin/plugin.json"))["version"], VERSION);
    }
}
