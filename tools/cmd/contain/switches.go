package main

import (
	"os/exec"
	"strings"

	"github.com/contain/contain/internal/config"
	"github.com/spf13/pflag"
)

// A switchValue sets an on-off option. Every one is typed alike: --NAME,
// --no-NAME, --NAME off or --NAME=off, with the words of [config.ParseMode].
type switchValue func(word string) error

func (v switchValue) Set(word string) error { return v(word) }
func (switchValue) String() string          { return "false" } // so that the help shows no default
func (switchValue) Type() string            { return "bool" }  // and no value

func addSwitch[T any](flags *pflag.FlagSet, name, usage string, option *T, parse func(string) (T, error)) {
	flags.VarPF(switchValue(func(word string) (err error) {
		*option, err = parse(word)
		return err
	}), name, "", usage).NoOptDefVal = "true"
}

// joinSwitches rewrites each switch that has a value as --NAME=VALUE, the one form that pflag reads.
func (c command) joinSwitches(flags *pflag.FlagSet, args []string) (joined []string) {
	isSwitch := func(name string) bool {
		f := flags.Lookup(name)
		if f == nil {
			return false
		}
		_, is := f.Value.(switchValue)
		return is
	}
	for len(args) > 0 && args[0] != "--" {
		arg, rest := args[0], args[1:]
		if !strings.HasPrefix(arg, "-") && strings.Contains(c.usage, "COMMAND") {
			break // what follows is the command's
		}
		name, isFlag := strings.CutPrefix(arg, "--")
		negated, isNegated := strings.CutPrefix(name, "no-")
		switch f := flags.Lookup(name); {
		case !isFlag:
		case isNegated && isSwitch(negated):
			arg = "--" + negated + "=off"
		case f == nil || len(rest) == 0:
		case f.NoOptDefVal == "" || isSwitch(name) && c.beginsWithValue(rest):
			arg, rest = arg+"="+rest[0], rest[1:]
		}
		joined, args = append(joined, arg), rest
	}
	return append(joined, args...)
}

// beginsWithValue tells the value of a switch from the command that may follow it.
func (c command) beginsWithValue(rest []string) bool {
	isProgram := func() bool {
		_, err := exec.LookPath(rest[0])
		return err == nil
	}
	if _, err := config.ParseMode(rest[0]); err == nil {
		// In `contain run --checkpoint true`, nothing else can be the command.
		return len(rest) > 1 || !strings.HasPrefix(c.usage, "[flags] -- COMMAND") || !isProgram()
	}
	// A misspelt value is refused, and not run.
	return len(rest) > 1 && rest[1] == "--" && !strings.HasPrefix(rest[0], "-") && !isProgram()
}
