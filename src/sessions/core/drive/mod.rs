//! Driving a live session: giving it a prompt, waiting for the answer, and answering its dialogs.
//!
//! The badge's record says when a turn is over, and the transcript says what was said. The screen is read to make
//! typing safe, and to learn a dialog's choices.

mod answer;
mod control;
mod deadline;
mod dialog_keys;
mod dialog_text;
mod driver;
pub mod input;
mod job;
mod keyboard;
mod lock;
mod open_dialog;
mod outcome;
mod progress;
mod question;
mod read_question;
mod report;
mod send;
mod transcript;
mod typing;
pub mod wait;

pub use answer::{Answer, answer};
pub use control::{interrupt, steer};
pub use deadline::Deadline;
pub use driver::{Driver, find_session};
pub use job::Job;
pub use outcome::Outcome;
pub use progress::Progress;
pub use question::Question;
pub use read_question::question;
pub use report::Report;
pub use send::{send, submit};
pub use transcript::{Transcript, TranscriptLine};
pub use typing::{Leftover, finish_clearing};
