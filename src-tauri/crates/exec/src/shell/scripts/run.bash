# shellcheck shell=bash
# The state is reported once: after the command, or from the trap if the command exits.
builtin shopt -s expand_aliases
__belay_finish() {
    [[ -z $__belay_channel ]] || __belay_report 1>&"$__belay_channel"
    __belay_channel=
}
__belay_leave() {
    __belay_status=$?
    builtin set +x
    __belay_finish
    return "$__belay_status"
}
[[ -z $__belay_channel ]] || builtin trap '{ __belay_finish; } 2>/dev/null' EXIT
