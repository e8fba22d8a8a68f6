//! Imports run one way between the parts of `claude-sessions`, and none of them speaks tmux's language.

use std::fs;
use std::path::Path;

use regex::Regex;

/// Each may use only those before it.
const LAYERS: &str = "config folders terminate tui archive live layout launch pool remote restore statusline \
                      manage picker drive activity ralph monitor";

fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

#[test]
fn each_part_uses_only_those_below_it() {
    let layers: Vec<&str> = LAYERS.split(' ').collect();
    let import = Regex::new(r"crate::sessions::(\{[^}]*\}|\w+)").unwrap();
    for path in fs::read_dir(support::repo().join("src/sessions")).unwrap().map(|it| it.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        if name == "mod" {
            continue;
        }
        let level = layers.iter().position(|layer| *layer == name).expect(name);
        let top = if path.is_dir() { path.join("mod.rs") } else { path.clone() };
        let code = source(&path) + &source(&top).replace("super::", "crate::sessions::");
        for found in import.captures_iter(&code) {
            let mut words = found[1].split(|letter: char| !letter.is_alphabetic());
            assert!(!words.any(|word| layers[level + 1..].contains(&word)), "{name} uses {}", &found[0]);
        }
        assert!(!code.contains("Script::") && !code.contains("#{pane_"), "{name} talks to tmux");
    }
}
