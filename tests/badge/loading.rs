//! What loading does to a server, and what it leaves alone.

use claude_status::{badge, tmux};
use support::{Server, claude_status, on_every_tmux, wait_for_eq};

use crate::fake::{loaded, run};

fn everything(server: &Server) -> String {
    let commands = ["show -g", "show -gw", "show -s", "show -w", "show-hooks -g", "show-hooks", "list-keys"];
    // Binding keys starts a refresh.
    wait_for_eq("the refresh", || server.run(&["show", "-gqv", "@claude_refresh_pending"]), "");
    let notes = server.run(&["list-keys", "-N"]);
    let window_hooks = server.try_run(&["show-hooks", "-gw"]).unwrap_or_default();
    commands.map(|command| server.run(&command.split(' ').collect::<Vec<_>>())).join("\n")
        + &window_hooks
        + &notes
}

#[test]
fn loading_twice_changes_nothing_and_unloading_undoes_it() {
    on_every_tmux(|home| {
        let config = "set -g window-status-format '#W $HOME \\$x;'\nset -g @claude_badge_toggle_key c\n\
                      set -g @claude_badge_done ok\nset -g @claude_summary on\nset-hook -g session-window-changed 'set @mine 1'";
        let server = Server::with_config(home, config);
        server.run(&["rename-window", "home", ";", "set-hook", "client-session-changed", "set @own 1"]);
        let before = everything(&server);
        server.load_plugin();
        let once = everything(&server);
        assert_ne!(once, before);
        server.load_plugin();
        assert_eq!(everything(&server), once);
        run(&server.pane("%0"), "stop");
        let ours = tmux::Server::at(server.socket());
        tmux::plugin::unload(&ours).unwrap();
        badge::watcher::clear_all(&badge::Registry::new(&ours, server.pid() as u32)).unwrap();
        assert_eq!(everything(&server), before);
    });
}

#[test]
fn it_loads_from_a_config_file_before_there_is_a_session() {
    on_every_tmux(|home| {
        let binary = home.folder("odd #{dir} $x 'q'").join("claude-status");
        std::fs::hard_link(claude_status(), &binary)
            .or_else(|_| std::fs::copy(claude_status(), &binary).map(drop))
            .unwrap();
        home.set_env("CLAUDE_STATUS_BIN", &binary);
        let server =
            Server::with_config(home, &format!("run-shell {}/claude-status.tmux", support::repo().display()));
        let (work, client) = (server.new_window("work"), server.attach());
        run(&work, "stop");
        client.wait_for_status("work ✅");
        work.select();
        work.wait_for_badge("");
    });
}

#[test]
fn the_users_hooks_stay() {
    on_every_tmux(|home| {
        let server = loaded(home, "set-hook -g session-window-changed 'set -g @mine ran'");
        server.new_window("work").select();
        wait_for_eq("the user's hook", || server.expand("%0", "#{@mine}"), "ran");
    });
}

#[test]
fn our_hooks_come_back_when_the_users_replace_or_hide_them() {
    on_every_tmux(|home| {
        let server = loaded(home, "");
        let (work, _client) = (server.new_window("work"), server.attach());
        for scope in ["-g", "-tmain"] {
            server.run(&["set-hook", scope, "session-window-changed", "set -g @mine ran"]);
            run(&work, "stop");
            wait_for_eq("the repair", || work.expand("#{E:@claude_refresh_due}"), "");
            work.select();
            work.wait_for_badge("");
            server.pane("%0").select();
        }
    });
}
