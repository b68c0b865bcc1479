package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/scratch"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/tools/internal/allow"
	"github.com/spf13/pflag"
)

const allowExamples = `  contain allow ~/datasets/out
  contain allow docker
  contain allow --socket /run/app.sock
  contain allow
  contain allow --remove docker
`

func defineAllow(flags *pflag.FlagSet) func([]string) error {
	flags.SetInterspersed(true)
	yes := flags.BoolP("yes", "y", false, "do not ask")
	remove := flags.Bool("remove", false, "take it back")
	sockets := flags.StringArray("socket", nil, "keep the socket at `PATH` open, or all in that directory; repeatable")
	root := flags.String("root", "", "the project's `DIR` (default: as for contain dev)")
	return func(args []string) error {
		e := environ.Own()
		if slices.Contains(args, "") {
			return errors.New("the path is empty")
		}
		items := allow.Items(args, *sockets, e)
		if len(items) == 0 && *remove {
			return errors.New("name what to take back; contain allow lists it")
		}
		if len(items) > 0 && e.Get(scratch.RootVariable) != "" {
			return fmt.Errorf("a run cannot change what is allowed; ask the user to run this in a terminal of their own, in %s, and then to start the agent again: %s",
				term.Quote(e.Get(scratch.RootVariable)), allow.Command(items, *remove))
		}
		policy := policyFlags{given: config.Options{Profile: config.ProfileDev}}
		if *root != "" {
			policy.selection.Root = absolute(*root)
		}
		o, err := policy.options(nil)
		if err != nil {
			return err
		}
		project, err := allow.Open(policy.config, policy.selection.Root, e)
		if err != nil {
			return err
		}
		switch {
		case len(items) == 0:
			return project.List(os.Stdout)
		case *remove:
			return takeBack(project, items)
		}
		if err := allow.CheckRestrictions(items, o); err != nil {
			return err
		}
		return grant(project, items, *yes)
	}
}

func grant(project *allow.Project, items []allow.Item, yes bool) error {
	exposed, err := project.Add(items)
	if err != nil {
		return err
	}
	if len(exposed) == 0 {
		fmt.Println("That is allowed already.")
		return nil
	}
	if err := confirm("Runs in "+project.String()+" will be able to:", exposed, yes); err != nil {
		return err
	}
	if err := project.Save(); err != nil {
		return err
	}
	fmt.Println("Allowed from the next run on. To take it back:", allow.Command(items, true))
	return nil
}

// takeBack does not ask, since it only narrows.
func takeBack(project *allow.Project, items []allow.Item) error {
	if err := project.Remove(items); err != nil {
		return err
	}
	if err := project.Save(); err != nil {
		return err
	}
	fmt.Println("Taken back from the next run on.")
	return nil
}
