//! What Claude Code tells a status line command, on its standard input and in its environment.

use std::env;

use serde_json::Value;

use super::variables::{COMPACT_PERCENT, COMPACT_WINDOW};

/// Claude Code keeps this many tokens of the window for the summary, and compacts a little before the rest is full.
const SUMMARY_TOKENS: f64 = 20_000.0;
const MARGIN_TOKENS: f64 = 13_000.0;
/// The window in which the largest models compact by default.
const USUAL_WINDOW: f64 = 400_000.0;

/// Whatever is missing or odd in the input is `None`.
pub struct StatusLine {
    pub model: Option<String>,
    /// The tokens in use, and the number at which Claude Code compacts.
    pub context: Option<(f64, f64)>,
    pub dollars: Option<f64>,
    pub five_hours: Option<Limit>,
    pub seven_days: Option<Limit>,
}

/// A subscription's limit on usage.
pub struct Limit {
    pub percent_used: f64,
    /// Unix seconds.
    pub resets_at: Option<u64>,
}

/// What the environment says about compaction.
#[derive(Clone, Copy, Default)]
pub struct Compaction {
    pub percent: Option<f64>,
    pub window: Option<f64>,
}

impl Compaction {
    pub fn from_environment() -> Self {
        let number = |name| env::var(name).ok()?.parse().ok().filter(|number: &f64| *number > 0.0);
        Self { percent: number(COMPACT_PERCENT), window: number(COMPACT_WINDOW) }
    }
}

impl StatusLine {
    pub fn new(input: &Value, compaction: Compaction) -> Self {
        let limit = |key: &str| {
            let limit = &input["rate_limits"][key];
            let resets_at = limit["resets_at"].as_f64().map(|seconds| seconds as u64);
            Some(Limit { percent_used: limit["used_percentage"].as_f64()?, resets_at })
        };
        Self {
            model: input["model"]["display_name"].as_str().map(String::from),
            context: context(&input["context_window"], compaction),
            dollars: input["cost"]["total_cost_usd"].as_f64(),
            five_hours: limit("five_hour"),
            seven_days: limit("seven_day"),
        }
    }
}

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
    let room = window - SUMMARY_TOKENS;
    let threshold =
        (room - MARGIN_TOKENS).min(compaction.percent.map_or(room, |percent| room * percent / 100.0));
    (threshold > 0.0).then_some((used, threshold))
}
