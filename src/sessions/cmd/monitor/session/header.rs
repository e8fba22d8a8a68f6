//! A conversation's figures, the most wanted first, since a low pane shows only the top.

use ratatui::text::{Line, Span};

use super::{Conversation, Part};
use crate::agent::claude::history::{Stats, ranked, short_model_name};
use crate::sessions::cmd::monitor::Preset;
use crate::sessions::cmd::monitor::options::Shown;
use crate::sessions::core::session::short_id;
use crate::sessions::ui::format::{self, count, counted};
use crate::sessions::ui::{lines, theme};
use crate::text::short_path;

pub fn lines(conversation: &Conversation, shown: &Shown<Part>, width: usize) -> Vec<Line<'static>> {
    let Conversation { subject, stats, .. } = conversation;
    let spend = conversation.spend();
    let id = short_id(&subject.id);
    let place = subject.cwd.as_deref().map(short_path).unwrap_or_default();
    let title = [
        Span::styled(conversation.title().unwrap_or("Session").to_owned(), theme::STRONG),
        Span::styled(format!("  {id}  {place}"), theme::FAINT),
    ];
    let if_any = |number: u64, noun| if number > 0 { counted(number, noun) } else { String::new() };
    let overview = [
        short_model_name(&stats.model).into(),
        // Claude Code writes HEAD outside a repository.
        if stats.branch == "HEAD" { String::new() } else { stats.branch.clone() },
        format::duration(stats.seconds()),
        format::cost(&spend),
        counted(stats.prompts(), "prompt"),
        if_any(conversation.subagents.list().len() as u64, "subagent"),
        if_any(stats.compactions, "compaction"),
        if_any(stats.api_errors, "API error"),
    ];
    let mut header = [vec![lines::clipped(title, width)], lines::facts(overview, width)].concat();

    let named = |(name, number): (&str, u64)| format!("{name} {}", count(number));
    let ids =
        vec![subject.id.clone(), format!("Claude Code {}", stats.version), short_path(&subject.transcript)];
    let rows = [
        (
            Part::Tokens,
            "Tokens",
            [&format::token_kinds(&spend.tokens)[..], &[named(("context", stats.context))]].concat(),
        ),
        (Part::Histogram, "Tools", histogram(stats, shown.preset)),
        (Part::StopReasons, "Stops", ranked(&stats.stop_reasons()).into_iter().map(named).collect()),
        (Part::Turns, "Turns", turns(&stats.turn_millis)),
        (Part::Ids, "Ids", ids),
    ];
    for (_, label, facts) in rows.into_iter().filter(|(part, ..)| shown.has(*part)) {
        for (index, mut line) in lines::facts(facts, width.saturating_sub(7)).into_iter().enumerate() {
            line.spans
                .insert(0, Span::styled(format!("{:7}", if index == 0 { label } else { "" }), theme::FAINT));
            header.push(line);
        }
    }
    if let Some(last) = stats.hook_errors.last().filter(|_| shown.has(Part::HookErrors)) {
        let errors = format!("{}, last: {last}", counted(stats.hook_errors.len() as u64, "error"));
        header.push(lines::clipped(
            [Span::styled("Hooks  ", theme::FAINT), Span::styled(errors, theme::bad())],
            width,
        ));
    }
    header.push(lines::rule(width));
    header
}

fn histogram(stats: &Stats, preset: Preset) -> Vec<String> {
    let tools = ranked(stats.messages.tools());
    let most = tools.first().map_or(0, |(_, calls)| *calls);
    let limit = if preset >= Preset::Verbose { usize::MAX } else { 6 };
    let bar = |(name, calls): &(&str, u64)| {
        format!("{name} {} {}", "▇".repeat(lines::bar_length(*calls, most, 5)), count(*calls))
    };
    let more = (tools.len() > limit).then(|| format!("{} more", tools.len() - limit));
    tools.iter().take(limit).map(bar).chain(more).collect()
}

fn turns(millis: &[u64]) -> Vec<String> {
    let (Some(last), Some(longest)) = (millis.last(), millis.iter().max()) else { return Vec::new() };
    let time = |millis: u64| match millis {
        0..10_000 => format!("{:.1}s", millis as f64 / 1000.0),
        _ => format::duration(millis / 1000),
    };
    let mean = millis.iter().map(|&turn| turn as f64).sum::<f64>() / millis.len() as f64;
    let times = [("last", *last), ("mean", mean as u64), ("longest", *longest)];
    [millis.len().to_string()]
        .into_iter()
        .chain(times.map(|(name, millis)| format!("{name} {}", time(millis))))
        .collect()
}
