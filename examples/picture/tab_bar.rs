//! A tab bar with a badge of each common kind.

use claude_status::state::Badge;
use claude_status::tmux::{self, states};
use support::{Home, Server, Terminal};

pub const COLUMNS: u16 = 104;
const THEME: &str = "set -g base-index 1
set -g status-style 'bg=#1f2430,fg=#c5cad6'
set -g status-left ''
set -g status-right '#{E:@claude_summary_fmt} '
set -g window-status-format '#[bg=#2f3647] #I #W #[default]'
set -g window-status-current-format '#[bg=#3d6fb4,fg=#ffffff] #I #W #[default]'
set -ga terminal-overrides ',*:RGB'";
const TABS: [(&str, Badge); 6] = [
    ("api", Badge::Question),
    ("web", Badge::Running),
    ("docs", Badge::Done),
    ("db", Badge::Plan),
    ("ci", Badge::Shells),
    ("cron", Badge::Loop),
];

/// The status line, with its colour codes.
pub fn capture() -> anyhow::Result<String> {
    let server = Server::with_config(&Home::new(), THEME);
    server.run(&["rename-window", "vim"]);
    server.load_plugin();
    for (name, state) in TABS {
        let ours = tmux::Server::at(server.socket());
        let (server_pid, pane) = ours.find_pane(server.new_window(name).id())?;
        states::publish(
            &ours,
            server_pid,
            pane,
            states::PaneState { badge: Some(state), awaits_look: false },
            states::Delivery::Wait,
        )?;
    }
    let client = server.attach_to("main", Terminal::sized(COLUMNS, 5));
    client.wait_for_status("🌀1");
    Ok(client.styled_status_line())
}
