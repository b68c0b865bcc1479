package checkpoint

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/docker/go-units"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/fspath"
)

// An Answer is what to do about a path that is too large to save.
type Answer int

// The answers.
const (
	Refuse Answer = iota // do not run
	KeepReadOnly
	GoWithout
)

// A BudgetError means that the store has no room for a checkpoint.
type BudgetError struct {
	scan       *snapshot.BudgetError
	space      store.Space
	root, home string
	answers    map[string]Answer // so far
}

// ShowSize writes a number of bytes for people.
func ShowSize(bytes int64) string {
	return units.CustomSize("%.4g %s", float64(bytes), 1024, []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"})
}

func (e *BudgetError) Error() string {
	text := fmt.Sprintf("it needs %s, and the store has room for %s (it holds %s of a budget of %s, on a disk with %s free)",
		ShowSize(e.scan.Need), ShowSize(e.scan.Room), ShowSize(e.space.Held), ShowSize(e.space.Budget), ShowSize(e.space.Free))
	var largest []string
	for _, large := range e.scan.Largest {
		largest = append(largest, fmt.Sprintf("%s (%s)", ShowPath(e.root, e.home, large.Path), ShowSize(large.Bytes)))
	}
	if len(largest) > 0 {
		text += ", mostly for " + strings.Join(largest, ", ")
	}
	return text + "; keep a large path read-only with --protect PATH, go without saving it with --no-save PATH, " +
		"raise --checkpoint-budget, or see contain prune"
}

// ask reports whether the user has given a way to go on.
func (e *BudgetError) ask(ask func(snapshot.PathSize) Answer) bool {
	e.answers = maps.Collect(maps.All(e.answers))
	for _, large := range e.scan.Largest {
		if ask == nil || e.answers[large.Path] != Refuse {
			return false
		}
		if e.answers[large.Path] = ask(large); e.answers[large.Path] == Refuse {
			return false
		}
	}
	return len(e.scan.Largest) > 0
}

// applyAnswers adds new answers to the remembered ones, and has the record leave out all their paths.
func applyAnswers(r *store.Record, answers *store.Answers, newAnswers map[string]Answer) (readOnly, notSaved []string) {
	root := string(r.Root)
	for _, path := range slices.Sorted(maps.Keys(newAnswers)) {
		list := &answers.NotSaved
		if newAnswers[path] == KeepReadOnly {
			list = &answers.ReadOnly
		}
		*list = append(*list, store.Text(strings.TrimPrefix(path, root+"/")))
	}
	existing := func(list []store.Text) (paths []string) {
		for _, path := range store.Strings(list) {
			if path = fspath.Join(root, path); !fspath.IsMissing(path) {
				paths = append(paths, path)
			}
		}
		return paths
	}
	readOnly, notSaved = existing(answers.ReadOnly), existing(answers.NotSaved)
	r.Excluded = slices.Concat(r.Excluded, store.Texts(readOnly), store.Texts(notSaved))
	return readOnly, notSaved
}

// makeRoom drops the runs that are past their seven days, and those with nothing to
// undo that a later one has followed. It reports whether the store has shrunk.
func (u User) makeRoom(ctx context.Context) bool {
	h, err := u.open(ctx)
	if err != nil {
		return false
	}
	var expendable []*store.Record
	hasNewer := map[store.Checkout]bool{}
	for r := range h.store.Sound(store.Filter{}) {
		if r.IsExpendable() || (r.ChangedNothing() && hasNewer[r.Checkout]) {
			expendable = append(expendable, r)
		}
		hasNewer[r.Checkout] = true
	}
	freed, err := h.Drop(ctx, expendable)
	return err == nil && freed > 0
}
