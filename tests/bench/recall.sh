#!/usr/bin/env bash
# Search by meaning beside search by word. recall/main.rs has the method.
set -euo pipefail

"$(dirname "${BASH_SOURCE[0]}")/../setup/tools.sh"
"${BELAY_BIN:?name the release folder in BELAY_BIN}/examples/recall"
