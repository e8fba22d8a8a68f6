//! The totals of `activity` as transcripts are deleted, moved, forked and restored, and by session and project.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use claude_status::agent::claude::history::project_name;
use serde_json::{Value, json};
use support::{Home, stdout_of};

use crate::fixture::*;

fn saved_files(home: &Home) -> Vec<PathBuf> {
    let found =
        stdout_of(home.command("find").args([".local/state/claude-status/activity", "-name", "*.json"]));
    found.lines().map(|line| home.path(line)).collect()
}

fn figures(mut report: Value) -> Value {
    report["sessions"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|session| session["deleted"] = Value::Null);
    report
}

#[test]
fn the_totals_outlive_the_transcripts_and_the_cache_folder_and_hold_no_text() {
    let home = sample_home();
    let before = run_json(&home, "activity");
    fs::rename(home.path(".claude/projects"), home.path("backup")).unwrap();
    fs::remove_dir_all(home.path(".cache")).unwrap();
    for line in ["activity", "activity --no-cache"] {
        let after = run_json(&home, line);
        assert_eq!(after["sessions"][0]["deleted"], true);
        assert_eq!(figures(after), figures(before.clone()));
    }
    assert_shows(&run(&home, "activity"), &["4 sessions", "11111111  (deleted; last used 2027-01-02)"]);
    for file in saved_files(&home) {
        assert_hides(&fs::read_to_string(file).unwrap(), &["health", "route", "survey", "Bash", "msg_"]);
    }
    stdout_of(home.command("cp").args(["-R", "backup", ".claude/projects"]));
    assert_eq!(run_json(&home, "activity"), before);
}

#[test]
fn each_message_counts_once_whatever_happens_to_its_files() {
    let line =
        |id: &u64| reply(&format!("msg_{id}"), *id, json!({ "type": "tool_use", "id": id, "name": "Bash" }));
    for seed in 0..4 {
        let home = empty_home();
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut files: BTreeMap<String, Vec<u64>> = BTreeMap::new();
        let mut seen = BTreeSet::new();
        let mut next_id = 0;
        for step in 0..20 {
            for _ in 0..rng.u8(1..4) {
                let place =
                    rng.choice(["s1", "s2", "s1/subagents/agent-a", "s3/subagents/flow/agent-b"]).unwrap();
                let name = format!(".claude/projects/-p{}/{place}.jsonl", rng.u8(..2));
                let other = rng.choice(files.keys().cloned().collect::<Vec<_>>()).unwrap_or_default();
                let others = files.get(&other).cloned().unwrap_or_default();
                let mut ids = match rng.u8(..5) {
                    // The other file is moved here.
                    0 if !other.is_empty() => {
                        fs::remove_file(home.path(&other)).unwrap();
                        files.remove(&other).unwrap()
                    }
                    // It is forked.
                    1 => others,
                    // This one is written again with old messages, as from a backup.
                    2 => (0..3).filter_map(|_| rng.choice(Vec::from_iter(seen.clone()))).collect(),
                    3 if files.remove(&name).is_some() => {
                        fs::remove_file(home.path(&name)).unwrap();
                        continue;
                    }
                    _ => files.get(&name).cloned().unwrap_or_default(),
                };
                for _ in 0..rng.u8(..3) {
                    next_id += 1;
                    ids.push(next_id);
                }
                home.write(&name, jsonl(&ids.iter().map(line).collect::<Vec<_>>()));
                files.insert(name, ids);
            }
            seen.extend(files.values().flatten().copied());
            for line in ["activity --no-cache", "activity"] {
                let totals = &run_json(&home, line)["totals"];
                let expected = [seen.len() as u64, seen.len() as u64, seen.iter().sum()];
                let found = ["replies", "tool_calls", "output_tokens"].map(|key| &totals[key]);
                assert_eq!(found, expected, "{line}, seed {seed}, step {step}");
            }
        }
    }
}

#[test]
fn saved_sums_that_cannot_be_read_are_reported_and_left_alone() {
    let home = sample_home();
    let report = run_json(&home, "activity");
    let file = &saved_files(&home)[0];
    for (text, expected) in [(r#"{"version":1,"tra"#, "is damaged"), (r#"{"version":2}"#, "has version 2")] {
        fs::write(file, text).unwrap();
        let output = home.command("claude-sessions").args(["activity", "--json"]).output().unwrap();
        assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap(), report);
        assert_shows(&String::from_utf8_lossy(&output.stderr), &[expected]);
        assert_eq!(fs::read_to_string(file).unwrap(), text);
    }
    home.set_env("XDG_STATE_HOME", home.write("a-file", ""));
    assert_eq!(run_json(&home, "activity"), report);
}

#[test]
fn a_session_costs_its_own_replies_and_its_subagents_but_not_what_it_was_forked_from() {
    let home = empty_home();
    let first = [prompt("the original"), reply("m1", 1_000_000, says("hi"))];
    transcript(&home, "zz-original", &first);
    let mut delegated = reply("m2", 500_000, says("hi"));
    delegated["sessionId"] = json!("zz-original");
    transcript(&home, "zz-original/subagents/agent-a", &[delegated]);
    // File times are only as fine as the kernel's tick.
    run(&home, "activity");
    transcript(&home, "fork", &[&first[..], &[reply("m3", 100_000, says("hi"))]].concat());
    let sessions = run_json(&home, "activity")["sessions"].take();
    let row = |index: usize| json!([sessions[index]["session"], sessions[index]["output_tokens"]]);
    assert_eq!([row(0), row(1)], [json!(["zz-original", 1_500_000]), json!(["fork", 100_000])]);
    assert_shows(&run(&home, "activity"), &["zz-origi  the original  app         3    1.5M  $30.00"]);
}

#[test]
fn a_repository_and_its_worktrees_are_one_project_even_once_a_worktree_is_removed() {
    let home = empty_home();
    let git = "git -c user.name=T -c user.email=t@example.com";
    let script = format!(
        "git init -q shop; cd shop; mkdir api; {git} commit -qm a --allow-empty; git worktree add -q ../fix"
    );
    stdout_of(home.command("sh").args(["-ec", &script]));
    home.folder("other");
    for (folder, output) in [("shop", 1), ("shop/api", 10), ("fix", 100), ("other", 1000)] {
        let mut line = reply(folder, output, says("hi"));
        line["cwd"] = json!(home.path(folder));
        home.write(
            format!(".claude/projects/{}/s{output}.jsonl", project_name(&home.path(folder))),
            jsonl(&[line]),
        );
    }
    let output_of = |line: &str| run_json(&home, line)["totals"]["output_tokens"].take();
    assert_eq!(
        ["shop", "fix", "shop/api", "other"].map(|name| output_of(&format!("activity -p {name}"))),
        [111, 111, 111, 1000]
    );
    let here = stdout_of(
        home.command("claude-sessions").args(["activity", "--project"]).current_dir(home.path("fix")),
    );
    assert_shows(&here, &["~/shop", "3 sessions"]);

    stdout_of(home.command("sh").args([
        "-ec",
        "cd shop; git worktree remove ../fix; rmdir ../other; rm -r ../.claude/projects/*fix",
    ]));
    assert_eq!(run_json(&home, "activity")["projects"].as_array().unwrap().len(), 2);
    assert_eq!([output_of("activity -p shop"), output_of("activity -p other")], [111, 1000]);
    assert_shows(&complaint(&home, "activity -p nowhere"), &["neither a folder nor a project"]);
}
