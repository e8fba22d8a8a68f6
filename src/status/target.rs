//! The option that names a pane.

#[derive(clap::Args)]
pub struct Target {
    /// A tmux pane, such as %3 or work:1, in place of this one
    #[arg(short = 't', value_name = "PANE")]
    pub target: Option<String>,
}
