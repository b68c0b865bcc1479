package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/contain/contain/ralphint"
	"github.com/contain/contain/tools/internal/term"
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
			log, err := openLog(*events, policy.root)
			if err != nil {
				return fmt.Errorf("cannot append events to %q: %w; name another file", *events, errors.Unwrap(err))
			}
			o.Events = ralphint.JSONLines(log)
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

// openLog keeps a log that is named in the checkout inside it: this process is
// not confined, and the last run may have left a symlink there.
func openLog(path, root string) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	abs, _ := filepath.Abs(path)
	rootInfo, _ := os.Stat(root)
	for dir := filepath.Dir(abs); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err != nil || !os.SameFile(info, rootInfo) {
			continue
		}
		checkout, err := os.OpenRoot(dir)
		if err != nil {
			return nil, err
		}
		defer checkout.Close()
		return checkout.OpenFile(abs[len(dir)+1:], flags, 0o666)
	}
	return os.OpenFile(path, flags, 0o666)
}
