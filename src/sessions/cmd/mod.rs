//! The commands of `claude-sessions`. None imports another: what they share is in `core` and `ui`.

pub mod activity;
pub mod archive;
pub mod attach;
pub mod drive;
pub mod host;
pub mod kill;
pub mod layout;
pub mod ls;
pub mod monitor;
pub mod new;
pub mod picker;
pub mod pool;
pub mod popup;
pub mod ralph;
pub mod remote;
pub mod restore;
pub mod search;
pub mod statusline;
pub mod usage;
