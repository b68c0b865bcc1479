package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/ralphint"
	"github.com/contain/contain/tools/internal/learn"
	"github.com/spf13/pflag"
)

func defineLearn(flags *pflag.FlagSet) func([]string) error {
	policy := addPolicyFlags(flags)
	yes := flags.Bool("yes", false, "accept proposals without asking, except for symlinks")
	noBinding := flags.Bool("no-binding", false, "start without the provider's built-in or configured paths")
	rounds := flags.Int("rounds", 16, "give up after `N` failed runs")
	timeout := flags.Duration("timeout", 2*time.Minute, "end a run after this `DURATION`")
	return func(args []string) error {
		cmd, err := newCommand(args)
		if err != nil {
			return err
		}
		if *rounds < 1 || *timeout <= 0 {
			return errors.New("--rounds and --timeout must be above zero")
		}
		if base := filepath.Base(args[0]); policy.selection.Provider == "" && isLauncher(base) {
			return fmt.Errorf("%q runs other programs, so a block of that name would widen them all; name this one with --provider NAME", base)
		}
		// Here --provider names the block to print, so it may be new.
		name := cmp.Or(policy.selection.Provider, args[0])
		policy.selection.Provider = ""
		o, err := policy.options([]string{name})
		if err != nil {
			return err
		}
		if o.ContainmentRoot == "" {
			notice(offNotice(o) + "; learn contains the command all the same")
			o.ContainmentRoot = policy.selection.Root
		}
		if *noBinding {
			o.Binding = ralphint.Binding{Name: o.Binding.Name, WritePaths: []string{}}
		}
		job := learn.Job{Command: cmd, Options: o, Rounds: *rounds, Timeout: *timeout}
		if !*yes {
			if !term.IsTerminal(os.Stdin) {
				return errors.New("learn asks before each grant, but its input is not a terminal; pass --yes to accept its proposals")
			}
			job.Ask = term.Ask
		}
		block, err := learn.Run(untilInterrupted(), job)
		if errors.Is(err, learn.ErrNotLearned) {
			notice(err.Error())
			os.Exit(1)
		} else if err != nil || block == "" {
			return err
		}
		term.Say("put this block in %s, in place of any of the same name:", term.Quote(policy.config))
		_, err = fmt.Print(block)
		return err
	}
}

// launchers are named without a version, as python for python3.12.
const launchers = `sh ash bash csh dash fish ksh tcsh zsh pwsh busybox env nice nohup setsid stdbuf sudo time timeout xargs
	bun deno java lua node nodejs perl php pypy python ruby bundle bunx cargo go make npm npx pipx pnpm pnpx poetry uv uvx yarn`

func isLauncher(name string) bool {
	return slices.Contains(strings.Fields(launchers), strings.TrimRight(name, "0123456789."))
}

// untilInterrupted also catches Ctrl-\ and a closed pipe: dying at once would
// leave the command running and its directories set aside.
func untilInterrupted() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	interrupts := make(chan os.Signal, 1)
	notifyInterrupts(interrupts, syscall.SIGQUIT, syscall.SIGPIPE)
	go func() {
		<-interrupts
		cancel(errors.New("interrupted"))
	}()
	return ctx
}
