//! The line that a search found, made to fit.

use unicode_width::UnicodeWidthStr;

use super::lines::last_cells;
use crate::agent::claude::history::{EventKind, Match};
use crate::text::{fit, one_line};

/// Three pieces that are safe to draw side by side.
pub struct Excerpt {
    /// Starts with who said it.
    pub before: String,
    pub phrase: String,
    pub after: String,
}

impl Excerpt {
    /// What comes before the phrase gives way first, so that the phrase stays in view.
    pub fn new(found: &Match, width: usize) -> Self {
        let speaker = fit(if found.kind == EventKind::Prompt { "you: " } else { "Claude: " }, width);
        let phrase = fit(&found.line[found.phrase.clone()], width - speaker.width());
        let room = width.saturating_sub(speaker.width() + phrase.width());
        let after = one_line(&found.line[found.phrase.end..]);
        let before =
            last_cells(&one_line(&found.line[..found.phrase.start]), room - after.width().min(room / 2));
        Self { after: fit(&after, room.saturating_sub(before.width())), before: speaker + &before, phrase }
    }
}
