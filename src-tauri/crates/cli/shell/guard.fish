# Prints the names and texts of the abbreviations, and of the aliases that a line leads to.
function __belay_aliases
    for listed in (abbr --show)
        string replace -rf -- '^abbr -a (?:-U )?-- ' '' $listed | read --tokenize -l name text
        and printf '%s\x1f' $name (string unescape -- $text)
    end
    set -l words (string match -ar -- '[^\s;|&()]+' $argv[1])
    set -l seen
    while set -q words[1]
        set -l word $words[1]
        set -e words[1]
        if not contains -- $word $seen; and functions -q -- $word
            set -a seen $word
            # An alias is a function that has its definition for a description.
            set -l about (functions --details --verbose -- $word)[5]
            set -l text (string replace -rf -- '^alias [^ =]+[ =]' '' "$about")
            or continue
            printf '%s\x1f' $word $text
            set -a words (string match -ar -- '[^\s;|&()]+' $text)
        end
    end
end

function __belay_guard
    set -lx BELAY_LINE (commandline | string collect)
    if test -n "$BELAY_LINE"
        set -lx BELAY_ALIASES (__belay_aliases $BELAY_LINE | string collect)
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
