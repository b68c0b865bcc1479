package checkpoint

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/git"
	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/rebuildable"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/scratch"
)

func scopeOf(r *store.Record) change.Scope {
	scope := change.Scope{Started: r.Started, Checkout: gitstate.Checkout{
		Root: string(r.Root), GitDir: string(r.GitDir), CommonDir: string(r.CommonDir), Granted: store.Strings(r.Granted),
	}}
	for _, state := range r.States {
		scope.States = append(scope.States, change.State{Path: string(state.Path), Provider: state.Provider})
	}
	for _, file := range r.RunsLater {
		scope.RunsLater = append(scope.RunsLater, catalog.RunsLater{Path: string(file.Path), Keys: file.Keys, What: file.What})
	}
	return scope
}

// areasOf returns the checkout, and the other paths of a record that lie in none before them.
func areasOf(r *store.Record) []string {
	paths := append(store.Strings(r.Granted), string(r.CommonDir), string(r.GitDir))
	for _, state := range r.States {
		paths = append(paths, string(state.Path))
	}
	for _, file := range r.RunsLater {
		paths = append(paths, string(file.Path))
	}
	slices.Sort(paths)
	areas := []string{string(r.Root)}
	for _, path := range paths {
		if path != "" && !slices.ContainsFunc(areas, func(area string) bool { return fspath.Within(area, path) }) {
			areas = append(areas, path)
		}
	}
	return areas
}

func (h *History) git(r *store.Record) *git.Git { return git.New(h.Get("PATH"), areasOf(r)) }

// reader returns one for the snapshots of a record. It remembers what git has said.
func (h *History) reader(r *store.Record) *gitstate.Reader {
	if h.gitReader == nil {
		h.gitReader = gitstate.NewReader()
	}
	h.gitReader.Reader, h.gitReader.Git, h.gitReader.GitErr = h.store.Reader, h.git(r), nil
	return h.gitReader
}

// options describes a scan of all that a record covers.
func (h *History) options(r *store.Record) snapshot.Options {
	return snapshot.Options{
		Areas:       areasOf(r),
		Excluded:    store.Strings(r.Excluded),
		Unlisted:    []string{string(r.Root) + "/" + scratch.StateDir},
		Rebuildable: rebuildable.NewProver(h.git(r)).Prove,
		Counts:      new(snapshot.Counts),
	}
}

// comparison describes a scan whose result is compared with a record's snapshots.
func (h *History) comparison(r *store.Record) snapshot.Options {
	o := h.options(r)
	o.Compare, o.Earlier = true, r.Snapshots()
	if !r.HasEnd() {
		o.RunBegan = r.Started
	}
	return o
}

// latestSnapshots returns some that spare a new run most of its reading: the
// checkout's last, and for each area that it shares, the last of any recent run.
func (h *History) latestSnapshots(record *store.Record, areas []string) (latest []snapshot.Entry) {
	var used []string
	for r := range h.store.Sound(store.Filter{Checkout: record.Checkout}) {
		// A reader of its own, since damage there only means more to read.
		if probe := (snapshot.Reader{Packs: h.store.Reader.Packs}); probe.List(r.Snapshots()[0]) != nil && probe.List(snapshot.Top(r.Before)) != nil {
			latest, used = append(latest, h.MovedTo(r, string(record.Root)).Snapshots()[0]), append(used, r.ID)
		}
		break
	}
	const recent = 50
	shared, seen := slices.Clone(areas[1:]), 0
	for r := range h.store.Sound(store.Filter{}) {
		if seen++; len(shared) == 0 || seen > recent {
			break
		}
		count, its := len(shared), areasOf(r)
		shared = slices.DeleteFunc(shared, func(path string) bool {
			return slices.ContainsFunc(its, func(area string) bool { return fspath.Within(area, path) })
		})
		if len(shared) < count && !slices.Contains(used, r.ID) {
			latest = append(latest, r.Snapshots()[0])
		}
	}
	return latest
}

func (h *History) reportScan(doing string, counts *snapshot.Counts) (stop func()) {
	return h.report(func() string {
		return fmt.Sprintf("%s: %d files, %s read so far", doing, counts.Entries.Load(), ShowSize(counts.Bytes.Load()))
	})
}

// keep takes a snapshot for a record, and stores it.
func (h *History) keep(ctx context.Context, doing string, r *store.Record, o snapshot.Options) (snapshot.Entry, error) {
	defer h.reportScan(doing, o.Counts)()
	return h.store.Keep(ctx, o, r.Budget)
}

// preview takes a snapshot, and stores nothing.
func (h *History) preview(ctx context.Context, o snapshot.Options) (snapshot.Entry, error) {
	defer h.reportScan("looking for changes", o.Counts)()
	return h.store.Reader.Scan(ctx, o)
}

// end records the present state as the one that a run left.
func (h *History) end(ctx context.Context, r *store.Record) (change.Set, error) {
	if !h.store.HasSaves(r) {
		after, err := h.keep(ctx, "looking for changes", r, h.comparison(r))
		if err != nil {
			return change.Set{}, err
		}
		return h.endWith(r, after, nil)
	}
	log, err := h.store.OpenLog(ctx, r)
	if err != nil {
		return change.Set{}, err
	}
	defer log.Close()
	after, err := h.addSave(ctx, r, log, SaveRequest{Cause: h.lastCause(r, r.CutShort, log.Saves)})
	if err != nil {
		return change.Set{}, err
	}
	return h.endWith(r, after, log.Saves)
}

func (h *History) endWith(r *store.Record, after snapshot.Entry, saves []store.Save) (change.Set, error) {
	ended := *r
	ended.After, ended.Ended = after.Hash, time.Now().UTC()
	changes, _, err := h.changesOf(&ended, h.timelineOf(&ended, saves), timeline.Choice{})
	if err != nil {
		return change.Set{}, err
	}
	ended.Counts = count(changes)
	if len(saves) > 0 {
		ended.Steps = saves[len(saves)-1].Steps
	}
	err = h.store.Put(&ended)
	if err != nil {
		return change.Set{}, err
	}
	*r = ended
	return changes, nil
}

// changesOf adds up the chosen steps of a run.
func (h *History) changesOf(r *store.Record, steps timeline.Timeline, choice timeline.Choice) (change.Set, timeline.Selection, error) {
	selection, err := steps.Select(choice, nil)
	if err != nil {
		return change.Set{}, selection, fmt.Errorf("run %s: %w; see contain changes --steps %[1]s", r.ID, err)
	}
	reader, scope := h.reader(r), scopeOf(r)
	net := selection.Net(reader, scope)
	changes, err := change.Find(reader, scope, net.Before, net.After)
	if err == nil && len(selection.Spared().Numbers()) > 0 {
		// What runs later is worth a look even if the agent seemed to be idle.
		var all change.Set
		all, err = change.Find(reader, scope, selection.Spans[0].Before, selection.Spans[len(selection.Spans)-1].After)
		changes.RunsLater = all.RunsLater
	}
	return changes, selection, err
}

// endAbandoned ends the records in a new one's checkout whose process was killed, so
// that what happens from now on is not put down to them. It reports whether it found any.
func (h *History) endAbandoned(ctx context.Context, next *store.Record) (found bool) {
	for r := range h.store.Sound(store.Filter{Checkout: next.Checkout}) {
		if r.HasEnd() || r.IsBare {
			continue
		}
		claim, err := h.store.Claim(r)
		if err != nil {
			continue
		}
		// Its own process may have ended it just before giving up the claim.
		r, err = h.store.Reload(r)
		if err == nil && !r.HasEnd() {
			// Damage to this record is no concern of the next one's.
			own := h.withNewReader()
			r = own.MovedTo(r, string(next.Root))
			found, r.CutShort = true, true
			changes, err := own.end(ctx, r)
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
	if h.Progress == nil || r.Undoes != "" || len(changes.RunsLater) == 0 {
		return
	}
	h.Progress("the earlier run " + r.ID + " was cut short before it could report its changes")
	for _, line := range summarize(r, h.Home, changes).Lines() {
		h.Progress(line)
	}
}
