//! Claude Code's command line: writing one, and picking one apart.

use std::path::Path;

use serde_json::Value;

use super::provider;

/// Serves Remote Control for the working directory.
pub const REMOTE_CONTROL: [&str; 1] = ["rc"];
/// Opens the usage panel, without starting the user's MCP servers.
pub const USAGE_PANEL: [&str; 2] = ["--strict-mcp-config", "/usage"];

const SETTINGS: &str = "--settings";
/// Stands in for a value that [`persistent`] left out because it holds a key.
const WITHHELD: &str = "(not stored)";

// The flags that describe a session, as opposed to a prompt or a choice of conversation.
const SWITCHES: &str = "--ax-screen-reader --bare --brief --chrome --disable-slash-commands \
    --exclude-dynamic-system-prompt-sections --ide --no-chrome --restricted --safe-mode --strict-mcp-config --verbose";
const WITH_ONE_VALUE: &str = "--agent --agents --append-system-prompt --append-system-prompt-file --autocompact \
    --effort --fallback-model --model --permission-mode --plugin-dir --plugin-url --setting-sources --settings \
    --system-prompt --system-prompt-file";
const WITH_MANY_VALUES: &str = "--add-dir --allowed-tools --allowedTools --betas --disallowed-tools --disallowedTools --mcp-config --tools";

const OTHER_SWITCHES: &str =
    "-c --continue --fork-session --allow-dangerously-skip-permissions --dangerously-skip-permissions";

/// The flags that we choose for an interactive session.
pub struct SessionFlags<'a> {
    pub name: Option<&'a str>,
    pub model: Option<&'a str>,
    pub effort: Option<&'a str>,
    pub resume: Option<&'a str>,
    /// A file to add to the system prompt.
    pub instructions: Option<&'a Path>,
    pub remote_control: bool,
}

impl SessionFlags<'_> {
    /// Each value is joined to its flag, so that none can pass for a flag or swallow a prompt that follows.
    /// `--remote-control` takes an optional value, so another flag has to follow these.
    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = Vec::new();
        if self.remote_control {
            arguments.push("--remote-control".to_owned());
        }
        let values =
            [("name", self.name), ("model", self.model), ("effort", self.effort), ("resume", self.resume)];
        for (flag, value) in values {
            arguments
                .extend(value.filter(|value| !value.is_empty()).map(|value| format!("--{flag}={value}")));
        }
        if let Some(file) = self.instructions {
            arguments.push(format!("--append-system-prompt-file={}", file.display()));
            if self.resume.is_some() {
                // Otherwise the conversation keeps the system prompt that it began with.
                arguments.push("--system-prompt-snapshot=off".into());
            }
        }
        arguments
    }
}

/// Shows a background session in this terminal.
pub fn attach(job: &str) -> [&str; 2] {
    ["attach", job]
}

/// Ends a background session.
pub fn stop(job: &str) -> [&str; 2] {
    ["stop", job]
}

/// Starts a conversation with this id.
pub fn session_id(id: &str) -> String {
    format!("--session-id={id}")
}

/// `value` is JSON, or the path of a file.
pub fn settings(value: &str) -> String {
    format!("{SETTINGS}={value}")
}

/// Removes every `--settings`, and returns the value of the last, which is the only one that Claude Code reads.
pub fn take_settings(arguments: &mut Vec<String>) -> Option<String> {
    let mut last = None;
    while let Some((index, count, value)) = find(arguments, SETTINGS) {
        last = Some(value.to_owned());
        arguments.drain(index..index + count);
    }
    last
}

/// Whether a resumed conversation goes on as a copy with a new id.
pub fn forks(arguments: &[String]) -> bool {
    before_prompt(arguments).any(|word| word == "--fork-session")
}

pub fn sets_compact_window(arguments: &[String]) -> bool {
    find(arguments, "--autocompact").is_some()
}

/// The session's name, if the arguments give one.
pub fn name(arguments: &[String]) -> Option<&str> {
    ["--name", "-n"].iter().find_map(|flag| Some(find(arguments, flag)?.2))
}

/// The conversation's id, if the arguments fix it.
pub fn conversation_id(arguments: &[String]) -> Option<&str> {
    let flags: &[&str] =
        if forks(arguments) { &["--session-id"] } else { &["--session-id", "--resume", "-r"] };
    let mut values = flags.iter().filter_map(|flag| Some(find(arguments, flag)?.2));
    values.find(|value| value.parse::<uuid::Uuid>().is_ok())
}

/// The prompt that Claude Code submits by itself once it has started. A flag that is not known is taken to have a value.
pub fn prompt(arguments: &[String]) -> Option<String> {
    let is_switch =
        |flag: &str| SWITCHES.split(' ').chain(OTHER_SWITCHES.split(' ')).any(|known| known == flag);
    let arguments = joined(arguments);
    let mut is_value_due = false;
    let mut words = arguments.into_iter();
    while let Some(word) = words.next() {
        if word == "--" {
            return words.next();
        } else if !word.starts_with('-') && !is_value_due {
            return Some(word);
        }
        is_value_due = word.starts_with('-') && !word.contains('=') && !is_switch(&word);
    }
    None
}

/// Turns `--tools A B` into `--tools=A --tools=B`.
fn joined(arguments: &[String]) -> Vec<String> {
    let mut open_flag = None;
    let mut words = Vec::new();
    for word in arguments {
        if word.starts_with('-') {
            open_flag = WITH_MANY_VALUES.split(' ').find(|known| known == word);
        }
        match open_flag {
            Some(flag) if flag == word => {}
            Some(flag) => words.push(format!("{flag}={word}")),
            None => words.push(word.clone()),
        }
    }
    words
}

/// The flags that are safe to store and to repeat when the session is restored, each joined to its value.
/// A bypass of permissions is left out, because it has to be asked for each time.
pub fn persistent(arguments: &[String]) -> Vec<String> {
    let arguments = joined(arguments);
    let mut words = before_prompt(&arguments).map(String::as_str);
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        let (flag, value) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
        let is_in = |list: &str| list.split(' ').any(|known| known == flag);
        if is_in(SWITCHES) {
            kept.push(word.to_owned());
        } else if (is_in(WITH_ONE_VALUE) || is_in(WITH_MANY_VALUES))
            && let Some(value) = value.or_else(|| words.next())
        {
            kept.push(format!("{flag}={}", if holds_secret(value) { WITHHELD } else { value }));
        }
    }
    kept.retain(|word| word != "--permission-mode=bypassPermissions");
    kept
}

/// Whether a flag from [`persistent`] chooses settings, and so can choose the provider.
pub fn chooses_settings(flag: &str) -> bool {
    flag.starts_with("--settings=") || flag.starts_with("--setting-sources=")
}

/// The first flag whose value [`persistent`] left out.
pub fn withheld(arguments: &[String]) -> Option<&str> {
    arguments.iter().find_map(|word| word.strip_suffix(WITHHELD)?.strip_suffix('='))
}

fn before_prompt(arguments: &[String]) -> impl Iterator<Item = &String> {
    arguments.iter().take_while(|word| *word != "--")
}

/// Where a flag first stands, how many words it takes up, and its value.
fn find<'a>(arguments: &'a [String], flag: &str) -> Option<(usize, usize, &'a str)> {
    before_prompt(arguments).enumerate().find_map(|(index, word)| match word.strip_prefix(flag)? {
        "" => Some((index, 2, arguments.get(index + 1)?.as_str())),
        rest => Some((index, 1, rest.strip_prefix('=')?)),
    })
}

/// `--settings` and `--mcp-config` take JSON, in which variables, headers and addresses can carry keys.
fn holds_secret(value: &str) -> bool {
    fn search(value: &Value) -> bool {
        match value {
            Value::Object(fields) => {
                fields.iter().any(|(name, value)| value.is_string() && names_a_secret(name) || search(value))
            }
            Value::Array(items) => items.iter().any(search),
            Value::String(text) => {
                provider::is_url_with_secret(text) || text.starts_with("--") && names_a_secret(text)
            }
            _ => false,
        }
    }
    serde_json::from_str(value).map_or_else(|_| provider::is_url_with_secret(value), |json| search(&json))
}

fn names_a_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_harmless = name.ends_with("helper") || name.ends_with("tokens");
    let words = ["key", "token", "secret", "password", "auth", "credential", "cookie", "headers"];
    !is_harmless && words.iter().any(|word| name.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(String::from).collect()
    }

    #[test]
    fn limits_persist_and_prompts_conversations_and_bypasses_do_not() {
        let kept = |line: &str| persistent(&words(line)).join(" ");
        assert_eq!(kept("go --tools A B --bare on --model x more"), "--tools=A --tools=B --bare --model=x");
        assert_eq!(kept("--add-dir=a prompt -r id --fork-session -w tree -- --bare"), "--add-dir=a");
        assert_eq!(kept("--dangerously-skip-permissions --permission-mode bypassPermissions"), "");
    }

    #[test]
    fn json_with_a_key_is_withheld() {
        for (line, expected) in [
            (r#"--settings {"env":{"ANTHROPIC_AUTH_TOKEN":"x"}}"#, Some("--settings")),
            (r#"--mcp-config={"a":{"headers":{"Authorization":"x"}}}"#, Some("--mcp-config")),
            (r#"--mcp-config a.json {"a":{"url":"https://host/?k=x"}}"#, Some("--mcp-config")),
            (r#"--mcp-config {"a":{"args":["--api-key","x"]}}"#, Some("--mcp-config")),
            (r#"--settings {"apiKeyHelper":"pass","env":{"MAX_THINKING_TOKENS":"9"}}"#, None),
        ] {
            assert_eq!(withheld(&persistent(&words(line))), expected, "{line}");
        }
    }

    #[test]
    fn the_last_settings_count_and_a_prompt_is_left_alone() {
        let mut arguments = words("--settings a go --settings=b --bare -- --settings c");
        assert_eq!(take_settings(&mut arguments).as_deref(), Some("b"));
        assert_eq!(arguments, words("go --bare -- --settings c"));
    }
}
