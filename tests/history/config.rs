use std::{fs, thread};

use claude_status::sessions::config::Store;
use serde::{Deserialize, Serialize};

use crate::fixture::*;

const CONFIG: &str = ".config/claude-status/config.toml";

#[test]
fn a_mistake_names_its_file_and_line() {
    let home = sample_home();
    let cases = [
        ("# hello\n[moniter]\n", "line 2: unknown table `moniter`"),
        ("[monitor]\n\npresett = 'debug'\n", "line 3: unknown field `presett`"),
        ("[monitor]\npreset = 3\n", "line 2: "),
        ("[monitor.session]\nhide = [\n'thinking',\n'thought',\n]\n", "line 4: unknown variant `thought`"),
        ("[monitor]\r\n\r\npreset = \r\n", "line 3: "),
    ];
    for (text, expected) in cases {
        home.write(CONFIG, text);
        assert_shows(&complaint(&home, "monitor session 1111"), &["claude-status/config.toml, ", expected]);
    }
}

#[test]
fn flags_beat_the_file_which_may_come_from_windows() {
    let home = sample_home();
    home.write(CONFIG, "\u{feff}[monitor]\r\npreset = 'minimal'\r\n[monitor.session]\r\nshow = ['thinking']\r\nhide = ['tools']\r\n");
    let by_file = run(&home, "monitor session 1111");
    assert_shows(&by_file, &["Three steps"]);
    assert_hides(&by_file, &["TaskCreate", "Tokens"]);
    let by_flags = run(&home, "monitor session 1111 --show tools --hide thinking");
    assert_shows(&by_flags, &["TaskCreate"]);
    assert_hides(&by_flags, &["Three steps"]);
    assert_shows(&run(&home, "monitor session 1111 --preset verbose"), &["▸ TaskCreate", "Tokens"]);
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Counter {
    count: u32,
}

#[test]
fn a_store_loses_no_writer_s_change() {
    let home = empty_home();
    let store = Store::<Counter>::new(home.path("new/counter.json"), 1);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..10).for_each(|_| store.update(|counter| counter.count += 1).unwrap()));
        }
    });
    assert_eq!(fs::read_to_string(store.path()).unwrap(), "{\"version\":1,\"count\":40}\n");
}

#[test]
fn a_store_leaves_alone_what_it_cannot_read() {
    let home = empty_home();
    for (text, expected) in [(r#"{"version":2,"count":1}"#, "has version 2"), (r#"{"vers"#, "is damaged")] {
        let store = Store::<Counter>::new(home.write("counter.json", text), 1);
        assert_shows(&store.update(|counter| counter.count += 1).unwrap_err().to_string(), &[expected]);
        assert_eq!(fs::read_to_string(store.path()).unwrap(), text);
    }
}
