package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/contain/contain/ralphint"
	"github.com/contain/contain/tools/internal/learn"
	"github.com/contain/contain/tools/internal/term"
	"github.com/spf13/pflag"
)

func defineLearn(flags *pflag.FlagSet) func([]string) error {
	policy := addPolicyFlags(flags)
	yes := flags.Bool("yes", false, "accept every proposal without asking")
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
		// Here --provider names the block to print, so it may be new.
		name := cmp.Or(policy.provider, args[0])
		policy.provider = ""
		o, err := policy.options([]string{name})
		if err != nil {
			return err
		}
		if o.ContainmentRoot == "" {
			notice(offNotice(o) + "; learn contains the command all the same")
			o.ContainmentRoot = policy.root
		}
		if *noBinding {
			o.Binding = ralphint.Binding{Name: o.Binding.Name, WritePaths: []string{}}
		}
		job := learn.Job{Command: cmd, Options: o, Rounds: *rounds, Timeout: *timeout, Consent: agree}
		if !*yes {
			if !term.IsTerminal(os.Stdin) {
				return errors.New("learn asks before each grant, but its input is not a terminal; pass --yes to accept its proposals")
			}
			job.Consent = asker()
		}
		block, err := learn.Run(untilInterrupted(), job)
		if errors.Is(err, learn.ErrNotLearned) {
			notice(err.Error())
			os.Exit(1)
		} else if err != nil {
			return err
		}
		term.Say("put this block in %s, in place of any of the same name:", term.Quote(policy.config))
		_, err = fmt.Print(block)
		return err
	}
}

func untilInterrupted() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	interrupts := make(chan os.Signal, 1)
	notifyInterrupts(interrupts)
	go func() {
		<-interrupts
		cancel(errors.New("interrupted"))
	}()
	return ctx
}

func agree(_ context.Context, question string) bool {
	notice(question + " yes (--yes)")
	return true
}

func asker() func(context.Context, string) bool {
	input := bufio.NewReader(os.Stdin)
	return func(ctx context.Context, question string) bool {
		fmt.Fprintf(os.Stderr, "contain: %s [y/N] ", question)
		answer := make(chan string, 1)
		go func() {
			line, _ := input.ReadString('\n')
			answer <- strings.ToLower(strings.TrimSpace(line))
		}()
		select {
		case line := <-answer:
			return line == "y" || line == "yes"
		case <-ctx.Done():
			fmt.Fprintln(os.Stderr)
			return false
		}
	}
}
