//! `dismiss`, `snooze` and `unread`: what the user can do about a badge without going to its pane.

use std::time::Duration;

use anyhow::{Result, bail};

use super::target::Target;
use crate::badge::{self, Pane, Registry};
use crate::state::{Action, Badge};
use crate::system;
use crate::tmux::Server;

/// With no duration, the badge is dismissed.
pub fn hide(server: &Server, target: &Target, duration: Option<Duration>) -> Result<Option<&'static str>> {
    let target = target.target.as_deref();
    let action = Action::Hide { until: duration.map(|duration| system::moment() + duration) };
    match Pane::find_or_current(server, target) {
        Ok(pane) => pane.act(|_| Some(action))?,
        Err(error) => {
            // A session that no pane shows goes by the name that `list` gives it.
            let entries = badge::list(server).unwrap_or_default();
            let named = entries.into_iter().find(|entry| Some(entry.target().as_str()) == target);
            let Some(record) = named.and_then(|entry| entry.record) else { return Err(error) };
            Registry::new(server, server.pid()?).act(record, action)?;
        }
    }
    Ok(None)
}

pub fn unread(pane: &Pane) -> Result<u8> {
    if let Some(badge) = pane.badge()?.filter(|badge| *badge != Badge::Done) {
        bail!("pane {} shows {badge}, which stays by itself", pane.id);
    }
    pane.act(|_| Some(Action::MarkUnread))?;
    Ok(0)
}

/// Such as `90s`, `20m` or `1h30m`. A bare number is seconds, as for `sleep`.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let part = |part: &str| {
        let number = part.trim_end_matches(['s', 'm', 'h', 'd']);
        let unit = match &part[number.len()..] {
            "" | "s" => 1.0,
            "m" => 60.0,
            "h" => 3_600.0,
            _ => 86_400.0,
        };
        Duration::try_from_secs_f64(number.trim().parse::<f64>().ok()? * unit).ok()
    };
    let mut parts = text.trim().split_inclusive(['s', 'm', 'h', 'd']).map(part);
    let total = parts.try_fold(Duration::ZERO, |total, part| total.checked_add(part?));
    total
        .filter(|total| !total.is_zero())
        .ok_or_else(|| "expected a duration, such as 90s, 20m or 1h30m".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_as_people_type_them() {
        for (text, seconds) in
            [("90", 90), ("90s", 90), ("20m", 1_200), ("1h30m", 5_400), ("1.5h", 5_400), ("1d", 86_400)]
        {
            assert_eq!(parse_duration(text), Ok(Duration::from_secs(seconds)), "{text}");
        }
        for text in ["", "m", "0", "-5m", "5x", "5ms", "soon"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
