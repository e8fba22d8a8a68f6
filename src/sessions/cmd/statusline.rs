//! `statusline`: one line for Claude Code to show under its prompt.

use std::env;
use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result, ensure};
use ratatui::crossterm::style::Stylize;
use serde_json::Value;

use crate::sessions::core::launch::{COMPACT_PERCENT, COMPACT_WINDOW};
use crate::sessions::ui::{format, theme};
use crate::{system, text};

/// Claude Code keeps this many tokens of the window for the summary, and compacts a little before the rest is full.
const SUMMARY: f64 = 20_000.0;
const MARGIN: f64 = 13_000.0;
/// The window in which the largest models compact by default.
const USUAL_WINDOW: f64 = 400_000.0;

/// What the environment says about compaction.
#[derive(Clone, Copy, Default)]
struct Compaction {
    percent: Option<f64>,
    window: Option<f64>,
}

pub fn run() -> Result<u8> {
    ensure!(
        !io::stdin().is_terminal(),
        "this is for Claude Code to run: name it as `statusLine` in settings.json"
    );
    let input = serde_json::from_reader(io::stdin().lock()).context("the input is not JSON")?;
    let number = |name| env::var(name).ok()?.parse().ok().filter(|number: &f64| *number > 0.0);
    let compaction = Compaction { percent: number(COMPACT_PERCENT), window: number(COMPACT_WINDOW) };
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
    let context = context(&input["context_window"], compaction).map(|(used, threshold)| {
        let [used_text, threshold_text] = [used, threshold].map(|tokens| format::count(tokens as u64));
        format!("context {} ({used_text} of {threshold_text})", gauge(100.0 * used / threshold))
    });
    let limit = |label, key| {
        let limit = &input["rate_limits"][key];
        let left =
            limit["resets_at"].as_f64().map(|at| (at as u64).saturating_sub(now)).filter(|&left| left > 0);
        let reset = left.map(|left| format!(" (resets in {})", text::age(left))).unwrap_or_default();
        Some(format!("{label} {}{reset}", gauge(limit["used_percentage"].as_f64()?)))
    };
    let parts = [
        input["model"]["display_name"].as_str().map(text::one_line),
        context,
        input["cost"]["total_cost_usd"].as_f64().map(format::dollars),
        limit("5h", "five_hour"),
        limit("7d", "seven_day"),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// The tokens in use, and those at which Claude Code compacts.
fn context(context: &Value, compaction: Compaction) -> Option<(f64, f64)> {
    let counts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    let usage = context["current_usage"].as_object()?;
    let used: f64 = counts.iter().filter_map(|name| usage.get(*name)?.as_f64()).sum();
    let size = context["context_window_size"].as_f64()?;
    // The input does not name the window in which Claude Code compacts, but gives a rounded share of it.
    let window = compaction.window.map(|window| window.min(size)).unwrap_or_else(|| {
        let share = context["used_percentage"].as_f64();
        let fits = |window: &f64| {
            share.is_none_or(|share| ((100.0 * used / window).min(100.0) - share).abs() < 0.51)
        };
        let estimate = || (used / share.unwrap_or(0.0).max(0.5) / 100.0).round() * 10_000.0;
        [USUAL_WINDOW.min(size), size].into_iter().find(fits).unwrap_or_else(|| estimate().min(size))
    });
    let room = window - SUMMARY;
    let threshold = (room - MARGIN).min(compaction.percent.map_or(room, |percent| room * percent / 100.0));
    (threshold > 0.0).then_some((used, threshold))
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
