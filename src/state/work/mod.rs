//! What the agent is doing: its data, how events and time change it, and the reason for a badge that follows.

mod data;
mod events;
mod reason;
mod status;
mod timers;

pub use data::{TurnTimes, Work};
