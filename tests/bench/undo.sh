#!/usr/bin/env bash
# What the undo journal costs: a compile and a large delete, beside bare bash.
# They run under TMPDIR, so that another file system can be measured by setting it.
set -euo pipefail
exec python3 "$(dirname "${BASH_SOURCE[0]}")/undo.py" "${BELAY_BIN:?set it to the release folder}/belay"
