package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"

	"github.com/contain/contain/ralphint"
	"github.com/contain/contain/tools/internal/policyview"
	"github.com/spf13/pflag"
)

func definePolicy(flags *pflag.FlagSet) func([]string) error {
	policy := addPolicyFlags(flags)
	asJSON := flags.Bool("json", false, "print JSON")
	return func(args []string) error {
		o, err := policy.options(args)
		if err != nil {
			return err
		}
		view := policyview.Unconfined(policy.root, o)
		var refusal error
		if o.ContainmentRoot != "" {
			plan, err := ralphint.NewPlan(&exec.Cmd{Args: args}, o)
			if err != nil {
				return err
			}
			for _, text := range plan.Notices {
				notice(text)
			}
			support, unavailable := plan.Probe()
			view = policyview.Contained(plan, support, o)
			_, refusal = ralphint.Admit(true, o.Binding, unavailable)
		} else {
			notice(offNotice(o))
		}
		if *asJSON {
			err = printJSON(view)
		} else if view.Contained {
			err = view.Print(os.Stdout)
		}
		if refusal != nil {
			return fmt.Errorf("a run would be refused: %w", refusal)
		}
		return err
	}
}

// planWithoutCommand gives a run's grants, whatever its binding thinks of its arguments.
func planWithoutCommand(o ralphint.Options) (ralphint.Plan, error) {
	return ralphint.NewPlan(&exec.Cmd{}, o)
}

func printJSON(v any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}
