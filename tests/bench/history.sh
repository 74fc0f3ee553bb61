#!/usr/bin/env bash
# What a whole `belay history QUERY` costs at 100,000 runs, beside grep over the same text.
set -euo pipefail
exec python3 "$(dirname "${BASH_SOURCE[0]}")/history.py" "${BELAY_BIN:?set it to the release folder}/belay"
