//! Conversations as Claude Code stores them: transcripts, subagents and tasks.

mod event;
mod field;
mod hash;
mod line;
mod locate;
mod long_line;
mod messages;
mod model;
mod price;
mod reader;
mod record;
mod repeat;
mod results;
mod role;
mod said;
mod search;
mod stats;
mod subagent;
mod summary;
pub mod tasks;
mod tool;
mod usage;

pub use event::{Event, EventKind};
pub use field::Field;
pub use hash::stable_hash;
pub use line::Line;
pub use locate::{
    config_dir_of, is_conversation, is_filed_under, is_subagent, locate, moved_to, project_dir,
    project_dir_in, project_dirs, project_dirs_in, project_name, project_root, projects_dir, projects_dir_in,
    session_id, subagent_transcripts, transcripts_and_subagents_in, transcripts_in,
};
pub use long_line::LONGEST_LINE;
pub use messages::{CountedMessage, Messages};
pub use model::short_model_name;
pub use price::{Spend, prices_date, prices_hash};
pub use reader::{Reader, read_backwards};
pub use record::{Block, Kind, Message, Record, content_text};
pub use results::{brief_error, brief_prompt, brief_result};
pub use role::Role;
pub use search::{Match, Phrase};
pub use stats::{Stats, ranked};
pub use subagent::{Subagent, SubagentStatus, Subagents};
pub use summary::{MessageCounter, Summary, last_messages, starting_commit, summaries};
pub use tool::{EDITING_TOOLS, describe_input, takes_file};
pub use usage::Tokens;
