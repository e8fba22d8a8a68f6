//! Where in a tab's format the badge belongs: after the window's name, inside whatever the theme draws around it.

use std::ops::Range;

/// What we put into a tab. It draws what `#{E:@claude_badge_fmt}` does, but costs less in a tab without a badge, and
/// can be told from a fragment that the user has placed.
const FRAGMENT: &str = "#{E:?@claude_status,#{E:@claude_badge_fmt_auto},}";
/// What version 0.1.0 put there. A server that has run since then still has it.
const EARLIER_FRAGMENT: &str = "#{E:@claude_badge_fmt}#{@claude_auto}";
/// Appended to a script that draws a tab. It puts the fragment into what the script prints.
const FILTER: &str = " | (#{E:@claude_program} tab || cat)";

/// A format that mentions one of these draws the badge already.
const BADGES: [&str; 3] = ["@claude_badge_fmt", "@claude_status", "@claude_pane_badge_fmt"];
/// The badge goes after the last of these, or failing that after the last of the numbers.
const NAMES: [&str; 6] =
    ["#W", "window_name", "#T", "pane_title", "pane_current_command", "pane_current_path"];
const NUMBERS: [&str; 2] = ["#I", "window_index"];

/// Gives the value of a user option. Themes keep parts of their tabs in options.
pub type Lookup<'a> = &'a dyn Fn(&str) -> String;

/// The format as its author wrote it.
pub fn unsplice(format: &str) -> String {
    format.replace(FRAGMENT, "").replace(EARLIER_FRAGMENT, "").replace(FILTER, "")
}

/// The format with the badge in it once.
pub fn splice(format: &str, lookup: Lookup) -> String {
    let format = unsplice(format);
    if mentions(&format, &BADGES, lookup) {
        return format;
    }
    let labelled = after_last(&format, &NAMES, lookup).or_else(|| after_last(&format, &NUMBERS, lookup));
    labelled.or_else(|| through_script(&format)).unwrap_or_else(|| format + FRAGMENT)
}

/// The same for a line that a theme's script prints, which tmux expands with no further scripts.
pub fn splice_into_output(line: &str) -> String {
    let spliced = splice(line, &|_| String::new());
    if spliced.contains(FILTER) { format!("{line}{FRAGMENT}") } else { spliced }
}

pub fn has_badge(format: &str, lookup: Lookup) -> bool {
    format.contains(FILTER) || mentions(format, &BADGES, lookup)
}

fn after_last(format: &str, words: &[&str], lookup: Lookup) -> Option<String> {
    let label = tokens(format).into_iter().rfind(|token| mentions(&format[token.clone()], words, lookup))?;
    let text = &format[label.clone()];
    let spliced = in_both_branches(text, words, lookup).unwrap_or_else(|| format!("{text}{FRAGMENT}"));
    Some([&format[..label.start], &spliced, &format[label.end..]].concat())
}

/// Some themes choose between two whole tabs, each with its own closing arrow. Then both get the fragment.
fn in_both_branches(token: &str, words: &[&str], lookup: Lookup) -> Option<String> {
    let body = token.strip_prefix("#{?")?.strip_suffix('}')?;
    let commas: Vec<usize> =
        tokens(body).into_iter().filter(|it| &body[it.clone()] == ",").map(|it| it.start).collect();
    let [first, second] = commas[..] else { return None };
    let then = after_last(&body[first + 1..second], words, lookup)?;
    let otherwise = after_last(&body[second + 1..], words, lookup)?;
    let ends_on_label = then.ends_with(FRAGMENT) && otherwise.ends_with(FRAGMENT);
    (!ends_on_label).then(|| format!("#{{?{},{then},{otherwise}}}", &body[..first]))
}

fn through_script(format: &str) -> Option<String> {
    let script = tokens(format).into_iter().rfind(|token| format[token.clone()].starts_with("#("))?;
    let command = format[..script.end].strip_suffix(')').filter(|it| !it.trim_end().ends_with([';', '&']))?;
    Some([command, FILTER, &format[command.len()..]].concat())
}

/// Whether the text, or an option that it refers to, has one of the words.
fn mentions(text: &str, words: &[&str], lookup: Lookup) -> bool {
    fn search(text: &str, words: &[&str], lookup: Lookup, depth: u32) -> bool {
        let text = text.replace("##", "");
        let mut options = text.match_indices('@').filter_map(|(at, _)| text[at..].split(['}', ',']).next());
        words.iter().any(|word| text.contains(word))
            || (depth > 0 && options.any(|option| search(&lookup(option), words, lookup, depth - 1)))
    }
    search(text, words, lookup, 3)
}

/// A whole `#{…}`, `#(…)` or `#[…]`, a `#` with its letter, or one character.
fn tokens(format: &str) -> Vec<Range<usize>> {
    let mut tokens = Vec::new();
    let mut characters = format.char_indices().peekable();
    while let Some((start, first)) = characters.next() {
        let opener = if first == '#' { characters.next().map(|(_, second)| second) } else { None };
        let closer = [('{', '}'), ('(', ')'), ('[', ']')].into_iter().find(|pair| Some(pair.0) == opener);
        if let Some((opener, closer)) = closer {
            let mut depth = 1;
            while depth > 0
                && let Some((_, character)) = characters.next()
            {
                // In `#{…}` a brace opens only after `#`, and `#}` is a plain one.
                let escaped = if opener == '{' && character == '#' { characters.next() } else { None };
                depth += match escaped {
                    Some((_, next)) => i32::from(next == '{'),
                    None => i32::from(opener == '(' && character == '(') - i32::from(character == closer),
                };
            }
        }
        tokens.push(start..characters.peek().map_or(format.len(), |(next, _)| *next));
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spliced(format: &str) -> String {
        let lookup = |option: &str| match option {
            "@text" => " #W".to_owned(),
            "@mine" => "#W#{E:@claude_badge_fmt}".to_owned(),
            "@itself" => "#{E:@itself}".to_owned(),
            _ => String::new(),
        };
        splice(format, &lookup).replace(FRAGMENT, "●").replace(FILTER, "|●")
    }

    #[test]
    fn the_badge_follows_the_name() {
        for expected in [
            "#I:#W●#{?window_flags,#{window_flags}, }",
            "#[bg=red] #I #{=/9/…:window_name}● #[bg=default]>",
            "#{?bell,#[fg=red]#W● >,#W● >} ",
            "#{?#{==:#W,bash},#{b:pane_current_path},#W}● >",
            "#{?a,#}#W,x}● ##W>",
            "(#{E:@text}●)",
            "[#I●]",
            "#(theme (tab)|●)",
            "#{E:@itself}●",
            "#{E:@mine} >",
            "#{E:@claude_badge_fmt}#W",
            "●",
        ] {
            assert_eq!(spliced(&expected.replace("|●", "").replace('●', "")), expected);
        }
    }

    #[test]
    fn splicing_is_idempotent_and_can_be_undone() {
        let pieces =
            ["#W", "#I", "#{?a,", ",", "}", "#(", ")", "#[", "]", "##", "é", " ", "#{window_name}", "#,"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let format: String =
                (0..random.usize(..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let once = splice(&format, &|_| String::new());
            assert_ne!(once, format);
            assert_eq!(splice(&once, &|_| String::new()), once);
            assert_eq!(unsplice(&once), format);
        }
    }
}
