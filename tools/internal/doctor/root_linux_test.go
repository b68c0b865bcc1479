package doctor

import (
	"maps"
	"os/exec"
	"slices"
	"testing"

	"github.com/contain/contain/ralphint"
	"golang.org/x/sys/unix"
)

func TestAnAwkwardFileSystemGetsAWarning(t *testing.T) {
	root := t.TempDir()
	var fs unix.Statfs_t
	if err := unix.Statfs(root, &fs); err != nil {
		t.Fatal(err)
	}
	table, warning := maps.Clone(awkward), awkward[unix.V9FS_MAGIC]
	t.Cleanup(func() { awkward = table })
	plan, err := ralphint.NewPlan(&exec.Cmd{}, ralphint.Options{ContainmentRoot: root})
	if err != nil {
		t.Fatal(err)
	}
	warned := func() bool {
		var r Report
		r.ExamineRoot(plan, nil)
		return slices.Contains(r.Warnings, warning)
	}
	// Mounting 9p takes a server, so the root's own file system stands in for it.
	awkward[uint32(fs.Type)] = warning
	if !warned() {
		t.Error("no warning")
	}
	delete(awkward, uint32(fs.Type))
	if warned() {
		t.Error("a warning about an ordinary file system")
	}
}
