//! `pool`: listing, starting and ending spares.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::sessions::core::launch::{Launch, Options, PreparedServer};
use crate::sessions::core::pool::{fill, size, spares};
use crate::sessions::core::{config, servers};
use crate::text;
use crate::tmux::workspace::windows;

#[derive(clap::Subcommand)]
pub enum Action {
    /// Start spares for a folder, as `new` does
    Fill {
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    /// End all spares
    Drain,
}

pub fn run(action: Option<Action>) -> Result<u8> {
    match action {
        Some(Action::Fill { dir }) => {
            ensure!(size()? > 0, "the pool is off; set `size` under [pool] in {}", config::path().display());
            let launch = Launch::new(&dir, Options::configured()?)?;
            let spec = launch.spec()?;
            PreparedServer::with(&servers::for_new_sessions(), |prepared| {
                fill(prepared, &launch, &spec, size()?)
            })?;
        }
        Some(Action::Drain) => {
            for server in servers::known() {
                spares(&server).iter().for_each(|spare| windows::close(&server, spare.id));
            }
        }
        None => {
            let server = servers::for_new_sessions();
            let spares = spares(&server);
            if spares.is_empty() {
                eprintln!("There are no spares.");
            }
            for spare in spares {
                let state = if spare.is_ready(&server) { "ready" } else { "starting" };
                writeln!(
                    io::stdout(),
                    "{state:8}  {}",
                    text::one_line(&text::short_path(spare.folder.as_ref()))
                )?;
            }
        }
    }
    Ok(0)
}
