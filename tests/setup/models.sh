#!/usr/bin/env bash
# Installs what the provider tests run against: Ollama, llama-server, SmolLM2-135M and aimock.
# Does only what is missing. Outside CI a failure is reported, and those tests are skipped.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
cache=${BELAY_TEST_CACHE:-$HOME/.cache/belay-test}
model=$cache/smollm2
hub=${HF_ENDPOINT:-https://huggingface.co}/HuggingFaceTB/SmolLM2-135M-Instruct
revision=12fd25f77366fa6b3b4b768ec3050bf629380bac
server=

finish() {
  local status=$?
  if [ -n "$server" ]; then kill "$server" 2>/dev/null || true; fi
  if [ "$status" -ne 0 ] && [ -z "${CI:-}" ]; then
    echo "The model servers are not all installed; the tests that need them will be skipped." >&2
    exit 0
  fi
}
trap finish EXIT

conda_install() { # PREFIX PROGRAM PACKAGE
  if [ -x "$cache/$1/bin/$2" ]; then return; fi
  if ! command -v micromamba >/dev/null; then
    echo "Installing $2 needs micromamba: https://mamba.readthedocs.io" >&2
    exit 1
  fi
  echo "Installing $2 in $cache/$1"
  micromamba create -q -y -p "$cache/$1" --override-channels -c conda-forge "$3" >/dev/null
}

download() { # FILE SHA256
  if [ ! -f "$model/$1" ]; then
    curl -fsSL --retry 3 -o "$model/$1.part" "$hub/resolve/$revision/$1"
    mv "$model/$1.part" "$model/$1"
  fi
  local sum
  sum=$({ sha256sum "$model/$1" 2>/dev/null || shasum -a 256 "$model/$1"; } | cut -d' ' -f1)
  if [ "$sum" != "$2" ]; then
    rm "$model/$1"
    echo "$1 was damaged in the download." >&2
    exit 1
  fi
}

ollama() { HOME=$model/home "$cache/ollama/bin/ollama" "$@"; }

start_ollama() { # MODELS_FOLDER
  mkdir -p "$model/home"
  : >"$model/ollama.log"
  HOME=$model/home OLLAMA_HOST=127.0.0.1:0 OLLAMA_MODELS=$1 OLLAMA_NO_CLOUD=1 \
    "$cache/ollama/bin/ollama" serve >>"$model/ollama.log" 2>&1 &
  server=$!
  for _ in $(seq 600); do
    OLLAMA_HOST=$(sed -n 's/.*Listening on \(127\.0\.0\.1:[0-9]*\).*/\1/p' "$model/ollama.log")
    export OLLAMA_HOST
    if [ -n "$OLLAMA_HOST" ]; then return; fi
    sleep 0.2
  done
  cat "$model/ollama.log" >&2
  exit 1
}

stop_ollama() {
  kill "$server"
  wait "$server" || true
  server=
}

create() { # NAME MODELFILE
  (cd "$model" && ollama create "$1" -f "$2") >"$model/create.log" 2>&1 ||
    { cat "$model/create.log" >&2 && exit 1; }
}

mkdir -p "$model"

if [ ! -x "$cache/aimock/node_modules/.bin/llmock" ]; then
  echo "Installing aimock in $cache/aimock"
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$cache/aimock" \
    @copilotkit/aimock@1.44.0
fi

# Ollama's runner aborts when it shares a prefix with llama.cpp.
conda_install ollama ollama 'ollama=0.24.0=cpu*'
conda_install llama llama-server 'llama.cpp=9222=cpu*'

if [ ! -f "$model/smollm2-q8_0.gguf" ]; then
  echo "Downloading SmolLM2-135M-Instruct (270 MB) to $model"
  download config.json 8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a
  download tokenizer.json 9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c
  download tokenizer_config.json 4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df
  download model.safetensors 5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c
  # Ollama's importer converts to GGUF with no need for Python.
  echo 'FROM .' >"$model/import.Modelfile"
  start_ollama "$model/import"
  create import import.Modelfile
  converted=$(ollama show --modelfile import | sed -n 's/^FROM //p')
  stop_ollama
  "$cache/llama/bin/llama-quantize" --override-kv tokenizer.ggml.pre=str:smollm \
    "$converted" "$model/quantized.part" Q8_0 2 >"$model/quantize.log" 2>&1
  mv "$model/quantized.part" "$model/smollm2-q8_0.gguf"
  rm -r "$model/import" "$model/model.safetensors"
fi

for name in belay-json belay-tools; do
  if [ -d "$model/ollama" ] && cmp -s "$here/$name.Modelfile" "$model/$name.made"; then continue; fi
  if [ -z "$server" ]; then start_ollama "$model/ollama"; fi
  cp "$here/$name.Modelfile" "$model/"
  create "$name" "$name.Modelfile"
  mv "$model/$name.Modelfile" "$model/$name.made"
done
