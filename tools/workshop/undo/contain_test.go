//go:build undo && linux

package undo

import (
	"encoding/json"
	"slices"
	"strings"
)

// The exit statuses of contain undo.
const (
	allUndone = 0
	someLeft  = 1
	refused   = 125
)

// fromEnvironment keeps a script out of the command line. Listings repeat that,
// and would then seem to name every path that the script does.
var fromEnvironment = []string{"--", "/bin/sh", "-ec", `eval "$SCRIPT"`}

func (w *world) contain(args ...string) result {
	w.Helper()
	return w.run(append([]string{"contain"}, args...)...)
}

// launch runs a script under contain with these arguments.
func (w *world) launch(script string, args ...string) result {
	w.Helper()
	return w.with("SCRIPT=" + script).contain(slices.Concat(args, fromEnvironment)...)
}

// dev runs a script under contain dev. It must succeed.
func (w *world) dev(script string, flags ...string) result {
	w.Helper()
	r := w.launch(script, append([]string{"dev"}, flags...)...)
	if r.status != 0 {
		w.Fatalf("the run of %q failed: %v", script, r)
	}
	return r
}

// devWhile is dev, but calls meanwhile after the script and before the run ends.
func (w *world) devWhile(script string, meanwhile func()) {
	w.Helper()
	run := w.with("SCRIPT=" + script + "\necho ready; cat").start(append([]string{"contain", "dev"}, fromEnvironment...)...)
	run.awaitReady()
	meanwhile()
	if err := run.stop(); err != nil {
		w.Fatalf("the run of %q failed: %v\n%s", script, err, &run.stderr)
	}
}

func (w *world) undo(args ...string) result {
	w.Helper()
	return w.contain(append([]string{"undo", "--yes"}, args...)...)
}

func (w *world) expectStatus(r result, allowed ...int) {
	w.Helper()
	if !slices.Contains(allowed, r.status) {
		w.Errorf("want a status in %v, but %v", allowed, r)
	}
}

func (w *world) expectNamed(r result, name string) {
	w.Helper()
	if !strings.Contains(r.stdout+r.stderr, name) {
		w.Errorf("want %q to be named, but %v", name, r)
	}
}

// expectUndone undoes, and wants the working files to be as they were.
func (w *world) expectUndone(before tree, args ...string) {
	w.Helper()
	w.expectStatus(w.undo(args...), allUndone)
	w.expectSame(before)
}

// expectRefusal wants a run to be refused before its command starts.
func (w *world) expectRefusal(flags ...string) result {
	w.Helper()
	r := w.launch(`echo started`, append([]string{"dev"}, flags...)...)
	if r.status != refused || r.stdout != "" || r.stderr == "" {
		w.Errorf("want the run to be refused with a reason, but %v", r)
	}
	return r
}

func (w *world) decode(r result, into any) {
	w.Helper()
	if err := json.Unmarshal([]byte(r.stdout), into); err != nil {
		w.Fatalf("want one JSON value (%v), but %v", err, r)
	}
}

type record struct{ ID, Undoes string }

// runs lists the checkout's runs, newest first.
func (w *world) runs() (records []record) {
	w.Helper()
	w.decode(w.contain("changes", "--list", "--json"), &records)
	return records
}

func (w *world) lastRun() record {
	w.Helper()
	runs := w.runs()
	if len(runs) == 0 {
		w.Fatal("no run is listed")
	}
	return runs[0]
}

type changedFile struct{ Path, Change, Note string }

func (w *world) changedFiles(args ...string) []changedFile {
	w.Helper()
	var report struct{ Files []changedFile }
	w.decode(w.contain(append([]string{"changes", "--json"}, args...)...), &report)
	return report.Files
}

func (w *world) configure(toml string) {
	w.Helper()
	w.with("TOML=" + toml).sh(`mkdir -p "$XDG_CONFIG_HOME/contain"; echo "$TOML" >"$XDG_CONFIG_HOME/contain/config.toml"`)
}
