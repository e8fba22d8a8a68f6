#!/bin/sh
# The TPM entry point: finds the binary of this checkout's version, or gets it, and lets it publish.

case $0 in
*/*) root=${0%/*} ;;
*) root=. ;;
esac
# shellcheck source=scripts/lib.sh
. "$root/scripts/lib.sh"

is_program "${CLAUDE_STATUS_BIN-}" && exec "$CLAUDE_STATUS_BIN" load
is_current "$installed" && exec "$installed" load

for binary in "$(command -v claude-status)" "${CARGO_HOME:-$HOME/.cargo}/bin/claude-status"; do
    if [ "${binary#/}" != "$binary" ] && is_current "$binary"; then
        # Hooks look here first, whatever Claude Code's PATH is.
        [ "$binary" -ef "$installed" ] ||
            { mkdir -p "$data" && ln -s "$binary" "$installed.$$" && mv -f "$installed.$$" "$installed"; }
        exec "$binary" load
    fi
done

# The version from before an update keeps the badges going meanwhile.
is_program "$installed" && "$installed" load
# Not nohup, which on macOS can refuse to run under tmux.
trap '' HUP
# With none of tmux's descriptors, or tmux would wait for it.
"$root/scripts/bootstrap" </dev/null >/dev/null 2>&1 &
