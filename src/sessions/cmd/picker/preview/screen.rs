//! A pane as `capture-pane -e` prints it, turned into styled lines. No escape sequence is passed on.

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};

use crate::sessions::ui::theme;

/// Claude Code leaves a gap between the conversation and its prompt box. Such gaps shrink to one line.
pub fn parse(captured: &str) -> Vec<Line<'static>> {
    let mut style = Style::new();
    let mut lines: Vec<Line> = captured.lines().map(|line| parse_line(line, &mut style)).collect();
    let is_blank = |line: &Line| line.spans.iter().all(|span| span.content.trim().is_empty());
    lines.dedup_by(|a, b| is_blank(a) && is_blank(b));
    lines.pop_if(|line| is_blank(line));
    lines
}

/// tmux carries a style over from one line to the next.
fn parse_line(line: &str, style: &mut Style) -> Line<'static> {
    let mut spans = Vec::new();
    for (index, piece) in line.split('\x1b').enumerate() {
        let text = match piece.split_at_checked(1).filter(|_| index > 0) {
            Some(("[", rest)) => rest.split_once('m').map_or("", |(codes, text)| {
                apply(codes, style);
                text
            }),
            // A hyperlink's address, then the sequence that ends it.
            Some(("]", _)) => "",
            Some(("\\", text)) => text,
            _ => piece,
        };
        let shown = if theme::is_coloured() { *style } else { Style { fg: None, bg: None, ..*style } };
        spans.push(Span::styled(text.replace('\t', " ").replace(char::is_control, ""), shown));
    }
    spans.into()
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

    #[test]
    fn keeps_text_and_styles_and_drops_links_and_gaps() {
        let link = "\x1b]8;id=1;file:///a\x1b\\link\x1b]8;;\x1b\\";
        let lines = parse(&format!("\x1b[1m\x1b[38;2;1;2;7m日本\n\n\n{link}\x1b[0m \x0eend\x1b[\n\n"));
        assert_eq!(lines.iter().map(Line::to_string).collect::<Vec<_>>(), ["日本", "", "link end"]);
        let style_of = |text: &str| lines[2].spans.iter().find(|span| span.content == text).unwrap().style;
        assert_eq!(style_of("link").add_modifier, Modifier::BOLD);
        assert_eq!(style_of("link").fg, theme::is_coloured().then_some(Color::Rgb(1, 2, 7)));
        assert_eq!(style_of(" end"), Style::new());
    }
}
