//! A repository's status as lines.

use std::path::Path;

use jiff::Timestamp;
use ratatui::text::{Line, Span};

use super::part::GitPart;
use super::repository::{Change, Commit, GitStatus};
use crate::sessions::ui::format::counted;
use crate::sessions::ui::page::Page;
use crate::sessions::ui::parts::Shown;
use crate::sessions::ui::table::{Column, table};
use crate::sessions::ui::{lines, paths, theme};
use crate::text::{age, short_path};

pub fn page(root: &Path, status: &GitStatus, shown: &Shown<GitPart>, width: usize) -> Page {
    let mut header = vec![lines::clipped(title(root, status, width), width)];
    header.extend(lines::facts(summary(status), width));
    if shown.has(GitPart::Ids) {
        header.extend(lines::facts(
            [root.display().to_string(), status.head.clone().unwrap_or_default()],
            width,
        ));
    }
    header.push(lines::rule(width));

    let stash = |(index, name): (usize, &String)| {
        lines::clipped([Span::raw(format!("stash@{{{index}}}  {name}"))], width)
    };
    let sections = [
        (shown.has(GitPart::Files) && !status.files.is_empty())
            .then(|| files(&status.files, shown.has(GitPart::Diff), width)),
        (shown.has(GitPart::Commits) && !status.commits.is_empty()).then(|| commits(&status.commits, width)),
        (shown.has(GitPart::Stashes) && !status.stashes.is_empty())
            .then(|| status.stashes.iter().enumerate().map(stash).collect()),
    ];
    Page::new(header, sections.into_iter().flatten().collect::<Vec<Vec<Line>>>().join(&Line::default()))
}

fn title(root: &Path, status: &GitStatus, width: usize) -> [Span<'static>; 3] {
    let detached = || format!("detached at {:.8}", status.head.as_deref().unwrap_or_default());
    let upstream = match (&status.upstream, status.ahead.zip(status.behind)) {
        _ if status.head.is_none() => " no commits yet".into(),
        (None, _) => String::new(),
        (Some(upstream), Some((ahead, behind))) => format!(" → {upstream} ↑{ahead} ↓{behind}"),
        (Some(upstream), None) => format!(" → {upstream} (gone)"),
    };
    let branch = Span::styled(status.branch.clone().unwrap_or_else(detached), theme::accent().bold());
    let upstream = Span::raw(upstream + "  ");
    let folder = paths::fit(&short_path(root), width.saturating_sub(branch.width() + upstream.width()));
    [branch, upstream, Span::styled(folder, theme::FAINT)]
}

fn summary(status: &GitStatus) -> Vec<String> {
    let count =
        |what: &str, test: fn(&Change) -> bool| match status.files.iter().filter(|file| test(file)).count() {
            0 => String::new(),
            number => format!("{number} {what}"),
        };
    let sum = |lines: fn(&Change) -> Option<u64>| status.files.iter().filter_map(lines).sum::<u64>();
    let added = sum(|file| file.added);
    let removed = sum(|file| file.removed);
    vec![
        if status.files.is_empty() { "clean".into() } else { String::new() },
        count("in conflict", |file| file.is_conflict),
        count("staged", |file| !file.is_conflict && !file.status.starts_with([' ', '?'])),
        count("unstaged", |file| !file.is_conflict && !file.status.ends_with([' ', '?'])),
        count("untracked", |file| file.status == "??"),
        if added + removed > 0 { format!("+{added} -{removed}") } else { String::new() },
        match status.stashes.len() as u64 {
            0 => String::new(),
            1 => counted(1, "stash"),
            number => format!("{number} stashes"),
        },
    ]
}

fn files(files: &[Change], with_diff: bool, width: usize) -> Vec<Line<'static>> {
    let cells = if with_diff { (width / 6).min(20) } else { 0 };
    let row = |file: &Change| {
        let style = match file.status.as_str() {
            _ if file.is_conflict => theme::bad().bold(),
            "??" => theme::FAINT,
            status if status.ends_with(' ') => theme::good(),
            _ => theme::warning(),
        };
        let path =
            file.renamed_from.as_ref().map_or(file.path.clone(), |from| format!("{from} → {}", file.path));
        let number = |lines: Option<u64>| match lines {
            Some(lines) if with_diff => lines.to_string(),
            _ => String::new(),
        };
        vec![
            Span::styled(file.status.clone(), style),
            Span::raw(path),
            Span::raw(number(file.added)),
            Span::raw(number(file.removed)),
        ]
    };
    let columns = [Column::left(""), Column::left("File").path(), Column::right("+"), Column::right("-")];
    let mut rows = table(&columns, files.iter().map(row).collect(), width.saturating_sub(cells + 3));
    let changed = |file: &Change| file.added.unwrap_or(0) + file.removed.unwrap_or(0);
    let most = files.iter().map(changed).max().unwrap_or(0).max(cells as u64);
    for (line, file) in rows.iter_mut().skip(1).zip(files) {
        let bar =
            |lines: Option<u64>, mark: &str| mark.repeat(lines::bar_length(lines.unwrap_or(0), most, cells));
        line.extend([
            Span::styled(bar(file.added, "+"), theme::good()),
            Span::styled(bar(file.removed, "-"), theme::bad()),
        ]);
    }
    rows
}

fn commits(commits: &[Commit], width: usize) -> Vec<Line<'static>> {
    let now = Timestamp::now().as_second();
    let row = |commit: &Commit| {
        let seconds = now.saturating_sub(commit.time).max(0) as u64;
        let age = if seconds < 60 { "now".into() } else { age(seconds) };
        let hash = Span::styled(commit.hash.clone(), theme::accent());
        vec![
            hash,
            Span::raw(age),
            Span::raw(commit.subject.clone()),
            Span::styled(commit.author.clone(), theme::FAINT),
        ]
    };
    let columns = [
        Column::left("Commit"),
        Column::right("Age"),
        Column::left("Subject").flexible(),
        Column::left("Author").optional(1),
    ];
    table(&columns, commits.iter().map(row).collect(), width)
}
