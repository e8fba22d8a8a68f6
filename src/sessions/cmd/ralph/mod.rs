//! `ralph`: Claude on a checklist, again and again, each time with a fresh context.

mod cancel;
mod check;
mod init;
mod log;
mod promise;
mod prompt;
mod round;
mod run;
mod signals;
mod start;
mod verdict;

use std::path::PathBuf;

use anyhow::Result;

use crate::sessions::core::ralph::WorkTree;
use crate::sessions::ui::pager::{self, Output};
use crate::sessions::ui::parts::Shown;
use crate::sessions::ui::ralph::LoopView;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run Claude on a checklist until it is done, with a fresh context each round
    #[command(subcommand)]
    Ralph(RalphAction),
}

#[derive(clap::Subcommand)]
pub enum RalphAction {
    /// Write a checklist to fill in
    Init {
        #[arg(default_value = init::DEFAULT_FILE)]
        file: PathBuf,
    },
    /// Start the loop in this terminal, or resume it
    Start(Box<start::Arguments>),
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
            RalphAction::Init { file } => init::run(&file),
            RalphAction::Start(args) => args.run(),
            RalphAction::Status { dir, json } => {
                let mut view = LoopView::new(WorkTree::holding(&dir)?);
                pager::show(&mut view, Shown::default(), Output::new(json, true))
            }
            RalphAction::Cancel { dir } => cancel::run(&WorkTree::holding(&dir)?),
        }
    }
}
