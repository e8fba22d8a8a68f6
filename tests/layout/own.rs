//! Layouts from the config file.

use std::fs;

use support::{Home, Server, claude_sessions, on_every_tmux, stdout_of, wait_for_eq};

use crate::{configure, layout, named, panes, picture, refusal};

#[test]
fn commands_and_folders_stay_text() {
    on_every_tmux(|home| {
        configure(
            home,
            r##"[[layouts.dev.panes]]
                name = "-a #{b}, $c;"
                side = "left"
                size = "25%"
                run = '''printf '%s|' "$PWD" '#{pane_id} $HOME;' "$CLAUDE_CONFIG_DIR" > ~/seen;'''"##,
        );
        let folder = home.folder("it's #{a} $b #(c) 日本;");
        let server = Server::start(home);
        let main = server.new_window("odd");
        main.enter("cd it*; echo there$?");
        main.wait_for_text("there0");

        stdout_of(layout(&main, "dev").env("CLAUDE_CONFIG_DIR", "/else where"));
        let expected = format!("{}|#{{pane_id}} $HOME;|/else where|", folder.display());
        wait_for_eq("what it saw", || fs::read_to_string(home.path("seen")).unwrap_or_default(), expected);
        assert_eq!(panes(&main, "#{pane_width}"), ["30", "89"]);
        assert!(stdout_of(&mut layout(&main, "dev")).ends_with("already open"));
    });
}

#[test]
fn a_shell_follows_a_command_unless_it_succeeds_and_is_to_close() {
    let home = Home::new();
    home.write(".bashrc", "PS1='after> '");
    configure(
        &home,
        r#"[layouts.editor]
           panes = [
               { name = "fails", run = "echo broken; false", close = true },
               { name = "ends", side = "above", run = "echo fine" },
               { name = "serves", side = "below", run = "echo serving; sleep 600" },
               { name = "closes", run = "true", close = true },
           ]"#,
    );
    let server = Server::start(&home);
    let main = server.pane("%0");
    stdout_of(&mut layout(&main, "editor"));
    assert!(named(&main, "fails").wait_for_text("after>").contains("broken"));
    assert!(named(&main, "ends").wait_for_text("after>").contains("fine"));
    let serves = named(&main, "serves");
    serves.wait_for_text("serving");
    serves.keys(&["C-c"]);
    serves.wait_for_text("after>");
    wait_for_eq("the number of panes", || main.expand("#{window_panes}"), "4");
}

#[test]
fn claude_sessions_need_not_be_on_the_path() {
    let home = Home::new();
    configure(&home, r#"layouts.list.panes = [{ name = "list", run = "claude-sessions layout" }]"#);
    let server = Server::start(&home);
    let main = server.pane("%0");
    stdout_of(layout(&main, "list").env("PATH", "/usr/bin:/bin"));
    named(&main, "list").wait_for_text("ralph-full");
}

#[test]
fn a_mistake_names_its_line_and_opens_nothing() {
    let home = Home::new();
    let server = Server::start(&home);
    let main = server.pane("%0");
    let before = picture(&main);
    for (part, complaint) in [
        (r#"{ name = "b", size = 100 }"#, "size 100 is not a whole percentage"),
        (r#"{ name = "b", size = 0.3 }"#, "size 0.3 is not a whole percentage"),
        (r#"{ name = "b", side = "up" }"#, "expected one of `right`, `below`"),
        (r#"{ name = "b", of = "c" }"#, "`of` must be one of main, a"),
        (r#"{ name = "b", command = "ls" }"#, "unknown field `command`"),
        (r#"{ name = "a" }"#, r#"name "a" is taken"#),
        (r#"{ name = "" }"#, "cannot be a pane's name"),
        (r#"{ run = "ls" }"#, "missing field `name`"),
    ] {
        configure(&home, &format!("\n[layouts.bad]\npanes = [{{ name = \"a\" }}, {part}]\n"));
        let said = refusal(&mut layout(&main, "bad"));
        assert!(said.contains("config.toml, line 3: ") && said.contains(complaint), "{said}");
    }
    assert_eq!(picture(&main), before);
}

#[test]
fn a_file_from_windows_reads_the_same() {
    let home = Home::new();
    configure(&home, "\u{feff}[layouts.mine]\r\nabout = \"My own\"\r\npanes = [{ name = \"a\" }]\r\n");
    let listed = stdout_of(home.command(claude_sessions()).arg("layout"));
    assert!(listed.contains("mine          My own\n"), "{listed}");
}
