//! Whether Claude's last message gives the promise that ends a loop, or only talks about it.
//!
//! A promise that is missed costs one more round, while a false one ends the loop with its work undone. So a doubtful
//! case is not a promise.

const OPENING: &str = "<promise>";
const CLOSING: &str = "</promise>";

/// In the sentence that leads up to the tags, these words deny the promise or put it off.
const DOUBTING_WORDS: [&str; 20] = [
    "not",
    "never",
    "cannot",
    "unable",
    "without",
    "instead",
    "withhold",
    "withholding",
    "refuse",
    "premature",
    "yet",
    "until",
    "before",
    "once",
    "when",
    "if",
    "unless",
    "will",
    "would",
    "later",
];

/// The tags must end the message or have a line to themselves, outside any code or quotation.
pub fn is_given(message: &str, promise: &str) -> bool {
    message.match_indices(OPENING).any(|(start, _)| {
        let before = &message[..start];
        let Some((text, after)) = message[start + OPENING.len()..].split_once(CLOSING) else { return false };
        text.split_whitespace().eq(promise.split_whitespace())
            && stands_apart(before, after)
            && !is_quoted(before)
            && !is_doubted(before)
    })
}

fn stands_apart(before: &str, after: &str) -> bool {
    let is_blank = |text: &str| text.chars().all(|letter| letter.is_whitespace() || "*_.!".contains(letter));
    let has_own_line = is_blank(last_line(before)) && is_blank(after.lines().next().unwrap_or_default());
    // What follows can take it back, as in "is what I will say when it is done".
    is_blank(after) || (has_own_line && !has_doubting_word(after))
}

fn is_quoted(before: &str) -> bool {
    let fences = before.lines().filter(|line| line.trim_start().starts_with("```")).count();
    let line = last_line(before);
    fences % 2 == 1 || line.matches('`').count() % 2 == 1 || line.trim_start().starts_with('>')
}

fn is_doubted(before: &str) -> bool {
    // A line that ends in a colon leads up to the next.
    let lead = if before.trim_end().ends_with(':') { before.trim_end() } else { before };
    has_doubting_word(last_line(lead).rsplit(['.', '!', '?']).next().unwrap_or_default())
}

fn has_doubting_word(text: &str) -> bool {
    let text = text.to_lowercase().replace('’', "'");
    let mut words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '\'');
    words.any(|word| word.ends_with("n't") || word.ends_with("'ll") || DOUBTING_WORDS.contains(&word))
}

fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gives(message: &str) -> bool {
        is_given(&message.replace("TAGS", "<promise>ALL DONE</promise>"), "ALL DONE")
    }

    #[test]
    fn a_promise_at_the_end_or_on_its_own_line_counts() {
        let messages = [
            "TAGS",
            "Ok. TAGS",
            "All tests pass: **TAGS**.\n",
            "I did not touch the docs.\n\nTAGS",
            "TAGS\n\nThe parser is ported.",
            "```sh\ncargo test\n```\nTAGS",
            "<promise>no</promise><promise>\nALL  DONE\n</promise>",
        ];
        for message in messages {
            assert!(gives(message), "{message}");
        }
    }

    #[test]
    fn a_promise_that_is_only_mentioned_does_not() {
        let messages = [
            "ALL DONE",
            "<promise>NOT ALL DONE</promise>",
            "<promise>ALL DONE",
            "I am not giving `TAGS` yet",
            "I am not giving TAGS yet",
            "Two tests fail, so I can’t say TAGS.",
            "When it passes I'll write:\n\nTAGS",
            "The signal is `TAGS`",
            "The signal is \"TAGS\"",
            "The file says:\n> TAGS",
            "```\nTAGS\n```",
            "TAGS does not apply.",
            "TAGS\nis what I would say if it worked.",
        ];
        for message in messages {
            assert!(!gives(message), "{message}");
        }
    }
}
