//! Times `new -d`, cold and from the pool, and `ls` beside Claude Code's own list.
//!
//! ```sh
//! scripts/build /tmp/bin
//! cargo run --example session_latency /tmp/bin
//! ```

use std::path::PathBuf;
use std::time::{Duration, Instant};

use support::{Claude, Home, stdout_of, wait_for};

const SESSIONS: usize = 5;

fn main() {
    let binaries = PathBuf::from(std::env::args_os().nth(1).expect("name the folder of the binaries"));
    let home = Home::new();
    let claude = Claude::scripted(&home, []);
    for name in ["claude-sessions", "claude-status"] {
        home.link_program(name, &binaries.canonicalize().unwrap().join(name));
    }
    let run = |line: &str| {
        let (program, arguments) = line.split_once(' ').unwrap();
        stdout_of(home.command(program).args(arguments.split(' ')).current_dir(claude.project()))
    };
    let time = |label: &str, runs: usize, prepare: &dyn Fn(), line: &str| {
        let once = |_| {
            prepare();
            let start = Instant::now();
            run(line);
            start.elapsed()
        };
        let mut times: Vec<Duration> = (0..runs).map(once).collect();
        times.sort();
        println!("{label:32} median {:7.1?}  least {:7.1?}  of {runs}", times[runs / 2], times[0]);
    };

    time("new -d", SESSIONS, &|| (), "claude-sessions new -d");
    home.write(".config/claude-status/config.toml", "[pool]\nsize = 1\n");
    run("claude-sessions pool fill");
    let spare = || drop(wait_for("a spare", || run("claude-sessions pool"), |pool| pool.contains("ready")));
    time("new -d, from the pool", SESSIONS, &spare, "claude-sessions new -d");
    run("claude-sessions pool drain");
    time("ls --json, 10 sessions", 51, &|| (), "claude-sessions ls --json");
    time("claude agents --json, the same", 11, &|| (), "claude agents --json");
    time("kill --all", 1, &|| (), "claude-sessions kill --all -f");
}
