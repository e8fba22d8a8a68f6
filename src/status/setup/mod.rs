//! Setting up, checking and taking out both halves.

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> anyhow::Result<u8> {
        match self {}
    }
}
