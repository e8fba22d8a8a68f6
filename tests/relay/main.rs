//! The badge of an agent that cannot reach the tmux which shows it, and the titles and paths that carry it.

mod titles;
