//go:build amd64 || arm64

package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux"
	"golang.org/x/sys/unix"
)

var required = core.Restrictions{Namespaces: core.ModeRequire}

func probeLayer(t *testing.T) error {
	_, err := linux.Backend{}.Probe(must(newWorld(t).policy().Restrict(required)))
	return err
}

// layeredIfAny is for tests that have other launchers too. Without namespaces, only this part of them skips.
func layeredIfAny(t *testing.T) []launcher {
	t.Helper()
	if err := probeLayer(t); err != nil {
		t.Run("layer", func(t *testing.T) { skip(t, err.Error()) })
		return nil
	}
	return layeredLaunchers(t)
}

// layeredLaunchers returns those that run under the namespace layer. The first is
// the plainest.
func layeredLaunchers(t *testing.T) []launcher {
	t.Helper()
	launchers(t) // it skips where nothing works
	if err := probeLayer(t); err != nil {
		skip(t, err.Error())
	}
	helper := wrapWith(linux.Backend{Helper: helperProgram()})
	watch := func(p core.Policy, cmd *exec.Cmd, report func(core.Refusal)) error {
		return linux.Start(p, cmd, linux.Options{OnRefusal: report, Helper: helperProgram()})
	}
	// An outside file that is inherited for reading and writing keeps the guard on beneath the layer.
	withGuard := func(p core.Policy, cmd *exec.Cmd, report func(core.Refusal)) error {
		path := filepath.Join(filepath.Dir(p.Root()), "inherited")
		writeFile(path)
		inherited := must(os.OpenFile(path, os.O_RDWR, 0))
		defer inherited.Close()
		cmd.ExtraFiles = append(cmd.ExtraFiles, inherited)
		return helper(p, cmd, report)
	}
	ls := []launcher{
		{name: "layer", start: helper, restrictions: required, layered: true},
		{name: "layer and guard", start: withGuard, restrictions: required, layered: true, guarded: true},
		{name: "layer watching", start: watch, restrictions: required, layered: true, watches: true},
		{name: "contain dev", start: startDev, layered: true, privateTemp: true, detaches: true},
	}
	if testing.Short() {
		ls = ls[:3]
	}
	return slices.DeleteFunc(ls, launcher.mustBeRefused)
}

// startDev runs the real command line. That has a home of its own to keep its
// caches and state in, and the command gets the world's variables back.
func startDev(p core.Policy, cmd *exec.Cmd, _ func(core.Refusal)) error {
	home := filepath.Join(filepath.Dir(p.Root()), "home")
	check(os.MkdirAll(home, 0o755))
	// The suite has daemons, and compares all that a run prints.
	args := []string{"contain", "dev", "--namespaces=require", "--end-survivors=false", "--checkpoint=off", "--root", p.Root()}
	for _, g := range p.Grants()[1:] {
		args = append(args, "--write", g.Path)
	}
	cmd.Path, cmd.Args = cliProgram(), slices.Concat(args, []string{"--", "env"}, cmd.Env, cmd.Args)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
	return cmd.Start()
}

// differsUnderLayer reports whether errno is the layer's answer to an attempt that
// the guard would treat otherwise. The comment of package linux lists these differences.
func differsUnderLayer(a attempt, errno unix.Errno) bool {
	name, isRoot := a.way.name, os.Getuid() == 0
	// The ways without Go's help set an ACL as their xattr.
	setsACL := strings.Contains(name, "ACL") || a.way.is(unwatched) && strings.HasSuffix(name, "setxattr")
	namesOtherID := setsACL || a.way.op == core.OpChown && (a.way.is(privileged) || newGroup() != os.Getgid())
	moves := a.way.op == core.OpRename || a.way.op == core.OpLink || strings.HasPrefix(name, "linkat")
	switch {
	case !isRoot && namesOtherID: // only the user's own ids exist in the user namespace
		return errno == unix.EINVAL || errno == unix.EPERM
	case isRoot && strings.HasPrefix(name, "open_by_handle_at"): // it would open any file on a writable mount
		return errno == unix.EPERM
	}
	return moves && a.route.dir == grantedDir && errno == unix.EXDEV // from the root, which is another mount
}

// Inherited descriptors keep the host's writable mounts, unless the layer sees to them.
func TestLayerInheritedDescriptors(t *testing.T) {
	ls := slices.DeleteFunc(layeredLaunchers(t), func(l launcher) bool { return l.guarded })
	for _, c := range []struct {
		name       string
		open       func(w *world) (*os.File, error)
		spell      string // after the descriptor, how the outside file is reached
		needsGuard bool
	}{
		{name: "an outside directory", open: func(w *world) (*os.File, error) { return os.Open(w.outside) }, spell: "/f"},
		{name: "the root", open: func(w *world) (*os.File, error) { return os.Open(w.root) }, spell: "/../outside/f"},
		{name: "a directory's path", open: func(w *world) (*os.File, error) { return os.OpenFile(w.outside, unix.O_PATH, 0) }, spell: "/f"},
		{name: "a file", open: func(w *world) (*os.File, error) { return os.Open(w.outside + "/f") }},
		{name: "a lock", open: func(w *world) (*os.File, error) { return os.OpenFile(w.outside+"/f", os.O_WRONLY, 0) }, needsGuard: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			each(t, withControl(ls), func(t *testing.T, w *world) {
				file := must(c.open(w))
				defer file.Close()
				cmd := w.probe("chmod", procFD(3)+c.spell)
				cmd.ExtraFiles = []*os.File{file}
				want := chmodResult{path: w.outside + "/f"}
				switch {
				case w.layered && c.needsGuard && !guardCanSee():
					var out strings.Builder
					cmd.Stderr = &out
					check(w.start(w.policy(), cmd, w.record))
					if cmd.Wait() == nil || !strings.Contains(out.String(), "descriptor 3") {
						t.Errorf("the run was not refused for its descriptor: %q", &out)
					}
					return
				case w.layered && c.needsGuard:
					want.errno = refused
				case w.layered:
					want.errno = unix.EROFS
				}
				wantChmods(t, w.output(cmd), want)
			})
		})
	}
}

// Redirected output needs no guard, and its file's mode still cannot change.
func TestLayerRedirectedOutput(t *testing.T) {
	ls := slices.DeleteFunc(layeredLaunchers(t), func(l launcher) bool { return l.guarded || l.watches })
	each(t, withControl(ls), func(t *testing.T, w *world) {
		log := must(os.OpenFile(w.outside+"/f", os.O_WRONLY|os.O_TRUNC, 0))
		defer log.Close()
		before := must(log.Stat()).Mode()
		// The guard would refuse the first call, which here changes only a pipe.
		cmd := w.shell(`chmod 604 /proc/self/fd/1 && echo unguarded; chmod 604 "$O/f" 2>/dev/null; echo done >&2`)
		cmd.Stdout, cmd.Stderr = log, log
		check(w.start(w.policy(), cmd, w.record))
		check(cmd.Wait())
		text, changed := string(must(os.ReadFile(log.Name()))), must(log.Stat()).Mode() != before
		if !strings.HasPrefix(text, "unguarded\ndone\n") || changed == w.layered {
			t.Errorf("the mode changed: %v; the file holds %q", changed, text)
		}
	})
}

func init() {
	// Each of these gets root a writable mount of the outside, and uses it.
	roles["remount"] = func(args []string) {
		how, outside := args[0], args[1]
		writable := unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY}
		switch how {
		case "mount":
			_ = unix.Mount("", outside, "", unix.MS_REMOUNT|unix.MS_BIND, "")
		case "mount_setattr":
			_ = unix.MountSetattr(cwd, outside, 0, &writable)
		case "open_tree":
			tree, _ := unix.OpenTree(cwd, outside, unix.OPEN_TREE_CLONE)
			_ = unix.MountSetattr(tree, "", emptyPath, &writable)
			outside = procFD(tree)
		case "open_by_handle_at":
			handle, _, err := unix.NameToHandleAt(cwd, outside, 0)
			check(err)
			dir, _ := unix.OpenByHandleAt(must(unix.Open(".", unix.O_RDONLY, 0)), handle, unix.O_RDONLY)
			outside = procFD(dir)
		}
		_ = unix.Chmod(outside+"/f", newMode) // the test looks at the file
	}
}

func TestRootLayerCannotBeMadeWritable(t *testing.T) {
	needRoot(t)
	for _, how := range []string{"mount", "mount_setattr", "open_tree", "open_by_handle_at"} {
		t.Run(how, func(t *testing.T) {
			each(t, withControl(layeredLaunchers(t)[:1]), func(t *testing.T, w *world) {
				check(unix.Mount(w.outside, w.outside, "", unix.MS_BIND, ""))
				t.Cleanup(func() { check(unix.Unmount(w.outside, unix.MNT_DETACH)) })
				if !w.layered { // the control starts from a read-only mount too
					check(unix.MountSetattr(cwd, w.outside, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}))
				}
				w.output(w.probe("remount", how, w.outside))
				if changed := must(os.Stat(w.outside+"/f")).Mode() == newMode; changed == w.layered {
					t.Errorf("the outside file changed: %v", changed)
				}
			})
		})
	}
}
