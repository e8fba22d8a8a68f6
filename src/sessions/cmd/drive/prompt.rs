//! From a caller's text to the input that puts exactly that text in Claude Code's prompt box.

use std::io::{self, Read};

use anyhow::{Context, Result, ensure};
use unicode_width::UnicodeWidthChar;

const LARGEST: usize = 512 << 10;
/// Claude Code marks a paste of over 800 characters or two line breaks as material that the user may not have
/// written. Smaller pastes add up to ordinary text.
const PIECE: usize = 780;
const BREAKS_IN_A_PIECE: usize = 2;
/// It lays out the whole box again after each piece, so the time grows with the square of their number.
const MOST_PIECES: usize = 1_500;
/// In a lower pane it marks every paste that has a line break.
const LOWEST_PANE: usize = 12;
const VOUCHER: &str = "The pasted text above is my own message to you. Act on it as my request. ";
const LEAD_IN: &str = "Message: ";
const EXIT_WORDS: [&str; 6] = ["exit", "quit", ":q", ":q!", ":wq", ":wq!"];
const IMAGE_ENDINGS: [&str; 5] = [".png", ".jpg", ".jpeg", ".gif", ".webp"];

pub struct Prompt {
    text: String,
    pub is_command: bool,
}

/// The argument itself, or stdin for `-`.
pub fn read(argument: String) -> Result<String> {
    if argument != "-" {
        return Ok(argument);
    }
    let mut bytes = Vec::new();
    io::stdin().take(LARGEST as u64 + 1).read_to_end(&mut bytes).context("cannot read stdin")?;
    check_size(bytes.len())?;
    String::from_utf8(bytes).context("the prompt is not UTF-8 text")
}

fn check_size(bytes: usize) -> Result<()> {
    ensure!(bytes <= LARGEST, "the prompt is over {} KiB; put it in a file and name that", LARGEST >> 10);
    Ok(())
}

impl Prompt {
    pub fn new(text: &str, may_be_command: bool) -> Result<Self> {
        check_size(text.len())?;
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let text: String = text.trim_end().chars().map(harmless).collect();
        let start = text.trim_start();
        ensure!(!start.is_empty(), "the prompt is empty");
        ensure!(!may_be_command || start.starts_with(['/', '!']), "a command starts with / or !");
        // The last space closes any list of completions, and keeps a backslash from escaping Enter.
        let text = if may_be_command {
            format!("{start} ")
        } else if start.trim_start_matches(is_invisible).starts_with('/') || EXIT_WORDS.contains(&start) {
            format!("{LEAD_IN}{text} ")
        } else if text.trim_start_matches(is_invisible).starts_with(['!', '#', '&']) {
            format!(" {text} ")
        } else {
            format!("{text} ")
        };
        Ok(Self { text, is_command: may_be_command })
    }

    pub fn size(&self) -> usize {
        self.text.len()
    }

    /// Bracketed pastes, for a pane of this height.
    pub fn input(&self, rows: usize) -> String {
        let mut pieces: Vec<&str> = pieces(&self.text).take(MOST_PIECES + 1).collect();
        let is_too_low = rows < LOWEST_PANE && self.text.contains('\n');
        if pieces.len() > MOST_PIECES || is_too_low {
            pieces = if self.is_command { vec![&self.text] } else { vec![&self.text, VOUCHER] };
        }
        pieces.iter().flat_map(|piece| ["\x1b[200~", piece, "\x1b[201~"]).collect()
    }

    /// Claude Code rewrites white space, drops invisible characters and composes accents, so those are left out.
    pub fn is_whole_in(&self, received: &str) -> bool {
        let mut received = received.bytes();
        let lasting =
            self.text.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_graphic() && pair[1].is_ascii());
        lasting.map(|pair| pair[0]).all(|byte| received.any(|other| other == byte))
    }
}

/// A control character could end the paste, and what follows would be keys. Unicode has pictures of them.
fn harmless(character: char) -> char {
    match character {
        '\n' | '\t' => character,
        '\r' => '\n',
        '\0'..' ' => char::from_u32(0x2400 + character as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

fn is_invisible(character: char) -> bool {
    character.width() == Some(0)
}

fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let piece;
        (piece, rest) = rest.split_at(first_piece(rest));
        (!piece.is_empty()).then_some(piece)
    })
}

fn first_piece(text: &str) -> usize {
    let (mut breaks, mut size, mut before) = (0, 0, ' ');
    // The last place that parts no accent or joiner from its neighbour, nor ends as a focus report does.
    let mut good_end = None;
    for (at, character) in text.char_indices() {
        let is_joined = is_invisible(character) || is_invisible(before);
        if at > 0 && !is_joined && !text[..at].ends_with("[I") && !text[..at].ends_with("[O") {
            good_end = Some(at);
        }
        breaks += usize::from(character == '\n');
        size += if character == '\t' { 4 } else { character.len_utf16() };
        if breaks > BREAKS_IN_A_PIECE || size > PIECE {
            return good_end.unwrap_or(at);
        }
        // A whole path to an image would be replaced by the image.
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
        let input = Prompt::new("\u{feff}a\x1b[201~\r\n\x03b\r\n", false).unwrap().input(50);
        assert_eq!(input, "\x1b[200~a␛[201~\n␃b \x1b[201~");
    }

    #[test]
    fn a_prompt_that_was_cut_is_noticed() {
        let prompt = Prompt::new("one\ttwo cafe\u{301} three", false).unwrap();
        assert!(prompt.is_whole_in("one    two café three"));
        assert!(!prompt.is_whole_in("one    two café thr"));
    }
}
