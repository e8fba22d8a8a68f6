//! What tokens cost, by the list in `prices.toml`.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::AddAssign;

use once_cell::sync::Lazy;
use serde::{Deserialize, Serialize};

use super::hash::stable_hash;
use super::model::short_model_name;
use super::usage::{Tokens, Usage};

const SOURCE: &str = include_str!("prices.toml");

static PRICES: Lazy<Prices> = Lazy::new(|| toml::from_str(SOURCE).expect("prices.toml is valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Prices {
    date: String,
    cache_write_5m: f64,
    cache_write_1h: f64,
    us_only: f64,
    web_search: f64,
    models: BTreeMap<String, Rates>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rates {
    input: f64,
    output: f64,
    cache_read: f64,
    fast: Option<f64>,
    long: Option<LongPrompt>,
}

#[derive(Deserialize)]
struct LongPrompt {
    above: u64,
    times: f64,
}

/// When the prices were last checked.
pub fn prices_date() -> &'static str {
    &PRICES.date
}

/// Changes whenever a price does.
pub fn prices_hash() -> u64 {
    static HASH: Lazy<u64> = Lazy::new(|| stable_hash(SOURCE));
    *HASH
}

/// Tokens and their cost. In JSON, the four token counts, `cost_usd` and `unpriced_tokens`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(into = "SpendJson")]
pub struct Spend {
    pub tokens: Tokens,
    /// A whole number, so that a total does not depend on the order of its parts.
    pub nanodollars: u64,
    pub unpriced_tokens: u64,
}

#[derive(Serialize)]
struct SpendJson {
    #[serde(flatten)]
    tokens: Tokens,
    cost_usd: Option<f64>,
    unpriced_tokens: u64,
}

impl From<Spend> for SpendJson {
    fn from(spend: Spend) -> Self {
        SpendJson { tokens: spend.tokens, cost_usd: spend.dollars(), unpriced_tokens: spend.unpriced_tokens }
    }
}

impl Spend {
    /// What one call of a model cost at list prices.
    pub(super) fn of(model: &str, usage: &Usage) -> Spend {
        Spend::costing(Tokens::from(usage), dollars(model, usage))
    }

    /// Tokens that cost this many dollars, or that have no price.
    pub fn costing(tokens: Tokens, dollars: Option<f64>) -> Spend {
        match dollars {
            Some(dollars) => {
                Spend { tokens, nanodollars: (dollars * 1e9).round() as u64, unpriced_tokens: 0 }
            }
            None => Spend { tokens, nanodollars: 0, unpriced_tokens: tokens.total() },
        }
    }

    /// The cost of the priced part, or `None` if no part has a price.
    pub fn dollars(&self) -> Option<f64> {
        (self.nanodollars > 0 || self.unpriced_tokens == 0).then_some(self.nanodollars as f64 / 1e9)
    }

    /// Whether this is a later reading of the same message than `other`. Counts only ever grow.
    pub fn supersedes(&self, other: &Spend) -> bool {
        (self.tokens.output_tokens, self.tokens.total()) > (other.tokens.output_tokens, other.tokens.total())
    }
}

impl AddAssign for Spend {
    fn add_assign(&mut self, other: Spend) {
        self.tokens += other.tokens;
        self.nanodollars = self.nanodollars.saturating_add(other.nanodollars);
        self.unpriced_tokens = self.unpriced_tokens.saturating_add(other.unpriced_tokens);
    }
}

impl Sum for Spend {
    fn sum<I: Iterator<Item = Spend>>(parts: I) -> Spend {
        let mut total = Spend::default();
        parts.for_each(|part| total += part);
        total
    }
}

fn dollars(model: &str, usage: &Usage) -> Option<f64> {
    // Most names need no more than their prefix removed, which saves working out the short name.
    let as_written = model.strip_prefix("claude-").and_then(|name| PRICES.models.get(name));
    let rates = as_written.or_else(|| PRICES.models.get(&short_model_name(model)))?;
    let tokens = Tokens::from(usage);
    let for_an_hour = usage.hour_cache_tokens().min(tokens.cache_creation_input_tokens);
    let input = tokens.input_tokens as f64
        + (tokens.cache_creation_input_tokens - for_an_hour) as f64 * PRICES.cache_write_5m
        + for_an_hour as f64 * PRICES.cache_write_1h;
    let millionths = input * rates.input
        + tokens.output_tokens as f64 * rates.output
        + tokens.cache_read_input_tokens as f64 * rates.cache_read;
    let speed = if usage.is_fast() { rates.fast? } else { 1.0 };
    let length =
        rates.long.as_ref().filter(|long| tokens.context() > long.above).map_or(1.0, |long| long.times);
    let place = if usage.is_us_only() { PRICES.us_only } else { 1.0 };
    Some(millionths / 1e6 * speed * length * place + usage.web_searches() as f64 * PRICES.web_search)
}
