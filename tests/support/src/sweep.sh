#!/bin/sh
# Waits for stdin to close, then ends what works in the scratch home $1, with its descendants, and removes the home.
# Stdin also closes when the test is killed, so this runs even where no destructor does.
home=${1:?}
read -r _

residents() {
    if [ -d /proc/self ]; then
        find /proc/[0-9]*/cwd -maxdepth 0 \( -lname "$home" -o -lname "$home/*" \) | cut -d / -f 3
    else
        lsof -t -a -d cwd +D "$home"
    fi
}

# Claude Code's daemon works in the home, but its helpers do not.
with_descendants() {
    while [ -n "$1" ]; do
        echo "$1"
        set -- "$(pgrep -P "$(echo "$1" | paste -s -d , -)")"
    done
}

# A process may start another between the listing and the signal.
for _ in 1 2 3 4 5 6 7 8 9 10; do
    pids=$(with_descendants "$(residents)")
    [ -n "$pids" ] || break
    # shellcheck disable=SC2086 # one word for each id
    kill -KILL $pids
    sleep 0.02
done
chmod -R u+rwx "$home"
rm -rf "$home"
