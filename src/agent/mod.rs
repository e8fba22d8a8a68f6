//! What each coding agent emits and stores. Nothing outside this folder names an agent's files, variables or flags.

pub mod claude;
