//go:build unix

package darwin

import (
	"slices"
	"strings"
	"testing"
)

func TestAHiddenPathIsProtectedAndUnreadable(t *testing.T) {
	b := rootedAt("/work")
	b.hidden = []string{"/work/a/key"}
	prof, err := newProfile(b, "")
	must(t, err)
	if !slices.Equal(prof.paths, []string{"/work", "/work/a/key", "/work/a"}) {
		t.Fatalf("the parameters are %q", prof.paths)
	}
	const want = `(deny file-write* file-write-data file-link (subpath (param "P1")))
(deny file-write-unlink (literal (param "P2")))
(deny file-read* (subpath (param "P1")))
`
	if !strings.HasSuffix(prof.source, want) {
		t.Errorf("the profile does not end with its rules:\n%s", prof.source)
	}
}

func TestTheHidingCanaryFailsWhereNothingIsHidden(t *testing.T) {
	site, err := newSite()
	must(t, err)
	defer site.remove()
	if err := standIn(t, enforcesNothing).hidingCanary(site); err == nil || !strings.Contains(err.Error(), "read a hidden file") {
		t.Errorf("got %v", err)
	}
}
