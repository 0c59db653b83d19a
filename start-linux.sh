#!/bin/sh
# Double-click this, or choose "Run as a program", to open Moose Referee.
set -eu
here=$(cd "$(dirname "$0")" && pwd)

# A file manager gives it no window, and the first start has minutes of progress to show.
if [ ! -t 2 ] && [ $# -eq 0 ] && [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ]; then
    for terminal in "x-terminal-emulator -e" "gnome-terminal --" "ptyxis --" "konsole -e" "xterm -e"; do
        # shellcheck disable=SC2086 # the terminal and its flag are two words
        command -v "${terminal% *}" >/dev/null && exec $terminal sh "$here/start-linux.sh"
    done
fi
exec sh "$here/launcher/install-and-start.sh" "${XDG_DATA_HOME:-$HOME/.local/share}/moose-referee-program" "$@"
