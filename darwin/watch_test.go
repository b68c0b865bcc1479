//go:build unix

package darwin

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/contain/contain/core"
)

func TestWatcherReadsItsOwnRun(t *testing.T) {
	s := standIn(t, enforces)
	var w, other Watcher
	w.start()
	other.start()
	line := func(path, tag string) string {
		return event("Sandbox: sh(7) deny(1) file-write-data " + path + "\n" + tag)
	}
	run := line("/mine", w.tag) + line("/theirs", other.tag)
	show := func(log string) string {
		return fmt.Sprintf("case $* in show*ndjson*--start*%s*) cat <<'END'\n%sEND\nesac\n", w.tag, log)
	}
	for name, tc := range map[string]struct{ log, cause string }{
		"whole":     {show(run + line(markerPath, w.tag)), ""},
		"no marker": {show(run + line(markerPath, other.tag)), "may be missing"},
		"log fails": {show(run) + "echo Must be admin >&2; exit 77", "Must be admin"},
	} {
		log := program(t, tc.log)
		t.Run(name, func(t *testing.T) {
			var paths []string
			err := w.read(t.Context(), s, log, func(r core.Refusal) { paths = append(paths, r.Path) })
			if fmt.Sprint(paths) != "[/mine]" || (err == nil) != (tc.cause == "") || !strings.Contains(fmt.Sprint(err), tc.cause) {
				t.Errorf("got %q, %v; want /mine and the cause %q", paths, err, tc.cause)
			}
		})
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := w.read(ctx, s, program(t, show(run)+"exec sleep 60"), func(core.Refusal) { cancel() })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}
