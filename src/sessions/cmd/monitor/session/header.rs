//! A conversation's figures. The most useful come first, because a low pane shows only the top.

use ratatui::text::{Line, Span};

use super::conversation::ConversationData;
use super::part::SessionPart;
use crate::agent::claude::history::{Stats, brief_prompt, ranked, short_model_name};
use crate::sessions::core::session::State;
use crate::sessions::ui::format::{self, count, counted};
use crate::sessions::ui::parts::{Preset, Shown};
use crate::sessions::ui::{lines, paths, theme};
use crate::text::{fit, short_path};

pub fn lines(
    conversation: &ConversationData,
    shown: &Shown<SessionPart>,
    width: usize,
) -> Vec<Line<'static>> {
    let ConversationData { session, stats, .. } = conversation;
    let spend = conversation.spend();
    let if_any = |number: u64, noun| if number > 0 { counted(number, noun) } else { String::new() };
    let overview = [
        short_model_name(&stats.model),
        stats.named_branch().into(),
        format::duration(stats.seconds()),
        format::cost(&spend),
        counted(stats.prompts(), "prompt"),
        if_any(conversation.subagents.list().len() as u64, "subagent"),
        if_any(stats.compactions, "compaction"),
        if_any(stats.api_errors, "API error"),
    ];
    let mut header = [vec![title(conversation, width)], lines::facts(overview, width)].concat();
    if let skipped @ 1.. = conversation.reader.skipped_lines() {
        header.push(Line::styled(format!("{} too long to read", counted(skipped, "line")), theme::warning()));
    }

    let named = |(name, number): (&str, u64)| format!("{name} {}", count(number));
    let ids =
        vec![session.id.clone(), format!("Claude Code {}", stats.version), short_path(&session.transcript)];
    let rows = [
        (
            SessionPart::Tokens,
            "Tokens",
            [&format::token_kinds(&spend.tokens)[..], &[named(("context", stats.context))]].concat(),
        ),
        (SessionPart::Histogram, "Tools", histogram(stats, shown.preset)),
        (SessionPart::StopReasons, "Stops", ranked(&stats.stop_reasons()).into_iter().map(named).collect()),
        (SessionPart::Turns, "Turns", turns(&stats.turn_millis)),
        (SessionPart::Ids, "Ids", ids),
    ];
    for (_, label, facts) in rows.into_iter().filter(|(part, ..)| shown.has(*part)) {
        for (index, mut line) in lines::facts(facts, width.saturating_sub(7)).into_iter().enumerate() {
            line.spans
                .insert(0, Span::styled(format!("{:7}", if index == 0 { label } else { "" }), theme::FAINT));
            header.push(line);
        }
    }
    if let Some(last) = stats.hook_errors.last()
        && shown.has(SessionPart::HookErrors)
    {
        let errors = format!("{}, last: {last}", counted(stats.hook_errors.len() as u64, "error"));
        header.push(lines::clipped(
            [Span::styled("Hooks  ", theme::FAINT), Span::styled(errors, theme::bad())],
            width,
        ));
    }
    header.push(lines::rule(width));
    header
}

/// The badge, the title, the id and the folder.
fn title(conversation: &ConversationData, width: usize) -> Line<'static> {
    let session = &conversation.session;
    let state = match session.state {
        State::Badge(badge) => {
            let style = if badge.needs_you() { theme::warning().bold() } else { theme::accent() };
            Span::styled(format!("{} {}  ", badge.glyph(), badge.name()), style)
        }
        other => Span::styled(format!("{}  ", other.name()), theme::FAINT),
    };
    let prompt = brief_prompt(&session.title);
    let title = conversation.title().or(prompt.trim().lines().next()).unwrap_or("Session");
    let title = fit(title, width / 2);
    let mut spans = vec![
        state,
        Span::styled(title, theme::STRONG),
        Span::styled(format!("  {}  ", session.short_id()), theme::FAINT),
    ];
    let room = width.saturating_sub(spans.iter().map(Span::width).sum());
    spans.push(Span::styled(paths::fit(&short_path(&session.cwd), room), theme::FAINT));
    lines::clipped(spans, width)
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
