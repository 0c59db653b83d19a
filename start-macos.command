#!/bin/sh
# Double-click this to open Moose Referee.
exec sh "$(dirname "$0")/launcher/install-and-start.sh" "$HOME/Library/Application Support/moose-referee-program" "$@"
