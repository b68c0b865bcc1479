package checkpoint

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
)

// A SaveRequest asks for one more save of a run that is going on.
type SaveRequest struct {
	Cause store.Cause
	Text  string
	// Changed, if set, has all that may have changed in the trees since this process last saved them.
	Changed *snapshot.Changed
	// Entering, if set, is told of each directory of the trees before it is listed.
	Entering func(dir string)

	undoes []int
}

// A Saved is the result of a save.
type Saved struct {
	// Step is the number of the one that the save ended, or 0 if nothing had changed.
	Step int
	// News are the steps since the last call, with those that an undo has made.
	News timeline.Timeline
	// Bytes is how much the store grew.
	Bytes int64
}

// IsAgent is [Request.IsAgent].
func (r *Run) IsAgent() bool { return r.record.IsAgent }

// Trees returns the paths that the run saves, but for programs' states. Those change
// all the time, so they are saved only between turns and on request.
func (r *Run) Trees() []string { return treesOf(r.record) }

func treesOf(r *store.Record) []string { return slices.DeleteFunc(areasOf(r), scopeOf(r).IsState) }

// Save ends a step, if anything has changed.
func (r *Run) Save(ctx context.Context, request SaveRequest) (Saved, error) {
	user := r.user
	user.Progress = nil // the command has the terminal
	h, err := user.open(ctx)
	if err != nil {
		return Saved{}, err
	}
	defer func() { _ = h.store.MergeSmallPacks() }() // the next save tries again
	record, err := h.follow(r.record)
	if err != nil {
		return Saved{}, err
	}
	log, err := h.store.OpenLog(ctx, record)
	if err != nil {
		return Saved{}, err
	}
	defer log.Close()
	scope := scopeOf(record)
	// The watcher knows the checkout by its old name, and a first save looks at everything.
	if request.Changed == nil || record.Root != r.record.Root || len(log.Saves) == 0 {
		request.Changed = new(snapshot.Changed)
		for _, area := range treesOf(record) {
			request.Changed.Add(area)
		}
	}
	if request.Cause != store.Quiet && request.Cause != store.Command {
		for _, state := range scope.States {
			request.Changed.Add(state.Path)
		}
	}
	if entering := request.Entering; entering != nil {
		request.Entering = func(dir string) {
			if !scope.IsState(dir) {
				entering(dir)
			}
		}
	}
	held, count := h.store.Space(0).Held, len(log.Saves)
	if _, err = h.addSave(ctx, record, log, request); err != nil {
		return Saved{}, err
	}
	saved := Saved{Bytes: h.store.Space(0).Held - held}
	if len(log.Saves) > count && log.Saves[count].IsStep() {
		saved.Step = log.Saves[count].Steps
	}
	saved.News = r.news(h.timelineOf(record, log.Saves))
	return saved, nil
}

// news returns the steps that it has not returned before.
func (r *Run) news(steps timeline.Timeline) (news timeline.Timeline) {
	for _, span := range steps {
		if span.IsStep() && span.Steps > r.lastNews {
			news, r.lastNews = append(news, span), span.Steps
		}
	}
	return news
}

// lastTree returns a run's latest snapshot.
func (h *History) lastTree(r *store.Record, saves []store.Save) snapshot.Entry {
	if len(saves) == 0 {
		return snapshot.Top(r.Before)
	}
	return h.store.TreeOf(r, saves[len(saves)-1])
}

// sinceLast describes a scan whose result is compared with a run's latest snapshot.
func (h *History) sinceLast(r *store.Record, saves []store.Save) snapshot.Options {
	o := h.comparison(r)
	if len(saves) > 0 {
		o.Earlier = slices.Insert(o.Earlier, 0, h.lastTree(r, saves))
	}
	return o
}

// addSave stores the present state of a run, and returns it.
func (h *History) addSave(ctx context.Context, r *store.Record, log *store.Log, request SaveRequest) (snapshot.Entry, error) {
	o := h.sinceLast(r, log.Saves)
	o.Changed, o.Entering = request.Changed, request.Entering
	share := *r
	if request.Changed != nil {
		// A run that writes all day must leave room for the next one to begin.
		share.Budget = h.store.Space(r.Budget).Budget / 4 * 3
	}
	tree, err := h.keep(ctx, "looking for changes", &share, o)
	// A first save always leaves a line, to show that somebody was watching.
	if err != nil || (tree.Hash == o.Earlier[0].Hash && request.Cause == store.Quiet && len(log.Saves) > 0) {
		return tree, err
	}
	save, err := h.describeSave(r, log.Saves, tree, request.Cause)
	if err != nil {
		return tree, err
	}
	save.Text, save.Undoes = store.Text(request.Text), request.undoes
	return tree, log.Add(save)
}

// describeSave returns the save that follows some others with a snapshot.
func (h *History) describeSave(r *store.Record, saves []store.Save, tree snapshot.Entry, cause store.Cause) (store.Save, error) {
	changes, err := change.Find(h.reader(r), scopeOf(r), h.lastTree(r, saves), tree)
	save := store.Save{Time: time.Now().UTC(), Root: r.Root, Tree: tree.Hash, Cause: cause, Counts: count(changes)}
	if len(saves) > 0 {
		save.Steps = saves[len(saves)-1].Steps
	}
	if save.IsStep() {
		save.Steps++
	}
	return save, err
}

// lastCause returns the cause of a run's final save. If the run was killed, what came
// after its last save is not known to be its own, unless it did not live to make one.
func (h *History) lastCause(r *store.Record, isLate bool, saves []store.Save) store.Cause {
	if isLate && len(saves) > 0 && !h.store.HasExited(r) {
		return store.Late
	}
	return store.End
}

// timelineOf returns that of the given saves, and of the run's end if they lack it.
func (h *History) timelineOf(r *store.Record, saves []store.Save) timeline.Timeline {
	if r.HasEnd() && len(saves) == 0 {
		end := store.Save{Time: r.Ended, Root: r.Root, Tree: r.After, Cause: store.End, Counts: r.Counts}
		if end.IsStep() {
			end.Steps = 1
		}
		saves = []store.Save{end}
	} else if r.HasEnd() && !slices.Contains([]store.Cause{store.End, store.Late}, saves[len(saves)-1].Cause) {
		// The record reached the disk before the power failed, and its last saves did not.
		saves = append(slices.Clip(saves), store.Save{Time: r.Ended, Root: r.Root, Tree: r.After, Cause: store.End})
	}
	return timeline.New(r, saves, func(save store.Save) snapshot.Entry { return h.store.TreeOf(r, save) })
}

// Timeline returns a run's steps. If it has no end, the last is what has changed since its last save.
func (h *History) Timeline(ctx context.Context, r *store.Record) (timeline.Timeline, error) {
	saves, err := h.store.Saves(r)
	err = cmp.Or(err, h.store.Reader.Packs.Refresh()) // the run may have gone on since the store was opened
	if err != nil || r.HasEnd() || (r.ID == h.JustSaved && len(saves) > 0) {
		return h.timelineOf(r, saves), cmp.Or(err, h.store.Reader.Err())
	}
	if err := h.checkPlace(r); err != nil {
		return nil, err
	}
	now, err := h.preview(ctx, h.sinceLast(r, saves))
	if err != nil {
		return nil, err
	}
	pending, err := h.describeSave(r, saves, now, h.lastCause(r, h.State(r) == CutShort, saves))
	return h.timelineOf(r, append(saves, pending)), err
}

// thinOld keeps one step for each prompt of the runs that are past their seven days.
func (h *History) thinOld() {
	for r := range h.store.Sound(store.Filter{}) {
		if !r.HasEnd() || !r.IsExpendable() || h.store.IsClaimed(r) {
			continue
		}
		own := h.withNewReader()
		saves, err := own.store.Saves(r)
		thinned := own.timelineOf(r, saves).Thinned()
		if err != nil || len(thinned) >= len(saves) {
			continue
		}
		for i, save := range thinned {
			again, describeErr := own.describeSave(r, thinned[:i], own.store.TreeOf(r, save), save.Cause)
			thinned[i].Counts, err = again.Counts, cmp.Or(err, describeErr)
		}
		if err == nil {
			_ = own.store.ReplaceSaves(r, thinned) // it is tried again before the next sweep
		}
	}
}

// tidy closes the history, and drops and frees what is due. After a failure, the next run tries again.
func (h *History) tidy() {
	if h.store.SweepIsDue() {
		h.thinOld()
	}
	_ = h.store.Tidy()
}
