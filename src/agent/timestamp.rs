//! The times that agents write in their logs.

// Not jiff, as in `claude-sessions`: its error messages alone would add 80 kB to `claude-status`.
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

/// Such as `2026-03-14T09:26:53.589Z`, in Unix milliseconds.
pub fn parse_millis(text: &str) -> Option<i64> {
    let time = OffsetDateTime::parse(text, &Rfc3339).ok()?;
    Some(time.unix_timestamp() * 1000 + i64::from(time.millisecond()))
}
