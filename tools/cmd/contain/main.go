// A launch has no use for Go's watch on the number of processors, or for names on its mappings.
//go:debug updatemaxprocs=0
//go:debug decoratemappings=0

// Command contain runs a program so that the kernel refuses every change
// outside one checkout. See contain --help, or docs/reference.md.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/launch"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/tools/internal/doctor"
	"github.com/contain/contain/tools/internal/shim"
	"github.com/spf13/pflag"
)

// version is set by release builds, with -ldflags "-X main.version=...".
var version string

// A command is one subcommand. define adds its flags and returns its body.
type command struct {
	name, usage, summary, examples string
	define                         func(*pflag.FlagSet) func(args []string) error
}

func commands() []command {
	return []command{
		{"run", "[flags] -- COMMAND [ARG]...", "Run a command that can change only the checkout", runExamples, defineRun},
		{"dev", "[flags] [-- COMMAND [ARG]...]", "Run a command or your shell with what everyday tools need", devExamples, defineDev},
		{"setup", "[flags]", "Make typing an agent's name start it contained", setupExamples, defineSetup},
		{"allow", "[flags] [PATH|PRESET]...", "Let this project's runs change more, or list what they may", allowExamples, defineAllow},
		{"bare", "COMMAND [ARG]...", "Start an agent unconfined, although it has a shim", bareExamples, defineBare},
		{"changes", "[flags] [RUN[.STEP]] [-- PATH...]", "Show what a run changed", changesExamples, defineChanges},
		{"undo", "[flags] [RUN[.STEP]] [-- PATH...]", "Put back what a run changed", undoExamples, defineUndo},
		{"save", "[flags]", "Mark a step, inside a run or outside one", saveExamples, defineSave},
		{"prune", "[flags]", "Show what checkpoints and temp files take, and free it", pruneExamples, definePrune},
		{"why", "[flags] PATH", "Say whether a path may change, and what to do if not", whyExamples, defineWhy},
		{"policy", "[flags] [-- COMMAND [ARG]...]", "Show what would be writable, and why", policyExamples, definePolicy},
		{"doctor", "[flags]", "Show what holds on this machine, by trying it", doctorExamples, defineDoctor},
		{"learn", "[flags] -- COMMAND [ARG]...", "Find the paths that a command needs", learnExamples, defineLearn},
		{"completion", "bash|zsh|fish", "Print a shell completion script", completionExamples, defineCompletion},
	}
}

func main() {
	launch.RunHelperOrReturn()
	err := dispatch(os.Args[1:])
	if errors.Is(err, errSomeLeft) {
		os.Exit(1)
	}
	if err != nil {
		term.Say("%v", err)
	}
	os.Exit(core.ExitCode(err))
}

func dispatch(args []string) error {
	if len(args) == 0 {
		fmt.Fprint(os.Stderr, overview())
		return errors.New("no subcommand given")
	}
	switch args[0] {
	case "help", "--help", "-h":
		if len(args) > 1 && args[1] != "help" && !strings.HasPrefix(args[1], "-") {
			if slices.Contains(agentNames(), args[1]) {
				args[1] = "dev"
			}
			return dispatch([]string{args[1], "--help"})
		}
		_, err := fmt.Print(overview())
		return err
	case doctor.Subcommand:
		return doctor.Attempt(args[1:])
	case shim.Subcommand:
		return runShim(args[1:])
	case "--version":
		if info, ok := debug.ReadBuildInfo(); ok && version == "" {
			version = info.Main.Version
		}
		_, err := fmt.Println("contain", version)
		return err
	}
	for _, c := range commands() {
		if c.name == args[0] {
			return c.run(args[1:])
		}
	}
	if slices.Contains(agentNames(), args[0]) {
		return runAgent(args, false)
	}
	return fmt.Errorf("unknown subcommand %q; to run a program, use contain dev -- COMMAND, or see contain --help", args[0])
}

func (c command) flags() (*pflag.FlagSet, func([]string) error) {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetInterspersed(false) // what follows the command's name is the command's
	body := c.define(flags)
	flags.BoolP("help", "h", false, "show this help")
	return flags, body
}

func (c command) run(args []string) error {
	flags, body := c.flags()
	err := flags.ParseAll(c.joinSwitches(flags, args), func(f *pflag.Flag, value string) error {
		// An unset shell variable must not select the default.
		if value == "" {
			return fmt.Errorf("--%s is empty", f.Name)
		}
		// A shell leaves the ~ in --write=~/x alone.
		if placeholder, _ := pflag.UnquoteUsage(f); slices.Contains([]string{"DIR", "FILE", "PATH"}, placeholder) {
			home, _ := os.UserHomeDir()
			value = fspath.Expand(home, value)
		}
		return flags.Set(f.Name, value)
	})
	if err != nil {
		return fmt.Errorf("%w; see contain %s --help", err, c.name)
	}
	if flags.Changed("help") {
		_, err := fmt.Print(c.help(flags))
		return err
	}
	return body(flags.Args())
}
