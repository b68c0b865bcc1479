//go:build compat && linux

package compat

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux"
	"github.com/contain/contain/tools/workshop/internal/released"
)

// An importer can update core alone. A backend that knows no restriction must then refuse one.
func TestReleasedBackendsRefuseARestriction(t *testing.T) {
	old := release(t)
	must(t, os.RemoveAll(old+"/core"))
	must(t, os.CopyFS(old+"/core", os.DirFS(today(t)+"/core")))
	for _, backend := range []string{"darwin", "linux", "windowsstub"} {
		common := strings.Replace(read(t, "testdata/backend_common.go"), "package backend", "package "+backend, 1)
		write(t, old+"/"+backend+"/newcore_test.go", common)
		write(t, old+"/"+backend+"/newcore_ways_test.go", read(t, "testdata/backend_"+backend+"_ways.go"))
		goTest(t, old, []string{"TestNewCoreRestrictionIsRefused", "TestNewCoreMakesNoUnknownKind"}, "-run=^TestNewCore", "./"+backend)
	}
}

// The helper is installed on its own, so it can be older than the library that starts it.
func TestReleasedHelperRefusesARestriction(t *testing.T) {
	bin := t.TempDir()
	must(t, released.Build(release(t), bin, "./helper/cmd/contain-helper"))
	helper := bin + "/contain-helper"

	root := t.TempDir()
	plain, err := core.NewPolicy(root)
	must(t, err)
	program, args, err := linux.Backend{Helper: helper}.Wrap(plain, "touch", []string{root + "/ran"})
	must(t, err)
	must(t, exec.Command(program, args...).Run())
	must(t, os.Remove(root+"/ran")) // so with no restriction, the command runs

	must(t, os.Mkdir(root+"/hooks", 0o700))
	for name, r := range map[string]core.Restrictions{
		"namespaces":   {Namespaces: core.ModeRequire},
		"private temp": {Namespaces: core.ModeRequire, PrivateTemp: core.ModeRequire},
		"protect":      {Namespaces: core.ModeAuto, Protected: []core.Protection{{Path: root + "/hooks"}}},
		"signals":      {IsolateSignals: core.ModeRequire},
		"sockets":      {IsolateSockets: core.ModeRequire},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := plain.Restrict(r)
			must(t, err)
			program, args, err := linux.Backend{Helper: helper}.Wrap(p, "touch", []string{root + "/ran"})
			must(t, err)
			cmd := exec.Command(program, args...)
			output, _ := cmd.CombinedOutput()
			_, statErr := os.Stat(root + "/ran")
			if cmd.ProcessState.ExitCode() != 125 || !errors.Is(statErr, fs.ErrNotExist) {
				t.Errorf("%s: %s\nthe command's file: %v; want status 125 and no file", cmd.ProcessState, output, statErr)
			}
		})
	}
}
