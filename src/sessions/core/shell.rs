//! The shells in a user's panes: whether one is idle, and having it run a command.

use std::collections::HashMap;
use std::process::Command;

use anyhow::Result;

use crate::badge::Pane;
use crate::system::process;

/// Leaves an empty line that takes text. In vi's normal mode `S` does that. In any other mode it is a letter, which
/// Ctrl-E and Ctrl-U remove along with whatever was half typed. Ctrl-C would abort a shell's start-up files.
const CLEAR_LINE: &str = "S\x05\x15";

/// The foreground jobs of all terminals at one moment: the number of processes in each, by its process group.
pub struct Foreground(HashMap<u32, usize>);

impl Foreground {
    pub fn read() -> Self {
        let output = Command::new("ps").args(["-A", "-o", "pgid=", "-o", "tpgid="]).output();
        let mut sizes = HashMap::new();
        for line in String::from_utf8_lossy(&output.map(|output| output.stdout).unwrap_or_default()).lines() {
            if let [group, foreground] = line.split_whitespace().collect::<Vec<_>>()[..]
                && group == foreground
                && let Ok(group) = group.parse()
            {
                *sizes.entry(group).or_default() += 1;
            }
        }
        Self(sizes)
    }

    /// Whether a shell runs no command. tmux cannot tell: it names the job's leader, which is a shell for a script too.
    pub fn is_idle(&self, shell: u32) -> bool {
        self.0.get(&shell) == Some(&1)
    }
}

pub fn is_shell(pid: u32) -> bool {
    process::info(pid).is_some_and(|process| process.is_shell())
}

/// Types a command for the idle shell in a pane.
pub fn run(pane: &Pane, words: &[String]) -> Result<()> {
    let command = shlex::try_join(words.iter().map(String::as_str))?;
    // The space keeps it out of most shells' history.
    pane.server.type_into(pane.id, &format!("{CLEAR_LINE} {command}\r"))
}
