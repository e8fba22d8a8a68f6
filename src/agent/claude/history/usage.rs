//! Token counts.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::field::Field;

/// A message's `usage`, as the API reports it.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Usage<'a> {
    input_tokens: Field<'a>,
    output_tokens: Field<'a>,
    cache_read_input_tokens: Field<'a>,
    cache_creation_input_tokens: Field<'a>,
    cache_creation: Option<CacheCreation<'a>>,
    server_tool_use: Option<ServerToolUse<'a>>,
    speed: Field<'a>,
    inference_geo: Field<'a>,
    iterations: Field<'a>,
    /// This and `model` are set in an iteration only.
    #[serde(rename = "type")]
    iteration_type: Field<'a>,
    pub(super) model: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct CacheCreation<'a> {
    ephemeral_1h_input_tokens: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct ServerToolUse<'a> {
    web_search_requests: Field<'a>,
}

impl<'a> Usage<'a> {
    /// The further model calls that the API made within this request. They are billed, but the request's own
    /// counts leave them out.
    pub fn further_calls(&self) -> Vec<Usage<'a>> {
        let mut calls: Vec<Usage> = self.iterations.get().unwrap_or_default();
        calls.retain(|call| matches!(&*call.iteration_type.text(), "advisor_message" | "compaction"));
        calls
    }

    /// The part of the cache writes that is kept for an hour, and costs more.
    pub fn hour_cache_tokens(&self) -> u64 {
        self.cache_creation.as_ref().map_or(0, |cache| cache.ephemeral_1h_input_tokens.count())
    }

    pub fn web_searches(&self) -> u64 {
        self.server_tool_use.as_ref().map_or(0, |tools| tools.web_search_requests.count())
    }

    pub fn is_us_only(&self) -> bool {
        self.inference_geo.text() == "us"
    }

    pub fn is_fast(&self) -> bool {
        self.speed.text() == "fast"
    }
}

/// The API's four counts, under its names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tokens {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_input_tokens: u64,
    pub cache_creation_input_tokens: u64,
}

impl Tokens {
    /// Everything that the model was given.
    pub fn context(&self) -> u64 {
        self.input_tokens
            .saturating_add(self.cache_read_input_tokens)
            .saturating_add(self.cache_creation_input_tokens)
    }

    pub fn total(&self) -> u64 {
        self.context().saturating_add(self.output_tokens)
    }
}

impl From<&Usage<'_>> for Tokens {
    fn from(usage: &Usage) -> Tokens {
        Tokens {
            input_tokens: usage.input_tokens.count(),
            output_tokens: usage.output_tokens.count(),
            cache_read_input_tokens: usage.cache_read_input_tokens.count(),
            cache_creation_input_tokens: usage.cache_creation_input_tokens.count(),
        }
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Tokens) {
        let add = |sum: &mut u64, more: u64| *sum = sum.saturating_add(more);
        add(&mut self.input_tokens, other.input_tokens);
        add(&mut self.output_tokens, other.output_tokens);
        add(&mut self.cache_read_input_tokens, other.cache_read_input_tokens);
        add(&mut self.cache_creation_input_tokens, other.cache_creation_input_tokens);
    }
}
