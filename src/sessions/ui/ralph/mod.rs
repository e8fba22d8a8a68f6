//! A Ralph loop on screen, for `ralph` and `monitor ralph`.

pub mod report;
mod view;

pub use view::{LoopPart, LoopView};
