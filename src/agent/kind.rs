//! The agents besides Claude Code that have an adapter, and how to know their processes.

use std::os::unix::process::parent_id;
use std::path::Path;

use crate::system::process::{self, ProcessInfo, lineage};

const INTERPRETERS: [&str; 3] = ["node", "nodejs", "bun"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "lower")]
pub enum Kind {
    Codex,
    OpenCode,
    Gemini,
    Copilot,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Codex, Self::OpenCode, Self::Gemini, Self::Copilot];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// The name of its program, which `list --json` gives too.
    pub fn name(self) -> &'static str {
        match self {
            Self::Codex => "codex",
            Self::OpenCode => "opencode",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
        }
    }

    /// The name to show to people.
    pub fn display_name(self) -> &'static str {
        match self {
            Self::Codex => "Codex",
            Self::OpenCode => "OpenCode",
            Self::Gemini => "Gemini",
            Self::Copilot => "Copilot",
        }
    }

    /// The agent that this process is, or is the launcher of.
    pub fn of_process(pid: u32) -> Option<Self> {
        Self::of_command(&process::arguments(pid))
    }

    /// The agent that has run this hook. Only a shell's parent takes more than one look.
    pub fn of_hook_runner() -> Option<Self> {
        let parent = process::arguments(parent_id());
        if parent.first().is_some_and(|program| !process::is_shell(program)) {
            return Self::of_command(&parent);
        }
        Self::of_process(hook_runner()?.process.pid)
    }

    pub fn of_command(arguments: &[String]) -> Option<Self> {
        let words = arguments.iter().filter(|word| !word.starts_with('-'));
        let mut names = words.filter_map(|word| Path::new(word).file_stem()?.to_str());
        let program = names.next()?;
        let program = if INTERPRETERS.contains(&program) { names.next()? } else { program };
        // Release archives name the program after its platform, and package managers hide it behind a dot.
        let without_platform = program.split("-x86_64").next()?.split("-aarch64").next()?;
        Self::named(without_platform.trim_start_matches('.'))
    }

    /// Whether this process runs the sessions of other terminals, so that its own pane says nothing about them.
    pub fn is_server(self, pid: u32) -> bool {
        match self {
            Self::Codex => has_argument(pid, &["app-server", "mcp-server", "exec-server"]),
            Self::OpenCode => has_argument(pid, &["serve", "web", "acp"]),
            Self::Gemini | Self::Copilot => has_argument(pid, &["--acp", "--experimental-acp", "--headless"]),
        }
    }

    /// Whether this process has no person at its keyboard.
    pub fn is_headless(self, pid: u32) -> bool {
        match self {
            Self::Codex => has_argument(pid, &["exec", "e", "review"]),
            Self::OpenCode => has_argument(pid, &["run"]),
            Self::Gemini | Self::Copilot => has_argument(pid, &["-p", "--prompt"]),
        }
    }
}

/// The process that has run this hook, past the shells in between.
pub fn hook_runner() -> Option<ProcessInfo> {
    lineage(parent_id()).find(|info| !info.is_shell())
}

/// Whether one of these agents, or the sandbox of one, has started the first process of `chain`.
/// The rest of `chain` is its ancestors, and `is_whole` says that none of them is hidden from us.
pub fn is_run_by_agent(chain: &[ProcessInfo], is_whole: bool) -> bool {
    let Some((own, ancestors)) = chain.split_first() else { return false };
    let own_kind = Kind::of_process(own.process.pid);
    let is_launcher =
        |pid: &u32| own_kind.is_some_and(|it| Kind::of_process(*pid) == Some(it) && !it.is_server(*pid));
    let mut beyond_launchers = ancestors.iter().map(|info| info.process.pid).skip_while(is_launcher);
    // Codex sets this for its commands. A tmux server can inherit it, so it counts only where a sandbox hides the ancestors.
    let is_in_sandbox =
        || process::variable(&process::environment(own.process.pid), "CODEX_THREAD_ID").is_some();
    beyond_launchers.any(|pid| Kind::of_process(pid).is_some()) || (!is_whole && is_in_sandbox())
}

fn has_argument(pid: u32, words: &[&str]) -> bool {
    has_word(&process::arguments(pid), words)
}

/// A folder or a profile can have the name of a subcommand, as in `codex -C review`.
fn has_word(arguments: &[String], words: &[&str]) -> bool {
    const TAKE_A_NAME: [&str; 9] =
        ["-C", "--cd", "--add-dir", "--agent", "-m", "--model", "-p", "--profile", "--prompt"];
    let is_wanted = |word: &str| words.contains(&word.split_once('=').map_or(word, |(option, _)| option));
    arguments.windows(2).any(|pair| is_wanted(&pair[1]) && !TAKE_A_NAME.contains(&&*pair[0]))
}

#[cfg(test)]
mod tests {
    use super::has_word;

    #[test]
    fn an_options_value_is_no_subcommand() {
        let has_review = |line: &str| has_word(&shlex::split(line).unwrap(), &["review"]);
        assert!(has_review("codex review"));
        assert!(has_review("codex -C api review"));
        assert!(!has_review("codex -C review"));
        assert!(!has_review("review"));
    }

    #[test]
    fn an_option_can_be_joined_to_its_value() {
        assert!(has_word(&["gemini".into(), "--prompt=fix it".into()], &["--prompt"]));
        assert!(!has_word(&["gemini".into(), "--prompt-interactive=fix it".into()], &["--prompt"]));
    }
}
