#!/usr/bin/env bash
# How fast belay-llm generates, beside Ollama with the same file, prompt and threads.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
bin=${BELAY_BIN:?set it to the release folder}

CI=1 "$here/../setup/models.sh" >&2
if [ ! -x "$bin/belay-llm" ]; then
  (cd "$here" && cargo build -q --release -p belay-llm --features llama --target-dir "$bin/..")
fi
exec python3 "$here/worker.py" "$bin/belay-llm" "${BELAY_TEST_CACHE:-$HOME/.cache/belay-test}"
