//! Which keys to press in Claude Code, given the user's `keybindings.json`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

/// It empties the prompt box, and cannot be rebound. During a turn it interrupts, and twice in a row it quits.
pub const CLEAR_BOX: &str = "\x03";
/// The text fields of dialogs read this key themselves, whatever is bound to it.
pub const SUBMIT_FIELD: &str = "\r";

#[derive(Clone, Copy)]
pub enum KeyAction {
    Submit,
    Stash,
    DeleteWord,
    Interrupt,
    CloseDialog,
    NextChoice,
    PreviousChoice,
    AcceptChoice,
    /// Add a comment to a permission's answer.
    Amend,
}

/// The bindings that the user has changed.
pub struct Keymap {
    file: PathBuf,
    blocks: Vec<Block>,
}

#[derive(Deserialize)]
struct KeybindingsFile {
    bindings: Vec<Block>,
}

#[derive(Deserialize)]
struct Block {
    context: String,
    /// From keys to an action. `None` unbinds them.
    bindings: BTreeMap<String, Option<String>>,
}

impl KeyAction {
    /// Its context, its name and its default keys.
    fn binding(self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Self::Submit => ("Chat", "chat:submit", &["enter"]),
            Self::Stash => ("Chat", "chat:stash", &["ctrl+s"]),
            Self::DeleteWord => ("Chat", "deleting a word", &["ctrl+w", "alt+backspace"]),
            Self::Interrupt => ("Chat", "chat:cancel", &["escape", "ctrl+c"]),
            Self::CloseDialog => ("Confirmation", "confirm:no", &["escape"]),
            Self::NextChoice => ("Select", "select:next", &["down", "ctrl+n"]),
            Self::PreviousChoice => ("Select", "select:previous", &["up", "ctrl+p"]),
            Self::AcceptChoice => ("Select", "select:accept", &["enter"]),
            Self::Amend => ("Confirmation", "confirm:nextField", &["tab"]),
        }
    }
}

impl Keymap {
    /// Like Claude Code, it falls back on the defaults if the file is missing or malformed.
    pub fn load(config_dir: &Path) -> Self {
        let file = config_dir.join("keybindings.json");
        Self::parse(&fs::read_to_string(&file).unwrap_or_default(), file)
    }

    fn parse(json: &str, file: PathBuf) -> Self {
        let parsed = serde_json::from_str::<KeybindingsFile>(json.trim_start_matches('\u{feff}'));
        Self { file, blocks: parsed.map(|parsed| parsed.bindings).unwrap_or_default() }
    }

    /// The input that makes Claude Code do this.
    pub fn input(&self, action: KeyAction) -> Result<String> {
        let (context, name, defaults) = action.binding();
        let blocks = self.blocks.iter().filter(|block| block.context == context || block.context == "Global");
        let changed: Vec<(Vec<String>, Option<&str>)> = blocks
            .flat_map(|block| &block.bindings)
            .filter_map(|(keys, action)| Some((encode_chord(keys)?, action.as_deref())))
            .collect();
        let still_works = |chord: &Vec<String>| {
            // The last binding of the same keys wins, and one of a longer chord swallows them.
            let last = changed
                .iter()
                .rfind(|(keys, action)| keys == chord || action.is_some() && keys.starts_with(chord));
            last.is_none_or(|(keys, action)| keys == chord && *action == Some(name))
        };
        let added = changed.iter().filter(|(_, action)| *action == Some(name)).map(|(keys, _)| keys.clone());
        let mut candidates = defaults.iter().filter_map(|keys| encode_chord(keys)).chain(added);
        let chord = candidates.find(still_works).with_context(|| {
            format!("{} leaves no key for {name}; bind one there", crate::text::short_path(&self.file))
        })?;
        Ok(chord.concat())
    }
}

fn encode_chord(keys: &str) -> Option<Vec<String>> {
    keys.to_lowercase().split_whitespace().map(encode_key).collect()
}

/// What a terminal sends for a key such as `ctrl+enter`. Claude Code reads the `CSI u` form in any terminal.
fn encode_key(key: &str) -> Option<String> {
    const CONTROL: u8 = 4;
    let mut parts = key.split('+');
    let name = parts.next_back()?;
    let modifier_bit = |modifier| match modifier {
        "shift" => Some(1),
        "alt" | "opt" | "option" | "meta" => Some(2),
        "ctrl" | "control" => Some(CONTROL),
        "cmd" | "command" | "super" | "win" => Some(8),
        _ => None,
    };
    let modifiers = parts.try_fold(0, |bits, modifier| Some(bits | modifier_bit(modifier)?))?;
    if let Some(arrow) = ["up", "down", "right", "left"].iter().position(|arrow| *arrow == name) {
        let parameters = if modifiers == 0 { String::new() } else { format!("1;{}", modifiers + 1) };
        return Some(format!("\x1b[{parameters}{}", char::from(b'A' + arrow as u8)));
    }
    let character = match name {
        "enter" | "return" => '\r',
        "escape" | "esc" => '\x1b',
        "tab" => '\t',
        "space" => ' ',
        "backspace" => '\x7f',
        _ => name.parse().ok()?,
    };
    Some(match modifiers {
        0 => character.into(),
        // The control characters of the other letters are Backspace, Tab, line feed and Enter.
        CONTROL if character.is_ascii_lowercase() && !"hijm".contains(character) => {
            char::from(character as u8 & 0x1f).into()
        }
        _ => format!("\x1b[{};{}u", u32::from(character), modifiers + 1),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn submit_key(chat_bindings: &str) -> Option<String> {
        let json = format!(r#"{{"bindings": [{{"context": "Chat", "bindings": {{{chat_bindings}}}}}]}}"#);
        Keymap::parse(&json, PathBuf::new()).input(KeyAction::Submit).ok()
    }

    #[test]
    fn a_rebound_key_gives_way_to_the_users_own() {
        for (bindings, expected) in [
            (r#""ctrl+y": "chat:submit""#, Some("\r")),
            (r#""Return": "chat:newline", "Ctrl+Enter": "chat:submit""#, Some("\x1b[13;5u")),
            (r#""enter": null, "ctrl+x ctrl+s": "chat:submit""#, Some("\x18\x13")),
            (r#""enter enter": "chat:submit""#, Some("\r\r")),
            (r#""enter": "chat:newline""#, None),
            ("not JSON", Some("\r")),
        ] {
            assert_eq!(submit_key(bindings).as_deref(), expected, "{bindings}");
        }
    }
}
