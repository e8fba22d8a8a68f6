//! The little that the end of a transcript adds, where the status file cannot tell how a turn ends.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::state::{Aftermath, Millis};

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
    let newest = |is_wanted: &dyn Fn(&str) -> bool| end.lines().rfind(|line| is_wanted(line));
    let is_feedback =
        |line: &str| line.contains(r#""content":"Stop hook feedback"#) && line.contains(r#""isMeta":true"#);
    // Each Stop is followed by its summary, a blocked one too.
    let is_summary = |line: &str| line.contains(r#""subtype":"stop_hook_summary""#);
    let is_cut = |line: &str| {
        (line.contains(r#""text":"[Request interrupted by user"#) && line.contains(r#""type":"user""#))
            || line.contains(r#""content":"UserPromptSubmit operation blocked by hook"#)
            || line.contains(r#""type":"hook_stopped_continuation""#)
    };
    let queue_change = newest(&|line| line.contains(r#""type":"queue-operation""#)).unwrap_or_default();
    Aftermath {
        is_stop_blocked: end
            .lines()
            .rev()
            .filter(|line| is_feedback(line) || is_summary(line))
            .take(2)
            .any(is_feedback),
        is_more_queued: queue_change.contains(r#""operation":"enqueue""#),
        queue_emptied: timestamp(queue_change).filter(|_| queue_change.contains(r#""operation":"popAll""#)),
        cut_short: newest(&is_cut).and_then(timestamp),
    }
}

/// Such as `2027-01-02T03:04:05.678Z`. A date library would not fit in the binary.
fn timestamp(line: &str) -> Option<Millis> {
    let text = line.rsplit_once(r#""timestamp":""#)?.1.split_once('Z')?.0;
    let numbers: Option<Vec<u64>> = text.split(['-', 'T', ':', '.']).map(|part| part.parse().ok()).collect();
    let [year @ 1970..10_000, month @ 1..13, day, hour, minute, second, milli] = numbers?[..] else {
        return None;
    };
    // Years that begin in March have their leap day last.
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469;
    Some((((days * 24 + hour) * 60 + minute) * 60 + second) * 1_000 + milli)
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

    #[test]
    fn an_interrupt_is_dated() {
        for (time, millis) in
            [("2027-01-02T07:00:00.123Z", 1_798_873_200_123), ("2028-03-01T00:00:00.000Z", 1_835_481_600_000)]
        {
            let line = format!(
                r#"{{"type":"user","content":[{{"text":"[Request interrupted by user]"}}],"timestamp":"{time}"}}"#
            );
            assert_eq!(parse(&line).cut_short, Some(millis));
        }
    }
}
