//! The operating system: the clock, other processes, and sleeping until something happens.

mod clock;
mod files;
#[cfg_attr(target_os = "linux", path = "kernel_linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "kernel_kqueue.rs")]
mod kernel;
mod limits;
mod output;
mod poller;
pub mod process;
pub mod programs;
pub mod signals;
mod sleeper;
#[cfg(feature = "sessions")]
pub mod spawn;
pub mod terminal;
mod terminal_size;

pub use clock::{clock, moment, now};
pub use files::{home, read_small_file, replace_file, replace_file_unsynced, replace_link, xdg_dir};
pub use limits::raise_open_file_limit;
pub use output::output_within;
pub use poller::Poller;
pub use programs::{status_binary, which};
pub use sleeper::Sleeper;
pub use terminal_size::terminal_width;
