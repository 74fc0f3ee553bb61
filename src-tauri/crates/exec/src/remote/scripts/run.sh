# shellcheck shell=sh disable=SC2154,SC2016
# Runs one command. The status is marked from out here, where neither `exec`, `exit` nor Ctrl+C in
# the command can prevent it, so a missing status means that the connection dropped.
eval "$__belay_marks"
__belay_mark begun ''
if ! cd -- "$__belay_folder" 2>/dev/null; then
    __belay_mark missing ''
    exit 1
fi
trap : INT QUIT
trap '' TSTP
export PAGER=cat GIT_PAGER=cat MANPAGER=cat SYSTEMD_PAGER=cat
"$__belay_shell" -c '__belay_prefix=$1 __belay_command=$3; eval "$2"; set --; trap "{ __belay_mark folder \$(pwd -P | __belay_hex) >/dev/tty; } 2>/dev/null" EXIT; eval "$__belay_command"' \
    "$__belay_shell" "$__belay_prefix" "$__belay_marks" "$__belay_command"
__belay_mark status "$?"
