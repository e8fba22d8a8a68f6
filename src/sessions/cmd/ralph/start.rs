//! `ralph start`: finds the loop to begin or resume, and refuses one that cannot work.

use std::path::{Path, PathBuf};
use std::process;

use anyhow::{Context, Result, bail, ensure};

use super::cancel::end_orphan;
use super::init::{DEFAULT_FILE, placeholder_in};
use super::log;
use super::run::Loop;
use super::verdict::{self, ALL_TICKED};
use crate::agent::claude::program;
use crate::sessions::core::config;
use crate::sessions::core::ralph::{
    Checklist, LoopOptions, LoopRecord, LoopState, LoopStatus, StoredLoop, WorkTree,
};
use crate::system::process::Process;
use crate::text::one_line;

#[derive(clap::Args)]
pub struct Arguments {
    /// A Markdown file with a checklist [default: that of the unfinished loop, or RALPH.md]
    file: Option<PathBuf>,
    #[command(flatten)]
    flags: LoopOptions,
    /// Forget the unfinished loop instead of resuming it
    #[arg(long)]
    fresh: bool,
    /// More arguments for Claude Code, such as --allowedTools
    #[arg(last = true, value_name = "CLAUDE ARGS")]
    claude_args: Vec<String>,
}

impl Arguments {
    pub fn run(self) -> Result<u8> {
        let configured: LoopOptions = config::section("ralph")?;
        let tree = WorkTree::holding(".".as_ref())?;
        let earlier = tree.load();
        let _lock = tree.lock()?;
        let earlier = match earlier {
            Err(_) if self.fresh => StoredLoop::default(),
            earlier => earlier?,
        };
        if let Ok(Some(record)) = tree.load_record() {
            end_orphan(&record);
        }

        let file = self.checklist_file(&tree, &earlier)?;
        let resumes = !self.fresh && is_unfinished_on(&tree, &earlier, &file);
        let StoredLoop { mut state, record } = if resumes { earlier } else { StoredLoop::default() };
        let flags = self.flags.clone().or(self.kept_flags(&state, record.as_ref(), &configured));
        let options = flags.clone().or(configured);
        state.file = file.strip_prefix(&tree.root).unwrap_or(&file).into();

        let checklist = Checklist::read(&file)?;
        if checklist.progress().is_complete() && options.check().is_none() && !state.had_check {
            if resumes {
                state.stop(LoopStatus::Completed, ALL_TICKED.into());
                let record = record.unwrap_or(LoopRecord {
                    project: tree.root.clone(),
                    file,
                    ..LoopRecord::default()
                });
                tree.save_stopped(&state, record)?;
            }
            log::line(&format!("Nothing to do: {ALL_TICKED} in {}", state.file.display()));
            return Ok(0);
        }
        self.ensure_it_can_run(&checklist, &state, &options)?;
        program::find()?;

        tree.hide_state_from_git();
        state.had_arguments = !self.claude_args.is_empty();
        state.begin(&flags, &options);
        let process = Process::find(process::id());
        let record = LoopRecord { project: tree.root.clone(), file, flags, process, ..LoopRecord::default() };
        Loop { tree, state, record, options, claude_args: self.claude_args }.run()
    }

    /// With its links resolved.
    fn checklist_file(&self, tree: &WorkTree, earlier: &StoredLoop) -> Result<PathBuf> {
        if let Some(named) = &self.file {
            return resolve(tree, named);
        }
        if earlier.state.is_unfinished() {
            match tree.checklist_of(earlier) {
                Ok(file) if file.exists() => return resolve(tree, &file),
                Err(error) if !self.fresh => return Err(error),
                _ => {}
            }
        }
        resolve(tree, DEFAULT_FILE.as_ref())
    }

    /// The flags that the resumed loop was given earlier, as far as they can be trusted.
    fn kept_flags(
        &self,
        state: &LoopState,
        record: Option<&LoopRecord>,
        configured: &LoopOptions,
    ) -> LoopOptions {
        if let Some(record) = record {
            return record.flags.clone().without_bypass();
        }
        let (flags, dropped) = state.flags.clone().no_wider_than(&self.flags.clone().or(configured.clone()));
        if !dropped.is_empty() {
            log::line(&format!(
                "Ignoring {} from the project's state file, which may not widen your own settings.",
                dropped.join(", ")
            ));
        }
        flags
    }

    fn ensure_it_can_run(
        &self,
        checklist: &Checklist,
        state: &LoopState,
        options: &LoopOptions,
    ) -> Result<()> {
        let name = one_line(&state.file.to_string_lossy());
        ensure!(
            !checklist.items.is_empty() || options.promise().is_some(),
            "{name} has no checklist; add lines like `- [ ] task`, or give --promise"
        );
        ensure!(!checklist.text.trim().is_empty(), "{name} is empty; say in it what is to be done");
        if let Some(item) = placeholder_in(checklist) {
            bail!(
                "{name}, line {}: {:?} is still the template's; write your own tasks first",
                item.line,
                item.text
            );
        }
        ensure!(
            !state.had_arguments || !self.claude_args.is_empty(),
            "this loop ran with arguments after `--`, which are not kept; give them again, or use --fresh"
        );
        ensure!(
            !state.had_check || options.check.is_some(),
            "this loop ran with --check, which is not kept in the project; give it again, or use --fresh"
        );
        if let Some(stop) = verdict::over_budget(state, options) {
            bail!("{}; raise --total-budget, or use --fresh", stop.reason);
        }
        Ok(())
    }
}

fn is_unfinished_on(tree: &WorkTree, earlier: &StoredLoop, file: &Path) -> bool {
    let its_file = earlier.record.as_ref().map_or(&earlier.state.file, |record| &record.file);
    earlier.state.is_unfinished() && tree.root.join(its_file) == file
}

/// A link in the project may have come with a clone, so it must not lead out of the project.
fn resolve(tree: &WorkTree, named: &Path) -> Result<PathBuf> {
    let name = one_line(&named.to_string_lossy());
    let file = named
        .canonicalize()
        .with_context(|| format!("cannot open {name} (`claude-sessions ralph init` writes one)"))?;
    let is_project_link = |path: &Path| {
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
        path.is_symlink() && folder.is_some_and(|folder| folder.starts_with(&tree.root))
    };
    ensure!(
        file.starts_with(&tree.root) || !std::path::absolute(named)?.ancestors().any(is_project_link),
        "{name} is a link to a file outside the project; to use that file, give its own path"
    );
    Ok(file)
}
