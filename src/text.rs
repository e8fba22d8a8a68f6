//! Text for a terminal. Names, titles and folders come from users and models, and must stay text.

use std::io::{self, Write};

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// With a space for each control character, so that it can neither break a line nor start an escape sequence.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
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
    match path.strip_prefix(crate::system::home()).ok().filter(|rest| *rest != path) {
        Some(rest) if rest.as_os_str().is_empty() => "~".into(),
        Some(rest) => format!("~/{}", rest.display()),
        None => path.display().to_string(),
    }
}
