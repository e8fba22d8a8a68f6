//! Conversations as Claude Code stores them: transcripts, subagents and tasks.

mod event;
mod locate;
mod price;
mod reader;
mod record;
mod repeat;
mod stats;
mod subagent;
mod summary;
pub mod tasks;
mod usage;

pub use event::{Event, EventKind};
pub use locate::{
    is_conversation, is_filed_under, is_subagent, locate, project_dir, project_dir_in, project_dirs,
    project_dirs_in, project_name, project_root, projects_dir, projects_dir_in, session_id,
    transcripts_and_subagents_in, transcripts_in,
};
pub use price::{Spend, prices_date, prices_hash, short_model_name};
pub use reader::{Line, Reader, read_backwards};
pub use record::{Block, Field, Kind, Message, Record, stable_hash};
pub use repeat::LastReply;
pub use stats::{Stats, ranked};
pub use subagent::{Subagent, SubagentStatus, Subagents};
pub use summary::{MessageCounter, Summary, last_messages, starting_commit, summaries};
pub use usage::Tokens;
