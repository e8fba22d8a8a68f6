//! Reading what Claude Code draws. Only the screen tells of a draft in the prompt box, and of a dialog's choices.

mod choices;
mod dialog;
mod input_box;
mod text;

pub use dialog::{Dialog, DialogKind};
pub use input_box::{BoxContent, InputBox};
pub use text::{last_panel, shows_end_of, without_spaces};
