//! What the commands share.

pub mod archive;
pub mod config;
pub mod folders;
pub mod launch;
pub mod live;
pub mod terminate;
