//go:build linux || darwin

package steps

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/testworld"
)

type recording struct {
	testworld.World
	*Recorder
	steps chan timeline.Span
}

func record(t *testing.T) recording {
	r := recording{World: testworld.New(t), steps: make(chan timeline.Span, 1000)}
	r.Write("$R/old/deep/f", "old")
	user := checkpoint.User{Env: environ.Env{Home: r.Home}}
	run, err := checkpoint.Save(t.Context(), checkpoint.Request{User: user, Root: r.Root})
	r.Must(err)
	r.Recorder, err = Start(run, user, func(step timeline.Span) { r.steps <- step })
	r.Must(err)
	t.Cleanup(func() {
		r.Must(r.Stop())
		run.Release()
	})
	return r
}

// expectAllSaved saves what the watcher has seen, and then looks at everything.
func (r recording) expectAllSaved(after string) {
	r.Helper()
	_, err := r.Save(store.Quiet, "")
	r.Must(err)
	r.Must(r.do(func(ctx context.Context) error {
		saved, err := r.run.Save(ctx, checkpoint.SaveRequest{Cause: store.Quiet})
		if saved.Step != 0 {
			r.Errorf("the watcher missed %+v after %s", saved.News[0].Counts, after)
		}
		return err
	}))
}

func TestAChangeIsSavedUnasked(t *testing.T) {
	r := record(t)
	r.expectAllSaved("the start")
	r.Write("$R/old/deep/f", "new")
	if step := <-r.steps; step.Steps != 1 || step.Counts != (store.Counts{Modified: 1}) {
		t.Errorf("got %+v", step.Save)
	}
}

func TestTheWatcherMissesNoRandomChange(t *testing.T) {
	r, random := record(t), rand.New(rand.NewPCG(1, 23))
	path := func() string {
		names := []string{r.Root}
		for range 1 + random.IntN(3) {
			names = append(names, []string{"old", "deep", "f", "f-wal"}[random.IntN(4)])
		}
		return filepath.Join(names...)
	}
	for round := range 150 {
		var done []string
		for range 1 + random.IntN(4) {
			// Many of these fail, which does not matter.
			a, b, choice := path(), path(), random.IntN(8)
			switch choice {
			case 0:
				_ = os.RemoveAll(a)
			case 1, 2:
				_ = os.Rename(a, b)
			case 3:
				_ = os.MkdirAll(a, 0o755)
			case 4:
				_ = os.Chmod(a, 0o700|os.FileMode(random.IntN(0o100)))
			default:
				_ = os.MkdirAll(filepath.Dir(a), 0o755)
				_ = os.WriteFile(a, fmt.Append(nil, round), 0o644)
			}
			done = append(done, r.Abridge(fmt.Sprint(choice, " ", a, " ", b)))
		}
		r.expectAllSaved(fmt.Sprintf("%q", done))
	}
	if len(r.steps) < 50 {
		t.Errorf("only %d steps were saved", len(r.steps))
	}
}

func TestAWatcherThatFailsLooksAtEverything(t *testing.T) {
	for name, spoil := range map[string]func(*watcher){
		"an overflow": func(w *watcher) {
			if w.notifier != nil {
				w.lostTrack()
			}
		},
		"no more watches": func(w *watcher) { w.most = 0 },
	} {
		t.Run(name, func(t *testing.T) {
			r := record(t)
			r.expectAllSaved("the start")
			r.Must(r.do(func(context.Context) error {
				spoil(r.watcher)
				return nil
			}))
			for _, text := range []string{"one", "two"} {
				r.Write("$R/old/deep/new/f", text)
				r.expectAllSaved(name)
			}
		})
	}
}
