use std::process::ExitCode;

fn main() -> ExitCode {
    claude_status::exit::code("claude-sessions", claude_status::sessions::run()).into()
}
