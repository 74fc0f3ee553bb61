function __belay_guard
    set -lx BELAY_LINE (commandline | string collect)
    if test -n "$BELAY_LINE"
        command belay widget guard fish </dev/tty
        if test $status -eq 126
            __belay_repaint
            return
        end
    end
    commandline -f execute
end

if status is-interactive
    for key in \r \n
        bind $key __belay_guard
        bind -M insert $key __belay_guard
    end
end
