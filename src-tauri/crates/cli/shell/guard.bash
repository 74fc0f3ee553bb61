# shellcheck shell=bash
# A function on a key can't accept the line. So Enter presses two unused keys: the first assesses
# the line, and chooses what the second does.
__belay_guard() {
    local next=accept-line status=0 name aliases=
    if [[ $READLINE_LINE ]]; then
        for name in "${!BASH_ALIASES[@]}"; do
            aliases+=$name$'\x1f'${BASH_ALIASES[$name]}$'\x1f'
        done
        # A longer variable could keep Belay from starting.
        ((${#aliases} < 60000)) || aliases=
        BELAY_LINE=$READLINE_LINE BELAY_ALIASES=$aliases command belay widget guard bash </dev/tty || status=$?
    fi
    if ((status == 126)); then
        next=redraw-current-line
    fi
    bind "\"\\C-x\\C-_a\": $next"
}

if [[ $- == *i* ]] && ((BASH_VERSINFO[0] >= 4)); then
    for __belay_keymap in emacs vi-insert vi-command; do
        bind -m "$__belay_keymap" -x '"\C-x\C-_g": __belay_guard'
        bind -m "$__belay_keymap" '"\C-x\C-_a": accept-line'
        bind -m "$__belay_keymap" '"\C-m": "\C-x\C-_g\C-x\C-_a"'
        bind -m "$__belay_keymap" '"\C-j": "\C-x\C-_g\C-x\C-_a"'
    done
    unset __belay_keymap
elif [[ $- == *i* ]]; then
    echo "Belay's guard is off: it needs bash 4 or later." >&2
fi
