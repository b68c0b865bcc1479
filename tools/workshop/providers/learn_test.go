//go:build providers && linux

package providers

import (
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func TestLearnFindsTheNeededPath(t *testing.T) {
	each(t, []cli{codex, opencode, gemini}, func(u *turn) {
		// gemini can hang without its path, and then a round lasts until the timeout.
		r := u.run("contain", "learn", "--yes", "--no-binding", "--timeout", "60s", "--")
		u.Log(r.notices(), r.stdout)
		var config struct {
			Providers map[string]struct {
				WritePaths []string `toml:"write_paths"`
			}
		}
		if err := toml.Unmarshal([]byte(r.stdout), &config); err != nil || r.code != 0 {
			u.Fatalf("want a config block, got %v: %v", err, r)
		}
		if got := config.Providers[u.cli.name].WritePaths; !slices.Equal(got, u.cli.state) {
			u.Fatalf("learned %q, want only %q\n%v", got, u.cli.state, r)
		}

		u.wantFiles(r, true, false)
		_, listed, _ := strings.Cut(r.stderr, "not proposed, and still refused")
		if !strings.Contains(listed, u.outside) || strings.Contains(r.stdout, "notes") {
			u.Fatalf("want the outside write listed and not proposed: %v", r)
		}

		// The block replaces the built-in binding, and must do on another fresh home.
		next := newTurn(u.T, u.cli)
		next.configure(r.stdout)
		next.wantCompleted(next.run(containRun...), true)
	})
}
