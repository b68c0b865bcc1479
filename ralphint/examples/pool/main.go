// Pool runs a coding agent on many tasks at once, each in a checkout of its own.
//
//	pool -repo DIR -work DIR [-provider NAME] [-deadline 10m] -- AGENT... <tasks
//
// Each line of input is a task, and becomes the agent's last argument. Task N is
// done in WORK/task-N, and its output goes to WORK/task-N.log. What the agents
// were refused goes to WORK/events.jsonl. Ctrl-C ends every agent.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/contain/contain/ralphint"
)

// agents is how many run at once.
const agents = 8

type pool struct {
	repo, work string
	agent      []string
	provider   string
	deadline   time.Duration
	events     ralphint.EventSink
}

func main() {
	var p pool
	flag.StringVar(&p.repo, "repo", ".", "the git repository to work on")
	flag.StringVar(&p.work, "work", "", "a new directory for the checkouts and logs")
	flag.StringVar(&p.provider, "provider", "", "the agent's binding, such as claude, which lets it save its state")
	flag.DurationVar(&p.deadline, "deadline", 10*time.Minute, "how long one task may take")
	flag.Parse()
	p.agent = flag.Args()
	log.SetFlags(0)
	if p.work == "" || len(p.agent) == 0 {
		log.Fatal("usage: pool -repo DIR -work DIR -- AGENT... <tasks")
	}
	if err := p.run(); err != nil {
		log.Fatal(err)
	}
}

func (p *pool) run() error {
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	tasks := strings.FieldsFunc(string(input), func(r rune) bool { return r == '\n' || r == '\r' })
	p.work, err = filepath.Abs(p.work)
	if err != nil {
		return err
	}
	if err := os.Mkdir(p.work, 0o755); err != nil {
		return err
	}
	// The logs lie outside every checkout, so no agent can remove them.
	events, err := os.Create(filepath.Join(p.work, "events.jsonl"))
	if err != nil {
		return err
	}
	defer events.Close()
	p.events = ralphint.JSONLines(events)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var running sync.WaitGroup
	busy := make(chan struct{}, agents)
	for i, task := range tasks {
		busy <- struct{}{}
		running.Go(func() {
			defer func() { <-busy }()
			name := fmt.Sprint("task-", i+1)
			err := p.runTask(ctx, name, task)
			fmt.Printf("%s: %s\n", name, outcome(ctx, err))
		})
	}
	running.Wait()
	return context.Cause(ctx)
}

func (p *pool) runTask(ctx context.Context, name, task string) error {
	// A shared clone reads the repository's objects and writes only its own. So,
	// unlike a worktree, it needs no grant through which an agent could harm others.
	checkout := filepath.Join(p.work, name)
	out, err := exec.CommandContext(ctx, "git", "clone", "--quiet", "--shared", "--", p.repo, checkout).CombinedOutput()
	if err != nil {
		return fmt.Errorf("git clone: %q", out)
	}
	output, err := os.Create(checkout + ".log")
	if err != nil {
		return err
	}
	defer output.Close()

	cmd := exec.Command(p.agent[0], slices.Concat(p.agent[1:], []string{task})...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = checkout, output, output
	endSurvivors := true
	process, err := ralphint.Start(ctx, cmd, ralphint.Options{
		ContainmentRoot: checkout,
		Binding:         ralphint.Binding{Name: p.provider},
		Timeout:         p.deadline,
		EndSurvivors:    &endSurvivors,
		Events:          p.events,
		RecordRefusals:  true,
		Scope:           ralphint.Scope{TaskID: name},
		OnNotice:        func(text string) { log.Printf("%s: %s", name, text) },
	})
	if err != nil {
		return err
	}
	// Once this returns, nothing writes to the checkout any more.
	return process.Wait()
}

func outcome(ctx context.Context, err error) string {
	var exit *exec.ExitError
	switch {
	case err == nil:
		return "done"
	case errors.Is(err, context.DeadlineExceeded):
		return "timed out"
	case ctx.Err() != nil:
		return "cancelled"
	case errors.As(err, &exit):
		return "failed: " + exit.Error()
	}
	return "not run: " + err.Error()
}
