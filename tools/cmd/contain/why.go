package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/scratch"
	"github.com/contain/contain/tools/internal/why"
	"github.com/spf13/pflag"
)

func defineWhy(flags *pflag.FlagSet) func([]string) error {
	policy := addPolicyFlags(flags)
	flags.SetInterspersed(true)
	return func(args []string) (err error) {
		if len(args) != 1 || args[0] == "" {
			return errors.New("name one path, as in contain why ~/.npmrc")
		}
		e := environ.Own()
		path := fspath.Resolve(e.Abs(args[0]))
		var answer why.Answer
		if root := e.Get(scratch.RootVariable); root != "" && flags.NFlag() == 0 {
			answer, err = why.InsideRun(path, root, e)
		} else {
			answer, err = whyForFlags(path, policy)
		}
		if err != nil {
			return err
		}
		if err := answer.Print(os.Stdout); err != nil || answer.Allowed {
			return err
		}
		os.Exit(1)
		return nil
	}
}

func whyForFlags(path string, policy *policyFlags) (why.Answer, error) {
	p, err := policy.plan(nil)
	if err != nil {
		return why.Answer{}, err
	}
	if !p.Contained() {
		return why.Answer{Path: path, Allowed: true, Reason: offNotice(p.Options)}, nil
	}
	support, unavailable := p.Probe()
	if err := p.Admit(unavailable); err != nil {
		return why.Answer{}, fmt.Errorf("a run would be refused: %w", err)
	}
	return why.ForPlan(path, p, support), nil
}
