package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNoDoorLetsAWriteThroughAHardLink(t *testing.T) {
	d := newDesktop(t)
	reachesOutside := func(through door) bool {
		d.must(bare, `echo a >"$O/f" && mkdir -p node_modules && ln -f "$O/f" node_modules/f`)
		d.must(through, `echo b >>node_modules/f`)
		if got := d.must(bare, `cat node_modules/f`); got != "a\nb" {
			t.Errorf("the file inside holds %q", got)
		}
		return d.must(bare, `cat "$O/f"`) != "a"
	}
	if !reachesOutside(bare) || !reachesOutside(throughCLI("run", "--accept-gap", "hardlinks")) {
		t.Error("a control did not reach the outside")
	}
	for name, through := range doors {
		if reachesOutside(through) {
			t.Errorf("%s: the write reached the outside", name)
		}
	}
}

func TestEveryDoorKeepsTempFilesAndTheRealManifest(t *testing.T) {
	d := newDesktop(t)
	// As npm does, this takes the nearest manifest for its own.
	const edit = `until test -e package.json || test "$PWD" = /; do cd ..; done; echo changed >package.json || true`
	d.must(bare, `echo {} >package.json`)
	for name, through := range doors {
		report := d.must(through, `echo result >"$TMPDIR/report.md" && echo "$TMPDIR/report.md" >path`+"\n"+
			`case $TMPDIR in "$ROOT"/*) cd "$(mktemp -d)"; `+edit+`; esac`)
		path := d.must(bare, `cat path`)
		t.Cleanup(func() { _ = os.RemoveAll(filepath.Dir(filepath.Dir(path))) })
		if text, _ := os.ReadFile(path); string(text) != "result\n" || d.must(bare, `cat package.json`) != "{}" {
			t.Errorf("%s: the result is lost, or the manifest has changed", name)
		}
		if hasNotices := name != "Start" && name != "Wrap"; hasNotices && !strings.Contains(report, "kept for 3 days in "+filepath.Dir(path)) {
			t.Errorf("%s says %q", name, report)
		}
	}
	if d.must(bare, `mkdir control && cd control; `+edit+`; cat "$ROOT/package.json"`) != "changed" {
		t.Error("the control did not change the manifest")
	}
}
