//! Text with colour codes in it, such as a captured pane or a program's output. No escape sequence is passed on.

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};

/// Each line as spans in the style that the codes give them. A style carries over from one line to the next.
/// Tabs become spaces, and other control characters are dropped.
pub fn styled_lines(text: &str) -> Vec<Line<'static>> {
    let mut style = Style::new();
    let styled_line = |line| {
        let mut spans = Vec::new();
        for (codes, text) in runs(line) {
            if let Some(codes) = codes {
                apply(codes, &mut style);
            }
            if !text.is_empty() {
                spans.push(Span::styled(text.replace('\t', " ").replace(char::is_control, ""), style));
            }
        }
        Line::from(spans)
    };
    text.lines().map(styled_line).collect()
}

/// The text without its escape sequences. Line breaks and other control characters stay.
pub fn plain(text: &str) -> String {
    text.split_inclusive('\n').flat_map(runs).map(|(_, text)| text).collect()
}

/// The stretches of text between the escape sequences of one line, each with the colour codes just before it.
fn runs(line: &str) -> impl Iterator<Item = (Option<&str>, &str)> {
    let mut pieces = line.split('\x1b');
    let first = pieces.next().map(|text| (None, text));
    first.into_iter().chain(pieces.map(after_escape))
}

fn after_escape(piece: &str) -> (Option<&str>, &str) {
    let line_break = &piece[piece.trim_end_matches('\n').len()..];
    if let Some(rest) = piece.strip_prefix('[') {
        let Some(end) = rest.find(|letter| matches!(letter, '@'..='~')) else { return (None, line_break) };
        (rest[end..].starts_with('m').then_some(&rest[..end]), &rest[end + 1..])
    } else if piece.starts_with(']') {
        // A title or the address of a link. It ends at a bell, or at the `ESC \` that follows.
        (None, piece.split_once('\x07').map_or(line_break, |(_, text)| text))
    } else {
        (None, piece.strip_prefix('\\').or(piece.strip_prefix("(B")).unwrap_or(piece))
    }
}

fn apply(codes: &str, style: &mut Style) {
    let number = |code: &str| code.split(':').next().and_then(|code| code.parse::<u8>().ok()).unwrap_or(0);
    let mut codes = codes.split(';').map(number);
    while let Some(code) = codes.next() {
        match code {
            0 => *style = Style::new(),
            1 => style.add_modifier |= Modifier::BOLD,
            2 => style.add_modifier |= Modifier::DIM,
            3 => style.add_modifier |= Modifier::ITALIC,
            4 => style.add_modifier |= Modifier::UNDERLINED,
            7 => style.add_modifier |= Modifier::REVERSED,
            8 => style.add_modifier |= Modifier::HIDDEN,
            9 => style.add_modifier |= Modifier::CROSSED_OUT,
            22 => style.add_modifier -= Modifier::BOLD | Modifier::DIM,
            23 => style.add_modifier -= Modifier::ITALIC,
            24 => style.add_modifier -= Modifier::UNDERLINED,
            27 => style.add_modifier -= Modifier::REVERSED,
            28 => style.add_modifier -= Modifier::HIDDEN,
            29 => style.add_modifier -= Modifier::CROSSED_OUT,
            30..=37 => style.fg = Some(Color::Indexed(code - 30)),
            40..=47 => style.bg = Some(Color::Indexed(code - 40)),
            90..=97 => style.fg = Some(Color::Indexed(code - 90 + 8)),
            100..=107 => style.bg = Some(Color::Indexed(code - 100 + 8)),
            38 => style.fg = colour(&mut codes),
            48 => style.bg = colour(&mut codes),
            // The colour of an underline.
            58 => _ = colour(&mut codes),
            39 => style.fg = None,
            49 => style.bg = None,
            _ => {}
        }
    }
}

fn colour(codes: &mut impl Iterator<Item = u8>) -> Option<Color> {
    Some(match codes.next()? {
        5 => Color::Indexed(codes.next()?),
        _ => Color::Rgb(codes.next()?, codes.next()?, codes.next()?),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINK: &str = "\x1b]8;id=1;file:///a\x1b\\link\x1b]8;;\x1b\\";

    #[test]
    fn styles_carry_over_lines_and_links_keep_their_text() {
        let lines = styled_lines(&format!("\x1b[1m\x1b[38;2;1;2;7m日本\n{LINK}\x1b[22;39m \x0eend\x1b["));
        let bold = Style::new().bold().fg(Color::Rgb(1, 2, 7));
        assert_eq!(lines[0].spans, [Span::styled("日本", bold)]);
        assert_eq!(lines[1].spans, [Span::styled("link", bold), Span::raw(" end")]);
    }

    #[test]
    fn a_sequence_that_is_cut_short_ends_with_its_line() {
        let text = format!("\x1b[2K\x1b[31ma\x1b(B\x1b[m {LINK}\x1b]0;title\x07!\n\x1b]0;cut\nb\x1b[3\nc");
        assert_eq!(plain(&text), "a link!\n\nb\nc");
    }
}
