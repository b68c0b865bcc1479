package scratch

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/testworld"
)

func newPrivate(w testworld.World, files ...string) *PrivateTemp {
	w.Helper()
	t := new(PrivateTemp)
	w.Must(t.space.claim(w.Out, privateFamily))
	<-t.space.swept
	t.space.Dir = w.Out + "/" + t.space.name
	w.Must(os.MkdirAll(t.Dir()+"/work/work", 0o700))
	w.Must(os.MkdirAll(t.Dir()+"/tmp/empty/directories", 0o700))
	for _, name := range files {
		w.Write(t.Dir()+"/tmp/"+name, "")
	}
	return t
}

func TestAPrivateTempIsKeptForAWhileOnlyIfItHoldsFiles(t *testing.T) {
	w := testworld.New(t)
	empty := newPrivate(w)
	if notices := empty.Finish(); len(notices) > 0 || !fspath.IsMissing(empty.Dir()) {
		t.Errorf("an empty one was kept: %q", notices)
	}

	recent, old, live := newPrivate(w, "a/report.txt"), newPrivate(w, "x"), newPrivate(w, "x")
	notices := recent.Finish()
	if len(notices) != 1 || !strings.Contains(notices[0], "(a) is kept for 3 days in "+recent.Dir()+"/tmp") {
		t.Errorf("got %q", notices)
	}
	old.Finish()
	longAgo := time.Now().AddDate(0, 0, -keptDays-1)
	w.Must(os.Chtimes(old.Dir(), longAgo, longAgo))
	w.Must(os.Chtimes(live.Dir(), longAgo, longAgo))

	newPrivate(w).Finish()
	if fspath.IsMissing(recent.Dir()+"/tmp/a/report.txt") || fspath.IsMissing(live.Dir()+"/tmp/x") || !fspath.IsMissing(old.Dir()) {
		t.Error("the sweep did not remove just the old one")
	}
	live.Finish()
}
