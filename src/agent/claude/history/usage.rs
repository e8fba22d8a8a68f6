//! Token counts.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::field::Field;

/// A message's `usage`, as the API reports it.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Usage<'a> {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_creation: Option<CacheCreation>,
    server_tool_use: Option<ServerToolUse>,
    speed: Field<'a>,
    inference_geo: Field<'a>,
    iterations: Field<'a>,
    /// This and `model` are set in an iteration only.
    #[serde(rename = "type")]
    iteration_type: Field<'a>,
    pub(super) model: Field<'a>,
}

#[derive(Deserialize)]
struct CacheCreation {
    ephemeral_1h_input_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct ServerToolUse {
    web_search_requests: Option<u64>,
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
        self.cache_creation.as_ref().and_then(|cache| cache.ephemeral_1h_input_tokens).unwrap_or(0)
    }

    pub fn web_searches(&self) -> u64 {
        self.server_tool_use.as_ref().and_then(|tools| tools.web_search_requests).unwrap_or(0)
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
            input_tokens: usage.input_tokens.unwrap_or(0),
            output_tokens: usage.output_tokens.unwrap_or(0),
            cache_read_input_tokens: usage.cache_read_input_tokens.unwrap_or(0),
            cache_creation_input_tokens: usage.cache_creation_input_tokens.unwrap_or(0),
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
