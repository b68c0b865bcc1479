//go:build linux

package catalog

import (
	"os"
	"slices"
	"testing"

	"github.com/contain/contain/internal/testworld"
)

func TestWhatNoToolCanMakeAgainIsNamed(t *testing.T) {
	w := testworld.New(t)
	for _, file := range []string{
		"~/.gnupg/pubring.kbx",
		"~/.cache/deno/location_data/a/kv.sqlite3", "~/.cache/deno/remote/a.js",
		"~/.m2/repository/com/mine/lib/maven-metadata-local.xml", "~/.m2/repository/com/mine/lib/1.0/lib-1.0.jar",
		"~/.m2/repository/com/theirs/lib/maven-metadata-central.xml", "~/.m2/repository/com/theirs/lib/1.0/lib-1.0.jar",
		"~/.npm/_cacache/index", "~/.templateengine/dotnetcli/index", "$O/maven-metadata-local.xml",
	} {
		w.Write(file, "")
	}
	w.Must(os.Symlink(w.Out, w.Home+"/.m2/repository/planted"))
	w.Must(os.Symlink(w.Out, w.Home+"/.templateengine/packages"))

	var got []string
	for _, preset := range Presets {
		for _, path := range preset.Irreplaceable(Site{Env: w.Env(), Root: w.Root}) {
			got = append(got, preset.Name+" "+w.Abridge(path))
		}
	}
	want := []string{"deno ~/.cache/deno/location_data", "gpg ~/.gnupg", "maven ~/.m2/repository/com/mine/lib"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
