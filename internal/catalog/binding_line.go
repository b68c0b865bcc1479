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

type lineFlag struct{ name, value string }

// parseLine reads --name, --name=value, --name value, -n, -n value and -nvalue.
// It also splits -abc, up to the first letter that takes a value.
func parseLine(args []string, start lineStart, valueFlags []string) providerLine {
	line := providerLine{lineStart: start, program: args[start.index]}
	first := start.index + 1
	if !start.isCertain && first < len(args) && args[first] == "--" {
		first++ // the launcher's
	}
	for i := first; i < len(args) && args[i] != "--"; i++ {
		if !strings.HasPrefix(args[i], "-") || args[i] == "-" {
			if len(line.words) == 0 {
				line.wordAt = i
			}
			line.words = append(line.words, args[i])
			continue
		}
		flags := splitFlags(args[i], valueFlags)
		last := &flags[len(flags)-1]
		lacksValue := slices.Contains(valueFlags, last.name) && last.value == "" && !strings.HasSuffix(args[i], "=")
		if lacksValue && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
			i++
			last.value = args[i]
		}
		line.flags = append(line.flags, flags...)
	}
	return line
}

// splitFlags returns the flags in one argument, of which there is at least one.
func splitFlags(arg string, valueFlags []string) (flags []lineFlag) {
	isText := strings.ContainsAny(arg[1:2], " \n") // such as a prompt that starts with a list
	if strings.HasPrefix(arg, "--") || isText {
		name, value, _ := strings.Cut(arg, "=")
		return []lineFlag{{name: name, value: value}}
	}
	for i := 1; i < len(arg); i++ {
		name, rest := "-"+arg[i:i+1], arg[i+1:]
		if slices.Contains(valueFlags, name) || strings.HasPrefix(rest, "=") {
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
