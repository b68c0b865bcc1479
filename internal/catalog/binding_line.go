package catalog

import (
	"slices"
	"strings"

	"github.com/contain/contain/internal/environ"
)

// A providerLine is the part of a command line that goes to a provider.
type providerLine struct {
	lineStart
	program string
	flags   []lineFlag
	words   []string // the arguments that are neither flags nor their values
	wordAt  int      // the index of the first of them in the command line
}

type lineFlag struct {
	name, value string
	at          int // the index of its argument in the command line

	// isSure says that it is an argument by itself, and can be no other flag's value.
	// The -h in "-think hard" is not.
	isSure bool
}

// parseLine reads --name, --name=value, --name value, -n, -n value and -nvalue.
// It also splits -abc, up to the first letter that takes a value.
func (b Binding) parseLine(args []string, start lineStart) providerLine {
	line := providerLine{lineStart: start, program: args[start.index]}
	valueFlags := strings.Fields(b.valueFlags)
	takesMany := func(name string) bool { return slices.Contains(valueFlags, name+"...") }
	takesValue := func(name string) bool { return slices.Contains(valueFlags, name) || takesMany(name) }

	first := start.index + 1
	if !start.isCertain && first < len(args) && args[first] == "--" {
		first++ // the launcher's
	}
	var wantsValue bool // of the last flag
	for i := first; i < len(args) && args[i] != "--"; i++ {
		arg := args[i]
		isWord := !strings.HasPrefix(arg, "-") || arg == "-"
		name, _, _ := strings.Cut(arg, "=")
		switch isText := strings.ContainsAny(name, " \t\n"); {
		case wantsValue && (isWord || isText):
			last := &line.flags[len(line.flags)-1]
			last.value, wantsValue = arg, takesMany(last.name)
		case !isWord:
			flags := splitFlags(arg, takesValue)
			for j := range flags {
				flags[j].at = i
			}
			last := &flags[len(flags)-1]
			last.isSure = arg == last.name && (!wantsValue || line.flags[len(line.flags)-1].value != "")
			wantsValue = takesValue(last.name) && last.value == "" && !strings.HasSuffix(arg, "=")
			line.flags = append(line.flags, flags...)
		case !line.surelyHas(b.promptFlags...):
			if len(line.words) == 0 {
				line.wordAt = i
			}
			line.words = append(line.words, arg)
		}
	}
	return line
}

// splitFlags returns the flags in one argument, of which there is at least one.
func splitFlags(arg string, takesValue func(name string) bool) (flags []lineFlag) {
	isText := strings.ContainsAny(arg[1:2], " \n") // such as a prompt that starts with a list
	if strings.HasPrefix(arg, "--") || isText {
		name, value, _ := strings.Cut(arg, "=")
		return []lineFlag{{name: name, value: value}}
	}
	for i := 1; i < len(arg); i++ {
		name, rest := "-"+arg[i:i+1], arg[i+1:]
		if takesValue(name) || strings.HasPrefix(rest, "=") {
			return append(flags, lineFlag{name: name, value: strings.TrimPrefix(rest, "=")})
		}
		flags = append(flags, lineFlag{name: name})
	}
	return flags
}

// path returns where the provider's program is.
func (l providerLine) path(e environ.Env) string {
	if strings.Contains(l.program, "/") {
		return e.Abs(l.program)
	}
	return findProgram(e, l.program)
}

// values returns the value of each use of a flag, which may have several names.
func (l providerLine) values(names ...string) (values []string) {
	for _, flag := range l.flags {
		if slices.Contains(names, flag.name) {
			values = append(values, flag.value)
		}
	}
	return values
}

func (l providerLine) has(names ...string) bool { return len(l.values(names...)) > 0 }

// surelyHas is has for a flag that spares a call some check.
func (l providerLine) surelyHas(names ...string) bool {
	return slices.ContainsFunc(l.flags, func(flag lineFlag) bool { return flag.isSure && slices.Contains(names, flag.name) })
}

// value returns the value of a flag's last use, or "".
func (l providerLine) value(names ...string) string {
	values := l.values(names...)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// runs reports whether the line has one of the subcommands, such as "app-server proxy".
func (l providerLine) runs(subcommands ...string) bool {
	return slices.ContainsFunc(subcommands, func(subcommand string) bool {
		words := strings.Fields(subcommand)
		return len(l.words) >= len(words) && slices.Equal(l.words[:len(words)], words)
	})
}

// insertFirst makes arg the provider's first argument.
func (l providerLine) insertFirst(arg, reason string) []Insertion {
	return []Insertion{{Before: l.index + 1, Arg: arg, Reason: reason}}
}

// insertAfterSubcommand makes arg the first argument of the subcommand.
func (l providerLine) insertAfterSubcommand(arg, reason string) []Insertion {
	return []Insertion{{Before: l.wordAt + 1, Arg: arg, Reason: reason}}
}
