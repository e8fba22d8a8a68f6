//! Panes move, end and report at the same time.

use std::thread;

use claude_status::state::Badge;
use serde_json::json;
use support::{Home, Server, on_every_tmux, stays, wait_for};

use crate::fake::{A_WHILE, Fake, loaded, run};

#[test]
fn a_window_shows_its_most_urgent_pane() {
    on_every_tmux(|home| {
        let server = Server::start(home);
        let (one, two) = (server.pane("%0"), server.pane("%0").split());
        for (a, b, window) in [
            ("prompt", "ask", "question"),
            ("failed", "ask", "question"),
            ("failed", "plan", "error"),
            ("stop", "plan", "plan"),
            ("stop", "busy", "done"),
            ("end", "busy", "running"),
            ("busy", "start", ""),
        ] {
            run(&one, a);
            run(&two, b);
            assert_eq!(one.badge(), window, "after {a} and {b}");
        }
        assert!(!server.run(&["show", "-w", ";", "show", "-p"]).contains("@claude"));
    });
}

#[test]
fn the_badge_follows_its_pane() {
    on_every_tmux(|home| {
        let server = loaded(home, "");
        let (a, b, client) = (server.new_window("a"), server.new_window("b"), server.attach());
        let (traveller, partner) = (a.split(), b.split());
        run(&traveller, "ask");
        let expect = |command: &str, tabs: &str| {
            server.run(&command.replace("IT", traveller.id()).split(' ').collect::<Vec<_>>());
            let words = || {
                client.status_line().replace(['*', '-'], "").split_whitespace().collect::<Vec<_>>().join(" ")
            };
            wait_for(command, words, |line| line == tabs);
        };
        expect("break-pane -d -n c -s IT", "0:home 1:a 2:b 3:c ❓");
        expect("swap-pane -d -s IT -t %0", "0:home ❓ 1:a 2:b 3:c");
        expect("swap-pane -d -s IT -t %0", "0:home 1:a 2:b 3:c ❓");
        expect("join-pane -d -s IT -t a", "0:home 1:a ❓ 2:b");
        expect(&format!("swap-pane -d -s IT -t {}", partner.id()), "0:home 1:a 2:b ❓");
        expect(&format!("swap-pane -s IT -t {}", a.id()), "0:home 1:a ❓ 2:b");
        expect("move-window -d -s a -t 7", "0:home 2:b 7:a ❓");
        expect("move-pane -d -s IT -t b", "0:home 2:b ❓ 7:a");
        expect("link-window -d -s b -t 9", "0:home 2:b ❓ 7:a 9:b ❓");
        expect("kill-pane -t IT", "0:home 2:b 7:a 9:b");
    });
}

#[test]
fn the_badge_goes_with_its_process() {
    on_every_tmux(|home| {
        let server = loaded(home, "");
        let (stays_open, client) = (server.new_window("work"), server.attach());
        for (option, end) in [("off", "respawn"), ("off", "exit"), ("on", "exit")] {
            server.run(&["set", "-wt", "work", "remain-on-exit", option]);
            let pane = stays_open.split();
            run(&pane, "ask");
            client.wait_for_status("work ❓");
            match end {
                "respawn" => drop(server.run(&["respawn-pane", "-kt", pane.id()])),
                _ => pane.enter("exit"),
            }
            wait_for(end, || client.status_line(), |line| !line.contains('❓'));
        }
    });
}

#[test]
fn concurrent_events_lose_nothing() {
    let server = Server::start(&Home::new());
    server.run(&["resize-window", "-x", "200", "-y", "200"]);
    let split = |_| {
        server.run(&["select-layout", "tiled"]);
        Fake::new(&server.pane("%0").split())
    };
    let claudes: Vec<Fake> = (0..25).map(split).collect();
    claudes.iter().for_each(|claude| claude.hook("SessionStart", json!({})));
    let events = [
        ("PermissionRequest", json!({"agent_id": "a"}), Badge::Question),
        ("StopFailure", json!({}), Badge::Error),
        ("Stop", json!({}), Badge::Done),
        ("UserPromptSubmit", json!({}), Badge::Running),
        ("Stop", json!({"background_tasks": [{"type": "shell"}]}), Badge::Shells),
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..100 {
        let most_urgent = random.usize(..events.len());
        let picks: Vec<_> =
            claudes.iter().map(|_| &events[random.usize(most_urgent..events.len())]).collect();
        // Two a pane, in any order: the second is another agent's work, which must not undo the first.
        thread::scope(|scope| {
            for (claude, (event, fields, _)) in claudes.iter().zip(&picks) {
                scope.spawn(|| claude.hook(event, fields.clone()));
                scope.spawn(|| claude.hook("PostToolBatch", json!({"agent_id": "b"})));
            }
        });
        let shown = server.run(&["list-panes", "-F", "#{pane_id} #{@claude_pane_status}."]);
        for (claude, (_, _, badge)) in claudes.iter().zip(&picks) {
            assert!(
                shown.contains(&format!("{} {badge}.", claude.pane.id())),
                "{} {badge}\n{shown}\n{}",
                claude.pane.id(),
                run(&claude.pane, "explain")
            );
        }
        assert_eq!(claudes[0].pane.badge(), picks.iter().map(|pick| pick.2).min().unwrap().name());
        let asking = claudes.iter().zip(&picks).filter(|(_, pick)| pick.2 == Badge::Question);
        asking.for_each(|(claude, _)| claude.hook("PostToolBatch", json!({"agent_id": "a"})));
    }
}

#[test]
fn servers_do_not_mix() {
    on_every_tmux(|home| {
        let (one, two) = (Server::start(home), Server::start(home));
        let (mut old, neighbour) = (Fake::new(&one.pane("%0")), Fake::new(&two.pane("%0")));
        old.hook("PermissionRequest", json!({}));
        neighbour.hook("UserPromptSubmit", json!({}));
        assert_eq!((old.pane.badge(), neighbour.pane.badge()), ("question".into(), "running".into()));

        one.kill();
        let restarted = Server::on_socket(home, one.socket(), "").pane("%0");
        old.hook("StopFailure", json!({}));
        assert_eq!(restarted.badge(), "");
        run(&restarted, "plan");
        old.kill();
        stays(A_WHILE, "the new server's badge", || restarted.badge(), "plan");
    });
}
