package main

import (
	"fmt"
	"os"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/tools/internal/doctor"
	"github.com/contain/contain/tools/internal/shim"
	"github.com/spf13/pflag"
)

func defineDoctor(flags *pflag.FlagSet) func([]string) error {
	policy := addPolicyFlags(flags)
	asJSON := flags.Bool("json", false, "print JSON")
	return func(args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("doctor takes no command, but got %q; name a checkout with --root, or a binding with --provider", args[0])
		}
		p, err := policy.plan(nil)
		report := doctor.Report{Version: 1, Root: policy.selection.Root, Contained: p.Contained(), Agents: shim.Agents(environ.Own())}
		if err != nil {
			report.Refusal = err.Error()
		} else if p.Contained() {
			report.ExamineRoot(p, notice)
		} else {
			report.Warnings = append(report.Warnings, offNotice(p.Options))
		}
		report.ExamineMachine(p.AcceptGaps)
		if *asJSON {
			err = printJSON(report)
		} else {
			err = report.Print(os.Stdout, term.PaletteFor(os.Stdout))
		}
		if report.Refusal != "" {
			return fmt.Errorf("a run would be refused: %s", report.Refusal)
		}
		if report.Failure != "" {
			return fmt.Errorf("the boundary could not be shown to hold: %s", report.Failure)
		}
		return err
	}
}
