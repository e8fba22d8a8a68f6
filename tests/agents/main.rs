//! The badge for Codex, Gemini, OpenCode, Copilot and any other agent. docs/agents.md says how to run and record these.

mod codex;
mod copilot;
mod events;
mod gemini;
mod lab;
mod opencode;
mod replay;
mod session;
mod setup;
mod titles;
