//! Keeping the badge in the tab formats, which a theme may rebuild at any time.

use anyhow::Result;

use super::splice::{has_badge, splice, unsplice};
use crate::tmux::format::{differ, either, equal, expanded, var, when};
use crate::tmux::states::{self, REFRESH};
use crate::tmux::{Script, Server};

pub const FORMATS: [&str; 2] = ["window-status-format", "window-status-current-format"];
pub const AUTO_APPEND: &str = "@claude_badge_auto_append";
/// Both formats as we left them: globally, and in each window that has a format of its own.
const AS_LEFT: &str = "@claude_tabs";
const STATUS_LINE: &str = "status-format[0]";
/// The tripwire's text never changes, so that it can be found again.
const TRIPWIRE: &str = "#{E:@claude_tripwire}";

/// A format: whether this window's tab formats have changed since we last looked.
pub fn changed() -> String {
    when(&differ(&var(AS_LEFT), &FORMATS.map(var).concat()), "1", "")
}

/// Some changes fire no hook: `setw`, and `swap-pane` before tmux 3.3. This part of the status line draws nothing,
/// and starts a refresh when it finds one.
pub fn tripwire(version: (u32, u32)) -> (&'static str, String) {
    let is_swapped = format!("#{{W:{}}}", when(&states::needs_ranking(), "1", ""));
    let is_due = if version < (3, 3) { either(&changed(), &is_swapped) } else { changed() };
    // tmux runs the same command at most once a second. A shell comment makes it another for each change.
    let change =
        FORMATS.map(|format| var(&format!("s/[^a-z0-9]//:{format}"))).concat() + "#{W:#{P:#{pane_id}}}";
    let command = format!("#({} >/dev/null 2>&1 ## {change})", expanded(REFRESH));
    ("@claude_tripwire", when(&is_due, &command, ""))
}

pub fn repair(server: &Server) -> Result<()> {
    let lookup = |option: &str| value(server, &["-g"], option);
    let is_wanted = !server.is_off(AUTO_APPEND)?
        && !has_badge(&lookup("status-format").replace(TRIPWIRE, ""), &|_| String::new());
    let place = |format: &str| if is_wanted { splice(format, &lookup) } else { unsplice(format) };
    rewrite(server, &["-g"], STATUS_LINE, &|line| {
        line.replace(TRIPWIRE, "") + if is_wanted && !line.is_empty() { TRIPWIRE } else { "" }
    })?;
    let mut global = Vec::new();
    for option in FORMATS {
        global.push(rewrite(server, &["-gw"], option, &place)?.unwrap_or_default());
    }
    server.run(&Script::of(["set", "-gw", AS_LEFT, &global.concat()]))?;
    for window in server.matching("list-windows", "#{window_id}", &changed())? {
        let scope = ["-w", "-t", &window];
        let own =
            [rewrite(server, &scope, FORMATS[0], &place)?, rewrite(server, &scope, FORMATS[1], &place)?];
        let both: String =
            own.iter().zip(&global).map(|(own, global)| own.as_deref().unwrap_or(global)).collect();
        let has_own = own.iter().any(Option::is_some);
        server.run(&if has_own { set(&scope, &[AS_LEFT, &both]) } else { set(&scope, &["-qu", AS_LEFT]) })?;
    }
    Ok(())
}

pub fn restore(server: &Server) -> Result<()> {
    rewrite(server, &["-g"], STATUS_LINE, &|line| line.replace(TRIPWIRE, ""))?;
    let restore_in = |scope: &[&str]| {
        FORMATS.iter().try_for_each(|option| rewrite(server, scope, option, &unsplice).map(drop))?;
        server.run(&set(scope, &["-qu", AS_LEFT])).map(drop)
    };
    restore_in(&["-gw"])?;
    let own = server.matching("list-windows", "#{window_id}", &var(AS_LEFT))?;
    own.iter().try_for_each(|window| restore_in(&["-w", "-t", window]))
}

/// Whether the global tab format draws the badge, be it through another option or a status line of the user's own.
pub fn draws_badge(server: &Server, option: &str) -> bool {
    let lookup = |option: &str| value(server, &["-g"], option);
    has_badge(&lookup(option), &lookup) || has_badge(&lookup("status-format"), &|_| String::new())
}

/// Returns the new value, or `None` if the option is not set in this scope.
fn rewrite(
    server: &Server,
    scope: &[&str],
    option: &str,
    edit: &dyn Fn(&str) -> String,
) -> Result<Option<String>> {
    if server.run(&show(scope, &["-q", option]))?.is_empty() {
        return Ok(None);
    }
    let old = server.run(&show(scope, &["-qv", option]))?;
    if edit(&old) == old {
        return Ok(Some(old));
    }
    // A theme may be writing the option right now. Ours goes in only if nothing came in between.
    let before = format!("@claude_before_{}", std::process::id());
    let target = &scope[1..];
    let remember = set(&["-gF"], &[target, &[&before, &var(option)]].concat());
    let new = edit(&server.run(&remember.then(show(scope, &["-qv", option])))?);
    let (is_unchanged, write) =
        (equal(&var(&before), &var(option)), set(scope, &["--", option, &new]).to_string());
    server.run(
        &Script::of([&["if", "-F"], target, &[&is_unchanged, &write]].concat()).and(["set", "-gu", &before]),
    )?;
    Ok(Some(new))
}

fn value(server: &Server, scope: &[&str], option: &str) -> String {
    server.run(&show(scope, &["-qv", option])).unwrap_or_default()
}

fn show(scope: &[&str], rest: &[&str]) -> Script {
    Script::of([&["show"], scope, rest].concat())
}

fn set(scope: &[&str], rest: &[&str]) -> Script {
    Script::of([&["set"], scope, rest].concat())
}
