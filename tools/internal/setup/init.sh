# Written by contain setup, for bash and zsh. It makes an agent's name start it contained.
[ -n "${BASH_VERSION-}${ZSH_VERSION-}" ] || return 0
_contain_shims=@HOME@
_contain_has_prompted=

# Programs find an agent on PATH, where a version manager may get in front at any time.
_contain_lead_path() {
	local rest=":$PATH:"
	case $rest in ":$_contain_shims/bin:"*) return ;; esac
	rest=${rest//":$_contain_shims/bin:"/:}
	export PATH="$_contain_shims/bin${rest%:}"
}

# _contain_cover NAME PACKAGE. A function is found before PATH, whatever its order. An alias
# or a function of the user's own stays, unless it would go around the shim.
_contain_cover() {
	local text= word start
	printf -v start %q "$_contain_shims/start" # spelt out, since agents copy a shell's functions without its variables
	if alias "$1" >/dev/null 2>&1; then
		if [ -n "${ZSH_VERSION-}" ]; then eval 'text=${aliases[$1]}'; else text=$(alias "$1") && eval "text=${text#*=}"; fi
		case $text in "$start "*) text= ;; esac
		word=${text%% *}
		case ${word%[\"\']} in
		*=*) ;;
		*/"$1") alias "$1=$start $text" && text= ;;
		esac
	fi
	if typeset -f "$1" >/dev/null 2>&1; then
		text="$text $(typeset -f "$1")"
	else
		eval "function $1 { $start $1 \"\$@\"; }"
	fi
	case "$text " in
	*"contain dev "* | *"contain run "*) ;;
	*/"$1"[[:space:]\"\'\;]* | *"$2"[[:space:]@]*)
		unalias "$1" 2>/dev/null
		eval "function $1 { _contain_refuse $1; }"
		;;
	esac
}

_contain_refuse() {
	echo "contain: your alias or function $1 would start it unconfined; have it call $1 by name, or put 'contain dev --' before the program" >&2
	return 125
}

# The first prompt comes after the rest of the rc file. From then on, an agent that is
# installed later is covered too.
_contain_at_prompt() {
	local last=$?
	_contain_lead_path
	if [ -z "$_contain_has_prompted" ]; then
		_contain_has_prompted=yes
		@COVER_ALL@
	fi
	return $last
}

_contain_lead_path
@COVER_INSTALLED@
if [ -n "${ZSH_VERSION-}" ]; then
	eval 'precmd_functions=(${precmd_functions[@]:+"${(@)precmd_functions:#_contain_at_prompt}"} _contain_at_prompt)'
else
	# A child that inherits PROMPT_COMMAND may not have the function.
	case ${PROMPT_COMMAND-} in
	*_contain_at_prompt*) ;;
	*) PROMPT_COMMAND="${PROMPT_COMMAND-}"$'\n''${_contain_shims:+_contain_at_prompt}' ;;
	esac
fi
