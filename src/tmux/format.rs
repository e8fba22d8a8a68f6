//! Pieces of tmux's format language. tmux 3.1 silently stops expanding at a depth of 10, so keep them flat.

use crate::text::one_line;

/// A format that expands to exactly this text.
pub fn literal(text: &str) -> String {
    text.replace('#', "##")
}

/// A format that draws as this text: on one line, and with no `#[style]` for tmux to obey.
pub fn drawn(text: &str) -> String {
    literal(&unstyled(text))
}

/// The same for text that tmux draws without expanding it, such as an option's value.
pub fn unstyled(text: &str) -> String {
    // Drawing turns `##` into `#`, except on tmux 3.1. With spaces between them, all versions draw the same.
    one_line(text).replace("##", "# #").replace("##", "# #").replace("#[", "# [")
}

pub fn var(name: &str) -> String {
    format!("#{{{name}}}")
}

/// The format that an option holds, expanded.
pub fn expanded(option: &str) -> String {
    format!("#{{E:{option}}}")
}

/// If the condition holds, expands `format`, and then expands the result. This can read an option whose name is computed.
pub fn expanded_twice(condition: &str, format: &str) -> String {
    format!("#{{E:?{condition},{format},}}")
}

pub fn when(condition: &str, then: &str, otherwise: &str) -> String {
    format!("#{{?{condition},{then},{otherwise}}}")
}

pub fn equal(left: &str, right: &str) -> String {
    format!("#{{==:{left},{right}}}")
}

pub fn differ(left: &str, right: &str) -> String {
    format!("#{{!=:{left},{right}}}")
}

pub fn either(left: &str, right: &str) -> String {
    format!("#{{||:{left},{right}}}")
}

pub fn matches(glob: &str, text: &str) -> String {
    format!("#{{m:{glob},{text}}}")
}

pub fn each_pane(format: &str) -> String {
    format!("#{{P:{format}}}")
}

/// Once for each window of the session.
pub fn each_own_window(format: &str) -> String {
    format!("#{{W:{format}}}")
}

/// The format that an option holds, expanded once for each session. It is given by name because tmux 3.6 leaks the
/// text of this loop at each use.
pub fn each_session(option: &str) -> String {
    format!("#{{S:{}}}", expanded(option))
}

/// Once for each link of each window of the server.
pub fn each_window(format: &str) -> String {
    format!("#{{S:#{{W:{format}}}}}")
}

/// Whether `value` expands to one of the words.
pub fn is_one_of(value: &str, words: &[&str]) -> String {
    matches(&format!("*<{value}>*"), &format!("<{}>", words.join("><")))
}

/// Whether an option is `on` or `1`.
pub fn is_on(option: &str) -> String {
    is_one_of(&var(option), &["on", "1"])
}

/// Whether an option is `off` or `0`. tmux itself takes `off` for true.
pub fn is_off(option: &str) -> String {
    is_one_of(&var(option), &["off", "0"])
}
