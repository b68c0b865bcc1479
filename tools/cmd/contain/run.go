package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"syscall"
	"time"

	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/event"
	"github.com/contain/contain/internal/launch"
	"github.com/contain/contain/internal/term"
	"github.com/spf13/pflag"
)

// exitTimedOut is the status that timeout(1) uses.
const exitTimedOut = 124

// runFlags are the flags of run and dev.
type runFlags struct {
	*policyFlags
	explain     *bool
	events      string
	failureHint string
	isOwnShell  bool // dev was given no command, and starts the user's shell

	joinsAnyRun bool // inside a run, a shim leaves the boundary as the user has chosen it
}

func addRunFlags(flags *pflag.FlagSet) *runFlags {
	f := &runFlags{policyFlags: addPolicyFlags(flags), explain: new(bool)}
	f.failureHint = "the command failed; if a refused write may be why, run it again with --explain"
	o := &f.given
	addSwitch(flags, "explain", "report each refused change, and what would allow it", &f.explain, config.ParseSwitch)
	flags.StringVar(&f.events, "events", "", "append events to `FILE` as JSON lines")
	flags.DurationVar(&o.Timeout, "timeout", 0, "end all the run's processes after this `DURATION`, such as 10m, and exit with 124")
	flags.Func("grace", "when ending processes, wait this `DURATION` between SIGTERM and SIGKILL (default 5s)", func(text string) error {
		grace, err := time.ParseDuration(text)
		o.Grace = cmp.Or(grace, time.Nanosecond) // as an option, zero means the default
		return err
	})
	addSwitch(flags, "end-survivors", "when the command exits, end what it left running: on, as in dev, or off", &o.EndSurvivors, config.ParseSwitch)
	addSwitch(flags, "checkpoint", "save what the run could change, for contain undo: on, as in dev, off or auto", &o.Checkpoint, config.ParseMode)
	addSavingFlags(flags, o)
	return f
}

func addSavingFlags(flags *pflag.FlagSet, o *config.Options) {
	flags.Func("checkpoint-budget", "keep the store of checkpoints within this `SIZE`, such as 50GB", func(text string) (err error) {
		o.CheckpointBudget, err = config.ParseSize(text)
		return err
	})
	flags.Func("no-save", "leave `PATH` out of the checkpoint; repeatable", appendPath(&o.NoSave))
}

func defineRun(flags *pflag.FlagSet) func([]string) error { return addRunFlags(flags).run }

func defineDev(flags *pflag.FlagSet) func([]string) error {
	f := addRunFlags(flags)
	flags.Lookup("profile").Hidden = true
	return func(args []string) error {
		if f.given.Profile = cmp.Or(f.given.Profile, config.ProfileDev); f.given.Profile != config.ProfileDev {
			return errors.New("contain dev always has the dev profile; use contain run --profile for another")
		}
		if len(args) == 0 {
			f.isOwnShell, args = true, []string{cmp.Or(os.Getenv("SHELL"), "/bin/sh")}
		}
		return f.run(args)
	}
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
	if term.InForeground(os.Stdin) && term.IsTerminal(os.Stderr) {
		o.Ask = func(question string) bool { return term.Ask(context.Background(), question) }
	}
	var log event.Sink // opened once the plan says what is writable
	if f.events != "" {
		o.Events = func(e event.Event) error { return log(e) }
	}
	report := func() {}
	if o.ContainmentRoot != "" && *f.explain {
		report = watch(&o)
	}
	p, err := launch.Plan(cmd, o)
	if err == nil && f.events != "" {
		log, err = eventLog(f.events, p)
	}
	if err != nil {
		return err
	}
	p, hasJoined, err := f.joinOuterRun(cmd, p)
	if err != nil {
		return err
	}
	if !p.Contained() && !hasJoined {
		notice(offNotice(o))
	} else if p.Contained() && f.isOwnShell && term.IsTerminal(os.Stdin) { // it looks like the last shell
		term.Say("starting a shell that can change only %s, its temp files, tools' caches and agents' state; exit to leave it", term.Quote(p.Root))
	}
	status, err := launch.Supervise(cmd, p)
	err = launch.Failed(p.Options, err)
	timedOut := errors.Is(err, context.DeadlineExceeded)
	if err != nil && !timedOut {
		return err
	}
	report()
	if timedOut {
		term.Say("timed out after %v, so the run was ended", p.Timeout)
		os.Exit(exitTimedOut)
	}
	// A shell's status is only that of the last thing typed.
	if !*f.explain && !f.isOwnShell && !hasJoined && failed(status) && term.IsTerminal(os.Stderr) {
		notice(f.failureHint)
	}
	launch.Exit(status)
	return nil
}

// failed leaves out the two signals by which a person or a pipe ends a healthy run.
func failed(status syscall.WaitStatus) bool {
	if status.Signaled() {
		return status.Signal() != syscall.SIGINT && status.Signal() != syscall.SIGPIPE
	}
	return status.ExitStatus() != 0
}
