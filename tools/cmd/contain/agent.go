package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/gitdir"
	"github.com/contain/contain/internal/launch"
	"github.com/contain/contain/internal/scratch"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/tools/internal/shim"
	"github.com/contain/contain/tools/internal/why"
	"github.com/spf13/pflag"
)

const bareExamples = `  contain bare claude
  contain bare codex --help
`

// agentNames are those that work as a subcommand.
func agentNames() (names []string) {
	for _, b := range catalog.Bindings {
		names = append(names, b.Name)
	}
	return names
}

// runAgent is contain dev for an agent's command line, every argument of which is the agent's.
func runAgent(args []string, isShim bool) error {
	f := addRunFlags(pflag.NewFlagSet("dev", pflag.ContinueOnError))
	f.given.Profile, f.joinsAnyRun = config.ProfileDev, isShim
	f.failureHint = "if a refused write is why it failed, this shows which: contain dev --explain -- " + term.Quote(args[0])
	if e := environ.Own(); isShim && why.IsInsideRun(e) {
		f.selection.Root = e.Get(scratch.RootVariable)
	}
	err := f.run(args)
	if errors.Is(err, core.ErrRootTooBroad) {
		name := filepath.Base(args[0])
		return fmt.Errorf("%[1]s was not started, because it could change everything in %[2]s, which is more than one project; "+
			"cd into a project or a new directory and start it there, or to start it unconfined, run: contain bare %[1]s", name, term.Quote(absolute(".")))
	}
	return err
}

// runShim starts an agent whose name was typed. An alias may have named it by its path.
func runShim(args []string) error {
	if len(args) == 0 {
		return core.ErrNoCommand
	}
	if err := countShim(args[0]); err != nil {
		return err
	}
	cmd, err := newCommand(args)
	if err != nil {
		return err
	}
	if cmd.Err != nil {
		return runBare(cmd) // for its error
	}
	e, name := environ.Own(), filepath.Base(args[0])
	switch {
	case why.IsInsideRun(e) || isProjectsOwn(cmd.Path, e):
	case shim.IsQuestion(args[1:]):
		return runBare(cmd)
	case shim.IsUpkeep(name, cmd.Path, e.Home, args[1:]):
		if args[1] != "completion" { // an rc file may ask for that
			term.Say("%s %s starts no session, and runs unconfined", name, args[1])
		}
		// An agent obeys the settings in its directory, which a run may have written.
		if err := errors.Join(os.Chdir(e.Home), os.Setenv("PWD", e.Home)); err != nil {
			return err
		}
		return runBare(cmd)
	}
	return runAgent(args, true)
}

// countShim ends the circle that a wrapper makes by calling a shim by its path.
func countShim(name string) error {
	const variable, most = "CONTAIN_SHIM_DEPTH", 8
	depth, _ := strconv.Atoi(os.Getenv(variable))
	if depth >= most {
		return fmt.Errorf("%s keeps leading back to its shim; have %q start the agent's own program", name, shim.Program(name, environ.Own()))
	}
	return os.Setenv(variable, strconv.Itoa(depth+1))
}

// isProjectsOwn reports whether a run here could have written the program, as in node_modules/.bin.
func isProjectsOwn(program string, e environ.Env) bool {
	here := fspath.Resolve(absolute("."))
	route := fspath.Follow(absolute(program))
	return slices.ContainsFunc([]string{here, gitdir.TopLevel(here)}, func(dir string) bool {
		_, tooBroad := core.NewPolicy(dir)
		return tooBroad == nil && !fspath.Within(dir, fspath.Resolve(e.Home)) && (fspath.Within(dir, route.Path) || route.LinkIn(dir) != "")
	})
}

func defineBare(*pflag.FlagSet) func([]string) error {
	return func(args []string) error {
		if len(args) == 0 {
			return errors.New("name an agent, as in contain bare claude")
		}
		if why.IsInsideRun(environ.Own()) {
			return errors.New("nothing inside a run can leave its boundary; ask the user to start it in a terminal of their own")
		}
		cmd, err := newCommand(args)
		if err != nil {
			return err
		}
		return runBare(cmd)
	}
}

func runBare(cmd *exec.Cmd) error {
	p, err := launch.Plan(cmd, config.Options{})
	if err != nil {
		return err
	}
	status, err := launch.Supervise(cmd, p)
	if err == nil {
		launch.Exit(status)
	}
	return err
}

// lookPath is [core.LookPath], except that an agent's name never leads to its shim.
func lookPath(name string) (string, error) {
	shim.LeavePath()
	if _, isAgent := catalog.BindingFor(name); isAgent {
		if program := shim.Program(name, environ.Own()); program != "" {
			return program, nil
		}
	}
	return core.LookPath(name)
}

func agentsHelp() string {
	return "contain AGENT [ARG]... is contain dev -- AGENT [ARG]..., for each of:\n  " + strings.Join(agentNames(), " ") + "\n"
}
