//! Our prefix keys, and the user's.

use claude_status::tmux;
use support::{Server, claude_status, on_every_tmux, stays, stdout_of, wait_for, wait_for_eq};

use crate::fake::{A_WHILE, loaded, run};

fn prefix_keys(server: &Server) -> String {
    let all = server.run(&["list-keys"]);
    let lines = all.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| line.contains("-T prefix")).collect::<Vec<_>>().join("\n")
}

/// The key whose command has this text.
fn key_for(server: &Server, text: &str) -> String {
    let keys = prefix_keys(server);
    let lines = keys.lines().filter(|line| line.contains(text));
    lines.filter_map(|line| line.split_once("-T prefix ")?.1.split(' ').next()).collect()
}

fn unload(server: &Server) {
    tmux::plugin::unload(&tmux::Server::at(server.socket())).unwrap();
}

#[test]
fn a_taken_default_stays_the_users_and_a_free_key_is_announced() {
    on_every_tmux(|home| {
        let config = "bind g display g-mine\nbind N display n-mine\nbind b display b-mine\nbind a display a-mine\n\
                      set -g @claude_menu_key off";
        let server = Server::with_config(home, config);
        let (before, work) = (prefix_keys(&server), server.new_window("work"));
        server.load_plugin();
        assert!(before.lines().all(|line| prefix_keys(&server).contains(line)));
        assert_eq!(key_for(&server, " menu --client"), "");

        let client = server.attach();
        client.wait_for_status("key taken, so use prefix j for next, B for back, A for pick");
        run(&work, "ask");
        client.keys(&["C-b", "j"]);
        wait_for_eq("the jump", || work.expand("#{window_active}"), "1");
        server.load_plugin();
        assert_eq!(key_for(&server, " next --client"), "j");
        unload(&server);
        assert_eq!(prefix_keys(&server), before);
    });
}

#[test]
fn a_default_that_is_bound_further_down_the_file_gets_another_key() {
    on_every_tmux(|home| {
        let load = format!("run-shell '{} load'", claude_status().display());
        let server = Server::with_config(home, &format!("{load}\nbind b display mine"));
        wait_for_eq("the key for back", || key_for(&server, " back --client"), "B");
        assert_eq!(key_for(&server, "mine"), "b");
        server.attach().wait_for_status("B for back");
    });
}

#[test]
fn a_named_key_is_given_back_with_its_note_and_flags() {
    on_every_tmux(|home| {
        let config = r##"
            bind -r -N 'My "note"; #{x} $y' C-g send-keys 'a b' \; display "\$x ~ #{pane_id} 'é'"
            bind -N semi \; if -F 1 { display one ; display two }
            set -g @claude_next_key ^G
            set -g @claude_back_key ';'
            set -g @claude_menu_key '"'
            set -g @claude_pick_key no-such-key
        "##;
        let server = Server::with_config(home, config);
        server.run(&["set", "-g", "@claude_back_key", "\\;"]);
        let everything = || prefix_keys(&server) + &server.run(&["list-keys", "-N"]);
        let before = everything();
        for _ in 0..2 {
            server.load_plugin();
            let keys = [" next --client", " back --client", " menu --client"].map(|it| key_for(&server, it));
            assert_eq!(keys.map(|key| key.replace('\\', "")), ["C-g", ";", "\""]);
        }
        server.attach().wait_for_status("@claude_pick_key: tmux: unknown key");
        unload(&server);
        assert_eq!(everything(), before);
    });
}

#[test]
fn the_only_key_of_a_server_is_kept_too() {
    on_every_tmux(|home| {
        let server = Server::start(home);
        let all = server.run(&["list-keys"]);
        let mut tables: Vec<_> =
            all.lines().filter_map(|line| line.split_once("-T ")?.1.split(' ').next()).collect();
        tables.dedup();
        tables.iter().for_each(|table| drop(server.run(&["unbind", "-a", "-T", table])));
        server.run(&["bind", "g", "display", "mine"]);
        server.load_plugin();
        assert_eq!([key_for(&server, "mine"), key_for(&server, " next --client")], ["g", "N"]);
    });
}

#[test]
fn claude_sessions_is_found_in_another_folder() {
    on_every_tmux(|home| {
        let alone = home.folder("alone").join("claude-status");
        stdout_of(home.command("cp").arg(claude_status()).arg(&alone));
        let server = Server::start(home);
        let sessions = || server.expand("%0", "#{E:@claude_sessions_program}");
        stdout_of(server.pane("%0").command(&alone).arg("load"));
        assert_eq!(sessions(), support::claude_sessions().to_str().unwrap());
        // A later load, from a shorter PATH, does not forget it.
        stdout_of(server.pane("%0").command(&alone).arg("load").env("PATH", "/bin"));
        wait_for("the program", sessions, |path| path.ends_with("claude-sessions"));
        assert_eq!(key_for(&server, " pick"), "a");
    });
}

#[test]
fn the_toggle_key_switches_clearing_off_and_on() {
    on_every_tmux(|home| {
        let server = loaded(home, "set -g @claude_badge_toggle_key B");
        let (work, client) = (server.new_window("work"), server.attach());
        run(&work, "stop");
        client.keys(&["C-b", "B"]);
        client.wait_for_status("done stays");
        work.select();
        stays(A_WHILE, "done", || work.badge(), "done");
        client.keys(&["C-b", "B"]);
        client.wait_for_status("done clears");
        server.pane("%0").select();
        work.wait_for_badge("");
    });
}
