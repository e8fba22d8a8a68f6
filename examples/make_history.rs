//! Writes a large Claude Code config folder for benchmarks, and prints its true token totals as JSON.
//!
//! usage: make_history DIR [TRANSCRIPTS=1000] [SEED=1]
//!
//! Lines take their shape from a real sample. A thousand transcripts come to about 500 MB over 90 days, and
//! the last is 50 MB. One in twenty has a subagent, and one in fifty is forked.

use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};
use std::{env, fs};

use anyhow::{Context, Result};
use fastrand::Rng;
use jiff::Timestamp;
use serde_json::{Value, json};

const SAMPLE: &str = include_str!(
    "../tests/samples/projects/-home-user-code-shop-api/11111111-1111-4111-8111-111111111111.jsonl"
);
/// Source code has the quotes and line breaks that make tool output slow to parse.
const PROSE: &str = include_str!("make_history.rs");
const MODELS: [&str; 3] = ["claude-opus-5-6", "claude-sonnet-4-6", "claude-haiku-4-5-20251001"];
const TOKENS: [(&str, u64); 4] = [
    ("input_tokens", 20),
    ("output_tokens", 900),
    ("cache_read_input_tokens", 180_000),
    ("cache_creation_input_tokens", 4_000),
];
const DAY: i64 = 86_400;

struct Generator {
    rng: Rng,
    shapes: Vec<(Value, &'static str)>,
    totals: Value,
    session: String,
    cwd: String,
    now: i64,
    text: String,
}

impl Generator {
    fn id(&mut self) -> String {
        uuid::Builder::from_random_bytes(self.rng.u128(..).to_le_bytes()).into_uuid().to_string()
    }

    fn prose(&mut self, length: usize) -> String {
        PROSE.chars().cycle().skip(self.rng.usize(..1000)).take(length).collect()
    }

    /// Between `low` and `high`, with small sizes the more likely.
    fn size(&mut self, low: f64, high: f64) -> usize {
        (low * (high / low).powf(self.rng.f64().powi(3))) as usize
    }

    /// Appends the sample's first line that holds `marker`, with other values at these JSON pointers.
    /// It edits the text, since the order of keys matters to a reader's speed.
    fn put(&mut self, marker: &str, changes: &[(&str, Value)]) {
        self.now += 1;
        let time = format!("{:.3}", Timestamp::from_second(self.now).unwrap_or_default());
        let common = [
            ("/uuid", self.id()),
            ("/timestamp", time),
            ("/cwd", self.cwd.clone()),
            ("/sessionId", self.session.clone()),
        ];
        let (shape, line) =
            self.shapes.iter().find(|(_, line)| line.contains(marker)).expect("the sample has it");
        let mut line = line.to_string();
        for (pointer, new) in common.map(|(pointer, text)| (pointer, json!(text))).iter().chain(changes) {
            if let (Some(old), Some(key)) = (shape.pointer(pointer), pointer.rsplit('/').next()) {
                line = line.replacen(&format!("\"{key}\":{old}"), &format!("\"{key}\":{new}"), 1);
            }
        }
        self.text += &line;
        self.text.push('\n');
    }

    fn tool_step(&mut self, model: &str) {
        let usage = TOKENS.map(|(name, most)| {
            let count = self.rng.u64(1..most);
            self.totals[name] = json!(self.totals[name].as_u64().unwrap_or(0) + count);
            (format!("/message/usage/{name}"), json!(count))
        });
        let [message, request, tool] =
            ["msg", "req", "toolu"].map(|kind| json!(format!("{kind}_{}", self.id())));
        let mut changes: Vec<_> =
            usage.iter().map(|(pointer, count)| (pointer.as_str(), count.clone())).collect();
        changes.extend([
            ("/message/usage/cache_creation/ephemeral_5m_input_tokens", usage[3].1.clone()),
            ("/message/id", message),
            ("/message/model", json!(model)),
            ("/requestId", request),
            ("/message/content/0/id", tool.clone()),
            ("/message/content/0/thinking", json!(self.prose(400))),
            ("/message/content/0/text", json!(self.prose(400))),
        ]);
        self.put(r#""type":"api-request","#, &[]);
        let blocks = [r#"[{"type":"thinking""#, r#""text":"I will plan"#, r#""name":"Bash","input""#];
        for block in &blocks[self.rng.usize(..3)..] {
            self.put(block, &changes);
        }
        let length = self.size(600.0, 25_000.0);
        let output = json!(self.prose(length));
        let result = [
            ("/message/content/0/tool_use_id", tool),
            ("/message/content/0/content", output.clone()),
            ("/toolUseResult", output),
        ];
        self.put(r#""is_error":true"#, &result);
    }

    fn transcript(&mut self, bytes: usize, title: &str) -> String {
        let model = MODELS[self.rng.usize(..MODELS.len())];
        for _ in 0..2 {
            let context = json!(self.prose(60_000));
            self.put(r#""type":"api-request-blob""#, &[("/message/content/0/text", context)]);
        }
        while self.text.len() < bytes {
            let prompt = json!(format!("Fix {}", self.prose(80)));
            self.put(r#""kind":"human""#, &[("/message/content", prompt.clone())]);
            for _ in 0..self.rng.usize(2..12) {
                self.tool_step(model);
            }
            self.put(r#""lastPrompt""#, &[("/lastPrompt", prompt)]);
            self.put(r#""aiTitle""#, &[("/aiTitle", json!(title))]);
        }
        std::mem::take(&mut self.text).replace(r#""is_error":true"#, r#""is_error":false"#)
    }

    fn save(&self, path: &Path, text: &str) -> Result<()> {
        fs::create_dir_all(path.parent().context("a transcript has a folder")?)?;
        fs::write(path, text)?;
        Ok(fs::File::open(path)?.set_modified(UNIX_EPOCH + Duration::from_secs(self.now as u64))?)
    }
}

fn main() -> Result<()> {
    let argument =
        |position: usize, default| env::args().nth(position).map_or(Ok(default), |text| text.parse::<i64>());
    let root = env::args().nth(1).context("usage: make_history DIR [TRANSCRIPTS=1000] [SEED=1]")?;
    let count = argument(2, 1000)?;
    let seed = argument(3, 1)?;
    let shapes = SAMPLE.lines().map(|line| Ok((serde_json::from_str(line)?, line))).collect::<Result<_>>()?;
    let mut generator = Generator {
        rng: Rng::with_seed(seed as u64),
        shapes,
        totals: json!({}),
        session: String::new(),
        cwd: String::new(),
        now: 0,
        text: String::new(),
    };
    for number in 0..count {
        generator.session = generator.id();
        generator.cwd = format!("/home/user/code/project{}", number % 25);
        generator.now = Timestamp::now().as_second() - 90 * DAY + 89 * DAY * number / count;
        let folder = Path::new(&root).join("projects").join(generator.cwd.replace('/', "-"));
        let bytes = if number == count - 1 { 50_000_000 } else { generator.size(135e3, 2.5e6) };
        let text = generator.transcript(bytes, &format!("Conversation {number}"));
        generator.save(&folder.join(format!("{}.jsonl", generator.session)), &text)?;
        if number % 20 == 10 {
            let text =
                generator.transcript(150_000, "").replace(r#""isSidechain":false"#, r#""isSidechain":true"#);
            generator.save(
                &folder.join(format!("{}/subagents/agent-a{number}.jsonl", generator.session)),
                &text,
            )?;
        }
        if number % 50 == 25 {
            let fork = generator.id();
            generator
                .save(&folder.join(format!("{fork}.jsonl")), &text.replace(&generator.session, &fork))?;
        }
    }
    println!("{}", generator.totals);
    Ok(())
}
