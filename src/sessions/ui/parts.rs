//! Which parts a view shows: those of a preset, adjusted by the config file, then by flags, then by keys.

use clap::ValueEnum;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Minimal,
    #[default]
    Normal,
    Verbose,
    Debug,
}

/// Something that a view can show or hide.
pub trait ViewPart: ValueEnum + Copy + PartialEq + Send + Sync + 'static {
    /// The key that toggles it, and the smallest preset that shows it.
    fn key_and_preset(self) -> (char, Preset);

    /// Whether it takes the place of another part. No preset shows it then.
    fn is_alternative(self) -> bool {
        false
    }
}

/// Both a view's flags and its table in the config file.
#[derive(clap::Args, Deserialize)]
#[serde(default, deny_unknown_fields, bound = "P: Deserialize<'de>")]
pub struct PartChoice<P: ViewPart> {
    /// How much to show [default: normal]
    #[arg(long, value_enum)]
    pub preset: Option<Preset>,
    /// Show these too, separated by commas
    #[arg(long, value_enum, value_delimiter = ',', value_name = "PART")]
    pub show: Vec<P>,
    /// Hide these; the names are those of --show
    #[arg(long, value_enum, value_delimiter = ',', value_name = "PART", hide_possible_values = true)]
    pub hide: Vec<P>,
}

impl<P: ViewPart> Default for PartChoice<P> {
    fn default() -> Self {
        PartChoice { preset: None, show: Vec::new(), hide: Vec::new() }
    }
}

impl<P: ViewPart> PartChoice<P> {
    pub fn or_preset(self, preset: Option<Preset>) -> Self {
        PartChoice { preset: self.preset.or(preset), ..self }
    }

    /// What these flags show, given the config file's choice. A preset among the flags replaces all of that choice.
    pub fn over(&self, configured: PartChoice<P>) -> Shown<P> {
        let configured = if self.preset.is_some() { PartChoice::default() } else { configured };
        let preset = self.preset.or(configured.preset).unwrap_or_default();
        let is_shown = |part: &P| {
            let by_preset = part.key_and_preset().1 <= preset && !part.is_alternative();
            self.adjust(part, configured.adjust(part, by_preset))
        };
        Shown { preset, parts: P::value_variants().iter().copied().filter(is_shown).collect() }
    }

    fn adjust(&self, part: &P, is_shown: bool) -> bool {
        (is_shown || self.show.contains(part)) && !self.hide.contains(part)
    }
}

pub struct Shown<P> {
    pub preset: Preset,
    parts: Vec<P>,
}

impl<P: ViewPart> Default for Shown<P> {
    fn default() -> Self {
        PartChoice::default().over(PartChoice::default())
    }
}

impl<P: ViewPart> Shown<P> {
    pub fn has(&self, part: P) -> bool {
        self.parts.contains(&part)
    }

    /// Shows or hides the part that has this key.
    pub fn toggle(&mut self, key: char) {
        let is_shown = |part: &P| self.has(*part) != (part.key_and_preset().0 == key);
        self.parts = P::value_variants().iter().copied().filter(is_shown).collect();
    }

    /// A line for each part, such as `t  [x] thinking`.
    pub fn legend(&self) -> Vec<String> {
        let line = |part: &P| {
            let mark = if self.has(*part) { 'x' } else { ' ' };
            Some(format!("{}  [{mark}] {}", part.key_and_preset().0, part.to_possible_value()?.get_name()))
        };
        P::value_variants().iter().filter_map(line).collect()
    }
}
