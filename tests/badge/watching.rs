//! The watcher, and what happens when it or its files are lost.

use std::fs;
use std::os::unix::fs::symlink;

use nix::sys::signal::Signal;
use serde_json::json;
use support::{Home, Server, stays, wait_for, wait_for_eq};

use crate::fake::{A_WHILE, Fake, folder, loaded, run, signal, watchers};

fn in_a_turn() -> Fake {
    Fake::in_a_turn(&Server::start(&Home::new()).pane("%0"))
}

fn kill_watcher(claude: &Fake) {
    signal(claude.watcher(), Signal::SIGKILL);
    wait_for("no watcher", || run(&claude.pane, "explain"), |text| text.contains("not running"));
}

#[track_caller]
fn assert_status_is_followed(claude: &Fake) {
    claude.status("asking");
    claude.pane.wait_for_badge("question");
    claude.status("busy");
    claude.pane.wait_for_badge("running");
}

#[test]
fn one_watcher_follows_the_status_until_claude_is_killed() {
    let mut claude = in_a_turn();
    let watcher = claude.watcher();
    assert_status_is_followed(&claude);
    claude.hook("Stop", json!({}));
    stays(A_WHILE, "a blocked Stop", || claude.pane.badge(), "running");
    claude.status("idle");
    claude.pane.wait_for_badge("done");
    assert_eq!(
        watchers(claude.pane.server().home()).iter().map(|found| found.0).collect::<Vec<_>>(),
        [watcher]
    );
    claude.kill();
    claude.pane.wait_for_badge("");
}

#[test]
fn a_status_file_that_appears_late_or_is_replaced_is_followed() {
    let claude = Fake::new(&Server::start(&Home::new()).pane("%0"));
    let path = claude.status_file();
    claude.hook("UserPromptSubmit", json!({}));
    assert_status_is_followed(&claude);
    fs::write(path.with_extension("new"), r#"{"status":"shell"}"#).unwrap();
    fs::rename(path.with_extension("new"), path).unwrap();
    claude.pane.wait_for_badge("shells");
    claude.hook("UserPromptSubmit", json!({}));
    assert_status_is_followed(&claude);
}

#[test]
fn hooks_alone_decide_when_the_status_file_is_of_no_use() {
    let claude = in_a_turn();
    for content in
        [None, Some(""), Some(r#"{"status":"bu"#), Some(r#"{"status":"new"}"#), Some(r#"{"status":{}}"#)]
    {
        claude.status("busy");
        claude.hook("UserPromptSubmit", json!({}));
        claude.hook("Stop", json!({}));
        assert_eq!(claude.pane.badge(), "running");
        content
            .map_or_else(|| fs::remove_file(claude.status_file()), |it| fs::write(claude.status_file(), it))
            .unwrap();
        claude.pane.wait_for_badge("done");
    }
}

#[test]
fn a_passed_wakeup_stops_showing() {
    let claude = Fake::new(&Server::start(&Home::new()).pane("%0"));
    claude.hook("Stop", json!({"session_crons": [{"id": "a", "next_fire_at": 1}]}));
    assert_eq!(claude.pane.badge(), "loop");
    claude.pane.wait_for_badge("");
}

#[test]
fn the_next_hook_replaces_a_killed_watcher() {
    let claude = in_a_turn();
    kill_watcher(&claude);
    claude.hook("PostToolBatch", json!({}));
    assert_status_is_followed(&claude);
}

#[test]
fn a_visit_clears_the_badge_of_a_claude_that_was_killed_with_its_watcher() {
    let server = loaded(&Home::new(), "");
    let (mut claude, _client) = (Fake::in_a_turn(&server.new_window("work")), server.attach());
    kill_watcher(&claude);
    claude.kill();
    claude.pane.select();
    claude.pane.wait_for_badge("");
}

#[test]
fn a_deleted_folder_is_rebuilt_by_the_watcher_or_the_next_hook() {
    let mut claude = in_a_turn();
    let folder = folder(claude.pane.server());
    // The watcher may put a record back while the folder is being emptied.
    let delete =
        || wait_for_eq("the folder to go", || fs::remove_dir_all(&folder).is_ok() || !folder.exists(), true);
    assert_status_is_followed(&claude);
    delete();
    assert_status_is_followed(&claude);
    wait_for("the watcher's files", || run(&claude.pane, "explain"), |text| !text.contains("not running"));
    delete();
    claude.hook("PostToolBatch", json!({}));
    assert_status_is_followed(&claude);
    wait_for_eq("watchers", || watchers(claude.pane.server().home()).len(), 1);
    delete();
    claude.kill();
    claude.pane.wait_for_badge("");
}

#[test]
fn a_folder_that_is_not_ours_is_left_alone() {
    let home = Home::new();
    let server = Server::start(&home);
    let (ours, theirs) = (folder(&server), home.folder("theirs"));
    fs::remove_dir(&ours).unwrap();
    symlink(&theirs, &ours).unwrap();

    home.set_env("TMPDIR", home.folder("spare"));
    assert_status_is_followed(&Fake::in_a_turn(&server.pane("%0")));

    home.set_env("TMPDIR", "/nowhere");
    let claude = Fake::in_a_turn(&server.new_window("work"));
    assert_eq!(claude.pane.badge(), "running");
    claude.hook("Stop", json!({}));
    assert_eq!(claude.pane.badge(), "done");
    assert!(run(&claude.pane, "explain").contains("is not a private folder"));
    assert_eq!(fs::read_dir(theirs).unwrap().count(), 0);
}

#[test]
fn hooks_alone_decide_when_no_record_can_be_written() {
    let home = Home::new();
    home.script("full-disk", "#!/bin/sh\ntrap '' XFSZ; ulimit -f 0; exec claude-status hook");
    let mut claude = Fake::new(&Server::start(&home).pane("%0"));
    claude.status("busy");
    for (event, state) in [("UserPromptSubmit", "running"), ("Stop", "done"), ("UserPromptSubmit", "running")]
    {
        let mut hook = claude.pane.command("full-disk");
        crate::fake::feed(
            hook.env("CLAUDE_PID", claude.pid().to_string()),
            crate::fake::payload(event, json!({})).as_bytes(),
        );
        assert_eq!(claude.pane.badge(), state);
    }
    claude.kill();
    claude.pane.wait_for_badge("");
}

#[cfg(target_os = "linux")]
#[test]
fn the_status_is_still_followed_without_inotify() {
    let home = Home::new();
    let claude = Fake::new(&Server::start(&home).pane("%0"));
    claude.status("busy");
    // The limit belongs to the user namespace, so the rest of the machine keeps its own.
    let script = "echo 0 > /proc/sys/user/max_inotify_instances && exec claude-status hook";
    let mut hook = claude.pane.command("unshare");
    hook.args(["--map-root-user", "sh", "-c", script]).env("CLAUDE_PID", claude.pid().to_string());
    let started =
        crate::fake::feed(&mut hook, crate::fake::payload("UserPromptSubmit", json!({})).as_bytes());
    if !started.status.success()
        && std::env::var_os("GITHUB_ACTIONS").is_some() | std::env::var_os("CI").is_none()
    {
        return eprintln!("skipped: this machine allows no user namespaces");
    }
    assert_status_is_followed(&claude);
    let descriptors = fs::read_dir(format!("/proc/{}/fd", claude.watcher())).unwrap();
    assert!(
        descriptors
            .flat_map(|fd| fs::read_link(fd.unwrap().path()))
            .all(|it| !it.ends_with("anon_inode:inotify"))
    );
}

#[cfg(target_os = "linux")]
#[test]
fn an_idle_watcher_never_wakes() {
    let claude = in_a_turn();
    let _neighbour = Fake::in_a_turn(&claude.pane.split());
    let status = format!("/proc/{}/status", claude.watcher());
    let switches =
        || fs::read_to_string(&status).unwrap().split("voluntary_ctxt").skip(1).collect::<String>();
    let is_quiet = || {
        let before = switches();
        std::thread::sleep(A_WHILE);
        switches() == before
    };
    wait_for_eq("the watcher to settle", is_quiet, true);
    let before = switches();
    stays(A_WHILE * 3, "its context switches", switches, before);
}

#[test]
fn a_thousand_sessions_leave_nothing_behind() {
    let home = Home::new();
    let server = Server::start(&home);
    let panes: Vec<_> = (0..4).map(|_| server.new_window("work")).collect();
    std::thread::scope(|scope| {
        for pane in &panes {
            scope.spawn(|| {
                for session in 0..250 {
                    let claude = Fake::new(pane);
                    claude.hook("UserPromptSubmit", json!({}));
                    if session % 2 == 0 {
                        claude.hook("SessionEnd", json!({}));
                    }
                }
            });
        }
    });
    wait_for("no watchers", || watchers(&home), Vec::is_empty);
    assert_eq!(
        fs::read_dir(folder(&server)).unwrap().map(|it| it.unwrap().path()).collect::<Vec<_>>(),
        [""; 0].map(std::path::PathBuf::from)
    );
    assert!(panes.iter().all(|pane| pane.badge().is_empty()));
}

#[test]
fn a_stopped_watcher_holds_up_no_badge() {
    let claude = in_a_turn();
    signal(claude.watcher(), Signal::SIGSTOP);
    claude.hook("Stop", json!({}));
    claude.status("idle");
    claude.pane.wait_for_badge("done");
}

#[test]
fn a_stop_is_not_lost_while_tmux_stalls_behind_a_users_hook() {
    let server = Server::with_config(&Home::new(), "set-hook -g after-set-option 'run true'");
    let claude = Fake::in_a_turn(&server.pane("%0"));
    claude.pane.wait_for_badge("running");
    signal(server.pid() as u32, Signal::SIGSTOP);
    // The watcher is now kept waiting by tmux.
    claude.status("asking");
    std::thread::sleep(A_WHILE);
    claude.status("busy");
    claude.hook("Stop", json!({}));
    claude.status("idle");
    std::thread::sleep(A_WHILE * 2);
    signal(server.pid() as u32, Signal::SIGCONT);
    claude.pane.wait_for_badge("done");
}

#[test]
fn the_watchers_of_another_version_are_ended_and_a_scripts_badge_is_kept() {
    let server = Server::start(&Home::new());
    server.run(&["set", "-p", "@claude_pane_status", "plan"]);
    let pipe = folder(&server).join(format!("{}-0.bell", server.pid()));
    nix::unistd::mkfifo(&pipe, nix::sys::stat::Mode::S_IRWXU).unwrap();
    let mut earlier =
        server.home().command("sh").args(["-c", "read -r line <>\"$0\""]).arg(&pipe).spawn().unwrap();
    stays(A_WHILE, "the earlier watcher", || earlier.try_wait().unwrap(), None);
    run(&server.pane("%0"), "load");
    wait_for("its end", || earlier.try_wait().unwrap(), Option::is_some);
    wait_for("a record", || run(&server.pane("%0"), "explain"), |text| text.contains("scripts in the pane"));
    assert_eq!(run(&server.pane("%0"), "state"), "plan");
}

#[cfg(target_os = "linux")]
#[test]
fn three_hundred_sessions_share_one_watcher_and_one_inotify_instance() {
    let home = Home::new();
    let server = loaded(&home, "");
    let panes: Vec<_> = (0..30).map(|_| server.new_pane(&["new-window", "-d", "sleep 600"])).collect();
    let claudes: Vec<Fake> = panes.iter().cycle().take(300).map(Fake::in_a_turn).collect();
    let last = claudes.last().unwrap();
    assert_status_is_followed(last);
    assert_eq!(watchers(&home).len(), 1);
    let descriptors = fs::read_dir(format!("/proc/{}/fd", last.watcher())).unwrap();
    let targets = descriptors.flat_map(|fd| fs::read_link(fd.unwrap().path()));
    assert_eq!(targets.filter(|target| target.ends_with("anon_inode:inotify")).count(), 1);
}
