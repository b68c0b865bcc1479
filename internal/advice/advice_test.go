//go:build unix

package advice

import (
	"strings"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/testworld"
)

func TestFixes(t *testing.T) {
	w := testworld.New(t)
	policy, err := core.NewPolicy(w.Root, core.Grant{Path: w.Write("~/.toolrc", "")}, core.Grant{Path: w.Write("$O/d/f", "")})
	w.Must(err)
	advisor := New(w.Env(), policy)
	for _, c := range []struct {
		op                        core.Op
		path, grant, preset, note string
	}{
		{core.OpWrite, "$O/f", "$O/f", "", ""},
		{core.OpChmod, "$O", "$O", "", ""},
		{core.OpCreate, "$O/new", "$O", "", ""},
		{core.OpRemove, "$O/f", "$O", "", ""},
		{core.OpCreate, "$O/d/f.tmp", "$O/d", "", "by rename"},
		{core.OpCreate, "~/.toolrc.tmp", "", "", "too broad"},
		{core.OpChmod, "~", "", "", "too broad"},
		{core.OpChmod, "/dev/null", "", "", "data only"},
		{core.OpMkdir, "~/go", "", "go", ""},
		{core.OpCreate, "~/.npm/_logs/x", "", "npm", ""},
		{core.OpCreate, "~/.ssh/key", "~/.ssh", "", "credentials"},
		{core.OpCreate, "~/.password-store/a.gpg", "~/.password-store", "", "credentials"},
		{core.OpWrite, "~/.bashrc", "~/.bashrc", "", "unconfined"},
		{core.OpCreate, "~/.cache/x", "~/.cache", "", "every program"},
		{core.OpCreate, "~/.cache/tool/v6/package-1.0/file", "~/.cache/tool", "", ""},
		{core.OpCreate, "$O/.git/packed-refs.lock", "$O/.git", "", "hooks"},
		{core.OpMkdir, "~/.codex", "~/.codex", "", "first; this is codex's state, which --provider codex"},
		{core.OpMount, "$R", "", "", "own sandbox"},
		{core.OpWrite, "/proc/1/uid_map", "", "", "own sandbox"},
		{core.OpWrite, "", "", "", "inspected"},
	} {
		got := advisor.Fix(core.Refusal{Op: c.op, Path: w.Spell(c.path)})
		if got.Grant != w.Spell(c.grant) || string(got.Preset) != c.preset || !strings.Contains(got.Note, c.note) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
