//! One name for each model, however a provider or gateway spells it.

const FAMILIES: [&str; 5] = ["opus", "sonnet", "haiku", "fable", "mythos"];

/// `opus-4-1` for `claude-opus-4-1-20250805`, `us.anthropic.claude-opus-4-1-20250805-v1:0`,
/// `anthropic/claude-opus-4.1` or `Claude 4.1 Opus`. A name with a word that is not understood is returned as it is,
/// because it may stand for a model with another price.
pub fn short_model_name(model: &str) -> String {
    family_and_version(&model.to_ascii_lowercase()).unwrap_or_else(|| model.into())
}

fn family_and_version(model: &str) -> Option<String> {
    let name = model.rsplit('/').next()?;
    let name = name.rsplit_once("claude").map_or(name, |(_, rest)| rest);
    // What follows these is a snapshot, a context size or a variant.
    let name = name.split(['@', '[', ':']).next()?;

    let mut family = None;
    let mut version = Vec::new();
    let mut is_past_date = false;
    for word in name.split(['-', '.', '_', ' ']).filter(|word| !word.is_empty()) {
        match word {
            _ if FAMILIES.contains(&word) => family = Some(word),
            _ if is_number(word) && (word.len() >= 4 || is_past_date) => is_past_date = true,
            _ if is_number(word) => version.push(word),
            _ if word.strip_prefix('v').is_some_and(is_number) => {}
            "latest" | "thinking" => {}
            _ => return None,
        }
    }
    version.pop_if(|minor| *minor == "0");
    version.insert(0, family?);
    Some(version.join("-"))
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}
