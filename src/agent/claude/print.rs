//! Running Claude Code unattended, with `claude -p`.

use std::process::Command;

use anyhow::Result;

use super::program;

/// With no one to ask, Claude Code's own default would refuse every edit.
pub const UNATTENDED_MODE: &str = "acceptEdits";
pub const BYPASS_MODE: &str = "bypassPermissions";
/// What to tell a user whose tool calls were refused.
pub const HOW_TO_ALLOW: &str = "Allow it in Claude Code's settings, or with -- --allowedTools.";

pub struct PrintOptions<'a> {
    pub permission_mode: &'a str,
    pub model: Option<&'a str>,
    pub max_dollars: Option<f64>,
}

/// It takes its prompt on stdin, and prints the lines that `PrintStream` reads.
pub fn command(options: &PrintOptions) -> Result<Command> {
    let mut command = Command::new(program::find()?);
    command.args(["-p", "--output-format", "stream-json", "--verbose"]);
    command.args(["--permission-mode", options.permission_mode]);
    if let Some(model) = options.model {
        command.args(["--model", model]);
    }
    if let Some(dollars) = options.max_dollars {
        command.args(["--max-budget-usd", &dollars.to_string()]);
    }
    Ok(command)
}

/// Whether a permission mode is known to allow no more than `limit` does.
pub fn allows_no_more(mode: &str, limit: &str) -> bool {
    let rank = |mode| match mode {
        "plan" => 0,
        "default" | "manual" | "dontAsk" => 1,
        UNATTENDED_MODE => 2,
        _ => 3,
    };
    mode == limit || rank(mode) <= rank(limit).min(2)
}
