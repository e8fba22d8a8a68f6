//! Text for a terminal. Names, titles and folders come from users and models, and must stay text.

use std::io::{self, Write};

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Text that is safe to draw. A control character becomes a space, so that it can neither break the line nor start an
/// escape sequence. A character that is invisible, or reorders its neighbours, is spelled out, as in `<U+202E>`.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    let mut last_visible = ' ';
    for character in text.chars() {
        if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') {
            line.push(' ');
            last_visible = ' ';
        } else if !is_invisible(character) {
            line.push(character);
            last_visible = character;
        } else if shapes(character, last_visible) {
            line.push(character);
        } else {
            line += &format!("<U+{:04X}>", u32::from(character));
        }
    }
    line
}

/// Unicode's default-ignorable code points, which include all that set the direction of text, and its annotation marks.
fn is_invisible(character: char) -> bool {
    matches!(
        u32::from(character),
        0xAD | 0x34F | 0x61C | 0x115F..=0x1160 | 0x17B4..=0x17B5 | 0x180B..=0x180F | 0x200B..=0x200F
            | 0x202A..=0x202E | 0x2060..=0x206F | 0x3164 | 0xFE00..=0xFE0F | 0xFEFF | 0xFFA0 | 0xFFF0..=0xFFFB
            | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A | 0xE0000..=0xE0FFF
    )
}

/// Whether an invisible character decides how the one before it is drawn, as in emoji, Persian or Hindi.
fn shapes(invisible: char, before: char) -> bool {
    let is_joiner = matches!(invisible, '\u{200c}' | '\u{200d}');
    let is_variation = matches!(u32::from(invisible), 0x180B..=0x180F | 0xFE00..=0xFE0F | 0xE0100..=0xE01EF);
    let is_keycap = invisible == '\u{fe0f}' && matches!(before, '0'..='9' | '#' | '*');
    let is_flag_tag = before == '🏴' && matches!(u32::from(invisible), 0xE0020..=0xE007F);
    ((is_joiner || is_variation) && !before.is_ascii()) || is_keycap || is_flag_tag
}

/// On one line of at most `width` cells, ending in an ellipsis if it was cut.
pub fn fit(text: &str, width: usize) -> String {
    let mut line = one_line(text);
    if line.width() > width {
        let mut used = 0;
        line.retain(|character| {
            // U+FE0F has no width of its own, but widens the character before it.
            used += if character == '\u{fe0f}' { 1 } else { character.width().unwrap_or(0) };
            used < width
        });
        line.extend((width > 0).then_some('…'));
    }
    line
}

/// In its largest whole unit, such as `5m`.
pub fn age(seconds: u64) -> String {
    match seconds {
        0..60 => format!("{seconds}s"),
        60..3_600 => format!("{}m", seconds / 60),
        3_600..86_400 => format!("{}h", seconds / 3_600),
        _ => format!("{}d", seconds / 86_400),
    }
}

/// The lines of a table with left-aligned columns.
pub fn columns(rows: &[Vec<String>]) -> Vec<String> {
    let rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(|cell| one_line(cell)).collect()).collect();
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in &rows {
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width));
    }
    let pad = |(cell, width): (&String, &usize)| cell.clone() + &" ".repeat(width - cell.width() + 2);
    rows.iter()
        .map(|row| row.iter().zip(&widths).map(pad).collect::<String>().trim_end().to_owned())
        .collect()
}

pub fn table(out: &mut impl Write, rows: &[Vec<String>]) -> io::Result<()> {
    out.write_all((columns(rows).join("\n") + "\n").as_bytes())
}

/// With `~` for the home folder.
pub fn short_path(path: &std::path::Path) -> String {
    let home = crate::system::home();
    match path.strip_prefix(&home) {
        Ok(rest) if rest.as_os_str().is_empty() && home.is_absolute() => "~".into(),
        Ok(rest) if home.is_absolute() => format!("~/{}", rest.display()),
        _ => path.display().to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invisible_and_reordering_characters_are_spelled_out() {
        for (text, shown) in [
            ("a\u{202e}b\u{202c}", "a<U+202E>b<U+202C>"),
            ("\u{2067}שלום\u{2069}", "<U+2067>שלום<U+2069>"),
            ("\u{feff}a\u{200b}p\u{200d}i\u{e0041}", "<U+FEFF>a<U+200B>p<U+200D>i<U+E0041>"),
            ("a\x1b[2J\u{9b}\u{2028}b", "a [2J  b"),
        ] {
            assert_eq!(one_line(text), shown);
            assert_eq!(one_line(shown), shown);
        }
    }

    #[test]
    fn emoji_and_joined_scripts_stay_whole() {
        let wales = "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}";
        for text in
            ["👩\u{200d}💻", "❤\u{fe0f}\u{200d}🔥", "1\u{fe0f}\u{20e3}", "می\u{200c}روم", "e\u{301}", wales]
        {
            assert_eq!(one_line(text), text);
        }
    }
}
