// Package checkpoint saves a checkout before a command runs, says afterwards
// what the command changed, and puts it back on request.
//
// A run calls [Save] before its command and [Run.Finish] after it. Listing and
// undoing start from [Open]. All of this runs unconfined, on a tree that the
// command controlled, so it follows no symlink there and never runs git.
package checkpoint

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
)

// The limits that docs/checkpoints.md states. Only tests change them.
var (
	limits = snapshot.Limits{Entries: 500_000, Bytes: 4 << 30, IgnoredFile: 16 << 20}
	bounds = store.Bounds{RunsPerCheckout: 50, Runs: 500, Bytes: 10 << 30}
)

// Dir returns the store's directory, which need not exist, or "" if the user
// has no state directory. No command may be allowed to write there.
func Dir(home string, getenv func(string) string) string {
	env := environ.Env{Home: home}
	env.Set("XDG_STATE_HOME", getenv("XDG_STATE_HOME"))
	return catalog.OwnState(env, "checkpoints")
}

// A Request says what to save.
type Request struct {
	Home   string
	Getenv func(string) string
	// Root is the checkout, resolved.
	Root    string
	Command []string
	// GitDir and CommonDir are the checkout's git directories, resolved and
	// trusted. They may be empty if they lie in the checkout.
	GitDir, CommonDir string
	// RunsLater is the provider's files that run later, with absolute paths.
	RunsLater []catalog.RunsLater
	// Progress, if set, gets a message now and then while the work is slow. It
	// is called from another goroutine, but never after the call has returned.
	Progress func(message string)
}

// A Run is a checkpoint whose command has not ended. The caller must call
// Finish or Discard, once.
type Run struct {
	ID string

	user   user
	record *store.Record
	claim  *store.Lock
}

// Save takes a checkpoint. If it fails, the store is as good as it was.
func Save(ctx context.Context, request Request) (*Run, error) {
	u := user{home: request.Home, getenv: request.Getenv, progress: request.Progress}
	if fspath.Holds(request.Root, fspath.Resolve(u.dir())) {
		return nil, fmt.Errorf("checkpoints are kept in %s, which lies in the checkout; set XDG_STATE_HOME to a directory outside it", term.Quote(u.dir()))
	}
	h, err := u.create(ctx)
	if err != nil {
		return nil, u.explain(err)
	}
	record := newRecord(request)
	endedSome := h.endAbandoned(ctx, request.Root)
	claim, err := h.begin(ctx, record)
	// Finish tidies, but runs that are always killed never get there.
	if endedSome || err != nil {
		_ = h.store.CloseAndTidy(request.Root, bounds) // the next run tries again
	} else {
		h.Close()
	}
	if errors.Is(err, snapshot.ErrTooLarge) {
		return nil, fmt.Errorf("%s is %w; have git ignore its large directories, or turn checkpoints off", term.Quote(request.Root), err)
	}
	if err != nil {
		return nil, u.explain(err)
	}
	return &Run{ID: record.ID, user: u, record: record, claim: claim}, nil
}

func newID() string {
	var id [4]byte
	rand.Read(id[:])
	return fmt.Sprintf("%x", id)
}

func newRecord(request Request) *store.Record {
	record := &store.Record{
		ID:        newID(),
		Root:      store.Text(request.Root),
		GitDir:    store.Text(request.GitDir),
		CommonDir: store.Text(request.CommonDir),
		Started:   time.Now().UTC(),
	}
	// The command only labels the run, and a prompt can be very long.
	const maxWords = 32
	for _, word := range request.Command[:min(len(request.Command), maxWords)] {
		record.Command = append(record.Command, store.Text(term.Cut(word)))
	}
	for _, row := range request.RunsLater {
		path := filepath.Join(fspath.Resolve(filepath.Dir(row.Path)), filepath.Base(row.Path))
		record.RunsLater = append(record.RunsLater, store.StateFile{Path: store.Text(path), Keys: row.Keys, What: row.What})
	}
	return record
}

// begin takes the first snapshot of a run, and stores its record.
func (h *History) begin(ctx context.Context, record *store.Record) (*store.Lock, error) {
	o := h.options(record)
	o.Earlier = h.latestSnapshots(record)
	before, err := h.keep(ctx, "saving a checkpoint", o)
	if err != nil {
		return nil, err
	}
	record.Before = before.Hash
	return h.add(record)
}

// add stores a new record. It is claimed first, so it never looks abandoned.
func (h *History) add(record *store.Record) (*store.Lock, error) {
	claim, err := h.store.Claim(record)
	if err != nil {
		return nil, err
	}
	err = h.store.Put(record)
	if err != nil {
		h.store.Remove(record)
		claim.Release()
		return nil, err
	}
	return claim, nil
}

// Finish records the state that the command left, and sums up the changes. If
// that state cannot be stored, it returns the error and a summary all the same,
// and the run can still be undone.
func (r *Run) Finish(ctx context.Context) (Summary, error) {
	defer r.claim.Release()
	h, err := r.user.open(ctx)
	if err != nil {
		return Summary{ID: r.ID}, fmt.Errorf("cannot tell what run %s changed: %w", r.ID, err)
	}
	changes, err := h.end(ctx, r.record)
	if err != nil {
		err = fmt.Errorf("the end of run %s is not recorded, though it can be undone: %w", r.ID, r.user.explain(err))
		changes, _ = h.changesSoFar(ctx, r.record) // the first error says enough
	}
	_ = h.store.CloseAndTidy(string(r.record.Root), bounds) // the next run tries again
	return summarize(r.record, r.user.home, changes), err
}

// Discard forgets the checkpoint of a command that never started.
func (r *Run) Discard() {
	defer r.claim.Release()
	h, err := r.user.open(context.Background())
	if err != nil {
		return
	}
	defer h.Close()
	h.store.Remove(r.record)
}
