package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/plan"
	"github.com/contain/contain/tools/internal/policyview"
	"github.com/spf13/pflag"
)

func definePolicy(flags *pflag.FlagSet) func([]string) error {
	policy := addPolicyFlags(flags)
	asJSON := flags.Bool("json", false, "print JSON")
	return func(args []string) error {
		p, err := policy.plan(args)
		if err = cmp.Or(err, plan.CheckMode(p)); err != nil {
			return err
		}
		for _, text := range p.Notices {
			notice(text)
		}
		var support core.Support
		var unavailable error
		if p.Contained() {
			support, unavailable = p.Probe()
		} else {
			notice(offNotice(p.Options))
		}
		view := policyview.New(p, support)
		if *asJSON {
			err = printJSON(view)
		} else if view.Contained {
			err = view.Print(os.Stdout)
		}
		if refusal := p.Admit(unavailable); refusal != nil {
			return fmt.Errorf("a run would be refused: %w", refusal)
		}
		return err
	}
}

func printJSON(v any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}
