//! Conversations as Claude Code stores them: transcripts, subagents and tasks.
