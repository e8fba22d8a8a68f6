//! A conversation goes on with the provider and account that it had, or not at all. No key is stored.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};
use support::{Claude, Home, Server, stdout_of, wait_for, wait_for_eq};

use crate::world::{World, assert_has, failure, pane_of, started, text};

const KEY: &str = "key-of-the-gateway";
const GATEWAY: [(&str, &str); 2] =
    [("ANTHROPIC_BASE_URL", "http://127.0.0.1:1/gateway"), ("ANTHROPIC_AUTH_TOKEN", KEY)];

fn on_gateway(world: &World, args: &[&str]) -> Command {
    let mut command = world.command(args);
    command.envs(GATEWAY).env_remove("ANTHROPIC_API_KEY");
    command
}

#[track_caller]
fn assert_on_gateway(world: &World, session: &Value) {
    let environment = world.environment_of(session);
    assert_eq!(GATEWAY.map(|(name, _)| environment[name].as_str()), GATEWAY.map(|(_, value)| value));
    assert!(!environment.contains_key("ANTHROPIC_API_KEY"));
}

#[test]
fn a_restored_conversation_talks_only_to_its_own_endpoint() {
    let world = World::new();
    let elsewhere = Home::new();
    let other = Claude::scripted(&elsewhere, []);
    let url = elsewhere.env("ANTHROPIC_BASE_URL").unwrap();
    let session =
        started(world.command(&["new", "-d", "--json", "--", "first"]).env("ANTHROPIC_BASE_URL", url));
    let server = world.isolated();
    pane_of(&server, &session).wait_for_badge("done");
    world.reboot(&server);

    world.run(&["restore"]);
    let server = world.isolated();
    let pane = pane_of(&server, &world.list(&[])[0]);
    pane.submit("second");
    wait_for_eq("the requests", || other.requests().len(), 2);
    assert!(world.claude.requests().is_empty());
    assert_eq!(world.files_with(world.home.env("ANTHROPIC_API_KEY").unwrap().to_str().unwrap()), "");
}

#[test]
fn the_provider_is_kept_when_the_first_release_has_rewritten_the_list() {
    let world = World::fake();
    started(&mut on_gateway(&world, &["new", "-d", "--json"]));
    world.reboot(&world.isolated());
    let mut list: Value = serde_json::from_str(&world.noted()).unwrap();
    list["sessions"][0].as_object_mut().unwrap().remove("provider").unwrap();
    world.home.write(".local/state/claude-status/restore.json", list.to_string());

    stdout_of(world.command(&["restore"]).env("ANTHROPIC_AUTH_TOKEN", KEY));
    assert_on_gateway(&world, &world.list(&[])[0]);
}

#[test]
fn without_its_key_a_session_stays_closed_however_it_is_resumed() {
    let world = World::fake();
    let session = started(&mut on_gateway(&world, &["new", "-d", "--json", "--name", "far"]));
    world.reboot(&world.isolated());
    assert_eq!(world.files_with(KEY), "");

    for args in [&["restore"][..], &["new", "-d", "--resume", text(&session["id"])]] {
        let (code, complaint) = world.fail(args);
        assert_has(
            &complaint,
            "ANTHROPIC_AUTH_TOKEN is not set here, and its ANTHROPIC_BASE_URL was http://127",
        );
        assert_eq!(code, 1);
        let (_, complaint) = failure(world.command(args).env("ANTHROPIC_AUTH_TOKEN", "another"));
        assert_has(&complaint, "ANTHROPIC_AUTH_TOKEN has another value here");
    }
    let terminal = world.terminal(&world.claude.project(), "claude-sessions attach far; echo code-$?");
    assert_has(&terminal.wait_for_text("code-1"), "ANTHROPIC_AUTH_TOKEN");
    terminal.enter("clear; claude-sessions pick");
    terminal.wait_for_text("hello");
    terminal.keys(&["Enter"]);
    terminal.wait_for_text("another provider");
    assert_eq!(std::fs::read_dir(world.home.path("starts")).unwrap().count(), 2);

    // The key is enough. The address comes back by itself, and this shell's own key stays behind.
    stdout_of(world.command(&["restore"]).env("ANTHROPIC_AUTH_TOKEN", KEY));
    assert_on_gateway(&world, &world.list(&[])[0]);
    world.run(&["kill", "-f", "far"]);
    let moved = world.start(&["--resume", "far", "--this-provider"]);
    assert!(!world.environment_of(&moved).contains_key("ANTHROPIC_AUTH_TOKEN"));
}

#[test]
fn a_session_with_a_login_gets_neither_the_gateway_nor_the_account_of_the_caller() {
    let world = World::fake();
    ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"].iter().for_each(|name| world.home.unset_env(name));
    let work = world.home.folder("work-account");
    world.start(&["--name", "a"]);
    started(world.command(&["new", "-d", "--json", "--name", "b"]).env("CLAUDE_CONFIG_DIR", &work));
    world.reboot(&world.isolated());

    stdout_of(on_gateway(&world, &["restore"]).env("CLAUDE_CONFIG_DIR", world.home.folder("third")));
    let chosen = |session: &Value| {
        let environment = world.environment_of(session);
        ["CLAUDE_CONFIG_DIR", "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN"]
            .map(|name| environment.get(name).cloned())
    };
    let sessions = world.list(&["--sort", "name"]);
    assert_eq!(chosen(&sessions[0]), [None, None, None]);
    assert_eq!(chosen(&sessions[1]), [work.to_str().map(String::from), None, None]);
}

#[test]
fn a_key_that_only_the_old_panes_shell_has_is_found_there() {
    let world = World::fake();
    let project = world.claude.project();
    let server = Server::start(&world.home);
    let here = server.pane("%0");
    for _ in 0..2 {
        started(
            world.command_in(&here, &["new", "-d", "--json"]).envs(GATEWAY).env_remove("ANTHROPIC_API_KEY"),
        );
    }
    world.reboot(&server);

    let server = Server::on_socket(&world.home, server.socket(), "");
    let [with_key, without] = [KEY, "another"].map(|key| {
        let pane = server.new_pane(&["new-window", "-d", "-t", "main:", "-c", project.to_str().unwrap()]);
        pane.enter(&format!("export ANTHROPIC_AUTH_TOKEN={key}; echo set-$?"));
        pane.wait_for_text("set-0");
        pane
    });
    let (code, complaint) = world.fail(&["restore"]);
    assert_has(&complaint, "ANTHROPIC_AUTH_TOKEN has another value");
    assert_eq!((code, world.column("pane", &[])), (1, vec![with_key.id().to_owned()]));
    assert_on_gateway(&world, &world.list(&[])[0]);
    wait_for_eq("the other shell", || without.expand("#{pane_current_command}"), "bash");
}

#[test]
fn spares_and_remote_control_keep_to_their_provider() {
    let world = World::fake();
    world.configure("[pool]\nsize = 1\n");
    stdout_of(&mut on_gateway(&world, &["rc", "on"]));
    world.run(&["pool", "fill"]);
    wait_for_eq("the pool", || world.run(&["pool"]), "ready     ~/project");
    assert_on_gateway(&world, &started(&mut on_gateway(&world, &["new", "-d", "--json"])));

    world.reboot(&world.isolated());
    world.start(&[]);
    assert_has(&world.run(&["rc", "status"]), "stopped  ~/project\n  This shell cannot start it");
    started(&mut on_gateway(&world, &["new", "-d", "--json"]));
    assert_eq!(world.run(&["rc", "status"]), "running  ~/project");
    wait_for_eq("the files with the key", || world.files_with(KEY), "");
}

#[test]
fn settings_come_back_with_their_conversation_and_a_key_in_them_is_not_stored() {
    let world = World::fake();
    let settings = json!({"env": {"ANTHROPIC_AUTH_TOKEN": KEY}}).to_string();
    world.home.write("project/gateway.json", &settings);
    world.start(&["--name", "file", "--", "--settings", "gateway.json"]);
    world.start(&["--name", "inline", "--", "--settings", &settings]);
    world.reboot(&world.isolated());
    wait_for_eq("the files with the key", || world.files_with(KEY), "");

    assert_has(&world.fail(&["new", "-d", "--resume", "inline"]).1, "its --settings held a key");
    world.start(&["--resume", "file"]);
    assert_eq!(world.files_with(KEY).lines().count(), 1);
    assert_has(&world.fail(&["restore"]).1, "cannot restore inline: its --settings held a key");
}

#[test]
fn the_copy_of_a_settings_file_is_private_and_goes_with_its_session() {
    let world = World::fake();
    world.home.write("project/mine.json", json!({"env": {"TOKEN": KEY}}).to_string());
    world.start(&["--name", "keeps the server"]);
    let server = world.isolated();
    let endings: [&dyn Fn(&Value); 4] = [
        &|session| drop(world.run(&["kill", "-f", text(&session["id"])])),
        &|session| drop(server.run(&["kill-pane", "-t", text(&session["pane"])])),
        &|session| world.signal(&json!({"pid": pane_of(&server, session).expand("#{pane_pid}")}), "KILL"),
        &|_| server.kill(),
    ];
    for end in endings {
        let mut command = world.home.command("sh");
        command.args(["-c", "umask 0; cd project; claude-sessions new -d --json -- --settings mine.json"]);
        let session = started(&mut command);
        let copy = world.home.path(world.files_with(KEY).trim());
        assert_eq!(copy.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        assert!(world.arguments_of(&session).contains(&format!("--settings={}", copy.display())));
        end(&session);
        wait_for("the copy to go", || copy.exists(), |exists| !exists);
    }
}
