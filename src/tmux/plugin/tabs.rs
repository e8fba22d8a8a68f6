//! Keeping the badge in the tab formats, which a theme may rebuild at any time.

use anyhow::Result;

use super::splice::{has_badge, splice, unsplice};
use crate::tmux::format::{differ, expanded, var, when};
use crate::tmux::options::Scope;
use crate::tmux::script::Script;
use crate::tmux::server::Server;
use crate::tmux::states::REFRESH;

pub const FORMATS: [&str; 2] = ["window-status-format", "window-status-current-format"];
pub const AUTO_APPEND: &str = "@claude_badge_auto_append";
/// Both formats as we last left them: globally, and in each window that has a format of its own.
const LAST_SEEN: &str = "@claude_tabs";
const STATUS_LINE: &str = "status-format[0]";
const TRIPWIRE: &str = "@claude_tripwire";

/// A format that is not empty if this window's tab formats have changed since we last looked.
pub fn changed() -> String {
    when(&differ(&var(LAST_SEEN), &FORMATS.map(var).concat()), "1", "")
}

/// `setw` fires no hook. So the status line gets a part that draws nothing, and starts a refresh when it finds that
/// the tab formats have changed. This is the option that holds it.
pub fn tripwire() -> (&'static str, String) {
    // tmux runs the same command at most once a second. The shell comment makes it another one for each change.
    let change = FORMATS.map(|format| var(&format!("s/[^a-z0-9]//:{format}"))).concat();
    let command = format!("#({} >/dev/null 2>&1 ## {change})", expanded(REFRESH));
    (TRIPWIRE, when(&changed(), &command, ""))
}

pub fn repair(server: &Server) -> Result<()> {
    let lookup = |option: &str| global_value(server, option);
    let is_wanted = !server.is_off(AUTO_APPEND)? && !status_line_has_badge(server);
    let place = |format: &str| if is_wanted { splice(format, &lookup) } else { unsplice(format) };
    place_tripwire(server, is_wanted)?;
    let mut global = Vec::new();
    for option in FORMATS {
        global.push(server.edit_option(Scope::Global, option, &place)?.unwrap_or_default());
    }
    // Any `set` repaints every client, so only if it changes something.
    if server.run(&Script::of(["show", "-gwqv", LAST_SEEN]))? != global.concat() {
        server.run(&Script::of(["set", "-gw", "--", LAST_SEEN, &global.concat()]))?;
    }
    for window in server.matching("list-windows", "#{window_id}", &changed())? {
        let scope = Scope::Window(&window);
        let own =
            [server.edit_option(scope, FORMATS[0], &place)?, server.edit_option(scope, FORMATS[1], &place)?];
        if own.iter().any(Option::is_some) {
            let both: String =
                own.iter().zip(&global).map(|(own, global)| own.as_deref().unwrap_or(global)).collect();
            server.run(&scope.command("set", &["--", LAST_SEEN, &both]))?;
        } else {
            server.run(&scope.command("set", &["-qu", LAST_SEEN]))?;
        }
    }
    Ok(())
}

pub fn restore(server: &Server) -> Result<()> {
    place_tripwire(server, false)?;
    let unsplice_in =
        |scope| FORMATS.iter().try_for_each(|option| server.edit_option(scope, option, &unsplice).map(drop));
    unsplice_in(Scope::Global)?;
    server.run(&Script::of(["set", "-gwqu", LAST_SEEN]))?;
    let windows = server.matching("list-windows", "#{window_id}", &var(LAST_SEEN))?;
    for window in &windows {
        unsplice_in(Scope::Window(window))?;
        server.run(&Scope::Window(window).command("set", &["-qu", LAST_SEEN]))?;
    }
    Ok(())
}

/// Whether a global tab format draws the badge, be it through another option or a status line of the user's own.
pub fn draws_badge(server: &Server, option: &str) -> bool {
    let lookup = |option: &str| global_value(server, option);
    has_badge(&lookup(option), &lookup) || status_line_has_badge(server)
}

fn status_line_has_badge(server: &Server) -> bool {
    has_badge(&global_value(server, "status-format"), &|_| String::new())
}

fn place_tripwire(server: &Server, is_wanted: bool) -> Result<()> {
    let tripwire = expanded(TRIPWIRE);
    let edit = |line: &str| match is_wanted {
        true if line.is_empty() || line.contains(&tripwire) => line.to_owned(),
        true => format!("{line}{tripwire}"),
        false => line.replace(&tripwire, ""),
    };
    server.edit_option(Scope::Global, STATUS_LINE, &edit).map(drop)
}

fn global_value(server: &Server, option: &str) -> String {
    server.run(&Scope::Global.command("show", &["-qv", option])).unwrap_or_default()
}
