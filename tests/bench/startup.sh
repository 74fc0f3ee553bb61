#!/usr/bin/env bash
# What a whole `belay check` and a recipe's `belay ask` cost, beside `bash -c true`.
set -euo pipefail
exec python3 "$(dirname "${BASH_SOURCE[0]}")/startup.py" "${BELAY_BIN:?set it to the release folder}/belay"
