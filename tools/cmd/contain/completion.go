package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/contain/contain/internal/term"
	"github.com/spf13/pflag"
)

const shells = "bash zsh fish"

func defineCompletion(*pflag.FlagSet) func([]string) error {
	return func(args []string) error {
		script := map[string]func() string{"bash": bashScript, "zsh": zshScript, "fish": fishScript}[strings.Join(args, " ")]
		if script == nil {
			return errors.New("name one shell: bash, zsh or fish")
		}
		_, err := fmt.Print(script())
		return err
	}
}

// An option is a flag as a completion script needs it.
type option struct {
	name, help string
	value      string // the placeholder in the help text; empty for a switch
	choices    string
}

func (c command) options() (options []option) {
	flags, _ := c.flags()
	spellOutChoices(flags)
	flags.VisitAll(func(f *pflag.Flag) {
		value, help := pflag.UnquoteUsage(f)
		if f.NoOptDefVal != "" {
			value = "" // it works as a switch
		}
		if !f.Hidden {
			options = append(options, option{name: f.Name, help: help, value: value, choices: strings.Join(choices(value), " ")})
		}
	})
	return options
}

func (o option) takesFile() bool { return o.value == "FILE" || o.value == "PATH" }

func (c command) takesCommand() bool { return strings.Contains(c.usage, "COMMAND") }

func bashScript() string {
	var names, cases, values string
	seen := map[string]bool{}
	for _, c := range commands() {
		names += c.name + " "
		words := ""
		for _, o := range c.options() {
			words += "--" + o.name + " "
			if o.value == "" || seen[o.name] {
				continue
			}
			seen[o.name] = true
			action := "-W " + term.Quote(o.choices)
			if o.value == "DIR" {
				action = "-d"
			} else if o.takesFile() {
				action = "-f"
			}
			values += fmt.Sprintf("\t\t--%s) how=(%s) ;;\n", o.name, action)
		}
		if c.name == "completion" {
			words += shells
		}
		cases += fmt.Sprintf("\t%s) flags=%s ;;\n", c.name, term.Quote(words))
	}
	return `_contain() {
	local word=${COMP_WORDS[COMP_CWORD]} flags=` + term.Quote(names+strings.Join(agentNames(), " ")+" --help --version") + ` how i line option files=
	((COMP_CWORD > 1)) && case ${COMP_WORDS[1]} in
` + cases + `	esac
	how=(-W "$flags")
	((i = COMP_CWORD - 1))
	[[ $word == = ]] && word=
	[[ ${COMP_WORDS[i]} == = ]] && ((i--))
	option=${COMP_WORDS[i]}
	# bash 3.2, which macOS has, does not split a word at "=".
	[[ $word == --*=* ]] && option=${word%%=*} word=${word#*=}
	case $option in
` + values + `	esac
	for ((i = 2; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		if ((i == COMP_CWORD - 1)); then how=(-c); else how=(-f); fi
		break
	done
	[[ $how == -[df] || $word == */* ]] && files=yes
	COMPREPLY=()
	while IFS= read -r line; do COMPREPLY+=("$line"); done < <(compgen "${how[@]}" -- "$word")
	if type compopt &>/dev/null; then
		[[ $files ]] && compopt -o filenames 2>/dev/null
		return 0
	fi
	# bash 3.2 has no compopt either, so each word gets its quoting and its ending here.
	for i in "${!COMPREPLY[@]}"; do
		printf -v line %q "${COMPREPLY[i]}"
		if [[ $files && -d ${COMPREPLY[i]} ]]; then COMPREPLY[i]=$line/; else COMPREPLY[i]="$line "; fi
	done
}
if type compopt &>/dev/null; then complete -F _contain contain; else complete -o nospace -F _contain contain; fi
`
}

func zshScript() string {
	var names, cases string
	for _, c := range commands() {
		names += " " + term.Quote(c.name+":"+c.summary)
		cases += "\t" + c.name + ") _arguments -S"
		for _, o := range c.options() {
			spec := "*--" + o.name + "[" + o.help + "]"
			if o.value != "" {
				action := "(" + o.choices + ")"
				if o.value == "DIR" {
					action = "_files -/"
				} else if o.takesFile() {
					action = "_files"
				}
				spec = "*--" + o.name + "=[" + o.help + "]:" + o.value + ":" + action
			}
			cases += " \\\n\t\t" + term.Quote(spec)
		}
		if c.takesCommand() {
			cases += " '(-)1:command:_command_names -e' '*::argument:_normal'"
		} else if c.name == "completion" {
			cases += " '1:shell:(" + shells + ")'"
		}
		cases += " ;;\n"
	}
	names += " " + strings.Join(agentNames(), " ")
	return `#compdef contain
_contain() {
	local -a subcommands=(` + names + `)
	if ((CURRENT == 2)); then
		_describe subcommand subcommands
		return
	fi
	shift words
	((CURRENT--))
	case $words[1] in
` + cases + `	esac
}
if [[ $funcstack[1] == _contain ]]; then _contain "$@"; else compdef _contain contain; fi
`
}

func fishScript() string {
	script := `function __contain_in
	set -l words (commandline -opc)
	test "$words[2]" = $argv[1]; and not contains -- -- $words
end
function __contain_command
	set -l words (commandline -opc) (commandline -ct)
	set -e words[1..(contains -i -- -- $words)]
	complete -C "$words"
end
complete -c contain -f
complete -c contain -n __fish_use_subcommand -l help -l version
complete -c contain -n 'contains -- -- (commandline -opc)' -a '(__contain_command)'
complete -c contain -n '__contain_in completion' -a '` + shells + "'\n"
	script += "complete -c contain -n __fish_use_subcommand -a " + term.Quote(strings.Join(agentNames(), " ")) + "\n"
	for _, c := range commands() {
		script += fmt.Sprintf("complete -c contain -n __fish_use_subcommand -a %s -d %s\n", c.name, term.Quote(c.summary))
		for _, o := range c.options() {
			script += fmt.Sprintf("complete -c contain -n '__contain_in %s' -l %s -d %s", c.name, o.name, term.Quote(o.help))
			switch {
			case o.value == "DIR":
				script += " -x -a '(__fish_complete_directories)'"
			case o.takesFile():
				script += " -r -F"
			case o.value != "":
				script += " -x -a " + term.Quote(o.choices)
			}
			script += "\n"
		}
	}
	return script
}
