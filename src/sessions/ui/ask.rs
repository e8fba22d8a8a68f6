//! Asking the user on standard input.

use std::io;

/// `None` if there is nobody to answer.
pub fn yes_or_no(question: &str) -> io::Result<Option<bool>> {
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer)? == 0 {
        return Ok(None);
    }
    Ok(Some(["y", "yes"].contains(&answer.trim().to_lowercase().as_str())))
}
