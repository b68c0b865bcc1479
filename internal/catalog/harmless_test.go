//go:build linux

package catalog

import (
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/testworld"
)

func TestIsHarmless(t *testing.T) {
	cases := []struct {
		program string
		op      core.Op
		path    string
		want    bool
	}{
		{program: "compile", op: core.OpWrite, path: "~/.config/go/telemetry/local/compile.count", want: true},
		{program: "go", op: core.OpMkdir, path: "~/.config", want: true},
		{program: "gh", op: core.OpMkdir, path: "~/.config", want: false},
		{program: "go", op: core.OpWrite, path: "~/.config/go/env", want: false},
		{program: "java", op: core.OpCreate, path: "/tmp/hsperfdata_me/12", want: true},
		{program: "cargo", op: core.OpCreate, path: "~/.cargo/.global-cache-journal", want: true},
		{program: "cargo", op: core.OpMkdir, path: "~/.cargo/registry", want: false},
		{program: "dotnet", op: core.OpWrite, path: "/proc/7/task/8/comm", want: true},
		{program: "python3", op: core.OpWrite, path: "/proc/7/task/8/comm", want: false},
		{program: "python3", op: core.OpMkdir, path: "$O/lib/__pycache__", want: true},
		{program: "rm", op: core.OpRemove, path: "$O/lib/__pycache__", want: false},
		{program: "conda", op: core.OpMkdir, path: "/pkgs", want: false}, // with no conda installed
	}
	w := testworld.New(t)
	for _, c := range cases {
		if got := IsHarmless(w.Env(), core.Refusal{Process: c.program, Op: c.op, Path: w.Spell(c.path)}); got != c.want {
			t.Errorf("%s by %s of %s: got %v", c.op, c.program, c.path, got)
		}
	}
}
