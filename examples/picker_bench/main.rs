//! Times `search` against ripgrep, and the picker from outside: its first frame, keys, first matches and idle CPU.
//!
//! usage: picker_bench CLAUDE_SESSIONS HISTORY [COPIES=1]
//!
//! HISTORY is a folder written by `make_history`. Its transcripts are hard-linked COPIES times into a scratch
//! folder beside it. Times run from the start of the process, or from the key, to the last byte of the output.
//! It needs `rg` and GNU `time`. For another history, set TOOL_WORD and COMMON_WORD.

mod terminal;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, UNIX_EPOCH};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use claude_status::agent::claude::history::transcripts_in;
use serde_json::{Value, json};
use support::Home;
use terminal::Picker;

const RUNS: usize = 15;
const IDLE: Duration = Duration::from_secs(20);
/// Said only in a transcript that this benchmark adds. That one is the oldest, so the picker searches it last.
const RARE_WORD: &str = "xylophonist";
/// In `make_history`'s text, this is in the tool output of every conversation and in nothing that was said.
const TOOL_WORD: &str = "pointer";
/// This was said in every conversation.
const COMMON_WORD: &str = "fix";
const KEYS: [(&str, &[&str]); 4] = [
    ("search names", &["c", "o", "n", "v", " ", "7", "\x7f", "\x7f", "\x7f", "\x15"]),
    ("search what was said", &["x", "y", "l", "o", "p", "h", "\x7f", "\x7f", "\x7f", "\x15"]),
    ("move", &["\x0e", "\x0e", "\x0e", "\x1b[6~", "\x1b[6~", "\x1b[F", "\x10", "\x1b[H"]),
    (
        "scope, filter, sort",
        &["\t", "\t", "\x14", "\x14", "\x14", "\x13", "\x13", "\x13", "\x13", "\x13", "\x13"],
    ),
];

struct Bench {
    program: PathBuf,
    home: Home,
    config_dir: PathBuf,
    transcripts: Vec<PathBuf>,
    tool_word: String,
    common_word: String,
}

fn main() -> Result<()> {
    let usage = "usage: picker_bench CLAUDE_SESSIONS HISTORY [COPIES]";
    let path =
        |index| env::args().nth(index).context(usage).and_then(|path| fs::canonicalize(&path).context(path));
    let history = path(2)?;
    let copies = env::args().nth(3).map_or(Ok(1), |copies| copies.parse()).context(usage)?;
    let scratch = tempfile::tempdir_in(history.parent().context(usage)?)?;
    let bench = Bench {
        program: path(1)?,
        home: Home::new(),
        config_dir: scratch.path().into(),
        transcripts: link(&history, scratch.path(), copies)?,
        tool_word: env::var("TOOL_WORD").unwrap_or(TOOL_WORD.into()),
        common_word: env::var("COMMON_WORD").unwrap_or(COMMON_WORD.into()),
    };
    bench.home.set_env("CLAUDE_CONFIG_DIR", scratch.path());
    bench.add_transcript("rare", 0)?;

    let title = format!("{} transcripts, ms", bench.transcripts.len());
    writeln!(io::stdout(), "{title:40}    least   median      95%     most")?;
    bench.search()?;
    bench.picker_start()?;
    bench.picker_keys()?;
    bench.long_line()
}

impl Bench {
    /// Each round runs every command once, so that a busy moment hits them all alike.
    fn search(&self) -> Result<()> {
        let words = [
            ("a rare word", RARE_WORD),
            ("tool output", &self.tool_word),
            ("a common word", &self.common_word),
        ];
        let mut ripgrep = Vec::new();
        let mut searches = words.map(|_| Vec::new());
        for _ in 0..RUNS {
            ripgrep.push(time(
                Command::new("rg").args(["--no-config", "-liF", RARE_WORD]).arg(&self.config_dir),
            )?);
            for ((_, word), times) in words.iter().zip(&mut searches) {
                times.push(time(self.home.command(&self.program).args(["search", "--json", word]))?);
            }
        }
        let ripgrep = report("rg -liF, a rare word", ripgrep)?;
        for ((what, word), times) in words.into_iter().zip(searches) {
            let ratio = report(&format!("search, {what}"), times)? / ripgrep;
            let (found, megabytes) = self.search_once(word)?;
            writeln!(io::stdout(), "    {ratio:.2} times rg, {found} found, {megabytes} MB at most")?;
        }
        Ok(())
    }

    /// How many conversations it finds, and its peak memory in megabytes.
    fn search_once(&self, word: &str) -> Result<(usize, u64)> {
        let mut command = self.home.command("time");
        let output =
            command.args(["-f", "%M"]).arg(&self.program).args(["search", "--json", word]).output()?;
        let kilobytes: u64 = String::from_utf8(output.stderr)?.trim().parse()?;
        Ok((serde_json::from_slice::<Vec<Value>>(&output.stdout)?.len(), kilobytes * 1024 / 1_000_000))
    }

    fn start_picker(&self) -> Result<Picker> {
        let mut command = self.home.command(&self.program);
        command.args(["pick", "--all"]);
        Picker::start(command)
    }

    fn picker_start(&self) -> Result<()> {
        let mut cat = Vec::new();
        let mut first_frame = Vec::new();
        let mut early_key = Vec::new();
        for _ in 0..RUNS {
            let chunks = self.transcripts.chunks(2000).map(|files| time(Command::new("cat").args(files)));
            cat.push(chunks.sum::<Result<Duration>>()?);
            let start = Instant::now();
            let mut picker = self.start_picker()?;
            // The columns' titles are drawn only over rows.
            picker.wait_for_frame_with("NAME")?;
            first_frame.push(start.elapsed());
            early_key.push(picker.time_key("§", "§")?);
        }
        report("cat", cat)?;
        report("picker: first frame", first_frame)?;
        report("key while it still reads", early_key).map(drop)
    }

    fn picker_keys(&self) -> Result<()> {
        let mut picker = self.start_picker()?;
        picker.wait_for_silence(1000)?;
        let (loading, _) = picker.usage()?;
        for (what, word) in [("a common word", self.common_word.as_str()), ("the oldest of all", RARE_WORD)] {
            let mut times = Vec::new();
            for _ in 0..RUNS {
                // Pasted, because typing gives the search a head start. A matching line starts with `you:` or `Claude:`.
                times.push(picker.time_key(&format!("\x1b[200~{word}\x1b[201~"), ": ")?);
                picker.time_key("\x15", "to search")?;
                picker.wait_for_silence(200)?;
            }
            report(&format!("first match: {what}"), times)?;
        }
        for (what, keys) in KEYS {
            let mut times = Vec::new();
            for key in keys.repeat(5) {
                times.push(picker.time_key(key, "")?);
                picker.wait_for_silence(200)?;
            }
            report(&format!("key: {what}"), times)?;
        }
        let mut times = Vec::new();
        for _ in 0..RUNS {
            picker.time_key(RARE_WORD, "")?;
            times.push(picker.time_key("§", "§")?);
            picker.time_key("\x15", "to search")?;
            picker.wait_for_silence(200)?;
        }
        report("key while it searches", times)?;

        let (before, _) = picker.usage()?;
        thread::sleep(IDLE);
        let (after, megabytes) = picker.usage()?;
        let idle = after - before;
        writeln!(
            io::stdout(),
            "Picker: {loading} ms of CPU to read everything, {idle} ms in {IDLE:?} idle, {megabytes} MB"
        )?;
        Ok(())
    }

    fn long_line(&self) -> Result<()> {
        self.add_transcript("long", 200)?;
        let start = Instant::now();
        let (found, megabytes) = self.search_once(RARE_WORD)?;
        ensure!(found == 2, "the text after the long line was not found");
        let millis = start.elapsed().as_millis();
        Ok(writeln!(
            io::stdout(),
            "With one line of 200 MB added: search takes {millis} ms, {megabytes} MB at most"
        )?)
    }

    /// A conversation with a prompt of that many megabytes, and then the rare word.
    fn add_transcript(&self, name: &str, megabytes: usize) -> Result<()> {
        let path = self.transcripts[0].with_file_name(format!("{name}.jsonl"));
        let mut file = BufWriter::new(File::create(path)?);
        write!(file, r#"{{"type":"user","message":{{"content":"Read this. "#)?;
        let megabyte = r#"Another \"line\" of text.\n"#.repeat(1_000_000 / 27);
        (0..megabytes).try_for_each(|_| file.write_all(megabyte.as_bytes()))?;
        writeln!(file, r#""}}}}"#)?;
        writeln!(
            file,
            "{}",
            json!({ "type": "assistant", "message": { "content": format!("Ask a {RARE_WORD}.") } })
        )?;
        Ok(file.into_inner()?.set_modified(UNIX_EPOCH)?)
    }
}

fn link(history: &Path, scratch: &Path, copies: usize) -> Result<Vec<PathBuf>> {
    let mut links = Vec::new();
    for project in fs::read_dir(history.join("projects")).context("HISTORY has no projects")?.flatten() {
        let folder = scratch.join("projects").join(project.file_name());
        fs::create_dir_all(&folder)?;
        for transcript in transcripts_in(&project.path()).iter().flat_map(|path| vec![path; copies]) {
            let link = folder.join(format!("{:08x}-0000-4000-8000-000000000000.jsonl", links.len()));
            fs::hard_link(transcript, &link)?;
            links.push(link);
        }
    }
    Ok(links)
}

/// The output is read, as a script would read it. Only that of `cat` is dropped.
fn time(command: &mut Command) -> Result<Duration> {
    let output = if command.get_program() == "cat" { Stdio::null() } else { Stdio::piped() };
    let start = Instant::now();
    let status = command.stdout(output).output().with_context(|| format!("cannot run {command:?}"))?.status;
    ensure!(status.success(), "{command:?} failed");
    Ok(start.elapsed())
}

/// Returns the median, in milliseconds.
fn report(what: &str, mut times: Vec<Duration>) -> Result<f64> {
    times.sort();
    let [least, median, high, most] =
        [0, 50, 95, 100].map(|percent| times[(times.len() - 1) * percent / 100].as_secs_f64() * 1000.0);
    writeln!(io::stdout(), "{what:40} {least:8.2} {median:8.2} {high:8.2} {most:8.2}")?;
    Ok(median)
}
