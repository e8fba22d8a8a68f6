//! Draws the README's picture from the status line of a real tmux client.
//!
//! `cargo build && cargo run --example picture > docs/tab-bar.svg`

use claude_status::state::Badge;
use claude_status::tmux::{self, states};
use support::{Home, Server, Terminal};
use unicode_width::UnicodeWidthChar;

const COLUMNS: u16 = 104;
const CELL: usize = 10;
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

fn main() -> anyhow::Result<()> {
    let server = Server::with_config(&Home::new(), THEME);
    server.run(&["rename-window", "vim"]);
    server.load_plugin();
    for (name, state) in TABS {
        let ours = tmux::Server::at(server.socket());
        let (server_pid, pane) = ours.find_pane(server.new_window(name).id())?;
        states::publish(&ours, server_pid, pane, Some(state), states::Delivery::Await)?;
    }
    let client = server.attach_to("main", Terminal::sized(COLUMNS, 5));
    client.wait_for_status("🌀1");
    println!("{}", svg(&client.styled_status_line()));
    Ok(())
}

/// Each character is placed in its cell, so that the picture does not depend on the reader's fonts.
fn svg(line: &str) -> String {
    let (mut cells, mut letters) = (String::new(), String::new());
    let (mut column, mut ink, mut paper) = (0, String::new(), String::new());
    for (codes, text) in line.split("\x1b[").filter_map(|run| run.split_once('m')) {
        match codes.split(';').collect::<Vec<_>>()[..] {
            ["38", "2", red, green, blue] => ink = format!("rgb({red},{green},{blue})"),
            ["48", "2", red, green, blue] => paper = format!("rgb({red},{green},{blue})"),
            _ => {}
        }
        let start = column;
        for character in text.chars() {
            let width = character.width().unwrap_or(0) * CELL;
            if character != ' ' {
                letters +=
                    &format!(r#"<text x="{}" y="21" fill="{ink}">{character}</text>"#, column + width / 2);
            }
            column += width;
        }
        if column > start {
            cells += &format!(r#"<rect x="{start}" width="{}" height="30" fill="{paper}"/>"#, column - start);
        }
    }
    let width = usize::from(COLUMNS) * CELL;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} 30" width="{width}" height="30" shape-rendering="crispEdges" font-family="Menlo,Consolas,monospace" font-size="16" text-anchor="middle">
<rect width="{width}" height="30" fill="#1f2430"/>
{cells}
{letters}
</svg>"##
    )
}
