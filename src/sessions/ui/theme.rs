//! Styles by meaning. They use the terminal's own palette and no background, so they suit light and dark
//! themes alike. Under `NO_COLOR` only bold, dim and reverse remain.

use std::env;

use once_cell::sync::Lazy;
use ratatui::style::{Color, Style};

static COLOURED: Lazy<bool> = Lazy::new(|| env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()));

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dim();
pub const SELECTED: Style = Style::new().reversed();

pub fn is_coloured() -> bool {
    *COLOURED
}

pub fn accent() -> Style {
    colour(Color::Cyan)
}

/// The text that a search matched.
pub fn matched() -> Style {
    accent().bold().underlined()
}

pub fn good() -> Style {
    colour(Color::Green)
}

/// Not yellow, which many light themes make unreadable.
pub fn warning() -> Style {
    colour(Color::Magenta)
}

pub fn bad() -> Style {
    colour(Color::Red)
}

fn colour(colour: Color) -> Style {
    if is_coloured() { PLAIN.fg(colour) } else { PLAIN }
}
