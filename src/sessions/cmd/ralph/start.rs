//! `ralph start`: claims the project, and finds the loop to begin or resume.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::checklist::Checklist;
use super::options::Options;
use super::run::{Loop, say};
use super::state::{Project, State, Status};
use super::verdict::ALL_TICKED;
use super::{DEFAULT_FILE, end_orphan};
use crate::agent::claude::program;
use crate::sessions::core::config;
use crate::system::process::Process;
use crate::text::short_path;

#[derive(clap::Args)]
pub struct Args {
    /// A Markdown file with a checklist [default: that of the unfinished loop, or RALPH.md]
    file: Option<PathBuf>,
    #[command(flatten)]
    flags: Options,
    /// Forget the unfinished loop instead of resuming it
    #[arg(long)]
    fresh: bool,
    /// More arguments for Claude Code, such as --allowedTools
    #[arg(last = true, value_name = "CLAUDE ARGS")]
    claude_args: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<u8> {
        let configured: Options = config::section("ralph")?;
        let project = Project::holding(".".as_ref())?;
        let earlier = project.load().or_else(|error| self.fresh.then(State::default).ok_or(error));
        let _lock = claim(&project, earlier.as_ref().ok())?;
        let earlier = earlier?;
        end_orphan(&earlier);

        let unfinished = earlier.is_unfinished().then(|| project.0.join(&earlier.file));
        let named =
            self.file.or(unfinished.clone().filter(|file| file.exists())).unwrap_or(DEFAULT_FILE.into());
        let file = named.canonicalize().with_context(|| {
            format!("cannot open {} (`claude-sessions ralph init` writes one)", named.display())
        })?;
        let resumes = !self.fresh && unfinished.as_ref() == Some(&file);
        let mut state = if resumes { earlier } else { State::default() };
        state.flags = self.flags.or(state.flags.lasting());
        let options = state.flags.clone().or(configured);

        let checklist = Checklist::read(&file)?;
        if checklist.progress().is_complete() {
            if resumes {
                state.stop(Status::Completed, ALL_TICKED.into());
                project.save(&state)?;
            }
            say(&format!("Nothing to do: {ALL_TICKED} in {}", named.display()));
            return Ok(0);
        }
        ensure!(
            checklist.next().is_some() || options.promise().is_some(),
            "{} has no checklist; add lines like `- [ ] task`, or give --promise",
            named.display()
        );
        ensure!(
            !state.had_arguments || !self.claude_args.is_empty(),
            "this loop ran with arguments after `--`, which are not kept; give them again, or use --fresh"
        );
        state.had_arguments = !self.claude_args.is_empty();
        program::find()?;
        project.hide_from_git();

        begin(&mut state, file.strip_prefix(&project.0).unwrap_or(&file), &options);
        Loop { project, file, state, options, claude_args: self.claude_args }.run(checklist)
    }
}

/// Locks the folder itself, since a round's `git clean` would remove a lock file.
fn claim(project: &Project, state: Option<&State>) -> Result<File> {
    let folder = File::open(&project.0).with_context(|| format!("cannot open {}", project.0.display()))?;
    // Where a folder cannot be locked, as on NFS, the state still tells.
    let is_taken = matches!(folder.try_lock(), Err(TryLockError::WouldBlock))
        || state.is_some_and(|state| state.status == Status::Running);
    ensure!(
        !is_taken,
        "a loop is already running in {}; `claude-sessions ralph cancel` stops it",
        short_path(&project.0)
    );
    Ok(folder)
}

fn begin(state: &mut State, file: &Path, options: &Options) {
    let last_round = |from: usize| options.round_limit().map(|limit| from.saturating_add(limit));
    if last_round(state.counted_from).is_some_and(|last| last <= state.rounds.len()) {
        state.counted_from = state.rounds.len();
    }
    state.last_round = last_round(state.counted_from);
    (state.status, state.reason, state.file) = (Status::Running, None, file.into());
    (state.process, state.claude) = (Process::find(std::process::id()), None);
}
