//! A Ralph loop as other commands see it: its checklist, options and stored state. `cmd/ralph` runs one.

mod boxes;
mod checklist;
mod options;
mod record;
mod state;
mod work_tree;

pub use checklist::{BoxCount, Checklist, ChecklistItem};
pub use options::LoopOptions;
pub use record::{LoopRecord, RunningLoop, records_dir, running};
pub use state::{LoopState, LoopStatus, Round, RoundOutcome};
pub use work_tree::{StoredLoop, WorkTree};
