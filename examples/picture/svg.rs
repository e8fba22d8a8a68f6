//! A terminal screen as an SVG picture.

use claude_status::ansi;
use ratatui::style::{Color, Modifier, Style};
use unicode_width::UnicodeWidthStr;

const CELL_WIDTH: usize = 10;
const CELL_HEIGHT: usize = 22;
/// Above the first row and below the last.
const MARGIN: usize = 4;
const FOREGROUND: &str = "#c5cad6";
const BACKGROUND: &str = "#1f2430";
const PALETTE: [&str; 8] =
    ["#1f2430", "#f28779", "#a6cc70", "#ffd173", "#73b8ff", "#dfa8ff", "#7fdbca", "#c5cad6"];

/// `screen` is what `capture-pane -e` prints. Each character is placed in its cell, so that the picture does not
/// depend on the reader's fonts.
pub fn draw(screen: &str, columns: u16, rows: u16) -> String {
    let mut backgrounds = String::new();
    let mut letters = String::new();
    for (row, line) in ansi::styled_lines(screen).iter().enumerate() {
        let top = MARGIN + row * CELL_HEIGHT;
        let mut left = 0;
        for span in line.spans.iter().filter(|span| !span.content.is_empty()) {
            let (ink, paper) = colours(span.style);
            let width = span.width() * CELL_WIDTH;
            if paper != BACKGROUND {
                backgrounds += &format!(
                    r#"<rect x="{left}" y="{top}" width="{width}" height="{CELL_HEIGHT}" fill="{paper}"/>"#
                );
            }
            let mut placed = String::new();
            for grapheme in span.styled_graphemes(Style::new()) {
                let width = grapheme.symbol.width() * CELL_WIDTH;
                if !grapheme.symbol.trim().is_empty() {
                    let text = grapheme.symbol.replace('&', "&amp;").replace('<', "&lt;");
                    placed += &format!(r#"<text x="{}">{text}</text>"#, left + width / 2);
                }
                left += width;
            }
            if !placed.is_empty() {
                let (baseline, attributes) = (top + 16, attributes(span.style));
                letters += &format!(
                    "<g transform=\"translate(0 {baseline})\" fill=\"{ink}\"{attributes}>{placed}</g>\n"
                );
            }
        }
    }
    let width = usize::from(columns) * CELL_WIDTH;
    let height = usize::from(rows) * CELL_HEIGHT + 2 * MARGIN;
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}" shape-rendering="crispEdges" font-family="Menlo,Consolas,monospace" font-size="16" text-anchor="middle">
<rect width="{width}" height="{height}" fill="{BACKGROUND}"/>
{backgrounds}
{letters}</svg>"#
    )
}

/// Of the text, and of the cell behind it.
fn colours(style: Style) -> (String, String) {
    let ink = style.fg.and_then(css_colour).unwrap_or(FOREGROUND.into());
    let paper = style.bg.and_then(css_colour).unwrap_or(BACKGROUND.into());
    if style.add_modifier.contains(Modifier::REVERSED) { (paper, ink) } else { (ink, paper) }
}

fn css_colour(colour: Color) -> Option<String> {
    match colour {
        Color::Rgb(red, green, blue) => Some(format!("#{red:02x}{green:02x}{blue:02x}")),
        Color::Indexed(index @ 0..16) => Some(PALETTE[usize::from(index % 8)].into()),
        _ => None,
    }
}

fn attributes(style: Style) -> String {
    let all = [
        (Modifier::BOLD, r#" font-weight="bold""#),
        (Modifier::DIM, r#" opacity="0.6""#),
        (Modifier::UNDERLINED, r#" text-decoration="underline""#),
    ];
    all.into_iter()
        .filter(|(modifier, _)| style.add_modifier.contains(*modifier))
        .map(|(_, text)| text)
        .collect()
}
