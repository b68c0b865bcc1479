# Written by contain setup, for fish. It makes an agent's name start it contained.
set -g _contain_shims @HOME@

# A version manager may get in front at any time.
function _contain_lead_path --on-variable PATH --on-event fish_prompt
    test "$PATH[1]" = $_contain_shims/bin; and return
    set -l rest $PATH
    if set -l i (contains -i -- $_contain_shims/bin $rest)
        set -e rest[$i]
    end
    set -gx PATH $_contain_shims/bin $rest
end

# A function is found before PATH, whatever its order. One of the user's own, which is
# also what an alias is, stays unless it would go around the shim.
function _contain_cover --argument-names name package
    if not functions -q $name
        echo "function $name; \$_contain_shims/start $name \$argv; end" | source
        return
    end
    set -l text (functions --no-details $name)
    if string match -qr -- "^\s*[^\s=]*/$name\s" $text[2..]
        set text (string replace -r -- "^(\s*)([^\s=]*/$name\s)" '$1\$_contain_shims/start $2' $text)
        printf '%s\n' $text | source
    end
    if string match -vr -- '_contain_shims/start|contain (dev|run) |^\s*#' $text[2..] | string match -qr -- "(/$name|\Q$package\E)([\s\"';@]|\$)"
        echo "function $name; _contain_refuse $name; end" | source
    end
end

function _contain_refuse --argument-names name
    echo "contain: your alias or function $name would start it unconfined; have it call $name by name, or put 'contain dev --' before the program" >&2
    return 125
end

# The first prompt comes after the rest of the config. From then on, an agent that is
# installed later is covered too.
function _contain_at_first_prompt --on-event fish_prompt
    functions -e _contain_at_first_prompt
    @COVER_ALL@
end

_contain_lead_path
@COVER_INSTALLED@
