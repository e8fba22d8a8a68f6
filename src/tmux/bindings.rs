//! The server's key bindings.

use anyhow::{Context, Result};

use super::script::Script;
use super::server::Server;

/// Tables of our own, which exist only in the middle of one script.
const SCRATCH_TABLES: [&str; 2] = ["claude-status-scratch", "claude-status-filler"];

/// One line of `list-keys`. Its parts are in tmux's own syntax, with their quotes and escapes.
#[derive(Clone, Debug)]
pub struct Binding {
    pub table: String,
    pub key: String,
    pub command: String,
    repeats: bool,
}

impl Binding {
    fn parse(line: &str) -> Option<Self> {
        let (flags, rest) = line.split_once(" -T ")?;
        let (table, rest) = rest.trim_start().split_once(' ')?;
        let (key, command) = rest.trim_start().split_once(' ').unwrap_or((rest.trim_start(), ""));
        Some(Self {
            table: table.into(),
            key: key.into(),
            command: command.trim_start().into(),
            repeats: flags.contains(" -r"),
        })
    }

    pub fn with_command(&self, command: String) -> Self {
        Self { command, ..self.clone() }
    }

    /// The line of tmux.conf that makes this binding, with the note that its key has now.
    pub fn source(&self, server: &Server) -> String {
        let repeat = if self.repeats { " -r" } else { "" };
        let note = self.note(server).map(|note| Script::of(["-N", &note]).to_string()).unwrap_or_default();
        format!("bind-key{repeat}{note} -T {} -- {} {}", self.table, self.key, self.command)
    }

    fn note(&self, server: &Server) -> Option<String> {
        let Self { table, key, .. } = self;
        let note = if server.version().ok()? >= (3, 7) {
            let rows =
                server.list(&["list-keys"], ["#{key_table}", "#{q|a:key_string}", "#{key_note}"]).ok()?;
            let [_, _, note] = rows.into_iter().find(|row| row[0] == *table && row[1] == *key)?;
            note
        } else {
            let line =
                server.run(&Script::source(&format!("list-keys -N -P '' -T {table} -- {key}"))).ok()?;
            line.split_once(' ')?.1.to_owned()
        };
        (!note.is_empty()).then_some(note)
    }
}

impl Server {
    /// Always the whole list, because tmux 3.7 sends a result of one line to the status line instead of to us.
    /// For the same reason, the result is empty there if the server has a single binding.
    pub fn bindings(&self) -> Result<Vec<Binding>> {
        Ok(self.run(&Script::of(["list-keys"]))?.lines().filter_map(Binding::parse).collect())
    }

    /// The whole list without that exception. It binds keys for an instant, which fires `after-bind-key`.
    pub fn bindings_for_certain(&self) -> Result<Vec<Binding>> {
        let mut bindings = self.bindings_with_scratch_key("a")?;
        bindings.retain(|binding| !SCRATCH_TABLES.contains(&binding.table.as_str()));
        Ok(bindings)
    }

    /// A key as [`Binding::key`] spells it, such as `C-g` for `^g`. It fails if tmux knows no such key.
    pub fn key_name(&self, key: &str) -> Result<String> {
        let bindings = self.bindings_with_scratch_key(key)?;
        let found = bindings.into_iter().find(|binding| binding.table == SCRATCH_TABLES[0]);
        Ok(found.with_context(|| format!("tmux cannot bind {key}"))?.key)
    }

    fn bindings_with_scratch_key(&self, key: &str) -> Result<Vec<Binding>> {
        let [scratch, filler] = SCRATCH_TABLES;
        let script = Script::of(["bind", "-T", scratch, "--", key, "refresh-client"])
            .and(["bind", "-T", filler, "a", "refresh-client"])
            .and(["list-keys"])
            .and(["unbind", "-a", "-T", scratch])
            .and(["unbind", "-a", "-T", filler]);
        Ok(self.run(&script)?.lines().filter_map(Binding::parse).collect())
    }
}
