//! Terminals, and versions of tmux, disagree on the width of an emoji that is made of several characters.
//! One such emoji would push the rest of its row onto the next.

use ratatui::buffer::Buffer;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Draws each such emoji as its first character, in the same cells.
pub fn simplify(buffer: &mut Buffer) {
    for index in 0..buffer.content.len() {
        let Some(first) = stand_in(buffer.content[index].symbol()) else { continue };
        let width = buffer.content[index].symbol().width();
        let style = buffer.content[index].style();
        buffer.content[index].set_char(first);
        buffer.content[index..].iter_mut().take(width).for_each(|cell| _ = cell.set_style(style));
    }
}

fn stand_in(symbol: &str) -> Option<char> {
    let mut characters = symbol.chars();
    let first = characters.next()?;
    characters.next()?;
    let by_characters: usize = symbol.chars().filter_map(UnicodeWidthChar::width).sum();
    (by_characters != symbol.width() || symbol.contains('\u{fe0f}')).then_some(first)
}
