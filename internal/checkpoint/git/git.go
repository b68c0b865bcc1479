// Package git has the real git read and move what lies in a git directory that
// someone else controlled.
//
// Git never sees that directory's settings or hooks. It reads from copies in a
// stand-in directory with a config of our own, and takes that config also when it
// moves refs. It runs inside a boundary, with none of the user's environment.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
)

// ErrFailed means that there is no git to run, or that it could not do what was asked.
var ErrFailed = errors.New("git failed")

// hangLimit ends a git that waits, as it would on a FIFO in the place of a file.
const hangLimit = 2 * time.Minute

// A Git is the installed git. If there is none, every call fails with [ErrFailed].
type Git struct {
	// Hold, if set, stays open for as long as a git that moves refs lives. That one
	// outlives a killed caller, so as to leave no lock behind.
	Hold *os.File

	path     []string
	writable []string
}

// New returns the git on a PATH. It is never one in a place that a run could write.
func New(path string, writable []string) *Git {
	return &Git{path: filepath.SplitList(path), writable: writable}
}

func (g *Git) program() (string, error) {
	for _, dir := range g.path {
		file := filepath.Join(dir, "git")
		if _, err := exec.LookPath(file); err != nil || !filepath.IsAbs(dir) {
			continue
		}
		route := fspath.Follow(file)
		isWritable := func(area string) bool { return fspath.Within(area, route.Path) || route.LinkIn(area) != "" }
		if !slices.ContainsFunc(g.writable, isWritable) {
			return file, nil
		}
	}
	return "", fmt.Errorf("%w: it is not installed", ErrFailed)
}

// A Format is how a repository names its objects and keeps its refs.
type Format struct{ SHA256, Reftable bool }

// A Copy is some files of a git directory, by their paths in it.
type Copy struct {
	Format
	Files iter.Seq2[string, []byte]
	// Objects is the repository's own directory, which a sparse index refers to.
	Objects string
}

// A standIn is a temporary git directory.
type standIn struct {
	git      *Git
	program  string
	dir      string
	env      []string
	writable []core.Grant
	owner    *fspath.Owner // whom git runs as, if not as this user
}

func (g *Git) newStandIn(c Copy) (*standIn, error) {
	program, err := g.program()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "contain-git-")
	if err != nil {
		return nil, err
	}
	s := &standIn{git: g, program: program, dir: dir, env: []string{
		"GIT_DIR=" + dir, "HOME=" + dir, "LC_ALL=C", "PATH=" + filepath.Dir(program) + ":/usr/bin:/bin",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_NO_REPLACE_OBJECTS=1", "GIT_REF_PARANOIA=1", "GIT_OPTIONAL_LOCKS=0",
		"GIT_COMMITTER_NAME=contain", "GIT_COMMITTER_EMAIL=contain",
	}}
	if fspath.IsDir(c.Objects) {
		s.env = append(s.env, "GIT_OBJECT_DIRECTORY="+c.Objects)
	}
	err = errors.Join(os.Mkdir(dir+"/objects", 0o755), os.Mkdir(dir+"/refs", 0o755),
		s.write("config", c.config()), s.write("HEAD", []byte("ref: refs/heads/.invalid\n")))
	if c.Files != nil {
		for name, data := range c.Files {
			err = cmp.Or(err, s.write(name, data))
		}
	}
	if err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

func (f Format) config() []byte {
	text := "[core]\nrepositoryFormatVersion = 1\nlogAllRefUpdates = false\nfilesRefLockTimeout = 2000\npackedRefsTimeout = 2000\n" +
		"[reftable]\nlockTimeout = 2000\n[extensions]\n"
	if f.SHA256 {
		text += "objectFormat = sha256\n"
	}
	if f.Reftable {
		text += "refStorage = reftable\n"
	}
	return []byte(text)
}

func (s *standIn) write(name string, data []byte) error {
	path := filepath.Join(s.dir, name)
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

func (s *standIn) remove() { _ = os.RemoveAll(s.dir) } // the system sweeps its temp directory

// run returns what git printed, even if it failed.
func (s *standIn) run(input []byte, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), hangLimit)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, s.program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, s.env, &stdout, &stderr
	if input != nil {
		cmd.Stdin = bytes.NewReader(input)
	}
	if s.writable != nil && s.git.Hold != nil {
		cmd.ExtraFiles = []*os.File{s.git.Hold}
	}
	policy, err := core.NewPolicy(s.dir, s.writable...)
	if err == nil {
		// Git is trusted with the settings that it has here, so it needs no guard.
		policy, err = policy.Accept(core.Gaps()...)
	}
	if err == nil {
		err = start(policy, cmd, s.owner)
	}
	if err == nil {
		err = cmd.Wait()
	}
	if err != nil {
		said, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return stdout.String(), fmt.Errorf("%w: %s", ErrFailed, term.Escape(cmp.Or(said, err.Error())))
	}
	return stdout.String(), nil
}
