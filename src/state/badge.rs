use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// What a pane shows. The order is that of urgency, most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Badge {
    Question,
    Error,
    Plan,
    Done,
    Running,
    Shells,
    Loop,
}

impl Badge {
    /// A session with no badge is called `idle`.
    pub fn name_or_idle(badge: Option<Self>) -> &'static str {
        badge.map_or("idle", Self::name)
    }

    pub const ALL: [Self; 7] =
        [Self::Question, Self::Error, Self::Plan, Self::Done, Self::Running, Self::Shells, Self::Loop];

    pub fn name(self) -> &'static str {
        match self {
            Self::Question => "question",
            Self::Error => "error",
            Self::Plan => "plan",
            Self::Done => "done",
            Self::Running => "running",
            Self::Shells => "shells",
            Self::Loop => "loop",
        }
    }

    pub fn glyph(self) -> &'static str {
        match self {
            Self::Question => "❓",
            // Without U+FE0F, whose width tmux before 3.4 gets wrong: the status line would wrap.
            Self::Error => "⚠",
            Self::Plan => "📝",
            Self::Done => "✅",
            Self::Running => "🔄",
            Self::Shells => "⏳",
            Self::Loop => "🌀",
        }
    }

    /// In brackets, to stand apart from tmux's own window flags.
    pub fn ascii(self) -> &'static str {
        match self {
            Self::Question => "[?]",
            Self::Error => "[!]",
            Self::Plan => "[P]",
            Self::Done => "[+]",
            Self::Running => "[>]",
            Self::Shells => "[&]",
            Self::Loop => "[@]",
        }
    }

    /// Whether nothing more happens until the user comes.
    pub fn needs_you(self) -> bool {
        self <= Self::Done
    }
}

impl fmt::Display for Badge {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Badge {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.into_iter().find(|badge| badge.name() == name).ok_or_else(|| {
            format!("{name:?} is not a state; the states are {}", Self::ALL.map(Self::name).join(", "))
        })
    }
}
