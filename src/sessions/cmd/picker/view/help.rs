//! The keys: all of them on a page, and the likeliest on one line.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span, Text};
use unicode_width::UnicodeWidthStr;

use crate::sessions::cmd::picker::list::List;
use crate::sessions::ui::{lines, theme};
use crate::state::Badge;

const KEYS: [(&str, &str); 14] = [
    ("Enter", "go to a session, or resume it"),
    ("↑ ↓ ^P ^N", "move; also PgUp, PgDn, Home, End"),
    ("text", "search; 'exact ^start !not"),
    ("^A ^E ^W ^U", "edit the search, as in a shell"),
    ("Tab", "this project, or all projects"),
    ("^T", "filter by state"),
    ("^S Alt-S", "sort by the next column; reverse"),
    ("^O", "start a new session"),
    ("^X", "end the session"),
    ("^R", "archive, or restore"),
    ("^V", "view the archive"),
    ("^L", "hide or show the preview"),
    ("Shift-↑ ↓", "scroll the preview"),
    ("Esc ^C", "clear the search, or quit; quit"),
];

/// A low screen goes without the legend, and then without the heading.
pub fn page(area: Rect) -> Text<'static> {
    let key = |(keys, meaning): (&str, &'static str)| {
        Line::from(vec![Span::styled(format!("{keys:13}"), theme::accent().bold()), meaning.into()])
    };
    let mut page: Vec<Line> = KEYS.map(key).into();
    if usize::from(area.height) > KEYS.len() {
        page.insert(
            0,
            vec![Span::styled("Keys", theme::STRONG), Span::styled("  any key goes back", theme::FAINT)]
                .into(),
        );
    }
    let legend = Badge::ALL.map(|badge| format!("{} {badge}", badge.glyph()));
    page.push(Line::default());
    page.extend(lines::facts(legend.into_iter().chain(["○ idle".into()]), area.width.into()));
    page.into()
}

pub fn hints(list: &List, width: usize) -> Line<'static> {
    let filter = list.filter();
    let is_live = list.selected().map(|row| row.live.is_some());
    let hints = [
        Some(("?", "keys")),
        is_live.map(|is_live| ("Enter", if is_live { "go" } else { "resume" })),
        Some(("Tab", if filter.all_projects { "project" } else { "all" })),
        is_live.map(|is_live| match (is_live, filter.archive) {
            (true, _) => ("^X", "end"),
            (false, false) => ("^R", "archive"),
            (false, true) => ("^R", "restore"),
        }),
        Some(("^O", "new")),
        Some(("^T", "state")),
        Some(("^S", "sort")),
        Some(("^V", if filter.archive { "back" } else { "view archive" })),
    ];
    let mut line = Line::default();
    for (key, meaning) in hints.into_iter().flatten() {
        if line.width() + key.width() + 1 + meaning.width() > width {
            break;
        }
        line.extend([Span::styled(key, theme::STRONG), Span::styled(format!(" {meaning}  "), theme::FAINT)]);
    }
    line
}
