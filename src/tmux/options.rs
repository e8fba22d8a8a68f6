//! Reading and editing tmux options.

use anyhow::{Context, Result};

use super::format::{equal, is_off, var};
use super::script::Script;
use super::server::Server;

/// Where an option is set.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Global,
    Session(&'a str),
    Window(&'a str),
}

impl Scope<'_> {
    /// `verb` is `set` or `show`.
    pub fn command(self, verb: &str, arguments: &[&str]) -> Script {
        let flags: &[&str] = match self {
            Self::Global => &["-g"],
            Self::Session(id) => &["-t", id],
            Self::Window(id) => &["-w", "-t", id],
        };
        Script::of([&[verb], flags, arguments].concat())
    }
}

impl Server {
    /// A global option's value, or `None` if it is unset.
    pub fn option(&self, name: &str) -> Result<Option<String>> {
        self.option_in(Scope::Global, name)
    }

    /// `None` if the option is not set in this very scope.
    pub fn option_in(&self, scope: Scope, name: &str) -> Result<Option<String>> {
        if self.run(&scope.command("show", &["-q", name]))?.is_empty() {
            return Ok(None);
        }
        self.run(&scope.command("show", &["-qv", name])).map(Some)
    }

    /// Several global options at once. One that is unset is empty.
    pub fn options<const N: usize>(&self, names: [&str; N]) -> Result<[String; N]> {
        let formats = names.map(var);
        let rows = self.list(&["list-sessions"], formats.each_ref().map(String::as_str))?;
        rows.into_iter().next().context("the tmux server has no session")
    }

    pub fn is_off(&self, option: &str) -> Result<bool> {
        self.holds(&is_off(option))
    }

    /// Edits an option that a theme may be setting at this very moment, and drops the edit if it has.
    /// Returns the new value, or `None` if the option is not set in this scope.
    pub fn edit_option(
        &self,
        scope: Scope,
        name: &str,
        edit: &dyn Fn(&str) -> String,
    ) -> Result<Option<String>> {
        let Some(old) = self.option_in(scope, name)? else { return Ok(None) };
        if edit(&old) == old {
            return Ok(Some(old));
        }
        let target: &[&str] = match scope {
            Scope::Global => &[],
            Scope::Session(id) | Scope::Window(id) => &["-t", id],
        };
        let copy = format!("@claude_before_{}", std::process::id());
        let keep_copy = Script::of([&["set", "-gF"], target, &[&copy, &var(name)]].concat());
        let new = edit(&self.run(&keep_copy.then(scope.command("show", &["-qv", name])))?);
        let is_unchanged = equal(&var(&copy), &var(name));
        let write = scope.command("set", &["--", name, &new]).to_string();
        self.run(
            &Script::of([&["if", "-F"], target, &[&is_unchanged, &write]].concat())
                .and(["set", "-gu", &copy]),
        )?;
        Ok(Some(new))
    }
}
