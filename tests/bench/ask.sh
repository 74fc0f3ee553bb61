#!/usr/bin/env bash
# A whole `belay ask` beside a whole `aichat --execute`, against an instant provider on loopback.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
bin=${BELAY_BIN:?set it to the release folder}
peer=${BELAY_TEST_CACHE:-$HOME/.cache/belay-test}/aichat

if [ ! -x "$peer/bin/aichat" ]; then
  micromamba create -q -y -p "$peer" --override-channels -c conda-forge aichat=0.30.0 >&2
fi
if [ ! -x "$bin/scripted-provider" ]; then
  (cd "$here" && cargo build -q --release -p belay-testkit --target-dir "$bin/..")
fi
exec python3 "$here/ask.py" "$bin" "$peer/bin/aichat"
