//! The ways that compile the crate. They share one build folder, and run one after the other.

use std::env;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;

use support::{Server, stdout_of, wait_within};

use crate::project::Project;
use crate::tpm;
use crate::user::{User, VERSION, assert_says};

static BUILD_FOLDER: Mutex<()> = Mutex::new(());

/// Gives the user this toolchain and the crates that are already downloaded, and makes a release build a quick one.
fn user_with_rust() -> User {
    let user = User::new().with_spaces_in_paths();
    let (home, shared) = (&user.home, Path::new(env!("CARGO_TARGET_TMPDIR")).join("install"));
    let real =
        env::var_os("CARGO_HOME").map_or_else(|| env::home_dir().unwrap().join(".cargo"), PathBuf::from);
    // At the same path each time, or cargo would compile the dependencies again.
    let cargo_home = home.folder(shared.join("cargo"));
    let _ = fs::remove_dir_all(cargo_home.join("git"));
    for name in ["registry", "config.toml"] {
        let _ = symlink(real.join(name), cargo_home.join(name));
    }
    for name in ["cargo", "rustc"] {
        home.link_program(name, &Path::new(env!("CARGO")).with_file_name(name));
    }
    let host = stdout_of(home.command("rustc").args(["--print", "host-tuple"]));
    home.set_env("CARGO_HOME", cargo_home);
    home.set_env("CARGO_TARGET_DIR", shared.join("target"));
    for (name, value) in [
        ("CARGO_BUILD_TARGET", host.as_str()),
        ("CARGO_ENCODED_RUSTFLAGS", ""),
        ("CARGO_NET_OFFLINE", "true"),
        ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"),
        ("CARGO_PROFILE_RELEASE_LTO", "off"),
        ("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "16"),
    ] {
        home.set_env(name, value);
    }
    user
}

fn cargo_install(user: &User) -> Command {
    let mut command = user.home.command("cargo");
    command.args(["install", "--locked", "--no-default-features", "--root"]).arg(user.home.path("my tools"));
    command
}

/// With the source gone, and the binary in a folder that is not on PATH.
fn works_by_itself(user: &User) {
    let binary = user.home.path("my tools/bin/claude-status");
    stdout_of(user.home.command(binary).arg("setup"));
    let server = Server::with_config(&user.home, "run-shell 'claude-status load'");
    user.sees_badges(&server, &server.attach());
}

#[test]
fn from_a_git_url() {
    let turn = BUILD_FOLDER.lock();
    let (user, project) = (user_with_rust(), Project::new());
    let url = format!("file://{}", project.source.display()).replace(' ', "%20");
    // Offline, cargo will not even clone a local repository. This clones it, and stops short of the registry.
    cargo_install(&user)
        .env_remove("CARGO_NET_OFFLINE")
        .args(["--git", &url, "no-such-package"])
        .output()
        .unwrap();
    stdout_of(cargo_install(&user).args(["--git", &url]));
    drop((project, turn));
    works_by_itself(&user);
}

#[test]
fn from_the_package() {
    let turn = BUILD_FOLDER.lock();
    let (user, project) = (user_with_rust(), Project::new());
    let (out, name) = (user.home.path("package"), format!("claude-status-{VERSION}"));
    let package = [
        "package",
        "--locked",
        "--no-verify",
        "--package",
        "claude-status",
        "--target-dir",
        user.home.root().to_str().unwrap(),
    ];
    stdout_of(user.home.command("cargo").current_dir(&project.source).args(package));
    stdout_of(user.home.command("tar").current_dir(&out).args(["-xzmf", &format!("{name}.crate")]));
    stdout_of(cargo_install(&user).arg("--path").arg(out.join(name)));
    fs::remove_dir_all(out).unwrap();
    drop((project, turn));
    works_by_itself(&user);
}

#[test]
fn through_tpm_with_no_release() {
    let turn = BUILD_FOLDER.lock();
    let (user, project) = (user_with_rust(), Project::new());
    let url = user.home.path("claude-status");
    project.clone_to(&url);
    let Some((server, client)) = tpm::install(&user, &format!("file://{}", url.display())) else { return };
    let log = || fs::read_to_string(user.data("install.log")).unwrap_or_default();
    let has_ended = |log: &String| log.contains("Put claude-status") || log.contains("Neither worked");
    let log = wait_within(Duration::from_secs(600), "the build", log, has_ended);
    drop(turn);
    assert_says(&log, "For claude-sessions too");
    assert!(!log.contains("ratatui"), "{log}");
    tpm::wait_until_ready(&client);
    user.sees_badges(&server, &client);
}
