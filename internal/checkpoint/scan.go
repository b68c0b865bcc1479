package checkpoint

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/fspath"
)

func scopeOf(r *store.Record) change.Scope {
	scope := change.Scope{
		Checkout: gitstate.Checkout{Root: string(r.Root), GitDir: string(r.GitDir), CommonDir: string(r.CommonDir)},
	}
	for _, file := range r.RunsLater {
		scope.State = append(scope.State, catalog.RunsLater{Path: string(file.Path), Keys: file.Keys, What: file.What})
	}
	return scope
}

// options describes a scan of all that a record covers.
func (h *History) options(r *store.Record) snapshot.Options {
	scope := scopeOf(r)
	paths := []string{scope.CommonDir, scope.GitDir}
	for _, row := range scope.State {
		paths = append(paths, row.Path)
	}
	areas := []snapshot.Area{{Path: scope.Root, IsCheckout: true}}
	for _, path := range paths {
		isCovered := slices.ContainsFunc(areas, func(a snapshot.Area) bool { return fspath.Within(a.Path, path) })
		if path != "" && !isCovered {
			areas = append(areas, snapshot.Area{Path: path})
		}
	}
	return snapshot.Options{
		Areas:        areas,
		Limits:       limits,
		GlobalIgnore: h.globalIgnore(),
		Wanted:       scope.Wanted(),
		Counts:       new(snapshot.Counts),
	}
}

// comparison describes a scan whose result is compared with a record's snapshots.
func (h *History) comparison(r *store.Record) snapshot.Options {
	o := h.options(r)
	o.Compare, o.Earlier = true, snapshotsOf(r)
	if !r.HasEnd() {
		o.RunBegan = r.Started
	}
	return o
}

func snapshotsOf(r *store.Record) []snapshot.Entry {
	if r.HasEnd() {
		return []snapshot.Entry{snapshot.Top(r.After), snapshot.Top(r.Before)}
	}
	return []snapshot.Entry{snapshot.Top(r.Before)}
}

// latestSnapshots returns one that spares a new run most of its reading: the
// checkout's last, or for a new worktree the last of its repository.
func (h *History) latestSnapshots(record *store.Record) []snapshot.Entry {
	for r := range h.store.Records(string(record.Root)) {
		return snapshotsOf(r)[:1]
	}
	if record.CommonDir == "" {
		return nil
	}
	for r := range h.store.Records("") {
		if r.CommonDir == record.CommonDir {
			return snapshotsOf(r)[:1]
		}
	}
	return nil
}

func (h *History) reportScan(doing string, counts *snapshot.Counts) (stop func()) {
	return h.report(func() string {
		return fmt.Sprintf("%s: %d files, %d MiB so far", doing, counts.Entries.Load(), counts.Bytes.Load()>>20)
	})
}

// keep takes a snapshot and stores it.
func (h *History) keep(ctx context.Context, doing string, o snapshot.Options) (snapshot.Entry, error) {
	defer h.reportScan(doing, o.Counts)()
	return h.store.Keep(ctx, o)
}

// preview takes a snapshot to compare with a record's, and stores nothing.
func (h *History) preview(ctx context.Context, r *store.Record) (snapshot.Entry, error) {
	o := h.comparison(r)
	defer h.reportScan("looking for changes", o.Counts)()
	return h.store.Reader.Scan(ctx, o)
}

// changesSoFar compares the present state with the start of a run.
func (h *History) changesSoFar(ctx context.Context, r *store.Record) (change.Set, error) {
	now, err := h.preview(ctx, r)
	if err != nil {
		return change.Set{}, err
	}
	return change.Find(h.store.Reader, scopeOf(r), snapshot.Top(r.Before), now)
}

// end records the present state as the one that a run left.
func (h *History) end(ctx context.Context, r *store.Record) (change.Set, error) {
	after, err := h.keep(ctx, "looking for changes", h.comparison(r))
	if err != nil {
		return change.Set{}, err
	}
	return h.endWith(r, after)
}

func (h *History) endWith(r *store.Record, after snapshot.Entry) (change.Set, error) {
	changes, err := change.Find(h.store.Reader, scopeOf(r), snapshot.Top(r.Before), after)
	if err != nil {
		return change.Set{}, err
	}
	ended := *r
	ended.After, ended.Ended, ended.Counts = after.Hash, time.Now().UTC(), count(changes)
	err = h.store.Put(&ended)
	if err != nil {
		return change.Set{}, err
	}
	*r = ended
	return changes, nil
}

// endAbandoned ends the records in root whose process was killed, so that what
// happens from now on is not put down to them. It reports whether it found any.
func (h *History) endAbandoned(ctx context.Context, root string) (found bool) {
	for r := range h.store.Records(root) {
		if r.HasEnd() {
			continue
		}
		claim, err := h.store.Claim(r)
		if err != nil {
			continue
		}
		// Its own process may have ended it just before giving up the claim.
		r, err = h.store.Reload(r)
		if err == nil && !r.HasEnd() {
			found, r.CutShort = true, true
			changes, err := h.end(ctx, r)
			if err == nil {
				h.warnOfAbandoned(r, changes)
			}
		}
		claim.Release()
	}
	return found
}

// warnOfAbandoned raises the alarms that a killed run could not.
func (h *History) warnOfAbandoned(r *store.Record, changes change.Set) {
	if h.progress == nil || r.Undoes != "" || len(changes.RunsLater) == 0 {
		return
	}
	h.progress("the earlier run " + r.ID + " was cut short before it could report its changes")
	for _, line := range summarize(r, h.home, changes).Lines() {
		h.progress(line)
	}
}
