# Wraps whatever accepts the line now, so that other plugins' wrappers still run.
__belay_guard() {
    if [[ -n $BUFFER && $CONTEXT != vared ]]; then
        local listed=${(pj:\x1f:)"${(@kv)aliases}"}
        # A longer variable could keep Belay from starting.
        ((${#listed} < 60000)) || listed=
        BELAY_LINE=$PREBUFFER$BUFFER BELAY_ALIASES=$listed command belay widget guard zsh </dev/tty
        if (($? == 126)); then
            zle reset-prompt
            return
        fi
    fi
    zle __belay_accept_line
}

if [[ -o zle ]] && ! zle -l __belay_accept_line; then
    zle -A accept-line __belay_accept_line
    zle -N accept-line __belay_guard
fi
