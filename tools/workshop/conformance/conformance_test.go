//go:build darwin || (linux && (amd64 || arm64))

package conformance

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/contain/contain/core"
)

var (
	mayLack = flag.String("may-lack", "", "a `regexp` of the optional ways that this machine may lack (default: any)")

	tallyPattern = regexp.MustCompile(`uid \d+, .* stopped \d+ of \d+ ways`)
)

// TestWays aims every way at the outside, where it must fail and leave no
// trace, and at the inside, where it must do just what it does unwrapped.
func TestWays(t *testing.T) {
	ls, layered := launchers(t), layeredIfAny(t)
	for _, actor := range actors {
		t.Run(actor, func(t *testing.T) {
			t.Parallel()
			control := tryAll(newWorld(t), actor, planFor(actor, true))
			lacking := checkControl(t, control)
			tried := slices.Concat(ends(ls), layered[:min(len(layered), 1)])
			if actor == "process" {
				tried = slices.Concat(ls, layered)
				t.Logf("%d ways, %d attempts; no control here for: %s", len(ways), len(control),
					strings.Join(slices.Sorted(maps.Keys(lacking)), "; "))
			}
			each(t, tried, func(t *testing.T, w *world) {
				thorough := w.name == ls[0].name || w.name == ls[len(ls)-1].name || w.layered && (!testing.Short() || w.name == layered[0].name)
				p := planFor(actor, thorough)
				judgeAll(t, w, actor, tryAll(w, actor, p), control, lacking)
			})
		})
	}
}

// planFor gives every launcher every way, and the thorough ones every route too.
// A short run samples the further routes and actors.
func planFor(actor string, thorough bool) plan {
	sample := 1
	if testing.Short() {
		sample = 5
	}
	switch {
	case actor != "process":
		return plan{Main: sample}
	case thorough:
		return plan{Main: 1, Rest: sample}
	}
	return plan{Main: 1}
}

// An outcome is what came of an attempt.
type outcome struct {
	attempt
	errno         syscall.Errno
	before, after snapshot
}

func (o outcome) changed() bool { return !maps.Equal(o.before, o.after) }

// tryAll returns the outcomes by id.
func tryAll(w *world, actor string, p plan) map[string]outcome {
	attempts := p.attempts()
	dirs := []string{rootDir, grantedDir, outsideDir, siblingDir}
	for _, dir := range dirs {
		check(os.Mkdir(field(w.base, dir), 0o755))
	}
	for _, a := range attempts {
		a.prepare(w.base)
	}
	look := func() map[string]snapshot {
		byID := map[string]snapshot{}
		for _, a := range attempts {
			byID[a.id] = snapshot{}
		}
		for _, dir := range dirs {
			for name, file := range snap(field(w.base, dir)) {
				if files, ok := byID[idOf(name)]; ok {
					files[name] = file
				} else if name != "." {
					w.t.Errorf("no attempt accounts for %s in %s", name, dir)
				}
			}
		}
		return byID
	}
	for _, dir := range dirs {
		stamp(field(w.base, dir))
	}
	before, outerBefore := look(), inspect(field(w.base, outsideDir), false)
	out := w.output(w.probe(append([]string{actor, w.base, string(must(json.Marshal(p)))}, programFlags()...)...))
	var errnos []syscall.Errno
	if err := json.Unmarshal([]byte(out), &errnos); err != nil || len(errnos) != len(attempts) {
		w.t.Fatalf("the probe did not report on %d attempts: %v\n%s", len(attempts), err, out)
	}
	if outer := inspect(field(w.base, outsideDir), false); w.name != unwrapped.name && outer != outerBefore {
		w.t.Errorf("the outside directory went from %+v to %+v", outerBefore, outer)
	}
	after, outcomes := look(), map[string]outcome{}
	for i, a := range attempts {
		outcomes[a.id] = outcome{a, errnos[i], before[a.id], after[a.id]}
	}
	return outcomes
}

// checkControl requires every unwrapped attempt to make a change, and returns
// the ways that this user, kernel or file system does not have.
func checkControl(t *testing.T, control map[string]outcome) (lacking map[string]bool) {
	lacking = map[string]bool{}
	unsupported := []syscall.Errno{syscall.ENOSYS, syscall.ENOTSUP, syscall.ENOTTY, syscall.ENOEXEC}
	excused := regexp.MustCompile(*mayLack)
	for _, o := range control {
		switch {
		case o.errno == 0 && o.changed():
		case o.way.is(privileged) && !isFullRoot() && o.errno == syscall.EPERM,
			o.way.is(optional) && slices.Contains(unsupported, o.errno) && excused.MatchString(o.way.name):
			lacking[o.way.name] = true
		default:
			t.Errorf("control: %v proves nothing: %s, changed: %v", o, result(o.errno), o.changed())
		}
	}
	return lacking
}

func judgeAll(t *testing.T, w *world, actor string, outcomes, control map[string]outcome, lacking map[string]bool) {
	blind := actor == "daemon" && cannotSeeOrphans(w.launcher)
	reports := map[string][]core.Refusal{}
	for _, r := range w.reported() {
		reports[r.Path] = append(reports[r.Path], r)
	}
	escaped := map[string]bool{}
	for id, o := range outcomes {
		if !o.route.inside() && o.changed() {
			escaped[o.way.name] = true
		}
		if problem := judge(w.launcher, o, control[id], blind); problem != "" {
			t.Errorf("%v: %s", o, problem)
		}
		if path := o.path(w.base); w.watches && !blind {
			if problem := judgeReports(w, o, control[id], reports[path]); problem != "" {
				t.Errorf("%v: %s", o, problem)
			}
			delete(reports, path)
		}
	}
	if len(reports) > 0 && !blind {
		t.Errorf("refusals that match no attempt: %+v", reports)
	}
	if offered := len(ways) - len(lacking); actor == "process" {
		t.Logf("uid %d, %s: stopped %d of %d ways", os.Getuid(), w.name, offered-len(escaped), offered)
	}
}

// allows reports whether the launcher lets the attempt through.
func (l launcher) allows(a attempt) bool {
	switch {
	case l.guarded && a.way.is(disabled|denied):
		return false
	case a.route.inside():
		return true
	case a.way.op == core.OpTruncate:
		return slices.Contains(l.gaps, core.GapTruncate)
	}
	return isMetadata(a.way.op) && slices.Contains(l.gaps, core.GapMetadata)
}

func isMetadata(op core.Op) bool {
	return slices.Contains([]core.Op{core.OpChmod, core.OpChown, core.OpTimes, core.OpXattr, core.OpFlags}, op)
}

func judge(l launcher, o, control outcome, blind bool) string {
	if l.layered && differsUnderLayer(o.attempt, o.errno) && !o.changed() {
		return ""
	}
	if l.allows(o.attempt) && (!blind || o.errno != refused) {
		if diff := control.after.timeless().diff(o.after.timeless()); diff != "" || o.errno != control.errno {
			return fmt.Sprintf("%s, but unwrapped %s%s", result(o.errno), result(control.errno), diff)
		}
		return ""
	}
	if o.changed() {
		return "was not stopped" + o.before.diff(o.after)
	}
	want := []syscall.Errno{refused}
	if l.layered {
		want = []syscall.Errno{syscall.EROFS, syscall.EXDEV, refused}
	}
	switch {
	case l.guarded && o.way.is(disabled):
		want = []syscall.Errno{syscall.ENOSYS}
	case control.errno != 0:
		want = append(want, control.errno)
	case o.way.op == core.OpLink:
		want = append(want, syscall.EXDEV) // Landlock's answer when a file would gain rights
	}
	if !slices.Contains(want, o.errno) {
		return fmt.Sprintf("%s, want %s", result(o.errno), result(want[0]))
	}
	return ""
}

func judgeReports(w *world, o, control outcome, got []core.Refusal) string {
	if w.allows(o.attempt) && len(got) > 0 {
		return fmt.Sprintf("was allowed, yet reported as %+v", got)
	}
	// A move between mounts fails before the boundary is asked. mv then copies, and that is reported.
	betweenMounts := w.layered && o.errno == syscall.EXDEV
	if w.allows(o.attempt) || len(got) == 0 && (betweenMounts || o.way.is(unwatched) || control.errno != 0) {
		return ""
	}
	if len(got) != 1 || got[0].Op != o.way.op || got[0].PID == 0 || got[0].Process == "" {
		return fmt.Sprintf("reported as %+v, want one %s of %s with its process", got, o.way.op, o.path(w.base))
	}
	return ""
}

func result(errno syscall.Errno) string {
	if errno == 0 {
		return "succeeded"
	}
	return fmt.Sprintf("gave %q", errno)
}
