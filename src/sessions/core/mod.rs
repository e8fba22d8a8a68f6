//! What the commands share. Nothing here imports a command.

pub mod accounts;
pub mod archive;
pub mod config;
pub mod conversations;
pub mod end;
pub mod folders;
pub mod launch;
pub mod layout;
pub mod listing;
pub mod live;
pub mod moves;
pub mod pool;
pub mod popup;
pub mod project;
pub mod remote;
pub mod resolve;
pub mod restore;
pub mod servers;
pub mod session;
pub mod show;
pub mod start;
pub mod terminate;
pub mod variables;
pub mod watch;
