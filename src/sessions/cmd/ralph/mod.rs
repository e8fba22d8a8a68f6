//! `ralph`: Claude on a checklist, again and again, each time with a fresh context.

mod checklist;
mod claude;
mod options;
mod report;
mod run;
mod signals;
mod start;
mod state;
mod stream;
mod verdict;
mod view;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::sessions::core::terminate::{self, GRACE};
use crate::sessions::ui::page::{self, Mode};
use crate::text::{one_line, short_path};
pub use state::Project;
use state::State;
pub use view::{Part, View};

const DEFAULT_FILE: &str = "RALPH.md";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run Claude on a checklist until it is done, with a fresh context each round
    #[command(subcommand)]
    Ralph(Action),
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Write a checklist to fill in
    Init {
        #[arg(default_value = DEFAULT_FILE)]
        file: PathBuf,
    },
    /// Start the loop in this terminal, or resume it
    Start(start::Args),
    /// Show the loop's rounds, progress and cost
    Status {
        /// A folder of the project
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Stop the loop now; it can be resumed
    Cancel {
        /// A folder of the project
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
}

impl Command {
    pub fn run(self) -> Result<u8> {
        let Command::Ralph(action) = self;
        match action {
            Action::Init { file } => init(&file),
            Action::Start(args) => args.run(),
            Action::Status { dir, json } => {
                page::show(&mut View::new(Project::holding(&dir)?), Mode::new(json, true))
            }
            Action::Cancel { dir } => cancel(&Project::holding(&dir)?),
        }
    }
}

fn init(file: &Path) -> Result<u8> {
    let name = one_line(&file.to_string_lossy());
    let written = File::create_new(file).and_then(|mut new| new.write_all(include_bytes!("template.md")));
    if written.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists) {
        bail!("{name} exists already; edit it, or name another file");
    }
    written.with_context(|| format!("cannot write {name}"))?;
    let argument = shlex::try_quote(&name)?;
    writeln!(io::stdout(), "Wrote {name}. Fill it in, then run: claude-sessions ralph start {argument}")?;
    Ok(0)
}

fn cancel(project: &Project) -> Result<u8> {
    let state = project.load()?;
    end_orphan(&state);
    let process =
        state.process.with_context(|| format!("no loop is running in {}", short_path(&project.0)))?;
    terminate::within(process, GRACE * 3)?;
    writeln!(io::stdout(), "{}", one_line(&report::headline(&project.load()?)))?;
    Ok(0)
}

/// A loop that was killed may have left its Claude at work.
fn end_orphan(state: &State) {
    if let (None, Some(orphan)) = (state.process, state.claude) {
        let _ = terminate::within(orphan, GRACE);
    }
}
