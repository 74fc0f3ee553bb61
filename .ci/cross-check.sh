#!/usr/bin/env bash
# .ci/cross-check.sh [--all]: type-checks the core crates and their tests for Windows and macOS, from
# Linux. --all adds the app. Nothing is linked or run, and the model worker is left out.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=tests/setup/packages.sh
. tests/setup/packages.sh

case $* in
  "") crates=(--workspace --exclude belay-desktop) ;;
  --all) crates=(--workspace) && need cross ;;
  *) fail "Usage: .ci/cross-check.sh [--all]" ;;
esac

# A standard library fits only the compiler that built it, and conda-forge has both for this version.
rust=1.96.0
targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)
packages=("rust=$rust")
for target in "${targets[@]}"; do packages+=("rust-std-$target=$rust"); done
conda_tool "cross-$rust" cargo "${packages[@]}"
PATH=$test_cache/cross-$rust/bin:$PATH
# A folder of its own, or the two compilers would each rebuild the other's work.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}/cross

failed=()
for target in "${targets[@]}"; do
  say "type-checking $target"
  settings=("CC_${target//-/_}=$PWD/.ci/stand-in-cc.sh" "AR_${target//-/_}=$PWD/.ci/stand-in-cc.sh")
  # DOCS_RS makes objc2 skip its Objective-C, and with these the cc crate need not ask xcrun.
  [[ $target != *-apple-* ]] || settings+=(DOCS_RS=1 "SDKROOT=$PWD/.ci" MACOSX_DEPLOYMENT_TARGET=11.0)
  env "${settings[@]}" cargo check --locked --all-targets --keep-going --target "$target" "${crates[@]}" ||
    failed+=("$target")
done
[ ${#failed[@]} = 0 ] || fail "These do not type-check: ${failed[*]}"
