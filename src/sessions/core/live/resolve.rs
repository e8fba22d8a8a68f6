//! From what a user typed to one session.

use anyhow::{Result, bail};

use super::{Live, list, servers};
use crate::text;

/// By id, pane (`%3`), name, window (`work:2`), folder name, title or id prefix, in that order.
pub fn resolve(name: &str) -> Result<Live> {
    resolve_among(list(), name)
}

pub fn resolve_among(sessions: Vec<Live>, name: &str) -> Result<Live> {
    let server = servers::at_hand();
    let is_pane = |live: &Live| live.pane.as_ref().is_some_and(|pane| pane.id.to_string() == name);
    let is_near = |live: &Live| {
        live.pane.as_ref().zip(server.as_ref()).is_some_and(|(pane, it)| servers::is_same(&pane.server, it))
    };
    let rules: [&dyn Fn(&Live) -> bool; 8] = [
        &|live| live.id == name,
        // Each server has a %0 of its own.
        &|live| is_pane(live) && is_near(live),
        &is_pane,
        &|live| live.name == name,
        &|live| live.place.as_ref().is_some_and(|place| place.to_string() == name),
        &|live| live.cwd.file_name().is_some_and(|folder| folder == name),
        &|live| live.title == name,
        // Last, because a word such as `db` can start an id by accident.
        &|live| !name.is_empty() && live.id.starts_with(name),
    ];
    let Some(rule) = rules.into_iter().find(|rule| sessions.iter().any(rule)) else {
        bail!("no live session is called {name:?}; `claude-sessions ls` lists them");
    };
    let mut matches: Vec<Live> = sessions.into_iter().filter(rule).collect();
    if matches.len() > 1 {
        let row = |live: &Live| {
            vec![
                live.short_id().into(),
                text::fit(&live.name, 30),
                live.whereabouts(),
                text::short_path(&live.cwd),
            ]
        };
        let rows = text::columns(&matches.iter().map(row).collect::<Vec<_>>());
        bail!("{name:?} could be {} sessions; name one by its id:\n  {}", rows.len(), rows.join("\n  "));
    }
    Ok(matches.remove(0))
}
