//! The badge of a session that cannot reach the tmux which shows it. docs/remote.md has the format.
//!
//! The far side keeps records as usual, and its watcher writes a [`Report`] to an [`Outlet`]. The near side's watcher
//! reads it from the pane, and keeps it as a record whose role is [`Relayed`].

mod outlet;
mod relayed;
mod report;

pub use outlet::{Outlet, is_forced, leads_to_tmux};
pub use relayed::Relayed;
pub use report::{MOST_HOPS, Report, this_host};
