//! A new binary under a live session.

use std::fs;

use support::{stdout_of, wait_for};

use crate::project::{binary_of_version, next_version};
use crate::user::{User, watchers};

#[test]
fn a_new_version_replaces_the_watcher_and_keeps_the_badge() {
    let user = User::new();
    user.status(&["setup", "--tmux"]);
    let server = user.start_tmux();
    let client = server.attach();
    let work = user.start_work(&server, &client);
    let old = watchers(&work);
    assert_eq!(old.len(), 1);

    let binary = user.home.path("new one/claude-status");
    binary_of_version(&user.home, &next_version(), &binary);
    stdout_of(work.command(&binary).args(["setup", "--tmux"]));
    wait_for("one new watcher", || watchers(&work), |now| now.len() == 1 && now[0].contains("new one"));
    client.wait_for_status("work 🔄");

    user.claude.release("reply");
    client.wait_for_status("work ✅");
    let server = claude_status::tmux::Server::at(server.socket());
    let record = claude_status::badge::Pane::find(&server, work.id()).unwrap().record_files().pop().unwrap();
    let bytes = fs::read(&record).unwrap();
    assert_eq!(postcard::from_bytes::<&str>(&bytes).unwrap(), next_version());

    // No hook reports this, so it takes the new watcher.
    let claude =
        postcard::from_bytes::<claude_status::badge::Record>(&bytes).unwrap().owner.process.pid.to_string();
    stdout_of(work.command("kill").args(["-KILL", &claude]));
    work.wait_for_badge("");
}
