//! Conversations as Claude Code stores them: transcripts, subagents and tasks. The badge needs only the parts that
//! read and classify lines.

#[cfg(feature = "sessions")]
mod event;
mod field;
#[cfg(feature = "sessions")]
mod hash;
mod line;
#[cfg(feature = "sessions")]
mod locate;
mod long_line;
#[cfg(feature = "sessions")]
mod messages;
#[cfg(feature = "sessions")]
mod model;
#[cfg(feature = "sessions")]
mod price;
mod reader;
mod record;
#[cfg(feature = "sessions")]
mod repeat;
mod results;
mod role;
#[cfg(feature = "sessions")]
mod said;
#[cfg(feature = "sessions")]
mod search;
#[cfg(feature = "sessions")]
mod stats;
#[cfg(feature = "sessions")]
mod subagent;
#[cfg(feature = "sessions")]
mod summary;
#[cfg(feature = "sessions")]
pub mod tasks;
mod tool;
mod usage;

#[cfg(feature = "sessions")]
pub use event::{ConversationEvent, EventKind};
pub use field::Field;
#[cfg(feature = "sessions")]
pub use hash::stable_hash;
pub use line::Line;
#[cfg(feature = "sessions")]
pub use locate::{
    config_dir_of, is_conversation, is_filed_under, is_subagent, locate, moved_to, project_dir,
    project_dir_in, project_dirs, project_dirs_in, project_name, projects_dir, projects_dir_in, session_id,
    starting_folder, subagent_transcripts, transcripts_and_subagents_in, transcripts_in,
};
pub use long_line::LONGEST_LINE;
#[cfg(feature = "sessions")]
pub use messages::{CountedMessage, Messages};
#[cfg(feature = "sessions")]
pub use model::short_model_name;
#[cfg(feature = "sessions")]
pub use price::{Spend, prices_date, prices_hash};
pub use reader::{Reader, read_backwards};
pub use record::{ApiMessage, Block, LineType, ParsedLine, content_text};
pub use results::{brief_error, brief_prompt, brief_result};
pub use role::LineRole;
#[cfg(feature = "sessions")]
pub use search::{Match, Phrase};
#[cfg(feature = "sessions")]
pub use stats::{Stats, ranked};
#[cfg(feature = "sessions")]
pub use subagent::{Subagent, SubagentStatus, Subagents};
#[cfg(feature = "sessions")]
pub use summary::{MessageCounter, Summary, last_messages, starting_commit, summaries};
pub use tool::{EDITING_TOOLS, describe_input, takes_file};
pub use usage::Tokens;
