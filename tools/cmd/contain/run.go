package main

import (
	"os"
	"syscall"

	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/ralphint"
	"github.com/spf13/pflag"
)

func defineRun(flags *pflag.FlagSet) func([]string) error {
	policy := addPolicyFlags(flags)
	explain := flags.Bool("explain", false, "report each refused change, and what would allow it")
	events := flags.String("events", "", "append events to `FILE` as JSON lines")
	return func(args []string) error {
		cmd, err := newCommand(args)
		if err != nil {
			return err
		}
		o, err := policy.options(args)
		if err != nil {
			return err
		}
		if *events != "" {
			if o.Events, err = eventLog(*events, policy.root, cmd, o); err != nil {
				return err
			}
		}
		if o.ContainmentRoot == "" {
			notice(offNotice(o))
		}
		report := func() {}
		if *explain && o.ContainmentRoot != "" {
			report = watch(&o)
		}
		status, err := ralphint.Supervise(cmd, o)
		if err != nil {
			return err
		}
		report()
		if !*explain && failed(status) && term.IsTerminal(os.Stderr) {
			notice("the command failed; if a refused write may be why, run it again with --explain")
		}
		ralphint.Exit(status)
		return nil
	}
}

// failed leaves out the two signals by which a person or a pipe ends a healthy run.
func failed(status syscall.WaitStatus) bool {
	if status.Signaled() {
		return status.Signal() != syscall.SIGINT && status.Signal() != syscall.SIGPIPE
	}
	return status.ExitStatus() != 0
}
