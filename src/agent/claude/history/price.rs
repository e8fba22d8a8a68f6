//! What tokens cost, by the list in `prices.toml`.

use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::usage::Usage;
use super::{Message, Tokens, stable_hash};

const SOURCE: &str = include_str!("prices.toml");

static PRICES: LazyLock<Prices> = LazyLock::new(|| toml::from_str(SOURCE).expect("prices.toml is valid"));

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
    stable_hash(SOURCE)
}

/// Tokens and their cost. In JSON, the four token counts, `cost_usd` and `unpriced_tokens`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(into = "SpendJson")]
pub struct Spend {
    pub tokens: Tokens,
    /// Whole numbers add up to the same in any order.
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
    pub fn of(message: &Message) -> Spend {
        let tokens = message.tokens();
        match message.usage.as_ref().and_then(|usage| dollars(&message.model.text(), usage)) {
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

fn dollars(model: &str, usage: &Usage) -> Option<f64> {
    let rates = PRICES.models.get(short_model_name(model))?;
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

/// `opus-4-1` for `claude-opus-4-1-20250805`, and for what Bedrock and Vertex call it.
pub fn short_model_name(model: &str) -> &str {
    let Some((_, name)) = model.split_once("claude-") else { return model };
    let name = name.split(['@', '[', ':']).next().unwrap_or(name);
    let is_date = |part: &str| part.len() == 8 && part.bytes().all(|byte| byte.is_ascii_digit());
    let name = name.trim_end_matches("-v1").trim_end_matches("-0");
    name.rsplit_once('-').filter(|(_, last)| is_date(last)).map_or(name, |(name, _)| name)
}
