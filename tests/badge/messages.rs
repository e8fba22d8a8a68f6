//! Messages in the status line.

use claude_status::tmux;
use support::{Terminal, on_every_tmux, wait_for};

use crate::fake::{HOSTILE, loaded};

#[test]
fn a_message_holds_up_no_drawing_and_takes_no_key() {
    on_every_tmux(|home| {
        for config in [
            "",
            "set -g message-style fg=cyan,bg=default,align=centre",
            "set -g status-justify absolute-centre",
            "set -g status-justify centre\nset -g @claude_badge_auto_append off",
            "set -g status-justify right\nset -g status-format[0] '#[align=right]#{W:#W}'",
        ] {
            let server = loaded(home, "set -g display-time 600000");
            // tmux 3.1 does not know every one of these.
            let _ = server.try_run(&["source-file", home.write("line.conf", config).to_str().unwrap()]);
            server.load_plugin();
            let (client, other) = (server.attach_to("main", Terminal::sized(80, 24)), server.attach());
            client.wait_for_text("shell>");
            let ours = tmux::Server::at(server.socket());
            let target = ours.clients().unwrap().into_iter().find(|it| it.name == client.name());
            ours.message(target.as_ref(), &format!("Look, {{here}}: {HOSTILE}")).unwrap();
            let shown = format!("Look, {{here}}: {}", HOSTILE.replace("#[", "# ["));
            client.wait_for_status(&shown);

            // Typed behind the client's back, since a key of its own would end one of tmux's messages.
            server.pane("%0").enter("echo $((6 * 7))");
            assert!(client.wait_for_text("\n42\n").contains(&shown));
            assert!(other.wait_for_text("\n42\n").contains("home") && !other.status_line().contains("Look"));
            client.enter("echo $((7 * 8))");
            client.wait_for_text("\n56\n");
            assert!(!home.path("ran").exists());
        }
    });
}

#[test]
fn a_message_goes_by_itself_but_does_not_end_a_later_one() {
    on_every_tmux(|home| {
        let server = loaded(home, "set -g display-time 300");
        server.run(&["set", "-t", "main", "status-format[0]", "its own line"]);
        let (client, ours) = (server.attach(), tmux::Server::at(server.socket()));
        ours.message(None, "first").unwrap();
        ours.message_for(&ours.clients().unwrap()[0], "second", std::time::Duration::from_secs(4)).unwrap();
        client.wait_for_status("second");
        support::stays(crate::fake::A_WHILE, "the message", || client.status_line().contains("second"), true);
        wait_for("the status line", || client.status_line(), |line| line.trim() == "its own line");
    });
}
