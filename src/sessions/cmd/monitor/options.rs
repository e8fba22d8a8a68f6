//! What a monitor shows: a preset, adjusted by the config file, then by flags, then by keys.

use anyhow::Result;
use clap::ValueEnum;
use serde::Deserialize;

use super::{Monitor, Target, agents, git, ralph, session, tasks};
use crate::sessions::core::config;
use crate::sessions::ui::page::{self, Mode, Toggle};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Minimal,
    #[default]
    Normal,
    Verbose,
    Debug,
}

/// The flags of every monitor.
#[derive(clap::Args)]
pub struct Common<P: Part> {
    #[command(flatten)]
    pub target: Target,
    /// Print plain text once and exit
    #[arg(long)]
    once: bool,
    /// Print JSON once and exit
    #[arg(long)]
    json: bool,
    /// How much to show [default: normal]
    #[arg(long, value_enum)]
    preset: Option<Preset>,
    #[command(flatten)]
    choice: Choice<P>,
}

impl<P: Part> Common<P> {
    pub fn shown(&self, table: impl FnOnce(Settings) -> Choice<P>) -> Result<Shown<P>> {
        let settings: Settings = config::section("monitor")?;
        let general = settings.preset;
        // A preset on the command line replaces all that the file chose.
        let file = if self.preset.is_some() { Choice::default() } else { table(settings) };
        let preset = self.preset.or(file.preset).unwrap_or(general);
        let is_shown = |part: &P| {
            let by_preset = part.key_and_preset().1 <= preset;
            [&file, &self.choice].iter().fold(by_preset, |shown, choice| {
                (shown || choice.show.contains(part)) && !choice.hide.contains(part)
            })
        };
        Ok(Shown { preset, parts: P::value_variants().iter().copied().filter(is_shown).collect() })
    }

    pub fn is_live(&self) -> bool {
        matches!(Mode::new(self.json, self.once), Mode::Live)
    }

    pub fn show(&self, mut monitor: impl Monitor) -> Result<u8> {
        page::show(&mut monitor, Mode::new(self.json, self.once))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    preset: Preset,
    pub session: Choice<session::Part>,
    pub tasks: Choice<tasks::Part>,
    pub agents: Choice<agents::Part>,
    pub git: Choice<git::Part>,
    pub ralph: Choice<ralph::Part>,
}

/// Something that a monitor can show or hide.
pub trait Part: ValueEnum + Copy + PartialEq + Send + Sync + 'static {
    /// The key that toggles it, and the smallest preset that shows it.
    fn key_and_preset(self) -> (char, Preset);
}

/// Both a monitor's flags and its table in the config file.
#[derive(clap::Args, Deserialize)]
#[serde(default, deny_unknown_fields, bound = "P: Deserialize<'de>")]
pub struct Choice<P: Part> {
    #[arg(skip)]
    preset: Option<Preset>,
    /// Show these too, separated by commas
    #[arg(long, value_enum, value_delimiter = ',', value_name = "PART")]
    show: Vec<P>,
    /// Hide these; the names are those of --show
    #[arg(long, value_enum, value_delimiter = ',', value_name = "PART", hide_possible_values = true)]
    hide: Vec<P>,
}

impl<P: Part> Default for Choice<P> {
    fn default() -> Self {
        Choice { preset: None, show: Vec::new(), hide: Vec::new() }
    }
}

pub struct Shown<P> {
    pub preset: Preset,
    parts: Vec<P>,
}

impl<P: Part> Shown<P> {
    pub fn has(&self, part: P) -> bool {
        self.parts.contains(&part)
    }

    pub fn toggles(&self) -> Vec<Toggle> {
        let toggle = |part: &P| {
            let name = part.to_possible_value()?.get_name().to_owned();
            Some(Toggle { key: part.key_and_preset().0, name, is_on: self.has(*part) })
        };
        P::value_variants().iter().filter_map(toggle).collect()
    }

    pub fn toggle(&mut self, key: char) {
        let is_shown = |part: &P| self.has(*part) != (part.key_and_preset().0 == key);
        self.parts = P::value_variants().iter().copied().filter(is_shown).collect();
    }
}
