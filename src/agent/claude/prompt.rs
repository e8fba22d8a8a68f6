//! From a caller's text to the input that puts exactly that text in Claude Code's prompt box.

use anyhow::{Result, ensure};
use unicode_width::UnicodeWidthChar;

use super::history::{LineType, ParsedLine};
use super::screen::without_spaces;

pub const LARGEST_PROMPT: usize = 512 << 10;
/// Claude Code marks a paste of over 800 characters or two line breaks as material that the user may not have
/// written. Smaller pastes add up to ordinary text.
const LONGEST_PIECE: usize = 780;
const BREAKS_IN_A_PIECE: usize = 2;
/// It lays out the whole box again after each piece, so the time grows with the square of their number.
const MOST_PIECES: usize = 1_500;
/// In a lower pane it marks every paste that has a line break, and the end of the box can be out of sight.
const LOWEST_PANE: usize = 12;
/// A text up to this size fits in the box of any usable pane.
const SHORT_TEXT: usize = 120;
const AFTER_MARKED_PASTE: &str = "The pasted text above is my own message to you. Act on it as my request. ";
const LEAD_IN: &str = "Message: ";
const EXIT_WORDS: [&str; 6] = ["exit", "quit", ":q", ":q!", ":wq", ":wq!"];
const IMAGE_ENDINGS: [&str; 5] = [".png", ".jpg", ".jpeg", ".gif", ".webp"];

pub struct Prompt {
    text: String,
    pub is_command: bool,
}

/// The input that types a prompt.
pub struct Pastes {
    /// Each of these is written once the one before has changed the box.
    pub inputs: Vec<String>,
    /// A word that is pasted after a long prompt, and has to be deleted before it is submitted. Claude Code may drop
    /// pastes that it reads along with the next key, and only this word shows that it has taken in the last of them.
    pub end_marker: Option<String>,
}

impl Prompt {
    pub fn new(text: &str, is_command: bool) -> Result<Self> {
        Self::check_size(text.len())?;
        let text = printable(text);
        // Claude Code removes invisible characters before it looks for a command.
        let visible = text.replace(is_invisible, "");
        let visible = visible.trim();
        ensure!(!visible.is_empty(), "the prompt is empty");
        ensure!(!is_command || visible.starts_with(['/', '!']), "a command starts with / or !");
        // The last space closes any list of completions, and keeps a backslash from escaping Enter.
        let text = if is_command {
            format!("{} ", text.trim_start())
        } else if visible.starts_with('/') || EXIT_WORDS.contains(&visible) {
            format!("{LEAD_IN}{text} ")
        } else if text.trim_start_matches(is_invisible).starts_with(['!', '#', '&']) {
            format!(" {text} ")
        } else {
            format!("{text} ")
        };
        Ok(Self { text, is_command })
    }

    pub fn check_size(bytes: usize) -> Result<()> {
        let limit = LARGEST_PROMPT >> 10;
        ensure!(bytes <= LARGEST_PROMPT, "the prompt is over {limit} KiB; put it in a file and name that");
        Ok(())
    }

    pub fn size(&self) -> usize {
        self.text.len()
    }

    /// For a pane of this height.
    pub fn pastes(&self, rows: usize) -> Pastes {
        let mut pieces: Vec<&str> = pieces(&self.text).take(MOST_PIECES + 1).collect();
        let is_low = rows < LOWEST_PANE;
        let is_one_line = pieces.len() == 1 && !self.text.contains('\n');
        if pieces.len() > MOST_PIECES || is_low && !is_one_line {
            pieces = if self.is_command { vec![&self.text] } else { vec![&self.text, AFTER_MARKED_PASTE] };
        }
        if is_low || pieces.len() == 1 && self.size() <= SHORT_TEXT {
            return Pastes { inputs: pieces.into_iter().map(bracketed).collect(), end_marker: None };
        }
        let end_marker = self.unused_word();
        let input = pieces.into_iter().chain([&*end_marker]).map(bracketed).collect();
        Pastes { inputs: vec![input], end_marker: Some(end_marker) }
    }

    fn unused_word(&self) -> String {
        let text = without_spaces(&self.text);
        let mut words = (std::process::id()..).map(|number| format!("end{number}"));
        words.find(|word| !text.contains(word)).unwrap_or_default()
    }

    /// Claude Code rewrites white space, drops invisible characters and composes accents, so those are not compared.
    pub fn is_whole_in(&self, received: &str) -> bool {
        let mut received = received.chars();
        let never_changes = |(character, next): &(char, char)| {
            let is_ideograph = ('\u{4e00}'..='\u{9fff}').contains(character);
            is_ideograph || character.is_ascii_graphic() && !is_invisible(*next)
        };
        let mut expected = self.text.chars().zip(self.text.chars().skip(1)).filter(never_changes);
        expected.all(|(character, _)| received.any(|other| other == character))
    }
}

/// The input that types text into a field of a dialog.
pub fn paste_into_field(text: &str) -> String {
    bracketed(&printable(text))
}

/// Why Claude Code turned down what was submitted, if this line of the transcript says so.
pub fn refusal(record: &ParsedLine) -> Option<String> {
    if record.kind != LineType::System || record.subtype.text() != "informational" {
        return None;
    }
    let notice = record.content.text();
    let reason = notice.split("\n\nOriginal prompt:").next()?.trim();
    if reason.starts_with("Unknown command") || reason.starts_with("Unknown skill") {
        Some(reason.into())
    } else {
        reason
            .starts_with("UserPromptSubmit operation blocked")
            .then(|| format!("a hook refused it: {reason}"))
    }
}

fn bracketed(text: &str) -> String {
    format!("\x1b[200~{text}\x1b[201~")
}

/// A control character could end the paste, and what follows would be keys. Unicode has pictures of them.
fn printable(text: &str) -> String {
    let picture = |character: char| match character {
        '\n' | '\t' => character,
        // Claude Code would remove Unicode's own line breaks, and so join the words around them.
        '\r' | '\u{2028}' | '\u{2029}' => '\n',
        '\0'..' ' => char::from_u32(0x2400 + character as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    let text = text.replace("\r\n", "\n").replace(is_removed, "");
    text.trim_end().chars().map(picture).collect()
}

/// Direction controls and their like. Claude Code would remove them too, and then hold the prompt back for review.
fn is_removed(character: char) -> bool {
    let is_direction = matches!(
        character,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    );
    is_direction || matches!(character, '\u{200b}' | '\u{2060}' | '\u{feff}')
}

fn is_invisible(character: char) -> bool {
    character.width() == Some(0) || matches!(character, '\u{115f}' | '\u{fff9}'..='\u{fffb}')
}

fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (piece, after) = rest.split_at(first_piece_length(rest));
        rest = after;
        (!piece.is_empty()).then_some(piece)
    })
}

fn first_piece_length(text: &str) -> usize {
    let mut breaks = 0;
    let mut size = 0;
    let mut before = ' ';
    // A piece must not part an accent or joiner from its neighbour. Nor may it end in `[I` or `[O`, which Claude Code
    // takes for the terminal's report of its focus and removes.
    let mut good_end = None;
    for (at, character) in text.char_indices() {
        let is_joined = is_invisible(character) || is_invisible(before);
        if at > 0 && !is_joined && !text[..at].ends_with("[I") && !text[..at].ends_with("[O") {
            good_end = Some(at);
        }
        breaks += usize::from(character == '\n');
        size += if character == '\t' { 4 } else { character.len_utf16() };
        if breaks > BREAKS_IN_A_PIECE || size > LONGEST_PIECE {
            return good_end.unwrap_or(at);
        }
        // A piece with the whole path of an image would be replaced by the image.
        let starts =
            |ending: &&str| text[at..].get(..ending.len()).is_some_and(|it| it.eq_ignore_ascii_case(ending));
        if IMAGE_ENDINGS.iter().any(starts) {
            return at + 1;
        }
        before = character;
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_are_small_and_add_up_to_the_text() {
        let parts =
            ["a", "word ", "\n", "\t", "日本", "👨‍👩‍👧", "e\u{301}", "[I", "[O", "/a.PNG", &"x".repeat(300)];
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..300 {
            let text: String = (0..random.usize(1..200)).map(|_| random.choice(parts).unwrap()).collect();
            let text = text + " ";
            assert_eq!(pieces(&text).collect::<String>(), text);
            for piece in pieces(&text) {
                assert!(piece.encode_utf16().count() <= 800 && piece.matches('\n').count() <= 2, "{piece:?}");
                assert!(
                    !piece.ends_with("[I") && !piece.ends_with("[O") && !piece.contains(".PNG"),
                    "{piece:?}"
                );
                assert!(!piece.starts_with(is_invisible) && !piece.ends_with(is_invisible), "{piece:?}");
            }
        }
    }

    #[test]
    fn text_cannot_end_its_paste() {
        let input = Prompt::new("\u{feff}a\x1b[201~\r\n\x03b\r\n", false).unwrap().pastes(50).inputs.concat();
        assert_eq!(input, "\x1b[200~a␛[201~\n␃b \x1b[201~");
    }

    #[test]
    fn a_prompt_that_was_cut_is_noticed() {
        let prompt = Prompt::new("one\ttwo cafe\u{301} three", false).unwrap();
        assert!(prompt.is_whole_in("one    two café three"));
        assert!(!prompt.is_whole_in("one    two café thr"));
    }

    #[test]
    fn an_invisible_character_does_not_turn_text_into_a_command() {
        for text in ["exit\u{200b}", "\u{ad} quit", "e\u{200d}xit", "\u{2063} \u{3164}/clear"] {
            assert!(Prompt::new(text, false).unwrap().text.starts_with(LEAD_IN), "{text:?}");
        }
        assert!(Prompt::new("\u{200b}\u{ad} ", false).is_err());
    }
}
