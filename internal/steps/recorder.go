// Package steps saves a run again and again while it goes on: when its trees have
// changed and then been quiet, and when the command asks through a socket. Through
// that socket the command can also undo its own steps, although it cannot write the store.
package steps

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
)

const (
	// quiet is how long the trees must rest before a save.
	quiet = time.Second
	// longest is how long they may keep changing without one.
	longest = time.Minute

	// A log that grows all day must not fill the store. Once saves have used up the
	// burst, and until time has earned it back, they come only at the longest interval.
	burstBytes     = 256 << 20
	bytesPerSecond = 16 << 10
)

// A Recorder saves the steps of one run.
type Recorder struct {
	// Dir is for the run's socket and hooks. The command can read it, and not write it.
	Dir string
	// Socket is "" if there is none.
	Socket string

	run      *checkpoint.Run
	user     checkpoint.User
	onStep   func(timeline.Span)
	listener net.Listener
	jobs     chan func(context.Context)
	cancel   context.CancelFunc
	done     <-chan struct{}
	running  sync.WaitGroup

	// These belong to the goroutine of loop.
	watcher   *watcher // nil before the first save
	workers   workers
	lastSave  time.Time
	lastTook  time.Duration
	paidUntil time.Time // when the bytes saved so far will have been earned
	hasFailed bool      // the last save has
	err       error     // the first that any met
}

// Start begins to record. OnStep is called for each step, from another goroutine.
// With an error there is no socket, but the recorder works all the same.
func Start(run *checkpoint.Run, user checkpoint.User, onStep func(timeline.Span)) (r *Recorder, err error) {
	user.Progress = nil // the command has the terminal
	r = &Recorder{run: run, user: user, onStep: onStep, jobs: make(chan func(context.Context)), lastSave: time.Now()}
	r.workers.isAgent = run.IsAgent()
	r.Dir = filepath.Join(catalog.OwnState(user.Env, "live"), run.ID)
	ctx, cancel := context.WithCancel(context.Background())
	r.cancel, r.done = cancel, ctx.Done()
	r.running.Go(func() { r.loop(ctx) })
	if err = os.MkdirAll(r.Dir, 0o700); err == nil {
		err = r.listen()
	}
	if err != nil {
		return r, fmt.Errorf("hooks, contain save and contain undo will not work inside this run: %w", err)
	}
	return r, nil
}

// Stop ends the recording, and returns the first error that kept a step from being saved.
// It may be called on a nil recorder.
func (r *Recorder) Stop() error {
	if r == nil {
		return nil
	}
	r.cancel()
	if r.listener != nil {
		r.listener.Close()
	}
	r.running.Wait()
	_ = os.RemoveAll(r.Dir) // or else a later run does
	return r.err
}

func (r *Recorder) loop(ctx context.Context) {
	defer func() { r.watcher.close() }()
	for {
		var isDue, mayBeInterrupted <-chan time.Time
		if due := r.due(); !due.IsZero() {
			isDue = time.After(time.Until(due))
		}
		if r.workers.isAgent && r.workers.turn.Transcript != "" {
			mayBeInterrupted = time.After(transcriptInterval)
		}
		select {
		case <-mayBeInterrupted:
			r.lookForInterruption(ctx)
		case <-ctx.Done():
			return
		case job := <-r.jobs:
			job(ctx)
		case <-r.watcher.woken():
		case <-isDue:
			if due := r.due(); !due.After(time.Now()) {
				_, _ = r.save(ctx, store.Quiet, "") // Stop reports the error
			}
		}
	}
}

// due returns when the next save is, or the zero time if nothing has changed.
func (r *Recorder) due() time.Time {
	if r.watcher == nil {
		return r.lastSave.Add(quiet)
	}
	first, last, isBlind := r.watcher.activity()
	isThrottled := time.Until(r.paidUntil) > burstBytes/bytesPerSecond*time.Second
	switch {
	case r.hasFailed || (isThrottled && (isBlind || !first.IsZero())):
		return r.lastSave.Add(longest)
	case isBlind:
		// Looking at everything may take a fiftieth of the time.
		return r.lastSave.Add(min(max(2*quiet, 50*r.lastTook), longest))
	case first.IsZero():
		return first
	}
	return last.Add(min(quiet, first.Add(longest).Sub(last)))
}

// save returns the number of the step that it ended, or 0.
func (r *Recorder) save(ctx context.Context, cause store.Cause, text string) (step int, err error) {
	if r.watcher == nil {
		r.watcher = newWatcher(r.Dir, r.run.Trees())
		removeDead(filepath.Dir(r.Dir))
	}
	began := time.Now()
	request := checkpoint.SaveRequest{Cause: cause, Text: text, Changed: r.watcher.take(), Entering: r.watcher.add}
	if r.hasFailed {
		request.Changed = nil
	}
	saved, err := r.run.Save(ctx, request)
	r.watcher.endScan()
	r.lastSave, r.lastTook, r.hasFailed = time.Now(), time.Since(began), err != nil
	if r.paidUntil.Before(began) {
		r.paidUntil = began
	}
	r.paidUntil = r.paidUntil.Add(time.Duration(saved.Bytes/bytesPerSecond) * time.Second)
	if err != nil && ctx.Err() == nil {
		r.err = cmp.Or(r.err, fmt.Errorf("not every step of run %s was saved: %w", r.run.ID, err))
	}
	for _, step := range saved.News {
		r.onStep(step)
	}
	return saved.Step, err
}

// do has the goroutine of loop do a job, and waits for it.
func (r *Recorder) do(job func(context.Context) error) error {
	result := make(chan error, 1)
	select {
	case r.jobs <- func(ctx context.Context) { result <- job(ctx) }:
		return <-result
	case <-r.done:
		return errEnded
	}
}

// Save ends a step now, and returns its number, or 0 if nothing had changed.
func (r *Recorder) Save(cause store.Cause, text string) (step int, err error) {
	err = r.do(func(ctx context.Context) (err error) {
		step, err = r.save(ctx, cause, shorten(text))
		return err
	})
	return step, err
}
