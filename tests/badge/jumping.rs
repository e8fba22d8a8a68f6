//! The keys that take you to a pane.

use support::{Client, Server, Terminal, on_every_tmux, wait_for_eq};

use crate::fake::{HOSTILE, loaded, run};

#[track_caller]
fn press(server: &Server, client: &Client, key: &str, place: &str) {
    client.keys(&["C-b", key]);
    wait_for_eq("the client's place", || server.run(&["list-clients", "-F", "#S #D"]), place);
}

#[test]
fn next_cycles_by_urgency_and_age_and_back_returns() {
    on_every_tmux(|home| {
        let server = loaded(home, "set -g display-time 60000");
        let panes = [
            server.new_window("a"),
            server.new_window("b"),
            server.new_session("far"),
            server.pane("%1").split(),
        ];
        let (running, client) = (server.new_window("c"), server.attach());
        client.keys(&["C-b", "g"]);
        client.wait_for_status("Nothing is waiting for you");
        for (pane, verb) in [
            (&running, "prompt"),
            (&panes[1], "stop"),
            (&panes[0], "stop"),
            (&panes[3], "plan"),
            (&panes[2], "ask"),
        ] {
            run(pane, verb);
        }
        press(&server, &client, "g", "far %3");
        // This shows its sibling too, whose `done` is thereby seen.
        press(&server, &client, "g", "main %4");
        press(&server, &client, "g", "main %2");
        wait_for_eq("both to be seen", || run(&panes[0], "state") + &run(&panes[1], "state"), "");
        press(&server, &client, "g", "far %3");
        press(&server, &client, "b", "main %0");
    });
}

#[test]
fn a_jump_stays_in_a_grouped_session() {
    on_every_tmux(|home| {
        let server = loaded(home, "");
        run(&server.new_window("work"), "ask");
        server.run(&["new-session", "-d", "-s", "twin", "-t", "main"]);
        let client = server.attach_to("twin", Terminal::default());
        server.run(&["new-session", "-d", "-s", "later", "-t", "main"]);
        press(&server, &client, "g", "twin %1");
    });
}

#[test]
fn the_menu_lists_every_pane_as_text_even_on_a_small_terminal() {
    on_every_tmux(|home| {
        let server = loaded(home, "");
        let odd = server.new_window("odd");
        server.run(&[
            "set",
            "-g",
            "@name",
            &HOSTILE.replace(';', ""),
            ";",
            "rename-window",
            "-t",
            odd.id(),
            "#{@name}",
        ]);
        run(&odd, "ask");
        let others: Vec<_> = (0..9).map(|index| server.new_window(&format!("w{index}"))).collect();
        others.iter().for_each(|pane| drop(run(pane, "prompt")));
        let client = server.attach_to("main", Terminal::sized(80, 12));
        client.keys(&["C-b", "G"]);
        let menu = client.wait_for_text("4 more");
        assert!(menu.contains("❓  question") && menu.contains("main:1 a#(touch "), "{menu}");
        client.keys(&["m"]);
        client.wait_for_text("main:10 w8");
        client.keys(&["4"]);
        wait_for_eq("the client's pane", || server.run(&["list-clients", "-F", "#D"]), others[8].id());
        press(&server, &client, "b", "main %0");
        assert!(!home.path("ran").exists());
    });
}

#[cfg(feature = "sessions")]
#[test]
fn a_key_opens_the_picker() {
    on_every_tmux(|home| {
        let client = loaded(home, "").attach();
        client.keys(&["C-b", "a"]);
        client.wait_for_text("No conversation");
    });
}
