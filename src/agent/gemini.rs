//! Gemini CLI. Its hooks miss approvals, which its title shows, and errors and Esc, which its transcript shows.

use std::env;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::feed::{Conversation, Feed};
use super::log_file::LogFile;
use super::progress::{Progress, dialog, failure};
use super::signal::{Signal, number_after, text_at};
use super::source::Source;
use super::wiring::{Wiring, hook_command, hooks_file};
use crate::state::{Activity, Ending};
use crate::system::{self, process::Process};

/// The first character of the title. A tool that is silent for long turns the star into a clock.
const BUSY_MARKS: [&str; 2] = ["✦", "⏲"];
const ASKING_MARK: &str = "✋";
const IDLE_MARK: &str = "◇";

const HOOKS: [&str; 5] = ["SessionStart", "BeforeAgent", "Notification", "AfterTool", "AfterAgent"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gemini {
    progress: Progress,
    transcript: Option<LogFile>,
    /// Nothing tells when a background shell ends, so its process is watched.
    shells: Vec<Process>,
}

/// An extension, which Gemini loads from its folder with no question.
pub fn wiring(program: &Path) -> Wiring {
    let home = env::var_os("GEMINI_CLI_HOME").filter(|home| !home.is_empty());
    let folder = home.map_or_else(system::home, PathBuf::from).join(".gemini/extensions/claude-status");
    let manifest = json!({ "name": "claude-status", "version": "1.0.0" });
    let files = vec![
        (folder.join("hooks/hooks.json"), hooks_file(&HOOKS, &hook_command(program, "gemini"))),
        (folder.join("gemini-extension.json"), format!("{manifest:#}\n")),
    ];
    Wiring { root: folder, files, next: "It asks nothing. Sessions that start from now on have a badge." }
}

impl Gemini {
    fn read_transcript(&mut self, feed: &mut Feed) {
        let mut signals = Vec::new();
        let Some(transcript) = &mut self.transcript else { return };
        transcript.read(&[r#""type":"error""#, r#""type":"info""#], |line| {
            match (text_at(line, "/type"), text_at(line, "/content")) {
                ("error", text) if text.starts_with("[API Error") => signals.push(Signal::new("error")),
                ("info", "Request cancelled.") => signals.push(Signal::new("cancelled")),
                _ => {}
            }
        });
        signals.into_iter().for_each(|signal| self.send(signal, feed));
    }

    fn read_title(&mut self, title: &str, feed: &mut Feed) {
        let activity = match title.split(' ').next().unwrap_or_default() {
            mark if BUSY_MARKS.contains(&mark) => Some(Activity::Busy),
            ASKING_MARK => Some(Activity::Asking),
            IDLE_MARK => Some(Activity::Idle),
            _ => None,
        };
        if activity != self.progress.title() {
            self.send(Signal::of_title(activity), feed);
        }
    }

    fn send_shells(&mut self, feed: &mut Feed) {
        self.send(Signal::new("shells").with("count", self.shells.len()), feed);
    }
}

impl Source for Gemini {
    fn take(&mut self, signal: &Signal, feed: &mut Feed) {
        let progress = &mut self.progress;
        match signal.kind() {
            "SessionStart" if signal.word("source") == "clear" || !progress.in_turn() => progress.start(feed),
            "BeforeAgent" => progress.prompt(feed),
            "Notification" if signal.word("type") == "ToolPermission" && progress.in_turn() => {
                let tool = signal.word("tool");
                progress.set_dialog(Some(dialog(tool, tool == "exit_plan_mode")), feed);
            }
            "AfterTool" if progress.title() != Some(Activity::Asking) => progress.set_dialog(None, feed),
            "AfterAgent" => progress.finish_tentatively(feed),
            "error" => progress.end(failure(""), feed),
            "cancelled" => progress.end(Ending::Interrupted, feed),
            "shells" => progress.set_tasks(signal.count("count"), 0, feed),
            "title" => progress.set_title(signal.activity(), feed),
            _ => {}
        }
    }

    fn read_hook(&mut self, _: &str, payload: &Value, conversation: &mut Conversation, feed: &mut Feed) {
        let event = text_at(payload, "/hook_event_name");
        self.read_transcript(feed);
        conversation.update(Conversation::from_fields(payload, "/session_id"));
        if conversation.transcript.as_ref() != self.transcript.as_ref().map(|file| &file.path) {
            self.transcript = conversation.transcript.clone().map(LogFile::at_end);
        }
        let result = text_at(payload, "/tool_response/returnDisplay");
        if result.starts_with("Command moved to background")
            && let Some(shell) = number_after(result, "PID: ").and_then(Process::find)
        {
            self.shells.push(shell);
            self.send_shells(feed);
        }
        let fields = [("source", "/source"), ("type", "/notification_type"), ("tool", "/details/type")];
        self.send(Signal::new(event).with_fields(payload, &fields), feed);
    }

    fn read_files(&mut self, _: Process, _: &mut Conversation, feed: &mut Feed) {
        self.read_transcript(feed);
        if self.shells.extract_if(.., |shell| !shell.is_alive()).count() > 0 {
            self.send_shells(feed);
        }
        if let Some(title) = feed.title.clone() {
            self.read_title(&title, feed);
        }
    }

    fn reads_title(&self) -> bool {
        true
    }

    fn files(&self) -> Vec<PathBuf> {
        self.transcript.iter().map(|file| file.path.clone()).collect()
    }

    fn processes(&self) -> Vec<u32> {
        self.shells.iter().map(|shell| shell.pid).collect()
    }
}
