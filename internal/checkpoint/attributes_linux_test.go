package checkpoint

import (
	"os/exec"
	"testing"
)

func TestUndoPutsBackExtendedAttributesAndACLs(t *testing.T) {
	const (
		setup = `mkdir -p d/inner; echo data >d/f; echo plain >d/plain
			setfattr -n user.origin -v camera d/f d/inner; setfacl -m "u:$(id -u):r" d/f; setfacl -d -m "u:$(id -u):rx" d
			chmod a-w d/f d/inner`
		look = `getfattr -d -m '^(user|system)' d d/f d/inner d/plain; stat -c %a d d/f d/inner d/plain; cat d/f`
	)
	for name, run := range map[string]string{
		"deleted":      "rm -rf d",
		"replaced":     "rm -f d/f d/plain; echo new >d/f; echo new >d/plain",
		"stripped":     "chmod -R u+w d; setfacl -Rb d; setfattr -x user.origin d/f d/inner; chmod a-w d/f d/inner",
		"one is added": "setfattr -n user.new -v run d d/plain",
	} {
		t.Run(name, func(t *testing.T) {
			w := worldWithAttributes(t)
			w.sh(setup)
			want := w.sh(look)
			id := w.run(run).ID
			if w.sh("{ "+look+"; } || true") == want {
				t.Fatal("the run changed nothing")
			}
			if _, left := w.undo(id); left != "" {
				t.Errorf("left %s", left)
			}
			w.expect(look, want)
		})
	}
}

func TestASyncProgramsAttributeIsNoLaterChange(t *testing.T) {
	w := worldWithAttributes(t)
	undoCase{
		setup: "echo old >f", run: "echo run >f", later: "setfattr -n user.com.dropbox.attrs -v 1 f", check: "cat f", want: "old",
	}.try(w)
}

func worldWithAttributes(t *testing.T) world {
	w := newWorld(t)
	if exec.Command("sh", "-c", `setfattr -n user.a "$0" && setfattr -x user.a "$0" && setfacl -b "$0"`, w.Root).Run() != nil {
		skip(t, "setfattr or setfacl is missing, or the disk has no extended attributes")
	}
	return w
}
