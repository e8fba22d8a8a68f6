//! Numbers, short enough for a column.

use crate::agent::claude::history::{Spend, Tokens};

/// `950`, `1.9k`, `347k`, `4.2M`.
pub fn count(number: u64) -> String {
    let mut value = number as f64;
    for unit in ["", "k", "M", "B"] {
        if value < 999.5 {
            let decimals = usize::from(value < 99.95 && !unit.is_empty());
            return format!("{value:.decimals$}{unit}");
        }
        value /= 1000.0;
    }
    format!("{value:.1}T")
}

/// `42s`, `3m 07s`, `2h 05m`, `3d 4h`.
pub fn duration(seconds: u64) -> String {
    let minutes = seconds / 60;
    let hours = seconds / 3600;
    match seconds {
        0..60 => format!("{seconds}s"),
        60..3600 => format!("{minutes}m {:02}s", seconds % 60),
        3600..86_400 => format!("{hours}h {:02}m", minutes % 60),
        _ => format!("{}d {}h", hours / 24, hours % 24),
    }
}

/// `$12.34`. A cost too small for that still does not read as free.
pub fn dollars(amount: f64) -> String {
    if amount > 0.0 && amount < 0.005 { "<$0.01".into() } else { format!("${amount:.2}") }
}

/// `$12.34`, `$12.34+` if some tokens have no price, or `unpriced` if none has.
pub fn cost(spend: &Spend) -> String {
    match spend.dollars() {
        None => "unpriced".into(),
        Some(amount) => dollars(amount) + if spend.unpriced_tokens > 0 { "+" } else { "" },
    }
}

/// `1 task`, `2.5k tasks`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// `in 42`, `out 885`, `cache read 94.3k`, `cache write 19.5k`.
pub fn token_kinds(tokens: &Tokens) -> [String; 4] {
    let kinds = [
        ("in", tokens.input_tokens),
        ("out", tokens.output_tokens),
        ("cache read", tokens.cache_read_input_tokens),
        ("cache write", tokens.cache_creation_input_tokens),
    ];
    kinds.map(|(name, number)| format!("{name} {}", count(number)))
}
