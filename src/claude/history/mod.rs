//! Conversations as Claude Code stores them: transcripts, subagents and tasks.

mod event;
mod locate;
mod reader;
mod record;
mod summary;
mod usage;

pub use event::{Event, EventKind};
pub use locate::{
    all_transcripts, find, project_dir, project_dirs, project_name, projects_dir, session_id, subagent_dir,
    subagent_transcripts, transcripts_in,
};
pub use reader::{Line, Reader, read_backwards};
pub use record::{Block, Field, Kind, Message, Record};
pub use summary::{Summary, last_messages, message_count, summaries};
pub use usage::Tokens;
