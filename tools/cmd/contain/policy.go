package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"text/tabwriter"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/ralphint"
	"github.com/spf13/pflag"
)

// policyJSON is the output of policy --json.
type policyJSON struct {
	Version      int         `json:"version"`
	Contained    bool        `json:"contained"`
	Root         string      `json:"root"`
	Provider     string      `json:"provider,omitempty"`
	Grants       []grantJSON `json:"grants"`
	Directories  []string    `json:"directories,omitempty"`
	AcceptedGaps []core.Gap  `json:"accepted_gaps,omitempty"`
}

type grantJSON struct {
	Path    string      `json:"path"`
	Kind    core.Kind   `json:"kind"`
	Origin  core.Origin `json:"origin"`
	Reason  string      `json:"reason"`
	Missing bool        `json:"missing,omitempty"`
}

func definePolicy(flags *pflag.FlagSet) func([]string) error {
	policy := addPolicyFlags(flags)
	asJSON := flags.Bool("json", false, "print JSON")
	return func(args []string) error {
		o, err := policy.options(args)
		if err != nil {
			return err
		}
		view := policyJSON{Version: 1, Contained: o.ContainmentRoot != "", Root: policy.root, Provider: o.Binding.Name, Grants: []grantJSON{}}
		var refusal error
		if view.Contained {
			plan, err := ralphint.NewPlan(&exec.Cmd{Args: args}, o)
			if err != nil {
				return err
			}
			for _, text := range plan.Notices {
				notice(text)
			}
			support, unavailable := plan.Probe()
			view.fill(plan, support)
			_, refusal = ralphint.Admit(true, o.Binding, unavailable)
		} else {
			notice(offNotice(o))
		}
		if *asJSON {
			err = printJSON(view)
		} else if view.Contained {
			err = view.print()
		}
		if refusal != nil {
			return fmt.Errorf("a run would be refused: %w", refusal)
		}
		return err
	}
}

func (v *policyJSON) fill(plan ralphint.Plan, support core.Support) {
	v.Root, v.Directories, v.AcceptedGaps = plan.Policy.Root(), plan.Directories, plan.Policy.AcceptedGaps()
	for _, g := range slices.Concat(plan.Policy.Grants(), plan.Missing, support.Grants) {
		// Both outputs often go to one terminal or file.
		if last := len(v.Grants) - 1; g.Origin == core.OriginOutput && v.Grants[last].Origin == g.Origin && v.Grants[last].Path == g.Path {
			v.Grants[last].Reason += " and " + g.Reason
			continue
		}
		v.Grants = append(v.Grants, grantJSON{g.Path, g.Kind, g.Origin, g.Reason, slices.Contains(plan.Missing, g)})
	}
}

func (v *policyJSON) print() error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "WRITABLE\tKIND\tFROM\tWHY")
	for _, g := range v.Grants {
		if g.Missing {
			g.Reason += "; a run creates it"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", term.Quote(g.Path), g.Kind, g.Origin, term.Escape(g.Reason))
	}
	for _, dir := range v.Directories {
		fmt.Fprintln(table, "Created if missing, but not writable:", term.Quote(dir))
	}
	for _, gap := range v.AcceptedGaps {
		fmt.Fprintln(table, "Accepted gap:", gap)
	}
	return table.Flush()
}

func printJSON(v any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}
