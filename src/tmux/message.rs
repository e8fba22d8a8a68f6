//! Messages in a client's status line.
//!
//! A plain `display-message` stops tmux from drawing the client's panes for as long as the message shows. tmux 3.6
//! has a flag against that. On older versions the status line's own format draws the message, from an option.

use std::time::Duration;

use anyhow::Result;
use unicode_width::UnicodeWidthStr;

use super::client::Client;
use super::format::{drawn, equal, expanded, expanded_twice, unstyled, var, when};
use super::overlay;
use super::script::Script;
use super::server::Server;
use crate::text::fit;

/// With a client's process id after it, the option that holds the message for that client.
const TEXT_PREFIX: &str = "@claude_message_";
/// For `display-time 0`, which means "until a key is pressed". A format cannot notice a key.
const FALLBACK_DURATION: Duration = Duration::from_secs(5);

impl Server {
    /// Shows text for tmux's `display-time`, by default to the client that was used last.
    /// It neither holds up drawing nor takes a key.
    pub fn message(&self, client: Option<&Client>, text: &str) -> Result<()> {
        let Some(client) = client else {
            let latest = self.clients()?.into_iter().max_by_key(|client| client.last_active);
            return latest.map_or(Ok(()), |client| self.message(Some(&client), text));
        };
        if self.version()? >= (3, 6) {
            let text = drawn(text).replace('%', "%%");
            return self.run(&Script::of(["display", "-C", "-c", &client.name, "--", &text])).map(drop);
        }
        let display_time = self.expand(&client.session_id, "#{display-time}")?.parse().ok();
        let duration =
            display_time.filter(|&millis| millis > 0).map_or(FALLBACK_DURATION, Duration::from_millis);
        self.message_for(client, text, duration)
    }

    /// Shows text for all of `duration`, whatever the user types meanwhile.
    pub fn message_for(&self, client: &Client, text: &str, duration: Duration) -> Result<()> {
        overlay::install(self)?;
        // As wide as the line, it pushes all else out of sight, as tmux's own messages do.
        let mut line = fit(&unstyled(text), client.width);
        line += &" ".repeat(client.width.saturating_sub(line.width()));
        let text_option = format!("{TEXT_PREFIX}{}", client.pid);
        let id_option = format!("{text_option}_id");
        let id = crate::system::now().to_string();
        // The server itself ends the message, since this process may be gone by then. A later message stays.
        let clear = Script::of(["set", "-gqu", &text_option]).and(["set", "-gqu", &id_option]);
        let clear = clear.only_if_here(&equal(&var(&id_option), &id)).to_string();
        let script = Script::of(["set", "-g", overlay::MESSAGE, &overlay_format(self.version()?)])
            .and(["set", "-g", "--", &text_option, &line])
            .and(["set", "-g", &id_option, &id])
            .and(["if", "-b", &format!("sleep {:.3}", duration.as_secs_f64()), &clear, &clear]);
        self.run(&script).map(drop)
    }

    /// Takes away the messages that are still on show, and all that draws them.
    pub(super) fn remove_messages(&self) -> Result<()> {
        let options = self.run(&Script::of(["show", "-g"]))?;
        let names = options.lines().filter_map(|line| line.split(' ').next());
        let ours = names.filter(|name| name.starts_with(TEXT_PREFIX)).chain([overlay::MESSAGE]);
        self.run(&ours.fold(Script::default(), |all, name| all.and(["set", "-gqu", name]))).map(drop)
    }
}

fn overlay_format(version: (u32, u32)) -> String {
    let text = expanded_twice("client_pid", &format!("##{{{TEXT_PREFIX}#{{client_pid}}#}}"));
    // What is aligned to the absolute centre is drawn last, over everything else.
    let align = if version >= (3, 2) { "absolute-centre" } else { "left" };
    // The style goes first, because a theme may give it an alignment of its own.
    when(&text, &format!("#[{}]#[align={align}]{text}#[default noalign]", expanded("message-style")), "")
}
