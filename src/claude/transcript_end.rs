//! The little that the end of a transcript adds after a `Stop`, when the status file cannot tell.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::state::Aftermath;

/// What matters was written since the last tool call.
const LENGTH: u64 = 256 << 10;

pub fn read(path: &Path) -> io::Result<Aftermath> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LENGTH)))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(parse(&String::from_utf8_lossy(&bytes)))
}

/// Quotes inside JSON strings are escaped, so no message can pass for one of these keys.
fn parse(end: &str) -> Aftermath {
    let newest_first = || end.lines().rev();
    let is_feedback =
        |line: &&str| line.contains(r#""content":"Stop hook feedback"#) && line.contains(r#""isMeta":true"#);
    // Each Stop is followed by its summary, a blocked one too.
    let is_summary = |line: &&str| line.contains(r#""subtype":"stop_hook_summary""#);
    let last_queue_change = newest_first().find(|line| line.contains(r#""type":"queue-operation""#));
    Aftermath {
        is_stop_blocked: newest_first()
            .filter(|line| is_feedback(line) || is_summary(line))
            .take(2)
            .any(|line| is_feedback(&line)),
        is_more_queued: last_queue_change.is_some_and(|line| line.contains(r#""operation":"enqueue""#)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FEEDBACK: &str = r#"{"type":"user","message":{"content":"Stop hook feedback:\nno"},"isMeta":true}"#;
    const SUMMARY: &str = r#"{"type":"system","subtype":"stop_hook_summary"}"#;
    const ENQUEUE: &str = r#"{"type":"queue-operation","operation":"enqueue"}"#;
    const DEQUEUE: &str = r#"{"type":"queue-operation","operation":"dequeue"}"#;

    #[test]
    fn only_the_last_stop_and_the_last_queue_change_count() {
        let signs = |lines: &[&str]| {
            let aftermath = parse(&lines.join("\n"));
            (aftermath.is_stop_blocked, aftermath.is_more_queued)
        };
        assert_eq!(signs(&[SUMMARY, FEEDBACK]), (true, false));
        assert_eq!(signs(&[FEEDBACK, SUMMARY, DEQUEUE, ENQUEUE]), (true, true));
        assert_eq!(signs(&[ENQUEUE, FEEDBACK, SUMMARY, SUMMARY, DEQUEUE]), (false, false));
        assert_eq!(signs(&[&serde_json::to_string(&[FEEDBACK, ENQUEUE]).unwrap()]), (false, false));
    }
}
