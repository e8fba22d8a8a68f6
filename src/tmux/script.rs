//! Lists of tmux commands, and how their words are quoted.

use std::fmt::{self, Write};

/// A list of tmux commands, which the server runs with nothing in between. Each word arrives as it is given;
/// where tmux expands a word as a format, pass text through [`super::format::literal`].
#[derive(Clone, Debug, Default)]
pub struct Script(Vec<Vec<String>>);

impl Script {
    pub fn of<W: AsRef<str>>(command: impl IntoIterator<Item = W>) -> Self {
        Self::default().and(command)
    }

    /// Runs text that is in the syntax of tmux.conf. tmux never frees all the memory of what it parses, so this, like
    /// [`Script::only_if`], is not for things that happen often.
    pub fn source(text: &str) -> Self {
        Self::of(["if", "-F", "1", text])
    }

    pub fn and<W: AsRef<str>>(mut self, command: impl IntoIterator<Item = W>) -> Self {
        self.0.push(command.into_iter().map(|word| word.as_ref().to_owned()).collect());
        self
    }

    pub fn then(mut self, next: Self) -> Self {
        self.0.extend(next.0);
        self
    }

    /// Runs this script only if the format holds for the target. The commands do not inherit that target.
    pub fn only_if(self, target: &str, condition: &str) -> Self {
        Self::of(["if", "-F", "-t", target, condition, &self.to_string()])
    }

    /// The same, for the target that a hook or key runs in.
    pub fn only_if_here(self, condition: &str) -> Self {
        Self::of(["if", "-F", condition, &self.to_string()])
    }

    /// The text of a hook that runs this script only if the format holds. Because of the braces, tmux 3.3 and later
    /// parse the script once, when the hook is set.
    pub fn as_hook_if(&self, condition: &str) -> String {
        format!("{} {{{self} }}", Self::of(["if", "-F", condition]))
    }

    /// As a tmux client takes them, where a semicolon that ends a word also ends the command.
    pub fn arguments(&self) -> Vec<String> {
        let mut arguments: Vec<String> = Vec::new();
        for command in &self.0 {
            match arguments.last_mut() {
                None => {}
                // Where it can, the semicolon joins the word before it: tmux leaks each that stands alone.
                Some(last) if !last.is_empty() && !last.ends_with([';', '\\']) => last.push(';'),
                Some(_) => arguments.push(";".into()),
            }
            let escape = |word: &String| {
                word.strip_suffix(';').map_or_else(|| word.clone(), |rest| format!("{rest}\\;"))
            };
            arguments.extend(command.iter().map(escape));
        }
        arguments
    }
}

/// As one word of another command: a branch, a hook, a key's action.
impl fmt::Display for Script {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, command) in self.0.iter().enumerate() {
            out.write_str(if index == 0 { "" } else { " ;" })?;
            for word in command {
                out.write_str(" \"")?;
                for character in word.chars() {
                    match character {
                        '"' | '\\' | '$' | '~' | '\0'..' ' => write!(out, "\\{:03o}", character as u8)?,
                        _ => out.write_char(character)?,
                    }
                }
                out.write_char('"')?;
            }
        }
        Ok(())
    }
}
