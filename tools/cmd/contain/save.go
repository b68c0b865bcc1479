package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/steps"
	"github.com/contain/contain/internal/term"
	"github.com/spf13/pflag"
)

const saveExamples = `  contain save
  contain save -m 'the tests pass'
`

func defineSave(flags *pflag.FlagSet) func([]string) error {
	message := flags.StringP("message", "m", "", "label the save with this `TEXT`")
	f := addPolicyFlags(flags)
	addSavingFlags(flags, &f.given)
	// The others shape a boundary, and there is none here.
	flags.VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = !slices.Contains([]string{"message", "root", "config", "project", "checkpoint-budget", "no-save"}, flag.Name)
	})
	return func(args []string) error {
		if len(args) > 0 {
			return errors.New("save takes no arguments; put a message after -m")
		}
		run, isInside := steps.Inside(environ.Own())
		if !isInside {
			return saveOutside(f, *message)
		}
		step, err := run.Save(untilInterrupted(), store.Asked, *message)
		switch {
		case err != nil:
			return err
		case step == 0:
			term.Say("saved; nothing has changed since the last step")
		default:
			term.Say("saved as step %s.%d", run.Run, step)
		}
		return nil
	}
}

// saveOutside takes a checkpoint of the checkout that contain dev would work in.
func saveOutside(f *policyFlags, message string) error {
	f.given.Profile = config.ProfileDev
	p, err := f.plan(nil)
	if err != nil {
		return err
	}
	request := p.ToSave()
	request.User = checkpoint.User{Env: environ.Own(), Progress: notice}
	request.IsBare, request.Granted, request.States, request.RunsLater = true, nil, nil, nil
	if request.Command = []string{"contain", "save"}; message != "" {
		request.Command = append(request.Command, "-m", message)
	}
	saved, err := checkpoint.Save(untilInterrupted(), request)
	if err != nil {
		return fmt.Errorf("cannot save a checkpoint: %w", err)
	}
	saved.Release()
	term.Say("saved; to come back to this: contain undo %s", saved.ID)
	return nil
}
