package checkpoint

import (
	"context"
	"slices"
	"time"

	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
	"github.com/contain/contain/internal/fspath"
)

// contested returns the paths and refs that another run in the same place may have
// changed during some spans of r, each with that run's id. Both runs see all changes,
// so one is ruled out only if its hooks show that it was idle.
func (h *History) contested(ctx context.Context, r *store.Record, spans timeline.Timeline) map[string]string {
	paths := map[string]string{}
	if len(spans) == 0 || r.IsBare || r.Undoes != "" {
		return paths
	}
	overlaps := func(began, ended time.Time) bool {
		return slices.ContainsFunc(spans, func(span timeline.Span) bool { return began.Before(span.Time) && span.Began.Before(ended) })
	}
	sharesTree := func(other *store.Record) bool {
		return slices.ContainsFunc(append(store.Strings(other.Granted), string(other.Root)), func(theirs string) bool {
			return slices.ContainsFunc(append(store.Strings(r.Granted), string(r.Root)), func(ours string) bool {
				return fspath.Within(ours, theirs) || fspath.Within(theirs, ours)
			})
		})
	}
	for other := range h.store.Sound(store.Filter{}) {
		ended := other.Ended
		if !other.HasEnd() {
			ended = time.Now()
		}
		if other.ID == r.ID || other.IsBare || other.Undoes != "" || !overlaps(other.Started, ended) {
			continue
		}
		// Damage to that record is no reason to refuse this undo.
		own := h.withNewReader()
		if other.Checkout == r.Checkout {
			other = own.MovedTo(other, string(r.Root))
		}
		if !sharesTree(other) {
			continue
		}
		steps, _ := own.Timeline(ctx, other)
		for _, span := range steps {
			if span.IsStep() && span.By == timeline.ByRun && overlaps(span.Began, span.Time) {
				own.addChanged(paths, other, span)
			}
		}
	}
	return paths
}

func (h *History) addChanged(paths map[string]string, r *store.Record, span timeline.Span) {
	scope := scopeOf(r)
	changes, _ := change.Find(h.reader(r), scope, span.Before, span.After)
	for _, file := range changes.Files {
		if !scope.IsState(file.Path) {
			paths[file.Path] = r.ID
		}
	}
	for _, ref := range changes.Refs {
		if !ref.Sibling {
			paths[ref.GitDir+"/"+ref.Name] = r.ID
		}
	}
}
