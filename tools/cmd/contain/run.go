package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/ralphint"
	"github.com/spf13/pflag"
)

// exitTimedOut is the status that timeout(1) uses.
const exitTimedOut = 124

// runFlags are the flags of run and dev.
type runFlags struct {
	*policyFlags
	set *pflag.FlagSet

	explain        bool
	events         string
	timeout, grace time.Duration
	endSurvivors   bool
	checkpoint     modeSwitch

	isOwnShell bool // dev was given no command, and starts the user's shell
}

func addRunFlags(flags *pflag.FlagSet) *runFlags {
	f := &runFlags{policyFlags: addPolicyFlags(flags), set: flags}
	flags.BoolVar(&f.explain, "explain", false, "report each refused change, and what would allow it")
	flags.StringVar(&f.events, "events", "", "append events to `FILE` as JSON lines")
	flags.DurationVar(&f.timeout, "timeout", 0, "end all the run's processes after this `DURATION`, such as 10m, and exit with 124")
	flags.DurationVar(&f.grace, "grace", 0, "when ending processes, wait this `DURATION` between SIGTERM and SIGKILL (default 5s)")
	flags.BoolVar(&f.endSurvivors, "end-survivors", false, "when the command exits, end what it left running; on in dev, unless =false")
	flags.Var(&f.checkpoint, "checkpoint", "save the checkout first, for contain undo; =auto, as in dev, goes on if it cannot, and =off saves nothing")
	flags.Lookup("checkpoint").NoOptDefVal = "true"
	return f
}

// A modeSwitch is a switch that also takes =off, =auto and =require.
type modeSwitch core.Mode

func (m *modeSwitch) String() string { return string(*m) }
func (m *modeSwitch) Type() string   { return "bool" } // so that the help shows no value after it

func (m *modeSwitch) Set(value string) error {
	switch value {
	case "true":
		*m = modeSwitch(core.ModeRequire)
	case "false":
		*m = modeSwitch(core.ModeOff)
	default:
		*m = modeSwitch(value) // the plan checks it
	}
	return nil
}

func defineRun(flags *pflag.FlagSet) func([]string) error { return addRunFlags(flags).run }

func defineDev(flags *pflag.FlagSet) func([]string) error {
	f := addRunFlags(flags)
	flags.Lookup("profile").Hidden = true
	return func(args []string) error {
		if f.profile = cmp.Or(f.profile, string(ralphint.ProfileDev)); f.profile != string(ralphint.ProfileDev) {
			return errors.New("contain dev always has the dev profile; use contain run --profile for another")
		}
		if len(args) == 0 {
			f.isOwnShell, args = true, []string{cmp.Or(os.Getenv("SHELL"), "/bin/sh")}
		}
		return f.run(args)
	}
}

func (f *runFlags) options(args []string) (ralphint.Options, error) {
	o, err := f.policyFlags.options(args)
	if err != nil {
		return ralphint.Options{}, err
	}
	o.Timeout, o.Grace = f.timeout, f.grace
	if f.set.Changed("grace") && f.grace == 0 {
		o.Grace = time.Nanosecond // to the library, zero means the default
	}
	if f.set.Changed("end-survivors") {
		o.EndSurvivors = &f.endSurvivors
	}
	o.Checkpoint = cmp.Or(core.Mode(f.checkpoint), o.Checkpoint)
	if term.InForeground(os.Stdin) && term.IsTerminal(os.Stderr) {
		o.Ask = func(question string) bool { return term.Ask(context.Background(), question) }
	}
	return o, nil
}

func (f *runFlags) run(args []string) error {
	cmd, err := newCommand(args)
	if err != nil {
		return err
	}
	o, err := f.options(args)
	if err != nil {
		return err
	}
	if f.events != "" {
		if o.Events, err = eventLog(f.events, f.root, o); err != nil {
			return err
		}
	}
	contained := o.ContainmentRoot != ""
	if !contained {
		notice(offNotice(o))
	}
	if contained && f.isOwnShell && term.IsTerminal(os.Stdin) {
		if err := greet(o); err != nil {
			return err
		}
	}
	report := func() {}
	if contained && f.explain {
		report = watch(&o)
	}
	status, err := ralphint.Supervise(cmd, o)
	timedOut := errors.Is(err, context.DeadlineExceeded)
	if err != nil && !timedOut {
		return err
	}
	report()
	if timedOut {
		term.Say("timed out after %v, so the run was ended", f.timeout)
		os.Exit(exitTimedOut)
	}
	// A shell's status is only that of the last thing typed.
	if !f.explain && !f.isOwnShell && failed(status) && term.IsTerminal(os.Stderr) {
		notice("the command failed; if a refused write may be why, run it again with --explain")
	}
	ralphint.Exit(status)
	return nil
}

// greet tells a person that the shell which follows is contained, since it looks like the last.
func greet(o ralphint.Options) error {
	plan, err := planWithoutCommand(o)
	if err == nil {
		notice(fmt.Sprintf("starting a shell that can change only %s, its temp files and tools' caches; exit to leave it",
			term.Quote(plan.Policy.Root())))
	}
	return err
}

// failed leaves out the two signals by which a person or a pipe ends a healthy run.
func failed(status syscall.WaitStatus) bool {
	if status.Signaled() {
		return status.Signal() != syscall.SIGINT && status.Signal() != syscall.SIGPIPE
	}
	return status.ExitStatus() != 0
}
