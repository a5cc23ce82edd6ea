# panetalk: an agent's fish finds this file through XDG_DATA_DIRS. It is read before
# config.fish, so it puts the guards back in front at each change of PATH.
function __panetalk_first --on-variable PATH
    if set -q PANETALK_SHIMS; and test "$PATH[1]" != "$PANETALK_SHIMS"
        set -l rest
        for dir in $PATH
            test "$dir" = "$PANETALK_SHIMS"; or set -a rest $dir
        end
        set -gx PATH $PANETALK_SHIMS $rest
    end
end
__panetalk_first
