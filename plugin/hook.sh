#!/bin/sh
# Claude Code runs this for each hook. It forks nothing, and is silent when there is no binary.

launch() {
  [ -f "$1" ] && [ -x "$1" ] && exec "$1" hook
}

launch "${CLAUDE_STATUS_BIN-}"
launch "${XDG_DATA_HOME:-${HOME-}/.local/share}/claude-status/claude-status"
command -v claude-status >/dev/null && exec claude-status hook
launch "${CARGO_HOME:-${HOME-}/.cargo}/bin/claude-status"
exit 0
