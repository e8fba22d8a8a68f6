use std::fs;

use claude_status::agent::claude::hook::{Meaning, Payload};
use claude_status::agent::claude::status_file::StatusFile;
use claude_status::state::{Badge, Millis, Session, Status};
use serde_json::Value;

#[derive(Clone, Debug)]
pub enum Line {
    Hook(Meaning),
    Status(Option<Status>),
    Killed,
    User,
    Expect { states: String, name: String },
}

#[derive(Clone, Debug)]
pub struct Trace {
    pub name: String,
    pub lines: Vec<(Millis, Line)>,
}

/// With only the hooks for which `is_wired` holds.
pub fn all(is_wired: impl Fn(&Value) -> bool) -> Vec<Trace> {
    let folder = fs::read_dir(support::repo().join("tests/traces")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().unwrap() == "trace");
    paths.sort();
    let read = |path: &std::path::PathBuf| {
        let (mut start, mut lines) = (0, Vec::new());
        for line in fs::read_to_string(path).unwrap().lines() {
            let [at, kind, rest] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
            let line = match kind {
                "start" => {
                    start = rest.parse().unwrap();
                    continue;
                }
                "hook" if !is_wired(&serde_json::from_str(rest).unwrap()) => continue,
                "hook" => Line::Hook(Payload::parse(rest.as_bytes()).unwrap().meaning),
                "status" => Line::Status(StatusFile::parse(rest.as_bytes()).and_then(|file| file.status())),
                "killed" => Line::Killed,
                "user" => Line::User,
                _ => rest
                    .split_once(' ')
                    .map(|(states, name)| Line::Expect { states: states.into(), name: name.into() })
                    .unwrap(),
            };
            lines.push((start + at.parse::<Millis>().unwrap(), line));
        }
        Trace { name: path.file_stem().unwrap().to_str().unwrap().into(), lines }
    };
    paths.iter().map(read).collect()
}

/// With the hooks that the plugin registers.
pub fn as_registered() -> Vec<Trace> {
    let read =
        |file| serde_json::from_slice::<Value>(&fs::read(support::repo().join(file)).unwrap()).unwrap();
    let files = ["hooks.json", "plugin/hooks-interrupt.json"].map(read);
    all(|payload| {
        let subject = payload["tool_name"].as_str().or(payload["notification_type"].as_str());
        files.iter().map(|file| &file["hooks"][payload["hook_event_name"].as_str().unwrap()][0]).any(
            |entry| {
                let matcher = entry["matcher"].as_str();
                !entry.is_null()
                    && matcher.is_none_or(|matcher| matcher.split('|').any(|it| Some(it) == subject))
            },
        )
    })
}

impl Trace {
    pub fn without_status(mut self) -> Self {
        self.lines.retain(|(_, line)| !matches!(line, Line::Status(_)));
        self
    }

    /// Every change of the badge. As for the watcher, time passes only to the reducer's own deadlines.
    pub fn badges(&self) -> Vec<(Millis, Option<Badge>)> {
        let (mut session, mut status, mut now) = (Session::default(), None, 0);
        let mut badges = vec![(0, None)];
        let mut note = |session: &Session, now| {
            if badges.last().unwrap().1 != session.badge(now) {
                badges.push((now, session.badge(now)));
            }
        };
        let end = (self.lines.last().map_or(0, |line| line.0) + 10_000, Line::User);
        for (at, line) in self.lines.iter().chain([&end]) {
            while let Some(due) = session.deadline(now).filter(|due| due <= at) {
                now = due;
                session.observe(status, now);
                note(&session, now);
            }
            now = *at;
            match line {
                Line::Hook(Meaning::Event(event)) => session.apply(event.clone(), now),
                Line::Hook(Meaning::Exit) | Line::Killed => (session, status) = (Session::default(), None),
                Line::Status(new) => {
                    status = *new;
                    session.observe(status, now);
                }
                _ => {}
            }
            note(&session, now);
        }
        badges
    }

    /// The checkpoints at which the badge is not right within half a second, and for a while after.
    pub fn misses(&self) -> Vec<String> {
        let badges = self.badges();
        let at = |moment| {
            badges.iter().rfind(|(since, _)| *since <= moment).unwrap().1.map_or("none", Badge::name)
        };
        let miss = |(moment, line): &(Millis, Line)| match line {
            Line::Expect { states, name } => {
                let is_right =
                    (500..950).step_by(10).all(|after| states.split('|').any(|it| it == at(moment + after)));
                (!is_right).then(|| format!("{}: {name}", self.name))
            }
            _ => None,
        };
        self.lines.iter().filter_map(miss).collect()
    }
}
