//! What a layout is, and which ones there are.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::sessions::core::config;
use crate::tmux::workspace::split::Side;

/// The name of the pane that a layout is built around.
pub const MAIN: &str = "main";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    #[serde(default)]
    pub about: String,
    pub panes: Parts,
}

/// In the order in which they open. Names are unique, and each `of` names an earlier pane.
#[derive(Deserialize)]
#[serde(try_from = "Vec<Part>")]
pub struct Parts(pub Vec<Part>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub name: String,
    #[serde(default = "main")]
    pub of: String,
    #[serde(default)]
    pub side: Side,
    #[serde(default)]
    pub size: PaneSize,
    pub run: Option<String>,
    /// Whether the pane closes when `run` succeeds.
    #[serde(default)]
    pub close: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct PaneSize(pub u8);

/// The user's layouts, and the built-in ones that they do not replace.
pub fn all() -> Result<BTreeMap<String, Layout>> {
    let mut layouts: BTreeMap<String, Layout> = toml::from_str(include_str!("built-in.toml"))?;
    layouts.append(&mut config::section("layouts")?);
    Ok(layouts)
}

pub fn find(name: &str) -> Result<Layout> {
    let mut layouts = all()?;
    layouts.remove(name).with_context(|| {
        let names: Vec<_> = layouts.into_keys().collect();
        format!("there is no layout {name:?}; choose from {}", names.join(", "))
    })
}

impl Part {
    /// Whether it is one of our monitors, and goes when that does.
    pub fn is_view(&self) -> bool {
        let views = ["claude-sessions monitor ", "claude-sessions activity "];
        self.close && self.run.as_ref().is_some_and(|run| views.iter().any(|view| run.starts_with(view)))
    }
}

fn main() -> String {
    MAIN.into()
}

impl TryFrom<Vec<Part>> for Parts {
    type Error = String;

    fn try_from(parts: Vec<Part>) -> Result<Self, String> {
        let mut known = vec![MAIN];
        for Part { name, of, .. } in &parts {
            if name.is_empty() || name.contains(char::is_control) {
                return Err(format!("{name:?} cannot be a pane's name; use one line of text"));
            }
            if known.contains(&name.as_str()) {
                return Err(format!("the pane name {name:?} is taken; choose another"));
            }
            if !known.contains(&of.as_str()) {
                return Err(format!("pane {name:?} splits {of:?}; `of` must be one of {}", known.join(", ")));
            }
            known.push(name);
        }
        Ok(Parts(parts))
    }
}

impl Default for PaneSize {
    fn default() -> Self {
        PaneSize(50)
    }
}

impl TryFrom<toml::Value> for PaneSize {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        let number = text.trim_end_matches('%').parse().ok().filter(|number| (1..100).contains(number));
        number.map(PaneSize).ok_or_else(|| format!("size {value} is not a whole percentage from 1 to 99"))
    }
}
