//! Shell completions and a man page for either program, from its command definitions.

use std::io::{self, Write};

use anyhow::Result;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print completions for a shell
    Completions { shell: Shell },
    /// Print the man page
    Man,
}

impl Command {
    pub fn run(self, mut program: clap::Command) -> Result<u8> {
        let mut text = Vec::new();
        let name = program.get_name().to_owned();
        match self {
            Self::Completions { shell } => clap_complete::generate(shell, &mut program, name, &mut text),
            Self::Man => man_page(program.disable_help_subcommand(true), &mut text)?,
        }
        io::stdout().write_all(&text)?;
        Ok(0)
    }
}

/// One page, with a section for each command.
fn man_page(mut program: clap::Command, out: &mut Vec<u8>) -> io::Result<()> {
    program.build();
    let man = Man::new(program.clone());
    for section in [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_options_section,
    ] {
        section(&man, out)?;
    }
    let mut commands = Roff::new();
    commands.control("SH", ["COMMANDS"]);
    describe_commands(&mut program, &mut commands);
    commands.to_writer(out)
}

fn describe_commands(parent: &mut clap::Command, page: &mut Roff) {
    for command in parent.get_subcommands_mut().filter(|command| !command.is_hide_set()) {
        let help = command.render_long_help().to_string();
        page.control("SS", command.get_bin_name())
            .control("nf", [])
            .text([roman(help.trim_end())])
            .control("fi", []);
        describe_commands(command, page);
    }
}
