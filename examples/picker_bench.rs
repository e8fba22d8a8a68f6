//! Times the picker from outside, on a pseudo-terminal: its first frame against `cat`, its keys, and its idle CPU.
//!
//! usage: picker_bench CLAUDE_SESSIONS HISTORY [COPIES=1]
//!
//! HISTORY is a folder written by `make_history`. Its transcripts are hard-linked COPIES times into a scratch
//! folder beside it. Times run from the start of the process, or from the key, to the last byte of the frame.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, FromRawFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, ptr, thread};

use anyhow::{Context, Result, ensure};
use claude_status::agent::claude::history::transcripts_in;
use nix::errno::Errno;
use nix::libc;
use nix::poll::{PollFd, PollFlags, poll};
use support::Home;
use sysinfo::{Pid, ProcessesToUpdate, System};

const RUNS: usize = 15;
const IDLE: Duration = Duration::from_secs(20);
/// A frame ends by showing the cursor.
const FRAME_END: &str = "\x1b[?25h";
/// Typing and deleting, down and page down, the other scope and back, each sort, and each filter.
const KEYS: [(&str, &[&str]); 3] = [
    ("search", &["c", "o", "n", "v", " ", "7", "\x7f", "\x7f", "\x7f", "\x15"]),
    ("move", &["\x0e", "\x0e", "\x0e", "\x1b[6~", "\x1b[6~", "\x1b[F", "\x10", "\x1b[H"]),
    ("scope, filter, sort", &["\t", "\t", "\x14", "\x14", "\x14", "\x13", "\x13", "\x13", "\x13", "\x13"]),
];

struct Picker {
    process: Child,
    terminal: File,
}

impl Picker {
    fn start(mut command: Command) -> Result<Self> {
        let (mut near, mut far) = (0, 0);
        let mut size = libc::winsize { ws_row: 50, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: openpty fills both descriptors when it succeeds, and the child makes only system calls.
        let (terminal, far) = unsafe {
            Errno::result(libc::openpty(
                &mut near,
                &mut far,
                ptr::null_mut(),
                ptr::null_mut(),
                &raw mut size,
            ))?;
            command.pre_exec(|| Ok(nix::unistd::setsid().map(drop)?));
            (File::from_raw_fd(near), File::from_raw_fd(far))
        };
        let process = command.stdin(far.try_clone()?).stdout(far).spawn()?;
        Ok(Self { process, terminal })
    }

    /// Nothing if it stays silent for that many milliseconds.
    fn read(&mut self, patience: u16) -> Result<String> {
        let mut buffer = [0; 1 << 14];
        let is_ready = poll(&mut [PollFd::new(self.terminal.as_fd(), PollFlags::POLLIN)], patience)? > 0;
        let count = if is_ready { self.terminal.read(&mut buffer)? } else { 0 };
        Ok(String::from_utf8_lossy(&buffer[..count]).into())
    }

    fn wait_for_frame_with(&mut self, text: &str) -> Result<()> {
        let mut seen = String::new();
        while !seen.split_once(text).is_some_and(|(_, rest)| rest.contains(FRAME_END)) {
            let more = self.read(30_000)?;
            ensure!(!more.is_empty(), "the picker never drew {text:?}");
            seen += &more;
        }
        Ok(())
    }

    fn wait_for_silence(&mut self, millis: u16) -> Result<()> {
        while !self.read(millis)?.is_empty() {}
        Ok(())
    }

    fn time_key(&mut self, key: &str, drawn: &str) -> Result<Duration> {
        let start = Instant::now();
        self.terminal.write_all(key.as_bytes())?;
        self.wait_for_frame_with(drawn)?;
        Ok(start.elapsed())
    }

    /// Milliseconds of CPU so far, and megabytes in memory.
    fn usage(&self) -> Result<(u64, u64)> {
        let (mut system, pid) = (System::new(), Pid::from_u32(self.process.id()));
        system.refresh_processes(ProcessesToUpdate::Some(&[pid]), false);
        let process = system.process(pid).context("the picker has gone")?;
        Ok((process.accumulated_cpu_time(), process.memory() / 1_000_000))
    }
}

impl Drop for Picker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn link(history: &Path, scratch: &Path, copies: usize) -> Result<Vec<PathBuf>> {
    let mut links = Vec::new();
    for project in fs::read_dir(history.join("projects")).context("HISTORY has no projects")?.flatten() {
        let folder = scratch.join("projects").join(project.file_name());
        fs::create_dir_all(&folder)?;
        for transcript in transcripts_in(&project.path()).iter().flat_map(|path| vec![path; copies]) {
            let link = folder.join(format!("{:08x}-0000-4000-8000-000000000000.jsonl", links.len()));
            fs::hard_link(transcript, &link)?;
            links.push(link);
        }
    }
    Ok(links)
}

fn time_cat(files: &[PathBuf]) -> Result<Duration> {
    let start = Instant::now();
    for files in files.chunks(2000) {
        ensure!(Command::new("cat").args(files).stdout(Stdio::null()).status()?.success(), "cat failed");
    }
    Ok(start.elapsed())
}

/// Returns the median, in milliseconds.
fn report(what: &str, mut times: Vec<Duration>) -> Result<f64> {
    times.sort();
    let millis = |percent: usize| times[(times.len() - 1) * percent / 100].as_secs_f64() * 1000.0;
    writeln!(
        io::stdout(),
        "{what:32} {:8.2} {:8.2} {:8.2} {:8.2}",
        millis(0),
        millis(50),
        millis(95),
        millis(100)
    )?;
    Ok(millis(50))
}

fn main() -> Result<()> {
    let usage = "usage: picker_bench CLAUDE_SESSIONS HISTORY [COPIES]";
    let path =
        |index| env::args().nth(index).context(usage).and_then(|path| fs::canonicalize(&path).context(path));
    let (program, history) = (path(1)?, path(2)?);
    let copies = env::args().nth(3).map_or(Ok(1), |copies| copies.parse()).context(usage)?;
    let (home, scratch) = (Home::new(), tempfile::tempdir_in(history.parent().context(usage)?)?);
    let files = link(&history, scratch.path(), copies)?;
    home.set_env("CLAUDE_CONFIG_DIR", scratch.path());
    let start_picker = || {
        let mut command = home.command(&program);
        command.args(["pick", "--all"]);
        Picker::start(command)
    };

    time_cat(&files)?;
    let (mut cat, mut first_frame, mut early_key) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..RUNS {
        cat.push(time_cat(&files)?);
        let start = Instant::now();
        let mut picker = start_picker()?;
        // The columns' titles are drawn only over rows.
        picker.wait_for_frame_with("NAME")?;
        first_frame.push(start.elapsed());
        early_key.push(picker.time_key("§", "§")?);
    }
    let mut out = io::stdout();
    writeln!(out, "{:32}    least   median      95%     most", format!("{} transcripts, ms", files.len()))?;
    let (cat, first_frame) = (report("cat", cat)?, report("first frame", first_frame)?);
    report("key while it still reads", early_key)?;

    let mut picker = start_picker()?;
    picker.wait_for_silence(1000)?;
    let (loading, _) = picker.usage()?;
    for (what, keys) in KEYS {
        let mut times = Vec::new();
        for key in keys.repeat(5) {
            times.push(picker.time_key(key, "")?);
            picker.wait_for_silence(200)?;
        }
        report(&format!("key: {what}"), times)?;
    }
    let (before, _) = picker.usage()?;
    thread::sleep(IDLE);
    let (after, memory) = picker.usage()?;
    writeln!(out, "first frame / cat: {:.3}", first_frame / cat)?;
    writeln!(
        out,
        "CPU: {loading} ms to read everything, {} ms in {IDLE:?} idle. Memory: {memory} MB",
        after - before
    )?;
    Ok(())
}
