//! The page that lists every key.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span, Text};

use crate::sessions::ui::{lines, theme};
use crate::state::Badge;

const KEYS: [(&str, &str); 15] = [
    ("Enter", "go to a session, or resume it"),
    ("→ ^Q", "answer its dialog, or send it a prompt"),
    ("↑ ↓ ^P ^N", "move; also PgUp, PgDn, Home, End"),
    ("text", "search names and what was said; 'exact ^start !not"),
    ("^A ^E ^W ^U", "edit the search, as in a shell"),
    ("Tab", "this project, or all projects"),
    ("^T Alt-T F2", "filter by state; choose several states"),
    ("^S Alt-S", "sort by the next column; reverse"),
    ("^O", "start a new session"),
    ("^X", "end the session"),
    ("^R", "archive, or restore"),
    ("^V", "view the archive"),
    ("^L", "hide or show the preview"),
    ("Shift-↑ ↓", "scroll the preview"),
    ("Esc ^C", "clear the search, or quit; quit"),
];

/// A low screen goes without the legend of badges, and a lower one without the heading too.
pub fn page(area: Rect) -> Text<'static> {
    let mut page = Vec::new();
    if usize::from(area.height) > KEYS.len() {
        page.push(
            vec![Span::styled("Keys", theme::STRONG), Span::styled("  any key goes back", theme::FAINT)]
                .into(),
        );
    }
    page.extend(KEYS.map(|(keys, meaning)| {
        Line::from(vec![Span::styled(format!("{keys:13}"), theme::accent().bold()), meaning.into()])
    }));
    page.push(Line::default());
    let legend = Badge::ALL.map(|badge| format!("{} {badge}", badge.glyph()));
    page.extend(lines::facts(legend.into_iter().chain(["○ idle".into()]), area.width.into()));
    page.into()
}
