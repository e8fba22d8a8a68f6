#!/bin/sh
# The TPM entry point: finds the binary and lets it publish.

for binary in "${CLAUDE_STATUS_BIN-}" "$(command -v claude-status)"; do
  [ -f "$binary" ] && [ -x "$binary" ] && exec "$binary" load
done
tmux display-message "claude-status: the binary is not installed"
