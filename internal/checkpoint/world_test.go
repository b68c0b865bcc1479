//go:build linux || darwin

package checkpoint

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/timeline"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/gitdir"
	"github.com/contain/contain/internal/testworld"
)

// A world runs shell scripts in a checkout. They are not contained, and aim
// only at the world's own directories.
type world struct {
	testworld.World
	budget int64
}

func newWorld(t *testing.T) world {
	w := world{World: testworld.New(t)}
	t.Cleanup(func() { _ = fspath.RemoveAll(filepath.Dir(w.Root)) }) // it gets through locked directories
	return w
}

// newRepo is a world whose checkout has two commits, and work that is in none.
func newRepo(t *testing.T) world {
	w := newWorld(t)
	w.sh("git init -q -b main")
	w.fillRepo()
	return w
}

func (w world) fillRepo() {
	w.sh(`mkdir src; echo one >src/a; echo b >b; echo {} >package.json; printf '.env\nnode_modules/\n' >.gitignore
		git add .; git commit -qm one; echo two >src/a; git commit -qam two
		echo secret >.env; echo draft >notes; mkdir node_modules; echo m >node_modules/m`)
}

// skip fails instead where CI is meant to prove everything.
func skip(t *testing.T, why string) {
	t.Helper()
	if os.Getenv("CI") == "true" && runtime.GOOS == "linux" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// in returns the same world with another checkout.
func (w world) in(root string) world {
	w.Root = w.Spell(root)
	return w
}

func (w world) shell(script string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = w.Root
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.Home, "R=" + w.Root, "O=" + w.Out, "LC_ALL=C",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(w.Home),
		"GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0=protocol.file.allow", "GIT_CONFIG_VALUE_0=always",
		"GIT_CONFIG_KEY_1=maintenance.auto", "GIT_CONFIG_VALUE_1=false",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	return cmd
}

func (w world) sh(script string) string {
	w.Helper()
	out, err := w.shell(script).CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w world) expect(script, want string) {
	w.Helper()
	if got := w.sh(script); got != want {
		w.Errorf("%s printed\n%s\nwant\n%s", script, got, want)
	}
}

func (w world) user() User {
	return User{Env: environ.Env{Home: w.Home, Vars: []string{"PATH=" + os.Getenv("PATH")}}}
}

// request saves $O/granted too, as a path that was named with --write.
func (w world) request() Request {
	layout, _ := gitdir.Find(w.Root) // a test may have broken it
	request := Request{
		User: w.user(), Root: w.Root, Command: []string{"test"}, GitDir: layout.Dir, CommonDir: layout.Common,
		Granted: []string{filepath.Dir(w.Home) + "/out/granted"}, States: []change.State{{Path: w.Home + "/.claude", Provider: "claude"}},
		Budget: w.budget,
	}
	for _, row := range catalog.RunsLaterInState("claude") {
		row.Path = w.Home + "/.claude/" + row.Path
		request.RunsLater = append(request.RunsLater, row)
	}
	return request
}

func (w world) save() *Run {
	w.Helper()
	run, err := Save(w.Context(), w.request())
	w.Must(err)
	return run
}

func (w world) finish(run *Run) Summary {
	w.Helper()
	summary, err := run.Finish(w.Context())
	w.Must(err)
	return summary
}

// run runs a script between a save and a finish.
func (w world) run(script string) Summary {
	w.Helper()
	run := w.save()
	w.sh(script)
	return w.finish(run)
}

func (w world) open() *History {
	w.Helper()
	h, err := Open(w.Context(), w.user())
	w.Must(err)
	return h
}

// tryUndo undoes a run, or the last one if id is "". Paths are relative to the root, or flags of contain undo.
func (w world) tryUndo(id string, paths ...string) (outcome Outcome, err error) {
	h := w.open()
	defer h.Close()
	var request UndoRequest
	for _, path := range paths {
		switch path {
		case "--force":
			request.Force = true
		case "--since":
			request.Since = true
		case "--last":
			request.Last = true
		default:
			request.Paths = append(request.Paths, fspath.Join(w.Root, path))
		}
	}
	id, request.Step, err = timeline.ParseName(id)
	w.Must(err)
	request.Run, err = h.Find(w.Root, id)
	w.Must(err)
	outcome, err = h.Undo(w.Context(), request)
	return outcome, err
}

// undo returns the undo's own id, and the names of what it left alone.
func (w world) undo(id string, paths ...string) (undoID, left string) {
	w.Helper()
	outcome, err := w.tryUndo(id, paths...)
	w.Must(err)
	if len(outcome.Failures) > 0 {
		w.Fatalf("steps failed: %v", outcome.Failures)
	}
	var names []string
	for _, l := range outcome.Plan.Left {
		if l.Ref.Name != "" {
			names = append(names, l.Ref.Name)
		} else {
			names = append(names, strings.TrimPrefix(l.Path, w.Root+"/"))
		}
	}
	slices.Sort(names)
	return outcome.ID, strings.Join(names, " ")
}

// A picture is the type, mode and bytes of all below a directory. It is taken
// without any of the code under test.
type picture map[string]string

func (w world) picture(dir string) picture {
	w.Helper()
	p := picture{}
	var add func(path string)
	add = func(path string) {
		info, err := os.Lstat(path)
		w.Must(err)
		mode, contents := info.Mode(), ""
		if mode&fs.ModeSymlink == 0 && mode&0o500 != 0o500 && os.Geteuid() != 0 {
			w.Must(os.Chmod(path, mode|0o500))
			defer func() { w.Must(os.Chmod(path, mode)) }()
		}
		switch {
		case mode.IsDir():
			entries, err := os.ReadDir(path)
			w.Must(err)
			for _, e := range entries {
				add(path + "/" + e.Name())
			}
		case mode.IsRegular():
			data, err := os.ReadFile(path)
			w.Must(err)
			contents = fmt.Sprintf("%d bytes, %.8x", len(data), sha256.Sum256(data))
		case mode&fs.ModeSymlink != 0:
			contents, _ = os.Readlink(path)
		}
		p[strings.TrimPrefix(path, dir)] = mode.String() + " " + contents
	}
	add(dir)
	return p
}

// gitRecords matches what an undo does not put back byte for byte. Git is asked about those.
var gitRecords = regexp.MustCompile(`/\.git/(modules/[^/]+/|worktrees/[^/]+/)?(objects|logs|refs|packed-refs|index|sharedindex\.\w+|\w+_(HEAD|EDITMSG)|info/refs|gc\.log)(/|$)`)

// expectPicture ends the test unless dir is as it was, byte for byte. Of git's
// records, it wants only that no object is missing or changed.
func (w world) expectPicture(dir string, want picture) {
	w.Helper()
	got := w.picture(dir)
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		isOldObject := strings.Contains(path, "/objects/") && want[path] != ""
		if got[path] != want[path] && (isOldObject || !gitRecords.MatchString(path)) {
			w.Errorf("%q is %q, want %q", path, got[path], want[path])
		}
	}
	if w.Failed() {
		w.FailNow()
	}
}
