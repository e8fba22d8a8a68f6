//! What travels through a terminal: an OSC 7 path, whose query holds a state.

use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::agent;
use crate::state::Badge;
use crate::tmux::titles::REPORT_MARK;

/// A tmux that is attached inside itself would otherwise pass its own report round for ever.
pub const MOST_HOPS: u32 = 4;
const LONGEST_HOST: usize = 32;
const LONGEST_FOLDER: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub state: Option<Badge>,
    /// What is left to show once a `done` has been seen.
    pub behind: Option<Badge>,
    /// When the state began, by the sender's clock. It tells one event from another.
    pub since: u64,
    /// Identifies the latest answer, if the sender does not know it to be seen.
    pub answer: Option<u64>,
    pub agent: Option<String>,
    pub host: String,
    /// How many tmux servers it has passed through.
    pub hops: u32,
    /// One of those servers has sent the notification for it.
    pub was_notified: bool,
}

impl Report {
    /// Any program can print a path, so this keeps only known names, numbers and a short label.
    /// `None` if the path says that no session is left, or is no report.
    pub fn parse(path: &str) -> Option<Self> {
        let mut parts = path.rsplit_once(REPORT_MARK)?.1.split('&');
        let state = match parts.next()? {
            "idle" => None,
            name => Some(name.parse().ok()?),
        };
        let mut report = Self { state, ..Self::default() };
        for (key, value) in parts.filter_map(|part| part.split_once('=')) {
            match key {
                "behind" => report.behind = value.parse().ok().filter(|badge| *badge > Badge::Done),
                "since" => report.since = value.parse().unwrap_or(0),
                "answer" => report.answer = value.parse().ok(),
                "agent" => report.agent = agent::display_name_of(value).map(|_| value.to_owned()),
                "host" => report.host = host_label(value),
                "hops" => report.hops = value.parse().unwrap_or(0).min(MOST_HOPS),
                "told" => report.was_notified = value == "1",
                _ => {}
            }
        }
        Some(report)
    }

    /// The bytes to write, or with no report those that take the last one back.
    ///
    /// A terminal may take the path for the working directory, so it names a real folder. tmux fires no hook for a
    /// path, but does when the title is pushed and popped, which leaves the title as it was.
    pub fn sequence(report: Option<&Self>, folder: &Path) -> String {
        let query = report.map_or("gone".into(), Self::query);
        let url = format!("file://{}{}?{REPORT_MARK}{query}", this_host(), percent_encoded(folder));
        format!("\x1b]7;{url}\x07\x1b[22;0t\x1b[23;0t")
    }

    fn query(&self) -> String {
        let fields = [
            ("behind", self.behind.map(|badge| badge.name().to_owned())),
            ("since", Some(self.since.to_string())),
            ("answer", self.answer.map(|answer| answer.to_string())),
            ("agent", self.agent.clone()),
            ("host", Some(self.host.clone())),
            ("hops", Some(self.hops.to_string())),
            ("told", Some(u8::from(self.was_notified).to_string())),
        ];
        let mut query = Badge::name_or_idle(self.state).to_owned();
        for (key, value) in fields {
            query.extend(value.map(|value| format!("&{key}={value}")));
        }
        query
    }
}

pub fn this_host() -> String {
    host_label(&nix::unistd::gethostname().unwrap_or_default().to_string_lossy())
}

/// A name up to its first character that is not a letter, a digit, `-` or `_`.
fn host_label(name: &str) -> String {
    let is_plain = |character: &char| character.is_ascii_alphanumeric() || "-_".contains(*character);
    name.chars().take_while(is_plain).take(LONGEST_HOST).collect()
}

fn percent_encoded(folder: &Path) -> String {
    let fitting = folder.ancestors().find(|it| it.is_absolute() && it.as_os_str().len() <= LONGEST_FOLDER);
    let mut text = String::new();
    for &byte in fitting.unwrap_or(Path::new("/")).as_os_str().as_bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._".contains(&byte) {
            text.push(byte.into());
        } else {
            let _ = write!(text, "%{byte:02X}");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_is_read_as_it_was_written() {
        let report = Report {
            state: Some(Badge::Done),
            behind: Some(Badge::Shells),
            since: 17,
            answer: Some(4),
            agent: Some("claude".into()),
            host: "build-1".into(),
            hops: 1,
            was_notified: true,
        };
        let path = |report| Report::sequence(report, Path::new("/a\x07b?claude-status=error"));
        assert_eq!(Report::parse(path(Some(&report)).split('\x07').next().unwrap()), Some(report.clone()));
        assert_eq!(Report::parse(path(None).split('\x07').next().unwrap()), None);
    }
}
