package learn

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/ralphint"
)

// An outcome is how one run went.
type outcome struct {
	advice.Summary
	leads leads
	ok    bool
	took  time.Duration
}

// run runs the command once. An error means that learning cannot go on.
func (s *session) run(ctx context.Context, n needs, timeout time.Duration) (outcome, error) {
	for _, dir := range slices.Concat(n.write, n.create) {
		s.noteMissing(dir)
	}
	var tally advice.Tally
	o := s.Options
	finder := newLeadFinder(s.layout, o.Binding.Name)
	o.OnNotice, o.OnRefusal = nil, func(r ralphint.Refusal) {
		tally.Add(r)
		finder.add(r.Refusal)
	}
	o.Checkpoint = core.ModeOff // the rounds are not runs to undo
	o.Binding = ralphint.Binding{
		Name:        o.Binding.Name,
		WritePaths:  append([]string{}, slices.Concat(s.base.write, n.write)...), // nil would mean the built-in paths
		CreatePaths: slices.Concat(s.base.create, n.create),
	}
	// Our stdout is kept for the config block.
	cmd := &exec.Cmd{Path: s.Command.Path, Args: s.Command.Args, Err: s.Command.Err, Stdout: os.Stderr, Stderr: os.Stderr}
	killGroup := ownSession(cmd)

	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	began := time.Now()
	process, err := ralphint.Start(limited, cmd, o)
	if err != nil {
		return outcome{}, err
	}
	err = process.Wait()
	killGroup() // a survivor would disturb the next run
	out := outcome{Summary: tally.Take(), leads: finder.result(), ok: err == nil, took: time.Since(began)}
	result := "succeeded"
	switch {
	case ctx.Err() != nil:
		return outcome{}, context.Cause(ctx)
	case errors.Is(err, context.DeadlineExceeded):
		result = "timed out after " + timeout.String()
	case err != nil:
		result = "failed (" + err.Error() + ")"
	}
	term.Say("  %s, with %s refused", result, term.Count(out.Total(), "change"))
	return out, nil
}
