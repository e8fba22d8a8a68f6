//! The commands of `claude-sessions`.

pub mod activity;
pub mod drive;
pub mod layout;
pub mod manage;
pub mod monitor;
pub mod picker;
pub mod pool;
pub mod ralph;
pub mod remote;
pub mod restore;
pub mod statusline;
