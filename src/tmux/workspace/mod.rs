//! Sessions, windows and clients: where `claude-sessions` puts Claude, and how it takes the user there.

mod place;

pub use place::Place;
