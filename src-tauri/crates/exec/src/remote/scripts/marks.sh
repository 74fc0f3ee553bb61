# shellcheck shell=sh disable=SC2154
# A mark is an escape sequence that terminals ignore and Belay's screen model reads.
__belay_mark() { printf '\033]%s;%s;%s\007' "$__belay_prefix" "$1" "$2"; }
__belay_hex() { od -An -v -tx1 | tr -d ' \n'; }
