//! The project as users get it: a git repository of this checkout, and its releases, served on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;

use support::{Home, claude_status, repo, stdout_of};

use crate::user::VERSION;

/// As long as [`VERSION`], so that it can be written over it in a binary.
pub fn next_version() -> String {
    VERSION.replace(|character: char| character.is_ascii_digit(), "9")
}

pub struct Project {
    home: Home,
    pub source: PathBuf,
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Project {
    /// The files live in a home of the project's own.
    pub fn new() -> Self {
        let home = Home::new();
        let source = home.folder("site/some one/claude-status");
        let listed = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
        let names = stdout_of(std::process::Command::new("git").arg("-C").arg(repo()).args(listed));
        let names = names.split_terminator('\0').filter(|name| repo().join(name).exists());
        let list = home.write("names", names.collect::<Vec<_>>().join("\n"));
        let copy = r#"tar -cf - -C "$1" -T "$2" | tar -xf - -C "$3""#;
        stdout_of(home.command("sh").args(["-c", copy, "sh"]).args([repo(), &list, &source]));
        std::os::unix::fs::symlink(source.join(".git"), home.folder("site/owner").join("claude-status.git"))
            .unwrap();

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/owner/claude-status.git", listener.local_addr().unwrap());
        let project = Self { home, source, url, requests: Arc::default() };
        let (site, requests) = (project.home.path("site"), project.requests.clone());
        thread::spawn(move || serve(&listener, &site, &requests));
        project.git(&["init", "-q"]);
        project.commit();
        project
    }

    pub fn clone_to(&self, folder: &Path) -> PathBuf {
        stdout_of(self.home.command("git").args(["clone", "-q"]).args([&self.source, folder]));
        stdout_of(
            self.home.command("git").arg("-C").arg(folder).args(["remote", "set-url", "origin", &self.url]),
        );
        folder.to_owned()
    }

    /// Publishes the built binary as this version, as the release workflow does. Returns the archive.
    pub fn release(&self, version: &str) -> PathBuf {
        if version != VERSION {
            for name in
                ["Cargo.toml", ".claude-plugin/plugin.json", "plugin/sessions/.claude-plugin/plugin.json"]
            {
                let text = fs::read_to_string(self.source.join(name)).unwrap();
                fs::write(self.source.join(name), text.replacen(VERSION, version, 1)).unwrap();
            }
            self.commit();
        }
        let binaries = self.home.folder("bin");
        binary_of_version(&self.home, version, &binaries.join("claude-status"));
        // The real one is large, and only its arrival is in question.
        self.home.script("claude-sessions", &format!("#!/bin/sh\necho claude-sessions {version}\n"));
        let system = if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-musl" };
        let target = format!("{}-{system}", std::env::consts::ARCH);
        let out = self.home.path(format!("site/owner/claude-status/releases/download/v{version}"));
        stdout_of(
            self.home.command(self.source.join("scripts/package")).arg(binaries).arg(&target).arg(&out),
        );
        out.join(format!("claude-status-{version}-{target}.tar.gz"))
    }

    pub fn downloads(&self) -> usize {
        self.requests.lock().unwrap().iter().filter(|path| path.ends_with(".tar.gz")).count()
    }

    /// No download ends until the result is dropped.
    pub fn stall_downloads(&self) -> fs::File {
        let gate = fs::File::create(self.home.path("site/gate")).unwrap();
        gate.lock().unwrap();
        gate
    }

    fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["-c", "user.name=Test", "-c", "user.email=", "commit", "-qm", "Release"]);
        self.git(&["repack", "-adq"]);
        self.git(&["update-server-info"]);
    }

    fn git(&self, args: &[&str]) {
        stdout_of(self.home.command("git").current_dir(&self.source).args(args));
    }
}

/// A copy of the built binary that takes itself for another version.
pub fn binary_of_version(home: &Home, version: &str, path: &Path) {
    let ours = regex::bytes::Regex::new(&regex::escape(VERSION)).unwrap();
    let bytes = fs::read(claude_status()).unwrap();
    let draft = home.write("tmp/binary", ours.replace_all(&bytes, version.as_bytes()));
    home.folder(path.parent().unwrap());
    stdout_of(home.command("install").arg(draft).arg(path));
    if cfg!(target_os = "macos") {
        stdout_of(home.command("codesign").args(["--force", "--sign", "-"]).arg(path));
    }
}

fn serve(listener: &TcpListener, site: &Path, requests: &Mutex<Vec<String>>) {
    for mut stream in listener.incoming().flatten() {
        let head: Vec<String> = BufReader::new(&stream)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let Some(path) = head.first().and_then(|line| line.split([' ', '?']).nth(1)) else { continue };
        requests.lock().unwrap().push(path.to_owned());
        let (file, gate) = (site.join(&path[1..]), site.join("gate"));
        let is_download = path.ends_with(".tar.gz");
        thread::spawn(move || {
            if is_download {
                let _ = fs::File::open(gate).and_then(|gate| gate.lock_shared());
            }
            let (status, body) =
                fs::read(file).map_or(("404 Not Found", Vec::new()), |body| ("200 OK", body));
            let head = format!("HTTP/1.0 {status}\r\nContent-Length: {}\r\n\r\n", body.len());
            let _ = stream.write_all(&[head.as_bytes(), &body].concat());
        });
    }
}
