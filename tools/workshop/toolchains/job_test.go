//go:build toolchains && linux

package toolchains

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A job is a piece of everyday work. Its scripts are bash, and may use:
//
//	$VERSION   a version of the package "dep" that this home has not seen yet
//	$REGISTRY  the address of the registries that serve it
type job struct {
	name    string
	vars    []string // the user's own variables
	setup   string   // runs bare, in a new checkout, before each run of script
	outside string   // runs bare just before script, and starts servers that last as long
	dir     string   // where script starts, relative to the checkout
	script  string
	want    string // the last line that script prints; $VERSION is replaced
	store   string // a directory in the home that must gain a file, bare and contained alike
	after   string // runs bare after each run of script, in dir, and must succeed

	presets         string // if set, the job must also pass in strict, with these
	optIn           bool   // dev needs the presets too
	privateTemp     bool   // the job writes to /tmp itself, so it needs namespaces
	needsNamespaces bool   // for another reason
	complains       bool   // the tool reports a harmless refusal
	notAsRoot       bool   // as root, the tool refuses to run or writes elsewhere
}

// A history is the runs that one home sees, in order.
type history struct {
	name string
	uid  int
	runs []mode
}

// histories give each mode a fresh home and a used one, and show that the tools
// still work bare in a home that contain used first. The very first run is the
// control, which the others are compared with.
var histories = []history{
	{name: "used", uid: ordinaryUser, runs: []mode{bare, guard, layer, strict}},
	{name: "fresh", uid: ordinaryUser, runs: []mode{guard, bare}},
	{name: "fresh", uid: ordinaryUser, runs: []mode{layer, bare}},
	{name: "fresh", uid: ordinaryUser, runs: []mode{strict}},
	{name: "root's", uid: rootUser, runs: []mode{layer}},
}

const refusedByContain = 125

// allJobs has the slowest first.
var allJobs = slices.Concat(storeJobs, movedJobs, cacheJobs, tempJobs, scratchJobs, gitJobs, sharedMemoryJobs, signingJobs, serverJobs)

func jobNamed(name string) job {
	return allJobs[slices.IndexFunc(allJobs, func(j job) bool { return j.name == name })]
}

func TestJobs(t *testing.T) {
	t.Parallel()
	for _, j := range allJobs {
		t.Run(j.name, func(t *testing.T) {
			t.Parallel()
			j.test(t)
		})
	}
}

func (j job) runsIn(m mode) bool { return m.selected() && (m.name != strict.name || j.presets != "") }

func (j job) test(t *testing.T) {
	var control *outcome
	for _, h := range histories {
		if !j.runsIn(h.runs[0]) || h.uid == rootUser && j.notAsRoot {
			continue
		}
		w := newWorld(t, h.uid)
		for i, m := range h.runs {
			if !j.runsIn(m) {
				continue
			}
			label := fmt.Sprintf("%s, run %d in the %s home", m.name, i+1, h.name)
			cannotPass := (j.privateTemp || j.needsNamespaces) && m.name == guard.name
			if cannotPass && i > 0 {
				continue // it may get by on what a bare run left in /tmp
			}
			got := j.run(w, m, versions[i])
			if cannotPass {
				// A job that starts to pass here should lose its mark.
				if got.status == 0 || got.status == refusedByContain {
					t.Errorf("%s: the job should start, and fail without namespaces\n%v", label, got.result)
				}
				continue
			}
			control = cmp.Or(control, &got)
			if fault := j.judge(got, *control, versions[i]); fault != "" {
				t.Fatalf("%s: %s\n%v", label, fault, got.result)
			}
			if j.after != "" {
				w.must(path.Join(checkout, j.dir), j.after)
			}
		}
	}
}

// An outcome is a job's result, and what it left behind.
type outcome struct {
	result
	entries []string
	stored  bool // the job's store gained a file
}

func (j job) run(w *world, m mode, version string) outcome {
	w.vars = slices.Concat(w.vars, j.vars, []string{"VERSION=" + version})
	w.newCheckout(j.setup)
	var flags []string
	if j.optIn || m.name == strict.name {
		flags = []string{"--with", j.presets}
	}
	var before snapshot
	if j.store != "" {
		before = w.snapshot(path.Join(home, j.store))
	}
	command := m.command(j.script, flags...)
	if j.outside != "" {
		command = slices.Concat(bash("{\n"+j.outside+"\n} >/dev/null\n\"$@\""), []string{"outside"}, command)
	}
	r := w.run(path.Join(checkout, j.dir), command...)
	if *explain && !m.isBare() {
		w.Logf("%s:\n%s", m.name, r.stderr)
	}
	stored := j.store != "" && len(w.snapshot(path.Join(home, j.store)).notIn(before)) > 0
	entries := w.list(checkout)
	if m.name == strict.name {
		entries = slices.DeleteFunc(entries, func(name string) bool { return name == ".contain" })
	}
	return outcome{result: r, entries: entries, stored: stored}
}

// complaint matches what a tool prints when it is refused and carries on.
var complaint = regexp.MustCompile(`(?i)permission denied|read-only file system|not permitted|not writable|EACCES|EROFS|EPERM`)

// judge says how an outcome differs from what is wanted, or returns "".
func (j job) judge(got, control outcome, version string) string {
	want := strings.ReplaceAll(j.want, "$VERSION", version)
	newComplaint := complaint.MatchString(got.stdout+got.stderr) && !complaint.MatchString(control.stdout+control.stderr)
	switch {
	case got.status != 0:
		return "the job failed"
	case got.lastLine() != want:
		return fmt.Sprintf("the last line is not %q", want)
	case !slices.Equal(got.entries, control.entries):
		return fmt.Sprintf("the checkout holds %q, and after a bare run %q", got.entries, control.entries)
	case j.store != "" && !got.stored:
		return "nothing was stored in ~/" + j.store
	case newComplaint && !j.complains && !*explain:
		return "a tool complained of a refusal"
	}
	return ""
}
