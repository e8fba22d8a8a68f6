//! `statusline`: one line for Claude Code to show under its prompt.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result, ensure};
use ratatui::crossterm::style::Stylize;
use serde_json::Value;

use crate::agent::claude::status_line::{Compaction, Limit, StatusLine};
use crate::sessions::ui::{format, theme};
use crate::{system, text};

pub fn run() -> Result<u8> {
    ensure!(
        !io::stdin().is_terminal(),
        "this is for Claude Code to run: name it as `statusLine` in settings.json"
    );
    let input = serde_json::from_reader(io::stdin().lock()).context("the input is not JSON")?;
    let compaction = Compaction::from_environment();
    writeln!(io::stdout(), "{}", line(&input, compaction, system::now() / 1000, theme::is_coloured()))?;
    Ok(0)
}

/// Whatever is missing or odd in the input is left out.
fn line(input: &Value, compaction: Compaction, now: u64, is_coloured: bool) -> String {
    let gauge = |percent: f64| match format!("{percent:.0}%") {
        text if is_coloured && percent >= 90.0 => text.dark_red().to_string(),
        text if is_coloured && percent >= 75.0 => text.dark_magenta().to_string(),
        text => text,
    };
    let status = StatusLine::new(input, compaction);
    let context = status.context.map(|(used, threshold)| {
        let [used_text, threshold_text] = [used, threshold].map(|tokens| format::count(tokens as u64));
        format!("context {} ({used_text} of {threshold_text})", gauge(100.0 * used / threshold))
    });
    let limit = |label: &str, limit: Limit| {
        let left = limit.resets_at.map(|at| at.saturating_sub(now)).filter(|&left| left > 0);
        let reset = left.map(|left| format!(" (resets in {})", text::age(left))).unwrap_or_default();
        format!("{label} {}{reset}", gauge(limit.percent_used))
    };
    let parts = [
        status.model.as_deref().map(text::one_line),
        context,
        status.dollars.map(format::dollars),
        status.five_hours.map(|five_hours| limit("5h", five_hours)),
        status.seven_days.map(|seven_days| limit("7d", seven_days)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn input(tokens: u64, size: u64, share: u64) -> Value {
        let usage = json!({"input_tokens": 6, "output_tokens": 25, "cache_read_input_tokens": tokens - 6});
        json!({"context_window": {"context_window_size": size, "used_percentage": share, "current_usage": usage}})
    }

    #[test]
    fn context_is_measured_against_the_threshold() {
        let plain = |input: Value| line(&input, Compaction::default(), 0, false);
        assert_eq!(plain(input(120_000, 1_000_000, 30)), "context 33% (120k of 367k)");
        assert_eq!(plain(input(120_000, 1_000_000, 12)), "context 12% (120k of 967k)");
        assert_eq!(plain(input(120_000, 200_000, 60)), "context 72% (120k of 167k)");
        assert_eq!(plain(input(120_000, 1_000_000, 40)), "context 45% (120k of 267k)");
        let half = Compaction { percent: Some(50.0), window: Some(1e6) };
        assert_eq!(line(&input(45_000, 200_000, 23), half, 0, false), "context 50% (45.0k of 90.0k)");
    }

    #[test]
    fn limits_show_when_they_reset_and_odd_fields_are_left_out() {
        let input = json!({
            "model": {"display_name": "Opus\u{1b}[2J"},
            "cost": {"total_cost_usd": 1.5},
            "context_window": {"current_usage": null},
            "rate_limits": {"five_hour": {"used_percentage": 91.4, "resets_at": 8_200}, "seven_day": "soon"},
        });
        assert_eq!(
            line(&input, Compaction::default(), 1_000, false),
            "Opus [2J · $1.50 · 5h 91% (resets in 2h)"
        );
        assert_eq!(line(&json!([]), Compaction::default(), 0, true), "");
    }
}
