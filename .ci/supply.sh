#!/usr/bin/env bash
# Checks the licences and sources of the Rust dependencies, and the GitHub workflows. Compiles nothing.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=tests/setup/packages.sh
. tests/setup/packages.sh

need_rust
need lint
conda_tool supply cargo-deny cargo-deny actionlint
PATH=$test_cache/supply/bin:$PATH

actionlint .github/workflows/*.yml
cargo-deny --locked check --config .ci/deny.toml licenses sources
