#!/usr/bin/env bash
# `./run bench [NAME…]`: builds in release, runs the scripts in tests/bench, and prints one table.
# Each script prints rows of: label, Belay's figure, the peer's, their ratio and the goal.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root"
# shellcheck source=tests/setup/packages.sh
. tests/setup/packages.sh

names=("$@")
if [ $# = 0 ]; then
  for script in tests/bench/*.sh; do names+=("$(basename "$script" .sh)"); done
fi

need_node
need compiler webview worker tests desktop bench
install_npm_packages ui
tests/setup/models.sh
cargo build --release --locked --workspace --bins --examples --features belay-llm/llama

export BELAY_BIN=${CARGO_TARGET_DIR:-$root/target}/release
rows=$'figure\tBelay\tpeer\tratio\tgoal\n'
failed=()
for name in "${names[@]}"; do
  say "measuring $name"
  rows+=$(bash "tests/bench/$name.sh" </dev/null)$'\n' || failed+=("$name")
done
column -t -s $'\t' <<<"$rows"
[ ${#failed[@]} = 0 ] || { say "could not measure: ${failed[*]}"; exit 1; }
