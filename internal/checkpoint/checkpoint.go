// Package checkpoint saves all that a command could change before it runs, says
// afterwards what it changed, and puts that back on request.
//
// A run calls [Save] before its command and [Run.Finish] after it. Listing and
// undoing start from [Open]. All of this runs unconfined, on a tree that the
// command controlled, so it follows no symlink there and obeys no setting in it.
package checkpoint

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
)

// A Request says what to save. Its paths are resolved.
type Request struct {
	User
	Root    string
	Command []string
	// GitDir and CommonDir are the checkout's git directories, which must be
	// trusted. They may be empty if they lie in the checkout.
	GitDir, CommonDir string
	// Granted are the other paths that the command may change as it likes.
	Granted []string
	States  []change.State
	// RunsLater is the provider's files that run later, with absolute paths.
	RunsLater []catalog.RunsLater
	// Excluded paths are not saved.
	Excluded []string
	// Budget is the size that the store must stay within, or 0 for the default.
	Budget int64
	// IsAgent is set if the command will tell through hooks when it is at work.
	IsAgent bool
	// IsBare is set if no command is to run. The checkpoint then never ends.
	IsBare bool
	// Ask, if set, lets the user decide about a path that the budget has no room for.
	Ask func(large snapshot.PathSize) Answer
}

// A Run is a checkpoint whose command has not ended. The caller must call
// Finish or Discard, once.
type Run struct {
	ID string
	// ReadOnly and NotSaved are the large paths that the user has chosen to leave out,
	// now or in an earlier run. The caller must protect the first kind.
	ReadOnly, NotSaved []string

	user     User
	record   *store.Record
	lastNews int // the number of the last step that was announced
	claim    *store.Lock
	root     *os.File // while it is open, the directory keeps its inode on any file system
}

// Save takes a checkpoint. If it fails, the store is as good as it was.
func Save(ctx context.Context, request Request) (*Run, error) {
	if fspath.Holds(request.Root, fspath.Resolve(request.Dir())) {
		return nil, fmt.Errorf("checkpoints are kept in %s, which lies in the checkout; set XDG_STATE_HOME to a directory outside it", term.Quote(request.Dir()))
	}
	run := &Run{ID: newID(), user: request.User}
	if root, err := os.Open(request.Root); err == nil {
		nofollow.FixIdentity(root)
		run.root = root
	}
	err := run.begin(ctx, request, nil)
	var full *BudgetError
	if errors.As(err, &full) && request.makeRoom(ctx) {
		err = run.begin(ctx, request, nil)
	}
	for errors.As(err, &full) && full.ask(request.Ask) {
		err = run.begin(ctx, request, full.answers)
	}
	if err != nil {
		run.root.Close()
		return nil, err
	}
	return run, nil
}

// begin takes the first snapshot of a run, and stores its record.
func (r *Run) begin(ctx context.Context, request Request, newAnswers map[string]Answer) error {
	h, err := request.create(ctx)
	if err != nil {
		return request.explain(err)
	}
	record := newRecord(r.ID, h.store.CheckoutAt(request.Root), request)
	answers := h.store.Answers(record.Checkout, request.Budget)
	r.ReadOnly, r.NotSaved = applyAnswers(record, &answers, newAnswers)
	endedSome := h.endAbandoned(ctx, record)
	o := h.options(record)
	o.Earlier = h.latestSnapshots(record, o.Areas)
	before, err := h.keep(ctx, "saving a checkpoint", record, o)
	if err == nil {
		record.Before = before.Hash
		r.record = record
		r.claim, err = h.add(record)
	}
	if err == nil && len(newAnswers) > 0 {
		_ = h.store.Remember(record.Checkout, answers) // the user is then asked again
	}
	space := h.store.Space(request.Budget)
	// Finish tidies, but runs that are always killed never get there.
	if endedSome || err != nil {
		h.tidy()
	} else {
		h.Close()
	}
	var tooLarge *snapshot.BudgetError
	if errors.As(err, &tooLarge) {
		return &BudgetError{scan: tooLarge, space: space, root: request.Root, home: request.Home, answers: newAnswers}
	}
	return request.explain(err)
}

func newID() string {
	var id [4]byte
	rand.Read(id[:])
	return fmt.Sprintf("%x", id)
}

func newRecord(id string, checkout store.Checkout, request Request) *store.Record {
	record := &store.Record{ID: id, Checkout: checkout, Started: time.Now().UTC(), IsAgent: request.IsAgent, IsBare: request.IsBare, Scope: store.Scope{
		Root: store.Text(request.Root), GitDir: store.Text(request.GitDir), CommonDir: store.Text(request.CommonDir),
		Granted: store.Texts(request.Granted), Excluded: store.Texts(request.Excluded), Budget: request.Budget,
	}}
	// The command only labels the run, and a prompt can be very long.
	const maxWords = 32
	for _, word := range request.Command[:min(len(request.Command), maxWords)] {
		record.Command = append(record.Command, store.Text(term.Cut(word)))
	}
	for _, state := range request.States {
		record.States = append(record.States, store.State{Path: store.Text(state.Path), Provider: state.Provider})
	}
	for _, row := range request.RunsLater {
		path := filepath.Join(fspath.Resolve(filepath.Dir(row.Path)), filepath.Base(row.Path))
		record.RunsLater = append(record.RunsLater, store.StateFile{Path: store.Text(path), Keys: row.Keys, What: row.What})
	}
	return record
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
	defer r.Release()
	h, err := r.user.open(ctx)
	if err != nil {
		return Summary{ID: r.ID}, fmt.Errorf("cannot tell what run %s changed: %w", r.ID, err)
	}
	defer h.tidy()
	record, err := h.follow(r.record)
	if err != nil {
		return Summary{ID: r.ID}, fmt.Errorf("cannot tell what run %s changed: %w", r.ID, err)
	}
	changes, err := h.end(ctx, record)
	if err != nil {
		h.store.MarkExited(record)
		err = fmt.Errorf("the end of run %s is not recorded, though it can be undone: %w", r.ID, r.user.explain(err))
		report, _ := h.Changes(ctx, record, timeline.Choice{}) // the first error says enough
		changes = report.Set
	}
	summary := summarize(record, r.user.Home, changes)
	if steps, _ := h.Timeline(ctx, record); err == nil {
		summary.News = r.news(steps)
	}
	return summary, err
}

// Discard forgets the checkpoint of a command that never started.
func (r *Run) Discard() {
	defer r.Release()
	h, err := r.user.open(context.Background())
	if err != nil {
		return
	}
	defer h.Close()
	h.store.Remove(r.record)
}

// Release lets go of a bare checkpoint, in place of Finish.
func (r *Run) Release() {
	r.claim.Release()
	r.root.Close()
}
