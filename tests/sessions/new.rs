use std::path::Path;

use serde_json::json;
use support::{Home, Reply, Server, on_every_tmux, stdout_of, wait_for_eq};

use crate::world::{World, assert_has, failure, pane_of, started, text};

#[test]
fn in_the_users_server_it_opens_a_badged_window_whatever_the_names() {
    on_every_tmux(|home| {
        let world = World::scripted(home, []);
        let folder = world.project("it's #(touch ran) $HOME #{pid}, 日本;");
        let server = Server::start(home);
        let (here, client) = (server.pane("%0"), server.attach());
        let name = "-a #{pid} #(touch ran);";
        let args = ["new", "-d", "--json", &format!("--name={name}"), folder.to_str().unwrap()];
        let session = started(&mut world.command_in(&here, &args));

        assert_eq!((text(&session["name"]), &session["cwd"]), (name, &json!(folder)));
        assert_eq!((text(&session["where"]), text(&session["state"])), ("main:1", "idle"));
        assert_eq!(server.expand("main:", "#{window_index} #{prefix}"), "0 C-b");
        let pane = pane_of(&server, &session);
        assert_eq!(pane.expand("#{window_name}|#{pane_current_command}"), format!("{name}|claude"));
        world.ask(&pane, "hello");
        client.wait_for_status("✅");

        stdout_of(&mut world.command_in(&here, &["attach", &text(&session["id"])[..6]]));
        client.wait_for_text("Nothing more.");
        stdout_of(&mut world.command_in(&here, &["kill", "-f", pane.id()]));
        wait_for_eq("the windows", || server.expand("main:", "#{session_windows}"), "1");
        assert!(!folder.join("ran").exists() && !home.path("ran").exists());
    });
}

#[test]
fn flags_beat_the_environment_which_beats_the_file() {
    let world = World::new();
    world.configure("[new]\nmodel = 'haiku'\neffort = 'low'\n");
    world.home.set_env("CLAUDE_SESSIONS_MODEL", "sonnet");
    world.start(&["--", "first prompt"]);
    world.start(&["--model", "opus", "--effort", "high", "--remote-control", "--", "second prompt"]);

    let (first, second) = (world.request_with("first prompt").body, world.request_with("second prompt").body);
    assert_has(text(&first["model"]), "sonnet");
    assert_has(text(&second["model"]), "opus");
    assert_eq!([&first, &second].map(|body| text(&body["output_config"]["effort"])), ["low", "high"]);
}

#[test]
fn agents_md_is_read_beside_claude_md_unless_refused_or_replaced() {
    let world = World::new();
    for name in ["project/CLAUDE.md", "project/AGENTS.md", "other.md"] {
        world.home.write(name, format!("Marker of {name}\n"));
    }
    let markers = |prompt: &str, flags: &[&str], claude_args: &[&str]| {
        world.start(&[flags, &["--", prompt], claude_args].concat());
        let body = world.request_with(prompt).body.to_string();
        ["project/CLAUDE.md", "project/AGENTS.md", "other.md"]
            .map(|name| body.contains(&format!("Marker of {name}")))
    };
    assert_eq!(markers("by default", &[], &[]), [true, true, false]);
    assert_eq!(markers("with a file", &["--agents-md", "../other.md"], &[]), [true, false, true]);
    assert_eq!(markers("with settings", &[], &["--settings", r#"{"model": "sonnet"}"#]), [true, true, false]);
    assert_has(text(&world.request_with("with settings").body["model"]), "sonnet");
    world.home.write("project/mine.json", r#"{"model": "sonnet"}"#);
    assert_eq!(markers("from a file", &[], &["--settings", "mine.json"]), [true, true, false]);
    assert_has(text(&world.request_with("from a file").body["model"]), "sonnet");
    world.home.write("project/mine.json", r#"{"permissions": {"deny": ["Read(/secrets/**)"]}}"#);
    assert_has(&world.fail(&["new", "-d", "--", "--settings=mine.json"]).1, "add this to it");
    std::fs::remove_file(world.home.path("project/CLAUDE.md")).unwrap();
    assert_eq!(markers("with none", &["--no-agents-md"], &[]), [false, false, false]);
}

#[test]
fn each_project_has_its_own_tmux_session_and_environment() {
    let replies = [Reply::on("show it").bash("toolu_1", "claude-flavour")];
    let mut world = World::scripted(&Home::new(), replies);
    world.claude = world
        .claude
        .with_settings(json!({"permissions": {"allow": ["Bash(claude-flavour)"], "defaultMode": "default"}}));
    world.home.script("claude-flavour", "#!/bin/sh\necho \"flavour=$FLAVOUR secret=$SECRET.\"\n");
    world.home.write(".tmux.conf", "set -g @from_the_user yes\n");
    // A running Claude would overwrite what is trusted later.
    let [one, two] = ["one/api", "two/api"].map(|folder| world.project(folder));
    let start = |folder: &Path, variables: &[(&str, &str)]| {
        let mut command = world.command(&["new", "-d", "--json"]);
        started(command.current_dir(folder).envs(variables.iter().copied()))
    };
    let first = start(&one, &[("FLAVOUR", "one"), ("SECRET", "one")]);
    // As when Claude itself starts a session.
    let second =
        start(&two, &[("FLAVOUR", "two"), ("CLAUDECODE", "1"), ("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")]);
    let server = world.isolated();

    assert_eq!([text(&first["where"]), text(&second["where"])], ["api:1", "two/api:1"]);
    assert_eq!(text(&second["kind"]), "interactive");
    assert_eq!(server.run(&["show", "-gqv", "@from_the_user"]), "");
    let pane = pane_of(&server, &second);
    world.ask(&pane, "show it");
    world.request_with("flavour=two secret=.");
    let shell = server.new_pane(&["split-window", "-t", pane.id(), "claude-flavour; cat"]);
    shell.wait_for_text("flavour=two secret=.");
}

#[test]
fn permissions_are_asked_for_and_an_installed_plugin_is_not_loaded_twice() {
    let world = World::scripted(&Home::new(), [Reply::on("deploy").bash("toolu_1", "risky-job upload")]);
    let plugin = support::repo().to_str().unwrap();
    stdout_of(world.home.command("claude").args(["plugin", "marketplace", "add", plugin]));
    stdout_of(world.home.command("claude").args([
        "plugin",
        "install",
        claude_status::agent::claude::plugin::ID,
    ]));
    let session = world.start(&["--", "deploy"]);

    let server = world.isolated();
    pane_of(&server, &session).wait_for_badge("question");
    let arguments =
        stdout_of(world.home.command("ps").args(["-ww", "-o", "args=", "-p", &session["pid"].to_string()]));
    assert_eq!(arguments.matches("--plugin-dir").count(), 1, "{arguments}");
    assert!(arguments.contains("marketplace/plugin/sessions"), "{arguments}");
}

#[test]
fn the_trust_dialog_is_reported_and_left_to_the_user() {
    let world = World::new();
    let (code, complaint) = world.fail(&["new", "-d", world.home.folder("strange").to_str().unwrap()]);
    assert_eq!(code, 4);
    assert_has(&complaint, "claude-sessions attach %0");
    assert_has(&complaint.to_lowercase(), "trust");

    let terminal = world.terminal(world.home.root(), "claude-sessions attach %0");
    terminal.wait_for_text("No, exit");
    let session = world.list(&[]).remove(0);
    assert_eq!(
        [&session["state"], &session["name"], &session["where"]],
        ["question", "strange", "strange:1"]
    );
    assert_eq!(session["id"], format!("pid-{}", session["pid"]));
    assert_has(&world.run(&["capture", "strange"]), "No, exit");
    assert_has(&world.run(&["ls"]), "asks: ");
    assert!(!world.noted().contains("strange"));
    terminal.keys(&["C-x", "d"]);
    terminal.wait_for_text("[detached");
    terminal.enter("clear; claude-sessions attach");
    terminal.wait_for_text("No, exit");
    assert_has(&world.run(&["kill", "-f", text(&session["id"])]), "Ended strange");
    terminal.wait_for_text("[exited]");
}

#[test]
fn a_start_that_fails_or_hangs_says_what_claude_said() {
    let world = World::new();
    let (code, complaint) = world.fail(&["new", "-d", "--", "--no-such-flag"]);
    assert_eq!(code, 1);
    assert_has(&complaint, "unknown option '--no-such-flag'");

    std::fs::remove_file(world.home.path("bin/claude")).unwrap();
    assert_has(&world.fail(&["new", "-d"]).1, "claude is not on PATH");
    world.home.script("claude", "#!/bin/sh\nexec sleep 600\n");
    assert_eq!(world.fail(&["new", "-d", "--timeout", "0"]).0, 124);
}

#[test]
fn bad_input_starts_nothing() {
    let world = World::new();
    for (args, code, cause) in [
        (&["new", "-d", "missing"][..], 1, "cannot use the folder missing"),
        (&["new", "-d", "notes.txt"], 1, "not a folder"),
        (&["new", "-d", "--compact", "0"], 2, "from 1 to 100"),
        (&["new", "-d", "--layout", "nope"], 1, "nope"),
        (&["new", "-d", "--agents-md", "nope.md"], 1, "cannot read nope.md"),
        (&["new", "-d", "--resume", "abc"], 1, "no conversation"),
        (&["new", "-d", "--prompt", " "], 1, "empty"),
        (&["new"], 1, "no terminal"),
        (&["kill"], 2, "--idle"),
        (&["attach", "nobody"], 1, "no session is called"),
        (&["ls", "--status", "busy"], 2, "running"),
    ] {
        let (found, complaint) = world.fail(args);
        assert_has(&complaint, cause);
        assert_eq!(found, code, "{args:?}");
    }
    world.configure("[new]\n\ncompact = 150\n");
    assert_has(&world.fail(&["new", "-d"]).1, "line 3: expected a whole percentage");
    world.configure("[pool]\nsize = 99\n");
    assert_has(&world.fail(&["new", "-d"]).1, "line 2: the pool's size is at most 16");
    assert!(!world.isolated_socket().exists());
}

#[test]
fn a_conversation_resumes_in_its_own_folder_and_only_once() {
    let world = World::new();
    let folder = world.project("elsewhere");
    world.start(&["--name", "keeps the server"]);
    let (session, server) = (world.start(&[folder.to_str().unwrap()]), world.isolated());
    let id = text(&session["id"]);
    world.ask(&pane_of(&server, &session), "remember the walrus");
    world.run(&["kill", "-f", id]);

    let archive = json!({"version": 1, "ids": [id]}).to_string();
    let archive = world.home.write(".local/state/claude-status/archive.json", archive);
    let resumed = world.start(&["--resume", &id[..8], "--layout", "dashboard"]);
    assert_has(&std::fs::read_to_string(archive).unwrap(), r#""ids":[]"#);
    assert_eq!((text(&resumed["id"]), &resumed["cwd"]), (id, &json!(folder)));
    let pane = pane_of(&server, &resumed);
    assert_ne!(pane.expand("#{window_panes}"), "1");
    assert_has(&world.ask(&pane, "go on").body.to_string(), "remember the walrus");
    assert_eq!(world.start(&["--resume", id])["pid"], resumed["pid"]);
    assert_has(&world.fail(&["new", "-d", "--name", "keeps the server"]).1, "open already");
}

#[test]
fn starts_at_the_same_time_share_one_server_on_the_chosen_socket() {
    let world = World::fake();
    let socket = world.home.path("sockets/mine");
    world.home.set_env("CLAUDE_SESSIONS_SOCKET", &socket);
    std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(|| world.start(&[])))));

    assert_eq!(world.column("where", &["--sort", "where"]), ["project:1", "project:2", "project:3"]);
    assert_eq!(world.column("socket", &[]), [socket.to_str().unwrap(); 3]);
}

#[test]
fn the_oldest_supported_claude_starts_too() {
    let mut world = World::new();
    world.claude = world.claude.with_version("2.1.150");
    let session = world.start(&["--name", "old", "--compact", "50"]);
    assert_eq!(text(&session["name"]), "old");
    world.ask(&pane_of(&world.isolated(), &session), "hello");
}

#[test]
fn a_first_prompt_is_sent_when_detached_when_attached_and_after_a_dialog() {
    let world = World::scripted(&Home::new(), [Reply::on("--help me").say("One.")]);
    let session = world.start(&["--prompt", "--help me\nwith /this"]);
    assert_has(&world.request_with("--help me").news(), r"--help me\nwith /this");
    let server = world.isolated();
    pane_of(&server, &session).wait_for_text("One.");

    let terminal = world.terminal(&world.claude.project(), "claude-sessions new --prompt 'the second'");
    world.request_with("the second");
    terminal.wait_for_text("Nothing more.");

    let strange = world.home.folder("strange");
    let (code, complaint) =
        world.fail(&["new", "-d", "-n", "strange", "--prompt", "the third", strange.to_str().unwrap()]);
    assert_has(&complaint, "The prompt will be sent once it is ready.");
    assert_eq!(code, 4);
    world.run(&["answer", "strange", "2"]);
    world.request_with("the third");
    assert_eq!(world.claude.requests().len(), 3);
}

#[test]
fn a_session_at_its_first_dialog_is_listed_in_any_account() {
    let world = World::new();
    world.home.write("another/.claude.json", std::fs::read(world.home.path(".claude.json")).unwrap());
    world.start(&[]);
    let mut new = world.command(&["new", "-d", "--name", "fresh"]);
    new.arg(world.home.folder("strange"));
    assert_eq!(failure(new.env("CLAUDE_CONFIG_DIR", world.home.folder("another"))).0, 4);
    assert_eq!(world.column("name", &["--status", "question"]), ["fresh"]);
}

#[test]
fn an_older_claude_at_the_trust_dialog_has_a_row_too() {
    let mut world = World::new();
    world.claude = world.claude.with_version("2.1.220");
    assert_eq!(world.fail(&["new", "-d", world.home.folder("strange").to_str().unwrap()]).0, 4);
    assert_eq!(world.column("name", &["--status", "question"]), ["strange"]);
    assert_has(&world.run(&["capture", "strange"]), "No, exit");
    assert_has(&world.run(&["kill", "-f", "strange"]), "Ended strange");
}
