//! Text that is given as an argument or on stdin.

use std::io::{self, Read};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{Deadline, Outcome};
use crate::agent::claude::prompt::{LARGEST_PROMPT, Prompt};

/// Even the shortest timeout leaves this long to read input that is there already.
const SHORTEST_WAIT: Duration = Duration::from_millis(500);

/// The argument itself, or stdin for `-`.
pub fn read(argument: String, deadline: Deadline) -> Result<String> {
    if argument != "-" {
        return Ok(argument);
    }
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let result = io::stdin().take(LARGEST_PROMPT as u64 + 1).read_to_end(&mut bytes);
        sender.send(result.map(|_| bytes))
    });
    let timeout = deadline.left().map_or(Duration::MAX, |left| left.max(SHORTEST_WAIT));
    let bytes =
        receiver.recv_timeout(timeout).map_err(|_| Outcome::TimedOut)?.context("cannot read stdin")?;
    Prompt::check_size(bytes.len())?;
    String::from_utf8(bytes).context("the prompt is not UTF-8 text")
}
