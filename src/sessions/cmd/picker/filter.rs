//! Which conversations are listed, before any search.

use std::collections::BTreeSet;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::row::Row;
use crate::sessions::core::session::State;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    pub all_projects: bool,
    /// Show the archived conversations instead of the others.
    pub archive: bool,
    pub states: States,
}

/// The states that are shown. The default is all of them.
#[derive(Clone, Debug, PartialEq)]
pub struct States(BTreeSet<State>);

impl Filter {
    pub fn passes(&self, row: &Row) -> bool {
        self.is_in_scope(row) && self.states.contains(row.session.state)
    }

    /// Whether the row would pass in any state.
    pub fn is_in_scope(&self, row: &Row) -> bool {
        row.is_listed() && row.is_in_archive() == self.archive && (self.all_projects || row.is_in_project)
    }
}

impl States {
    fn live() -> Self {
        State::all().filter(|state| *state != State::Closed).collect()
    }

    pub fn contains(&self, state: State) -> bool {
        self.0.contains(&state)
    }

    pub fn is_all(&self) -> bool {
        *self == Self::default()
    }

    /// From all states, the first one chosen is shown alone. Dropping the last one shows all again.
    pub fn toggle(&mut self, state: State) {
        if self.is_all() {
            self.0.clear();
        }
        if !self.0.remove(&state) {
            self.0.insert(state);
        }
        if self.0.is_empty() {
            *self = Self::default();
        }
    }

    /// The next step of the cycle: all states, the live ones, and then in turn each of those that are `present`.
    pub fn next(&self, present: impl Iterator<Item = State>) -> Self {
        if self.is_all() {
            return Self::live();
        }
        let next = match self.0.first() {
            _ if *self == Self::live() => present.min(),
            Some(only) if self.0.len() == 1 => present.filter(|state| state > only).min(),
            _ => None,
        };
        next.map_or_else(Self::default, |state| Self([state].into()))
    }

    /// Such as `live`, `question, plan` or `not idle`. `None` for all states.
    pub fn describe(&self) -> Option<String> {
        let (shown, hidden): (Vec<State>, Vec<State>) = State::all().partition(|state| self.contains(*state));
        let names = |states: &[State]| states.iter().map(|state| state.name()).collect::<Vec<_>>().join(", ");
        match hidden[..] {
            [] => None,
            [State::Closed] => Some("live".into()),
            _ if hidden.len() < shown.len() => Some(format!("not {}", names(&hidden))),
            _ if shown.is_empty() => Some("no state".into()),
            _ => Some(names(&shown)),
        }
    }
}

impl Default for States {
    fn default() -> Self {
        State::all().collect()
    }
}

impl FromIterator<State> for States {
    fn from_iter<I: IntoIterator<Item = State>>(states: I) -> Self {
        Self(states.into_iter().collect())
    }
}

pub fn state_parser() -> impl TypedValueParser<Value = State> {
    PossibleValuesParser::new(State::all().map(State::name))
        .try_map(|name| State::all().find(|state| state.name() == name).ok_or("no such state"))
}
