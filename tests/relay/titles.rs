//! The listener hears what matters, and nothing else.

use std::fs;
use std::time::Duration;

use claude_status::tmux::titles::{self, Listener};
use claude_status::tmux::{self, PaneId};
use support::{Server, on_every_tmux, stays, wait_for_eq};

#[test]
fn a_new_title_or_report_is_heard_and_a_spinner_is_not() {
    on_every_tmux(|home| {
        let server = Server::start(home);
        let ours = tmux::Server::at(server.socket());
        titles::install_hooks(&ours).unwrap();
        if !titles::has_title_hook(&ours).unwrap() {
            return assert_eq!(home.tmux().version, "3.1");
        }
        let (wanted, other) = (server.pane("%0"), server.new_window("other"));
        let title = |text: &str| format!("\x1b]2;{text}\x07");
        let path = |text: &str| format!("\x1b]7;{text}\x07\x1b[22;0t\x1b[23;0t");
        for (pane, output, is_heard) in [
            (&wanted, title("⠋ 日本 *[a],}"), true),
            (&wanted, title("⠙ 日本 *[a],}"), false),
            (&wanted, title("日本 *[a],}"), true),
            (&other, title("anything"), false),
            (&other, path("file://host/folder"), false),
            (&other, path("file://host/?claude-status=running"), true),
            (&other, title("something else"), false),
            (&other, path("file://host/?claude-status=done"), true),
            (&other, path("file://host/folder"), true),
        ] {
            let listener = Listener::start(&ours, Some(&[PaneId(0)])).unwrap();
            fs::write(pane.expand("#{pane_tty}"), &output).unwrap();
            if is_heard {
                wait_for_eq(&format!("{output:?} heard"), || listener.has_heard(), true);
            } else {
                stays(
                    Duration::from_millis(200),
                    &format!("{output:?} heard"),
                    || listener.has_heard(),
                    false,
                );
                listener.stop(&ours);
            }
        }
        assert_eq!(titles::panes(&ours).unwrap()[0].title, "日本 *[a],}");
    });
}
