package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/plan"
	"github.com/contain/contain/internal/scratch"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/tools/internal/setup"
	"github.com/contain/contain/tools/internal/shim"
	"github.com/spf13/pflag"
)

const setupExamples = `  contain setup
  contain setup --remove
`

func defineSetup(flags *pflag.FlagSet) func([]string) error {
	yes := flags.BoolP("yes", "y", false, "do not ask")
	remove := flags.Bool("remove", false, "take the shims and the rc files' line out again")
	return func(args []string) error {
		e := environ.Own()
		switch {
		case len(args) > 0:
			return fmt.Errorf("setup takes no argument, but got %q; it covers every agent that it finds", args[0])
		case e.Get(scratch.RootVariable) != "":
			return errors.New("a run cannot change how agents start; ask the user to run contain setup in a terminal of their own")
		case *remove:
			return removeSetup(e, *yes)
		}
		return installSetup(e, *yes)
	}
}

func installSetup(e environ.Env, yes bool) error {
	// With either fault, no agent would start any more.
	if _, err := config.Load(""); err != nil {
		return fmt.Errorf("%w; mend that first, since it would stop every agent", err)
	}
	if !plan.Available() {
		return errors.New("this machine cannot contain a command, so no agent would start; contain doctor says why")
	}
	self, err := lastingPath()
	if err != nil {
		return err
	}
	change, err := setup.Install(e, self)
	if err != nil {
		return err
	}
	if err := applySetup(change, yes); err != nil {
		return err
	}
	if agents := shim.Agents(e); len(agents) == 0 {
		fmt.Println("No agent is installed yet. Run contain setup again when one is.")
	} else {
		fmt.Printf("In a new shell, go to a project and type %[1]s. To start it unconfined: contain bare %[1]s\n", agents[0].Name)
	}
	return nil
}

func removeSetup(e environ.Env, yes bool) error {
	change, err := setup.Remove(e)
	if err != nil {
		return err
	}
	if err := applySetup(change, yes); err != nil || len(change.Steps) == 0 {
		return err
	}
	fmt.Println("In a new shell, agents start unconfined again. Restart the open ones, which still look for the shims.")
	return nil
}

func applySetup(change *setup.Change, yes bool) error {
	if len(change.Steps) == 0 {
		fmt.Println("There is nothing to change.")
		return nil
	}
	if err := confirm("This will:", change.Steps, yes); err != nil {
		return err
	}
	return change.Apply()
}

// confirm shows what is about to be done, and returns nil if the user agrees.
func confirm(heading string, lines []string, yes bool) error {
	fmt.Println(term.Escape(heading))
	for _, line := range lines {
		fmt.Println("  " + term.Escape(line))
	}
	switch {
	case yes:
	case !term.IsTerminal(os.Stdin):
		return errors.New("nothing was changed, since there is no terminal to ask at; pass --yes")
	case !term.Ask(context.Background(), "Go ahead?"):
		return errors.New("nothing was changed")
	}
	return nil
}

// lastingPath prefers this program's name on PATH, which outlasts an upgrade, to the file behind it.
func lastingPath() (string, error) {
	self, err := os.Executable()
	if named, _ := exec.LookPath("contain"); filepath.IsAbs(named) && fspath.SameFile(named, self) {
		return named, nil
	}
	return self, err
}
