//! Reads the traces in tests/traces, and replays them through Claude Code's adapter and the reducer.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use claude_status::agent::claude::Adapter;
use claude_status::agent::claude::history::Line as TranscriptLine;
use claude_status::agent::claude::hook::Payload;
use claude_status::agent::{Conversation, Feed, Meaning};
use claude_status::state::{Badge, Clock, Dialog, Event, Moment, Session, Verdict};

#[derive(Clone, Debug)]
pub struct Line {
    pub at: i64,
    pub kind: String,
    pub rest: String,
}

/// What one process did. A scenario that starts Claude Code twice has two.
#[derive(Clone, Debug)]
pub struct Trace {
    pub name: String,
    pub lines: Vec<Line>,
}

/// `CLAUDE_STATUS_TEST_TRACES` names another folder, such as one with a trace from a bug report.
pub fn all() -> Vec<Trace> {
    let folder = std::env::var_os("CLAUDE_STATUS_TEST_TRACES")
        .map_or(support::repo().join("tests/traces"), PathBuf::from);
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "trace"));
    paths.sort();
    let mut traces = Vec::new();
    for path in paths {
        for line in fs::read_to_string(&path).unwrap().lines() {
            let [at, kind, rest] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
            if kind == "start" {
                traces.push(Trace {
                    name: path.file_stem().unwrap().to_str().unwrap().into(),
                    lines: Vec::new(),
                });
            }
            traces.last_mut().unwrap().lines.push(Line {
                at: at.parse().unwrap(),
                kind: kind.into(),
                rest: rest.into(),
            });
        }
    }
    traces
}

impl Line {
    pub fn is_hook(&self, event: &str) -> bool {
        self.kind == "hook" && self.rest.replace(' ', "").contains(&format!(r#""hook_event_name":"{event}""#))
    }
}

impl Trace {
    pub fn without(mut self, is_dropped: impl Fn(&Line) -> bool) -> Self {
        self.lines.retain(|line| !is_dropped(line));
        self
    }

    /// Every change of the verdict. As for the watcher, time passes only to the reducer's own deadlines.
    pub fn verdicts(&self) -> Vec<(i64, Verdict)> {
        let (mut session, mut adapter, mut conversation) =
            (Session::default(), Adapter::default(), Conversation::default());
        let (mut clock, mut verdicts) = (Clock::default(), vec![(i64::MIN, Verdict::default())]);
        let mut has_left = false;
        let end =
            Line { at: self.lines.last().unwrap().at + 10_000, kind: "end".into(), rest: String::new() };
        let lines: Vec<&Line> = self.lines.iter().chain([&end]).collect();
        // The lines of one moment were read together.
        for together in lines.chunk_by(|one, other| one.at == other.at) {
            let now = Moment(together[0].at);
            while let Some(due) = verdicts.last().unwrap().1.deadline.filter(|due| *due < now) {
                verdicts.push((due.0, session.step([], due)));
            }
            let mut feed = Feed::new(now, clock, false);
            for Line { kind, rest, .. } in together {
                match (kind.as_str(), rest.split_once(' ')) {
                    ("start", Some((booted, born))) => {
                        clock = Clock { booted: booted.parse().unwrap() };
                        feed.clock = clock;
                        feed.event_at(Moment(born.parse().unwrap()), Event::Started);
                    }
                    ("hook", _) => {
                        let payload = Payload::parse(rest.as_bytes(), clock).unwrap();
                        has_left = payload.meaning == Meaning::Exit;
                        adapter.take_hook(payload, &mut conversation, &mut feed);
                    }
                    ("status", _) => adapter.take_status(Some(rest.as_bytes()), &mut conversation, &mut feed),
                    ("line", _) => {
                        TranscriptLine::visit(rest.as_bytes(), 0, |line| adapter.take_line(line, &mut feed))
                    }
                    ("subagent", Some((subagent, before_now))) => {
                        let at = Moment(now.0 - before_now.parse::<i64>().unwrap());
                        adapter.take_subagent_result(subagent, at, &mut feed);
                    }
                    ("durable", _) => {
                        adapter.take_durable_crons(serde_json::from_str(rest).unwrap(), &mut feed)
                    }
                    ("held", _) => feed.event(Event::Asked(Dialog::default())),
                    ("suspended", _) => feed.event(Event::Suspended(rest == "true")),
                    ("action", _) => feed.action(serde_json::from_str(rest).unwrap()),
                    ("badge" | "user" | "expect" | "end", _) => {}
                    _ => panic!("{}: {kind} {rest}", self.name),
                }
            }
            let verdict = session.step(feed.inputs, now);
            verdicts.push((now.0, if has_left { Verdict::default() } else { verdict }));
        }
        verdicts
    }

    pub fn badges(&self) -> Vec<(i64, Option<Badge>)> {
        let mut badges: Vec<_> = self.verdicts().iter().map(|(at, verdict)| (*at, verdict.badge())).collect();
        badges.dedup_by_key(|(_, badge)| *badge);
        badges
    }

    /// The checkpoints at which the badge was not right. Each is dated when the badge had been right for a while.
    pub fn misses(&self) -> Vec<String> {
        const STEADY: Duration = Duration::from_millis(100);
        let badges = self.badges();
        let at = |moment: i64| {
            badges.iter().rfind(|(since, _)| *since <= moment).unwrap().1.map_or("none", Badge::name)
        };
        let miss = |line: &Line| {
            let (states, name) = line.rest.split_once(' ')?;
            let mut moments = (line.at - STEADY.as_millis() as i64..line.at).step_by(10);
            let wrong = moments.find(|moment| !states.split('|').any(|state| state == at(*moment)))?;
            Some(format!("{}: {name}: {}", self.name, at(wrong)))
        };
        self.lines.iter().filter(|line| line.kind == "expect").filter_map(miss).collect()
    }
}
