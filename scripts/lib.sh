# shellcheck shell=sh
# What the install and release scripts share. They set $root to the checkout first.
# Loading it starts no process, because every start of tmux does.

data=${XDG_DATA_HOME:-$HOME/.local/share}/claude-status
# shellcheck disable=SC2034 # for those scripts
installed=$data/claude-status

while IFS='"' read -r key version _; do
    [ "$key" != 'version = ' ] || break
done <"${root:?}/Cargo.toml"

is_program() {
    [ -f "$1" ] && [ -x "$1" ]
}

# Whether the binary $1 has the checkout's version.
is_current() {
    is_program "$1" && [ "$("$1" --version 2>/dev/null </dev/null)" = "claude-status $version" ]
}

# Runs scripts/build. Like `cargo install`, it keeps no build folder.
build() (
    # tmux's PATH is often shorter than a shell's.
    PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    if ! command -v cargo >/dev/null; then
        echo "build: cargo is not installed" >&2
        exit 1
    fi
    echo "Building version $version with cargo"
    trap 'rm -rf "$data/.build"' EXIT
    trap 'exit 1' HUP INT TERM
    CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$data/.build} "$root/scripts/build" "$@"
)

# The name of the release's file for the Rust target $1.
archive_for() {
    echo "claude-status-$version-$1.tar.gz"
}

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum "$1"; else shasum -a 256 "$1"; fi
}
