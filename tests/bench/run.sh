#!/usr/bin/env bash
# What a whole `belay exec` costs at a terminal, beside bare bash at the same terminal.
set -euo pipefail
exec python3 "$(dirname "${BASH_SOURCE[0]}")/run.py" "${BELAY_BIN:?set it to the release folder}/belay"
