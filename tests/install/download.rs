//! `scripts/download`.

use std::fs;

use support::{Home, stdout_of};

use crate::project::{Project, next_version};
use crate::user::{VERSION, assert_says, outcome};

#[test]
fn the_release_comes_from_the_checkouts_own_remote() {
    let home = Home::new();
    let checkout = Project::new().clone_to(&home.path("checkout"));
    // Nothing is asked of these hosts.
    home.script("curl", "#!/bin/sh\nexit 1\n");
    let download = || outcome(home.command(checkout.join("scripts/download")).arg("out")).1;
    for remote in [
        "https://git.example/owner/repo",
        "https://git.example/owner/repo.git/",
        "https://git::@git.example/owner/repo",
        "https://name:secret@git.example/owner/repo.git",
        "ssh://git@git.example:2222/owner/repo.git",
        "ssh://git.example/owner/repo",
        "git://git.example/owner/repo",
        "git@git.example:owner/repo.git",
        "git.example:/owner/repo",
    ] {
        stdout_of(home.command("git").current_dir(&checkout).args(["remote", "set-url", "origin", remote]));
        let expected = format!(
            "cannot fetch https://git.example/owner/repo/releases/download/v{VERSION}/claude-status-{VERSION}-"
        );
        assert_says(&download(), &expected);
    }
    stdout_of(home.command("git").current_dir(&checkout).args(["remote", "set-url", "origin", "/srv/a:b"]));
    assert_says(&download(), "remote is a folder");
    fs::rename(checkout.join(".git"), home.path(".git")).unwrap();
    assert_says(&download(), "not a git checkout");
}

#[test]
fn a_release_that_is_not_right_replaces_nothing() {
    let (home, project) = (Home::new(), Project::new());
    let checkout = project.clone_to(&home.path("checkout"));
    let old = home.write("out/claude-status", "the old one");
    let refuses = |reason: &str| {
        let (code, said) = outcome(home.command(checkout.join("scripts/download")).arg("out"));
        assert_eq!(code, 1);
        assert_says(&said, reason);
        assert_eq!(fs::read_to_string(&old).unwrap(), "the old one");
        assert_eq!(fs::read_dir(home.path("out")).unwrap().count(), 1);
    };
    let (ours, other) = (project.release(VERSION), project.release(&next_version()));
    let checksum = |archive: &std::path::Path| archive.with_extension("gz.sha256");

    fs::copy(&other, &ours).unwrap();
    refuses("does not match its checksum");
    fs::copy(checksum(&other), checksum(&ours)).unwrap();
    refuses(&format!("is not version {VERSION}"));
    fs::remove_file(checksum(&ours)).unwrap();
    refuses("cannot fetch");
}
