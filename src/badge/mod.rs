//! Keeps each session's record, and shows its verdict in the right pane.
//!
//! A hook or script changes a record through `report`, and the watcher through `watcher`. Both then `publish`.

mod detail;
mod entry;
mod failures;
mod far_side;
mod folder;
mod intake;
mod job;
mod locked_file;
mod pane;
pub mod placement;
mod publish;
mod record;
mod record_id;
mod registry;
mod relay;
mod sender;
mod update;
mod wake_pipe;
pub mod watcher;

pub use detail::Detail;
pub use entry::{Entry, Window, by_urgency, list};
pub use failures::{last_error, note_error, note_failures};
pub use folder::folder;
pub use job::Job;
pub use pane::Pane;
pub use record::{NOTIFY_DELAY, Owner, Record, Role};
pub use registry::Registry;
