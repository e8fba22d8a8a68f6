//! Asking a server for lists and for the values of formats.

use anyhow::{Context, Result};

use super::format::{either, when};
use super::pane_id::PaneId;
use super::script::Script;
use super::server::Server;

impl Server {
    /// The server's process id, and the pane that a target names.
    pub fn find_pane(&self, target: &str) -> Result<(u32, PaneId)> {
        // `display` alone would fall back to some other pane.
        let check = Script::of(["show", "-pt", target]);
        let found = self.run(&check.and(["display", "-pt", target, "#{pid} #{pane_id}"]))?;
        let parsed = found
            .lines()
            .last()
            .and_then(|line| line.split_once(' '))
            .and_then(|(pid, id)| Some((pid.parse().ok()?, id.parse().ok()?)));
        parsed.with_context(|| format!("tmux has no pane {target}"))
    }

    pub fn expand(&self, target: &str, format: &str) -> Result<String> {
        self.run(&Script::of(["display", "-p", "-t", target, format]))
    }

    /// A pane as the user sees it: `work:2 api`, or `work:2.1 api` in a window that has several. `None` if it is gone.
    pub fn pane_name(&self, pane: PaneId) -> Option<String> {
        self.find_pane(&pane.to_string()).ok()?;
        self.expand(&pane.to_string(), "#S:#I#{?#{==:#{window_panes},1},,.#P} #W").ok()
    }

    /// What the pane shows, with wrapped lines joined and empty ones left out.
    pub fn text_of(&self, pane: PaneId) -> Result<String> {
        let screen = self.run(&Script::of(["capture-pane", "-pJt", &pane.to_string()]))?;
        Ok(screen.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"))
    }

    /// Runs a listing command, such as `list-panes -a`, with one format a field. Fields may hold any text.
    pub fn list<const N: usize>(&self, command: &[&str], fields: [&str; N]) -> Result<Vec<[String; N]>> {
        // The separator is printable, because tmux 3.4 rewrites control characters, and has our process id, because
        // a name may hold any character.
        let mark = format!("\u{e000}{:x}", std::process::id());
        let format = fields.join(&mark) + &mark + ".";
        let output = self.run(&Script::of(command.iter().copied().chain(["-F", &format])))? + "\n";
        let row = |row: &str| row.split(&mark).map(String::from).collect::<Vec<_>>().try_into().ok();
        Ok(output.split(&format!("{mark}.\n")).filter(|row| !row.trim().is_empty()).filter_map(row).collect())
    }

    /// The ids of the panes or windows, all over the server, for which a format holds.
    pub fn matching(&self, list_command: &str, id: &str, condition: &str) -> Result<Vec<String>> {
        let output = self.run(&Script::of([list_command, "-aF", &when(&either(condition, "0"), id, "")]));
        // A server that is still reading its configuration has no session, and so nothing to list.
        let output = output.or_else(|error| self.pid().map(|_| String::new()).map_err(|_| error))?;
        Ok(output.split_whitespace().map(String::from).collect())
    }

    /// Whether a format that needs no session expands to `1`.
    pub fn holds(&self, condition: &str) -> Result<bool> {
        Ok(self.constant(condition)? == "1")
    }

    pub fn pid(&self) -> Result<u32> {
        Ok(self.constant("#{pid}")?.parse()?)
    }

    /// Major and minor, such as `(3, 3)` for 3.3a. A build with no number counts as the newest.
    pub fn version(&self) -> Result<(u32, u32)> {
        let text = self.constant("#{version}")?;
        let mut numbers =
            text.split(|character: char| !character.is_ascii_digit()).filter_map(|part| part.parse().ok());
        Ok(numbers.next().zip(numbers.next()).unwrap_or((u32::MAX, 0)))
    }

    /// Expands a format that needs no session, of which there may be none yet.
    fn constant(&self, format: &str) -> Result<String> {
        // It prints the format once for each command, of which tmux 3.1 cannot be asked for just one.
        let lines = self.run(&Script::of(["list-commands", "-F", format]))?;
        Ok(lines.lines().next().unwrap_or_default().to_owned())
    }
}
