#!/bin/sh
# Assessment without measuring, beside cc-safety-net. An argument names a file with one command on
# each line; without one, the examples of the built-in rules are used. No command is ever run.
set -eu
: "${BELAY_BIN:?names the folder of the release build}"
peer="${BELAY_TEST_CACHE:-$HOME/.cache/belay-test}/cc-safety-net"
if [ ! -d "$peer/node_modules/cc-safety-net" ]; then
    mkdir -p "$peer"
    npm install --silent --ignore-scripts --prefix "$peer" cc-safety-net@2.4.5 >&2
fi
exec node "$(dirname "$0")/assess.mjs" "$peer/node_modules/cc-safety-net/dist/api.js" "$@"
