//! Small themes that behave as popular ones do.

use std::time::Duration;

use support::{Client, Home, Server, on_every_tmux, stays, wait_for};

use crate::fake::{loaded, run};

/// Each draws tabs as `<…name…>`, and active ones as `[…]`.
const THEMES: [(&str, &str); 6] = [
    (
        "built piece by piece from options, as catppuccin",
        "set -g @text ' #{window_name}'\n\
         set -g window-status-format '<'\nset -ga window-status-format '#I#{E:@text}'\nset -ga window-status-format '>'\n\
         set -g window-status-current-format '['\nset -ga window-status-current-format '#I#{E:@text}]'",
    ),
    (
        "set with setw, which fires no hook, as dracula and rose-pine",
        "setw -g window-status-current-format '#[bg=blue][#I #W#[bg=default]]'\nsetw -g window-status-format '<#I #W>'",
    ),
    (
        "full of conditions and shell variables, as Oh my tmux",
        "set -g window-status-format '#{?window_bell_flag,!#I #W!,<#I #W>}#(: $HOME \"\\$x\")'\n\
         set -g window-status-current-format '[#I #W#{?window_zoomed_flag,Z,}]'",
    ),
    (
        "drawn by a script, with its own status line, as tmux-powerline",
        "set -g status-format[0] '#{W:#{T:window-status-format} ,#{T:window-status-current-format} }'\n\
         set -g window-status-format '#(tab \"<\" \">\")'\nset -g window-status-current-format '#(tab [ ])'",
    ),
    (
        "spliced by hand",
        "set -g @mine '#W#{E:@claude_badge_fmt}'\nset -g window-status-format '<#I #{E:@mine}>'\n\
         set -g window-status-current-format '[#I #W'\nset -ga window-status-current-format '#{E:@claude_badge_fmt}]'",
    ),
    ("plain", "set -g window-status-format '<#I #W>'\nset -g window-status-current-format '[#I #W]'"),
];

fn with_badges(home: &Home, config: &str) -> (Server, Client) {
    home.script("tab", "#!/bin/sh\necho \"$1#I #W$2\"");
    let server = loaded(home, config);
    run(&server.pane("%0"), "prompt");
    run(&server.new_window("work"), "ask");
    let client = server.attach();
    (server, client)
}

#[track_caller]
fn expect_tabs(client: &Client, theme: &str) {
    wait_for(theme, || client.status_line(), |line| line.trim() == "[0 home 🔄] <1 work ❓>");
}

#[test]
fn the_badge_goes_inside_a_theme_that_loads_first() {
    on_every_tmux(|home| {
        THEMES.iter().for_each(|(name, theme)| expect_tabs(&with_badges(home, theme).1, name))
    });
}

#[test]
fn the_badge_comes_back_when_a_theme_loads_later() {
    on_every_tmux(|home| {
        let (server, client) = with_badges(home, "");
        for (name, theme) in THEMES {
            server.run(&["set", "-g", "window-status-format", "reset"]);
            client.wait_for_status("reset ❓");
            server.run(&["source-file", home.write("theme.conf", theme).to_str().unwrap()]);
            expect_tabs(&client, name);
        }
    });
}

#[test]
fn a_windows_own_format_gets_the_badge_too() {
    on_every_tmux(|home| {
        let (server, client) = with_badges(home, "");
        server.run(&["setw", "-t", "work", "window-status-format", "(#W)"]);
        run(&server.pane("work"), "plan");
        client.wait_for_status("(work 📝)");
    });
}

#[test]
fn nothing_is_added_when_auto_append_is_off() {
    on_every_tmux(|home| {
        let (_server, client) = with_badges(home, "set -g @claude_badge_auto_append 0");
        client.wait_for_status("work");
        stays(
            Duration::from_millis(300),
            "the tabs",
            || client.status_line().trim().to_owned(),
            "0:home* 1:work",
        );
    });
}

#[test]
fn the_summary_option_works_under_each_theme_and_at_once() {
    on_every_tmux(|home| {
        let (server, client) = with_badges(home, "set -g @claude_badge_auto_append off");
        let has_summary = |line: &String| line.trim_end().ends_with("❓1 🔄1");
        server.run(&["set", "-g", "@claude_summary", "on"]);
        wait_for("the summary", || client.status_line(), has_summary);
        for (index, (name, theme)) in THEMES.iter().enumerate() {
            let right = format!("set -g status-right-length 7\nset -g status-left 'theme {index} '");
            let theme = format!("{theme}\n{right}\nset -g status-right 'longer than its limit'");
            server.run(&["source-file", home.write("theme.conf", theme).to_str().unwrap()]);
            wait_for(name, || client.status_line(), |line| has_summary(line) && line.contains("<1 work"));
        }
        server.run(&["set", "-t", "main", "status-format[0]", "its own line"]);
        wait_for(
            "a session's own line",
            || client.status_line(),
            |line| has_summary(line) && line.contains("own"),
        );
        server.run(&["set", "-g", "@claude_summary", "off"]);
        wait_for("no summary", || client.status_line(), |line| line.trim() == "its own line");
    });
}
