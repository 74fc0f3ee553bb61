#!/usr/bin/env bash
# Installs the real programs that tests use and that system packages lack. One that cannot be had
# is an error in CI; elsewhere its tests say that they were skipped.
set -euo pipefail
# shellcheck source=tests/setup/packages.sh
. "$(dirname "${BASH_SOURCE[0]}")/packages.sh"

optional() { "$@" || [ -z "${CI:-}" ]; }

has pwsh || optional conda_tool pwsh pwsh powershell
has nu || optional conda_tool nushell nu nushell
optional conda_tool kubectl kubectl kubernetes-client
has docker || optional conda_tool docker docker docker-cli
optional npm_tool mcp mcp-server-everything @modelcontextprotocol/server-everything@2026.8.31

search_model() {
  local file folder=$test_cache/minilm
  mkdir -p "$folder"
  for file in vocab.txt model.safetensors; do
    [ -f "$folder/$file" ] && continue
    say "downloading $file of all-MiniLM-L6-v2"
    curl -fsSL --retry 3 -o "$folder/$file.part" \
      "${HF_ENDPOINT:-https://huggingface.co}/sentence-transformers/all-MiniLM-L6-v2/resolve/main/$file" || return
    mv "$folder/$file.part" "$folder/$file"
  done
}
optional search_model
