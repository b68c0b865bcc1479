//go:build unix

package scratch

import (
	"os"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/testworld"
)

func TestVariablesOfARunWithScratchInTheCheckout(t *testing.T) {
	w := testworld.New(t)
	policy, err := core.NewPolicy(w.Root)
	w.Must(err)
	w.Must(os.Symlink(w.Out, w.Root+"/link"))
	w.Write("$O/goenv", "GOCACHE=$R/c\nGOTMPDIR=$O\n")
	space := Space{Dir: w.Root + "/.contain/s", state: w.Root + "/.contain"}
	for _, c := range []struct{ env, name, want string }{
		{"TMPDIR=$O", "TMPDIR", "$R/.contain/s"},
		{"CONTAIN_ROOT=$O", "CONTAIN_ROOT", "$R"},
		{"GOCACHE=off", "GOCACHE", "off"},
		{"GOCACHE=$R/c", "GOCACHE", "$R/c"},
		{"GOCACHE=$R/link/c", "GOCACHE", "$R/.contain/cache/go-build"},
		{"GOENV=$O/goenv", "GOCACHE", ""},
		{"GOENV=$O/goenv", "GOTMPDIR", "$R/.contain/s"},
		{"GOTMPDIR=$R", "GOTMPDIR", "$R"},
		{"NPM_CONFIG_CACHE=$O", "NPM_CONFIG_CACHE", "$R/.contain/cache/npm"},
		{"NPM_CONFIG_CACHE=$R/n", "npm_config_cache", ""},
		{"XDG_CACHE_HOME=$R/c", "UV_CACHE_DIR", ""},
		{"GIT_CEILING_DIRECTORIES=/x", "GIT_CEILING_DIRECTORIES", "$R/.contain:/x"},
	} {
		if got := w.Abridge(space.Redirect(Run{Env: w.Env(c.env), Policy: policy}).Get(c.name)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
