//! The `claude -p` of one round.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;

use anyhow::{Context, Result};

use super::checklist::Checklist;
use super::options::Options;
use super::signals::TICK;
use crate::sessions::core::terminate::{self, GRACE};
use crate::system::process::Process;

/// Dropping it ends Claude.
pub struct Claude {
    child: Child,
    pub process: Option<Process>,
    lines: Receiver<String>,
    stderr: File,
}

pub fn prompt(file: &Path, checklist: &Checklist, options: &Options) -> String {
    let file = file.display();
    let mut steps = vec![match checklist.next() {
        Some(_) => format!(
            "Do the first unticked task in {file}, and only that one; where it has subtasks, do the first \
             of those. Check your work, then tick its box in that file: `[x]`. Never tick or remove a task \
             that is not done."
        ),
        None => format!("Take the next step towards the goal in {file}, and check your work."),
    }];
    steps.push("Add a short note to that file if the next round needs to know something. Then stop.".into());
    steps.extend(options.promise().map(|promise| {
        format!(
            "If all the work is finished and verified, end your last message with <promise>{promise}</promise>. \
             That stops the loop, so never write it otherwise, not even to say that it does not apply."
        )
    }));
    // The first line is the conversation's title in the lists.
    let task = checklist.next().map_or("the next step", |item| &item.text);
    format!(
        "Ralph: {task}\n\nYou are one round of an unattended loop. No one can answer questions, and each round starts with \
         no memory but the files.\n\n{}\n\nThe file now reads:\n\n{}",
        steps.join("\n\n"),
        checklist.text
    )
}

impl Claude {
    pub fn start(prompt: &str, options: &Options, more: &[String]) -> Result<Claude> {
        let mut command = Command::new("claude");
        command.args(["-p", "--output-format", "stream-json", "--verbose"]);
        command.args(["--permission-mode", options.permission_mode()]);
        if let Some(model) = &options.model {
            command.args(["--model", model]);
        }
        if let Some(budget) = options.max_budget {
            command.args(["--max-budget-usd", &budget.0.to_string()]);
        }
        #[cfg(target_os = "linux")]
        // SAFETY: prctl is async-signal-safe. It keeps Claude from spending on after the loop is killed.
        unsafe {
            use nix::sys::{prctl::set_pdeathsig, signal::Signal::SIGTERM};
            std::os::unix::process::CommandExt::pre_exec(&mut command, || Ok(set_pdeathsig(SIGTERM)?));
        }

        // Files, unlike pipes, never fill up.
        let (stdin, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all_at(prompt.as_bytes(), 0)?;
        command.args(more).stdin(stdin).stdout(Stdio::piped()).stderr(stderr.try_clone()?);
        let mut child = command.spawn().context("cannot run claude")?;
        let stdout = BufReader::new(child.stdout.take().expect("it is piped"));
        let (sender, lines) = mpsc::sync_channel(64);
        thread::spawn(move || {
            let mut lines = stdout.split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        Ok(Claude { process: Process::find(child.id()), child, lines, stderr })
    }

    /// What it has printed, after a tick at most. `None` once it has ended and all is read.
    pub fn read(&mut self) -> Option<Vec<String>> {
        // Something that it started may keep the pipe open.
        let had_ended = self.has_ended();
        match self.lines.recv_timeout(TICK) {
            Ok(line) => Some([line].into_iter().chain(self.lines.try_iter().take(64)).collect()),
            Err(_) if had_ended => None,
            Err(RecvTimeoutError::Timeout) => Some(Vec::new()),
            Err(RecvTimeoutError::Disconnected) => {
                thread::sleep(TICK / 20);
                Some(Vec::new())
            }
        }
    }

    pub fn stop(&self) {
        self.process.inspect(|process| drop(terminate::within(*process, GRACE)));
    }

    /// Why it ended with no result.
    pub fn complaint(&mut self) -> Result<String> {
        let status = self.child.wait()?;
        self.stderr.rewind()?;
        let said = io::read_to_string(&self.stderr).unwrap_or_default();
        let last = said.lines().rfind(|line| !line.trim().is_empty());
        Ok(last.map_or_else(|| format!("claude gave no result ({status})"), String::from))
    }

    fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }
}

impl Drop for Claude {
    fn drop(&mut self) {
        if !self.has_ended() {
            self.stop();
            let _ = self.child.wait();
        }
    }
}
