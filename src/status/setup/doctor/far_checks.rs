//! Panes that run ssh or a container, and whether anything reports from them.

use std::collections::HashSet;

use super::finding::{Finding, ok, warning};
use crate::badge::{Registry, placement::Place};
use crate::status::far_side;
use crate::tmux::{Server, titles};

pub fn check(server: &Server) -> Vec<Finding> {
    let Ok(server_pid) = server.pid() else { return Vec::new() };
    let registry = Registry::new(server, server_pid);
    let mut panes = titles::panes(server).unwrap_or_default();
    let mut listed = HashSet::new();
    panes.retain(|pane| listed.insert(pane.id));
    let finding = |pane: titles::TitledPane| {
        if let Some(record) = registry.shown_in(Place::Pane(pane.id)).first() {
            return record.host().map(|host| ok(format!("pane {} gets reports from {host}", pane.id)));
        }
        let program = far_side::program_in(pane.pid)?;
        let what = format!("pane {} runs {program}, and no agent reports through it", pane.id);
        Some(warning(what, format!("if one runs there, {}", far_side::ADVICE)))
    };
    panes.into_iter().filter_map(finding).collect()
}
