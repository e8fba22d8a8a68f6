//! What an attached client really draws.

use claude_status::state::Badge;
use support::{Server, Terminal, claude_status, on_every_tmux, wait_for};

use crate::fake::{loaded, run};

#[test]
fn every_state_draws_on_active_and_inactive_tabs() {
    on_every_tmux(|home| {
        let server = loaded(home, "");
        let (work, client) = (server.new_window("work"), server.attach());
        for badge in Badge::ALL {
            for window in ["%0", work.id()] {
                server.run(&["set", "-wt", window, "@claude_status", badge.name()]);
            }
            client.wait_for_status(&format!("0:home {0}* 1:work {0}", badge.glyph()));
        }
        server.run(&["set", "-wut", "%0", "@claude_status"]);
        client.wait_for_status("0:home* 1:work");
    });
}

#[test]
fn a_states_text_may_hold_anything_or_nothing() {
    on_every_tmux(|home| {
        let config = "set -g @claude_badge_running ' #[fg=#D08770,bold]a,b}{/done\\1%H#[none]'\nset -g @claude_badge_plan ''";
        let server = loaded(home, config);
        let (work, client) = (server.new_window("work"), server.attach());
        run(&work, "prompt");
        client.wait_for_status("1:work a,b}{/done\\1%H");
        assert!(client.styled_status_line().contains("\x1b[1m"));
        run(&work, "plan");
        wait_for("no badge", || client.status_line(), |line| line.trim() == "0:home* 1:work");
    });
}

#[test]
fn a_client_without_utf8_gets_ascii() {
    on_every_tmux(|home| {
        let server = loaded(home, "set -g @claude_badge_running ' busy'");
        let (one, two) = (server.new_window("one"), server.new_window("two"));
        let (modern, plain) = (
            server.attach(),
            server.attach_to("main", Terminal { locale: Some("C"), ..Terminal::default() }),
        );
        run(&one, "ask");
        run(&two, "prompt");
        plain.wait_for_status("1:one [?]  2:two busy");
        modern.wait_for_status("1:one ❓  2:two busy");
        server.run(&["set", "-g", "@claude_badge_ascii", "on"]);
        modern.wait_for_status("1:one [?]");
        server.run(&["set", "-g", "@claude_badge_ascii", "off"]);
        modern.wait_for_status("1:one ❓");
        plain.wait_for_status("1:one [?]");
    });
}

#[test]
fn ascii_can_be_asked_for_after_the_plugin_in_tmux_conf() {
    on_every_tmux(|home| {
        let config = format!("run '{} load'\nset -g @claude_badge_ascii on", claude_status().display());
        let server = Server::with_config(home, &config);
        run(&server.new_window("one"), "ask");
        server.attach().wait_for_status("1:one [?]");
    });
}

#[test]
fn the_summary_counts_each_pane_of_the_server_once() {
    on_every_tmux(|home| {
        let server =
            loaded(home, "set -g status-left-length 40\nset -g status-left '<#{E:@claude_summary_fmt}>'");
        let client = server.attach();
        client.wait_for_status("<>");
        let (asking, elsewhere) = (server.new_window("a"), server.new_session("other[1]"));
        server.run(&[
            "link-window",
            "-d",
            "-s",
            asking.id(),
            "-t",
            &format!("{}:9", elsewhere.expand("#{session_id}")),
        ]);
        server.run(&["new-session", "-d", "-s", "grouped", "-t", "main"]);
        run(&server.new_session("_claude-spares"), "ask");
        for (pane, verb) in [(&asking, "ask"), (&asking.split(), "ask"), (&elsewhere, "stop")] {
            run(pane, verb);
        }
        let running: Vec<_> = (0..12).map(|_| server.new_window("r")).collect();
        running.iter().for_each(|pane| drop(run(pane, "prompt")));
        client.wait_for_status("<❓2 ✅1 🔄12>");
        server.run(&["kill-window", "-t", elsewhere.id(), ";", "kill-pane", "-t", running[0].id()]);
        server.run(&["kill-pane", "-t", running[1].id()]);
        client.wait_for_status("<❓2 🔄10>");
    });
}

#[test]
fn panes_and_sessions_have_fragments_of_their_own() {
    on_every_tmux(|home| {
        let border =
            "set -g pane-border-status top\nset -g pane-border-format '(#D#{E:@claude_pane_badge_fmt})'";
        let server = loaded(home, border);
        let (first, client) = (server.pane("%0"), server.attach());
        run(&first, "prompt");
        run(&first.split(), "plan");
        run(&server.new_window("w"), "failed");
        server.new_session("quiet");
        client.wait_for_text("(%0 🔄)");
        client.wait_for_text("(%1 📝)");
        server.run(&["choose-tree", "-Zst", "%0", "-F", "<#S#{E:@claude_session_badge_fmt}>"]);
        client.wait_for_text("<main ⚠>");
        client.wait_for_text("<quiet>");
    });
}

#[test]
fn the_summary_option_puts_badges_into_the_lists_and_takes_them_out_again() {
    on_every_tmux(|home| {
        let server = loaded(home, "bind -r -N Mine S choose-tree -s -F mine");
        let lists = || {
            let keys = server.run(&["list-keys"]) + &server.run(&["list-keys", "-N"]);
            keys.lines().filter(|line| line.to_lowercase().contains("choose")).collect::<Vec<_>>().join("\n")
        };
        let (before, client) = (lists(), server.attach());
        run(&server.new_window("work"), "plan");
        server.run(&["set", "-g", "@claude_summary", "on"]);
        wait_for("both keys", lists, |keys| keys.matches("@claude_list_row").count() >= 2);
        assert!(lists().contains("choose-tree -s -F mine"));
        client.keys(&["C-b", "s"]);
        client.wait_for_text("2 windows 📝 (attached)");
        client.keys(&["q"]);
        client.wait_until_gone("2 windows");
        client.keys(&["C-b", "w"]);
        client.wait_for_text("1: work 📝");
        server.run(&["set", "-gu", "@claude_summary"]);
        wait_for("the keys as they were", lists, |keys| *keys == before);
    });
}

#[test]
fn the_summary_is_drawn_once_and_follows_the_options_at_once() {
    on_every_tmux(|home| {
        let server =
            loaded(home, "set -g @claude_summary on\nset -g status-right '<#{E:@claude_summary_fmt}>'");
        let client = server.attach();
        run(&server.new_window("work"), "ask");
        assert!(client.wait_for_status("<❓1>").ends_with("<❓1>"));
        server.run(&["set", "-g", "@claude_badge_question", " Q "]);
        assert!(client.wait_for_status("<Q1>").contains("work Q"));
        server.run(&["set", "-g", "status-right", "", ";", "set", "-g", "@claude_badge_question", " ❔"]);
        server.run(&["set", "-g", "@claude_badge_ascii", "on"]);
        client.wait_for_status(" [?]1");
    });
}
