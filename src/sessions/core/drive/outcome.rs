//! How a job stands.

use std::fmt;

use super::question::{Question, numbered_choices};
use crate::exit;

/// An outcome that can cut any step short, such as a timeout, is returned as an error. A [`super::Report`] turns it
/// back into an outcome.
#[derive(Debug)]
pub enum Outcome {
    Accepted,
    Answered(String),
    NeedsYou(Box<Question>),
    ApiError(String),
    Interrupted,
    Gone,
    TimedOut,
    /// Any other error, with its message.
    Failed(String),
}

impl Outcome {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Answered(_) => "answered",
            Self::NeedsYou(_) => "needs_you",
            Self::ApiError(_) => "api_error",
            Self::Interrupted => "interrupted",
            Self::Gone => "gone",
            Self::TimedOut => "timed_out",
            Self::Failed(_) => "failed",
        }
    }

    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Accepted | Self::Answered(_) => 0,
            Self::Failed(_) => 1,
            Self::Gone => exit::GONE,
            Self::NeedsYou(_) => exit::NEEDS_YOU,
            Self::ApiError(_) => 5,
            Self::Interrupted => 6,
            Self::TimedOut => exit::TIMED_OUT,
        }
    }
}

impl From<anyhow::Error> for Outcome {
    fn from(error: anyhow::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::Failed(format!("{error:#}")))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Accepted => write!(out, "accepted"),
            Self::Answered(text) | Self::Failed(text) => write!(out, "{text}"),
            Self::NeedsYou(question) => {
                let tool = question.tool.as_ref().map(|tool| format!(" for {tool}")).unwrap_or_default();
                write!(
                    out,
                    "Claude needs you{tool}:\n{}{}",
                    question.text,
                    numbered_choices(&question.choices)
                )
            }
            Self::ApiError(error) => write!(out, "the turn failed: {error}"),
            Self::Interrupted => write!(out, "the turn was interrupted"),
            Self::Gone => write!(out, "Claude has left the pane"),
            Self::TimedOut => write!(out, "timed out"),
        }
    }
}

impl std::error::Error for Outcome {}
