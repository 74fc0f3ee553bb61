# The state is reported once: after the command, or from a trap if the command exits.
builtin setopt no_bg_nice
__belay_finish() {
    [[ -z $__belay_channel ]] || __belay_report >&$__belay_channel
    __belay_channel=
}
__belay_leave() {
    __belay_status=$?
    __belay_finish
    return $__belay_status
}
builtin trap '{ __belay_finish } 2>/dev/null' EXIT
builtin trap 'builtin exit 130' INT
