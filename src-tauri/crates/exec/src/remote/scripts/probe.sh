# shellcheck shell=sh disable=SC2154,SC2012
# Describes the host, and changes nothing on it.
eval "$__belay_marks"
__belay_mark kernel "$(uname -srm | __belay_hex)"
__belay_mark os "$({ sed -n 's/^PRETTY_NAME=//p' /etc/os-release || sw_vers; } 2>/dev/null | tr -d '"' | tr '\t\n' '  ' | __belay_hex)"
__belay_mark tools "$(ls --version 2>/dev/null | head -n 1 | __belay_hex)"
__belay_mark uid "$(id -u | __belay_hex)"
__belay_mark home "$(pwd -P | __belay_hex)"
__belay_mark programs "$(IFS=:; for folder in $PATH; do ls "$folder/" 2>/dev/null; done | sort -u | head -n 20000 | __belay_hex)"
