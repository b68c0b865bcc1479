//go:build linux || darwin

package hardlink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/contain/contain/internal/checkpoint/inuse"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
	"golang.org/x/sys/unix"
)

// errBusy means that a file cannot be replaced now, since a write to it would be lost.
var errBusy = errors.New("another program is changing it, or has it open for writing")

const (
	maxRounds = 3
	pause     = 100 * time.Millisecond
)

// A detacher is one call of Detach.
type detacher struct {
	ctx    context.Context
	places Places
	result Result
	busy   error // about the first file that this round had to leave
	users  *inuse.Users

	copied, total atomic.Int64
}

// Detach replaces each file that has a name in places and a name outside by a copy
// with the same mode, owner, times and extended attributes. Its names inside stay
// linked to each other, and the outside is only read. progress, which may be nil, is
// told of work that takes long.
//
// All the copies are on the disk before the first takes its place. So if the disk
// fills up nothing has changed, and after a crash each name has the old file or
// the whole copy. After an error some files may be detached, as the result says.
func Detach(ctx context.Context, places Places, progress func(string)) (Result, error) {
	d := &detacher{ctx: ctx, places: places}
	defer report(progress, d.status)()
	found := scan(places)
	if len(found.shared)+len(found.staged) == 0 {
		return Result{}, nil
	}
	for round := 1; ; round++ {
		var err error
		if found, err = d.round(found); err != nil || d.busy == nil || round == maxRounds {
			return d.result, cmp.Or(err, d.busy)
		}
		time.Sleep(pause)
	}
}

func (d *detacher) status() string {
	if d.total.Load() == 0 {
		return "looking for hard links to files outside"
	}
	return fmt.Sprintf("detaching hard links to files outside, which is needed once: %d of %d files copied", d.copied.Load(), d.total.Load())
}

// round takes the stages that an earlier survey calls for, and detaches what is still shared then.
func (d *detacher) round(earlier survey) (found survey, err error) {
	d.busy = nil
	all := newStages()
	defer all.close()
	if err := all.lock(d.ctx, earlier); err != nil {
		return survey{}, err
	}
	found = scan(d.places) // the launch that had the lock may have done the work
	jobs := d.assign(found.shared, all)
	d.copied.Store(0)
	d.total.Store(int64(len(jobs)))
	if jobs, err = d.each(jobs, d.copy); err != nil {
		return survey{}, err
	}
	if err := all.flush(); err != nil {
		return survey{}, err
	}
	d.users = inuse.Look()
	_, err = d.each(jobs, d.swap)
	return found, err
}

// A job is the names of one file on one mount, which are to share a copy.
type job struct {
	file
	stage *stage
	copy  string // its name on the stage
}

func (d *detacher) assign(files []*file, all *stages) (jobs []*job) {
	for _, f := range files {
		first := len(jobs)
		for _, n := range f.names {
			stage := all.holding(n.dir)
			if stage == nil {
				d.busy = cmp.Or(d.busy, failure(n.path(), errBusy))
				continue
			}
			i := slices.IndexFunc(jobs[first:], func(j *job) bool { return j.stage == stage })
			if i < 0 {
				i = len(jobs) - first
				jobs = append(jobs, &job{file: file{stat: f.stat}, stage: stage, copy: strconv.Itoa(len(jobs))})
				stage.needs += f.stat.Blocks * blockSize
			}
			jobs[first+i].names = append(jobs[first+i].names, n)
		}
	}
	return jobs
}

// each takes a step for every job, and returns those whose files were not busy.
func (d *detacher) each(jobs []*job, step func(*job) error) (passed []*job, err error) {
	for _, j := range jobs {
		if err := d.ctx.Err(); err != nil {
			return nil, err
		}
		switch err := step(j); {
		case err == nil:
			passed = append(passed, j)
		case errors.Is(err, errBusy):
			d.busy = cmp.Or(d.busy, failure(j.names[0].path(), err))
		case fspath.IsDiskFull(err):
			return nil, fmt.Errorf("cannot detach the hard links in %s: the copies need %s: %w (make room)",
				term.Quote(j.stage.parent.path), size(j.stage.needs), err)
		default:
			return nil, failure(j.names[0].path(), err)
		}
	}
	return passed, nil
}

func failure(path string, err error) error {
	advice := "replace it by a copy yourself"
	if errors.Is(err, errBusy) {
		advice = "stop that program"
	}
	return fmt.Errorf("cannot detach %s from its hard links outside: %w (%s)", term.Quote(path), err, advice)
}

func (d *detacher) copy(j *job) error {
	defer d.copied.Add(1)
	dir, err := j.names[0].dir.open()
	if err != nil {
		return err
	}
	defer unix.Close(dir)
	original, err := j.openIdle(dir, j.names[0].base)
	if err != nil {
		return err
	}
	defer original.Close()
	return j.stage.copy(d.ctx, original, &j.stat, j.copy)
}

func (d *detacher) swap(j *job) error {
	// A lease tells nothing on macOS, or of another user's file.
	if slices.ContainsFunc(j.names, func(n name) bool { return d.users.HasSeenWriter(n.path()) }) {
		return errBusy
	}
	for i, n := range j.names {
		link := j.copy + "." + strconv.Itoa(i)
		if err := unix.Linkat(j.stage.fd, j.copy, j.stage.fd, link, 0); err != nil {
			return err
		}
		if err := n.dir.change(func(dir int) error { return j.replace(dir, n.base, link) }); err != nil {
			return err
		}
	}
	d.result.Files++
	d.result.Bytes += j.stat.Size
	d.result.First = cmp.Or(d.result.First, j.names[0].path())
	return nil
}

// replace puts link, from the stage, in the place of the original.
func (j *job) replace(dir int, base, link string) error {
	original, err := j.openIdle(dir, base)
	if err != nil {
		return err
	}
	original.Close()
	// An exchange cannot bring back a file that has just been deleted, and it
	// shows what it took away.
	switch err := exchange(j.stage.fd, link, dir, base); {
	case errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported):
		return unix.Renameat(j.stage.fd, link, dir, base)
	case err != nil:
		return busyIfGone(err)
	}
	var taken unix.Stat_t
	if err := unix.Fstatat(j.stage.fd, link, &taken, unix.AT_SYMLINK_NOFOLLOW); err != nil || j.is(&taken) {
		return err
	}
	return cmp.Or(exchange(j.stage.fd, link, dir, base), errBusy)
}
