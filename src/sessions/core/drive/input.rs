//! Text that is given as an argument or on stdin.

use std::io::{self, Read};

use anyhow::{Context, Result};

use super::{Deadline, Outcome};
use crate::agent::claude::prompt::{LARGEST_PROMPT, Prompt};

/// The argument itself, or stdin for `-`.
pub fn read(argument: String, deadline: Deadline) -> Result<String> {
    if argument != "-" {
        return Ok(argument);
    }
    let read_stdin = || {
        let mut bytes = Vec::new();
        io::stdin().take(LARGEST_PROMPT as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    let bytes = deadline.run(read_stdin).ok_or(Outcome::TimedOut)?.context("cannot read stdin")?;
    Prompt::check_size(bytes.len())?;
    String::from_utf8(bytes).context("the prompt is not UTF-8 text")
}
