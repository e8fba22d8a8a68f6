//! Which of Claude Code's arguments describe a session, unlike a prompt or a choice of conversation.

const SWITCHES: &str = "--ax-screen-reader --bare --brief --chrome --disable-slash-commands \
    --exclude-dynamic-system-prompt-sections --ide --no-chrome --restricted --safe-mode --strict-mcp-config --verbose";
const WITH_A_VALUE: &str = "--agent --agents --append-system-prompt --append-system-prompt-file --autocompact \
    --effort --fallback-model --model --permission-mode --plugin-dir --plugin-url --setting-sources --settings \
    --system-prompt --system-prompt-file";
const WITH_VALUES: &str = "--add-dir --allowed-tools --allowedTools --betas --disallowed-tools --disallowedTools --mcp-config --tools";

/// Each joined to its value. A bypass of permissions is left out: it has to be asked for each time.
pub fn flags(arguments: &[String]) -> Vec<String> {
    let mut words = arguments.iter().take_while(|word| *word != "--").peekable();
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        let (flag, joined) = word.split_once('=').map_or((word.as_str(), false), |(flag, _)| (flag, true));
        let is_in = |list: &str| list.split(' ').any(|known| known == flag);
        let takes_a_value = is_in(WITH_A_VALUE) || is_in(WITH_VALUES);
        if is_in(SWITCHES) || (takes_a_value && joined) {
            kept.push(word.clone());
        } else if takes_a_value {
            kept.extend(words.next().map(|value| format!("{flag}={value}")));
            while let Some(value) = words.next_if(|next| is_in(WITH_VALUES) && !next.starts_with('-')) {
                kept.push(format!("{flag}={value}"));
            }
        }
    }
    kept.retain(|word| word != "--permission-mode=bypassPermissions");
    kept
}

#[cfg(test)]
mod tests {
    #[test]
    fn limits_last_and_prompts_conversations_and_bypasses_do_not() {
        let kept =
            |line: &str| super::flags(&line.split(' ').map(String::from).collect::<Vec<_>>()).join(" ");
        assert_eq!(kept("go --tools A B --bare on --model x more"), "--tools=A --tools=B --bare --model=x");
        assert_eq!(kept("--add-dir=a prompt -r id --fork-session -w tree -- --bare"), "--add-dir=a");
        assert_eq!(kept("--dangerously-skip-permissions --permission-mode bypassPermissions"), "");
    }
}
