package darwin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/contain/contain/core"
)

// A Watcher finds the refusals of one run in the system log. It only watches:
// the boundary is that of [Backend.Wrap]. The zero value is ready to use.
//
// It has not yet been run on a Mac.
type Watcher struct {
	once  sync.Once
	tag   string
	since time.Time
}

const (
	// The marker is a refusal made on purpose after the run. If the log lacks it,
	// then finding nothing there says nothing. No policy refuses this write.
	markerPath = "/dev/null"
	logDelay   = 500 * time.Millisecond // for the kernel's messages to reach the log
)

func (w *Watcher) start() {
	w.once.Do(func() { w.tag, w.since = fmt.Sprintf("contain-%016x", rand.Uint64()), time.Now() })
}

// Wrap is [Backend.Wrap], with each refusal tagged for [Watcher.Refusals].
func (w *Watcher) Wrap(p core.Policy, name string, args []string) (string, []string, error) {
	w.start()
	return system.wrap(p, w.tag, name, args)
}

// Refusals calls report for each refusal so far, in order and in bounded
// memory. Call it once the command has ended; it can take a few seconds.
//
// macOS drops log messages under load, so counts are lower bounds. After an
// error, what was reported is still true but may be incomplete.
func (w *Watcher) Refusals(ctx context.Context, report func(core.Refusal)) error {
	return w.read(ctx, system, "/usr/bin/log", report)
}

func (w *Watcher) read(ctx context.Context, s *seatbelt, logProgram string, report func(core.Refusal)) error {
	w.start()
	if err := s.prove(); err != nil {
		return err
	}
	marker := profile{source: preamble, tag: w.tag}
	marker.denyChange("file-write-data", `(literal "`+markerPath+`")`)
	if _, err := s.script(marker, `true >"$1"; true`, markerPath); err != nil {
		return fmt.Errorf("cannot mark the end of the run in the system log: %w", err)
	}
	time.Sleep(logDelay)

	marked := false
	err := showLog(ctx, logProgram, w.tag, w.since, func(r core.Refusal) {
		if r.Op == core.OpWrite && r.Path == markerPath {
			marked = true
		} else {
			report(r)
		}
	})
	if err != nil {
		return fmt.Errorf("cannot read the system log: %w; try from an administrator's account", cmp.Or(ctx.Err(), err))
	}
	if !marked {
		return errors.New("the system log lacks a refusal that was made to test it, so others may be missing too; run again")
	}
	return nil
}
