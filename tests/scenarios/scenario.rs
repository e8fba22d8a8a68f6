//! A scenario, as its JSON file gives it.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use support::{Reply, repo};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub about: String,
    pub replies: Vec<Reply>,
    pub steps: Vec<Step>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    pub settings: Option<Value>,
    pub other_hooks: Option<Value>,
    #[serde(default)]
    pub mcp: bool,
    #[serde(default)]
    pub without_plugin: bool,
    /// By their paths from the home.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Step {
    Act(Action),
    Look(Look),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Start(String),
    Submit(String),
    Type(String),
    Key(String),
    Release(String),
    Signal(String),
    Asked(String),
    Sleep(f64),
    Clock(u64),
}

/// A wait for the screen. With `expect` it is a checkpoint.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Look {
    pub see: String,
    pub gone: Option<String>,
    pub timeout: Option<u64>,
    pub name: String,
    pub expect: Option<String>,
    pub steady: Option<f64>,
}

impl Action {
    /// What the user types, presses or sends, unless the step is none of their doing.
    pub fn by_user(&self) -> Option<&str> {
        match self {
            Self::Submit(text) | Self::Type(text) | Self::Key(text) | Self::Signal(text) => Some(text),
            Self::Start(_) | Self::Release(_) | Self::Asked(_) | Self::Sleep(_) | Self::Clock(_) => None,
        }
    }
}

impl Scenario {
    pub fn load(test: &str) -> Self {
        serde_json::from_slice(&fs::read(path(test)).unwrap()).unwrap()
    }
}

pub fn folder() -> PathBuf {
    repo().join("tests/scenarios/scripts")
}

pub fn path(test: &str) -> PathBuf {
    folder().join(test.replace('_', "-")).with_extension("json")
}
