//go:build unix

package core

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestDeclaredPathsThroughSymlinks(t *testing.T) {
	root, outside := tempDir(t), tempDir(t)
	touch(t, mkdir(t, root, "dir", "sub"), "file")
	for name, target := range map[string]string{
		"in": "dir/sub", "absolute": root + "/dir", "dangling-in": "dir/new", "loop": "loop",
		"out": outside, "dangling-out": outside + "/new", "dangling-deep": "../missing/new", "chain": "dangling-out",
	} {
		symlink(t, target, root, name)
	}
	symlink(t, root, outside, "back")

	for declared, want := range map[string]string{
		"in/file": "dir/sub/file", "in/..": "dir", "absolute/new": "dir/new", "dangling-in": "dir/new", "out/back/x": "x",
	} {
		wantPath(t, root, declared, want)
	}
	wantRefused(t, root, ErrPathEscapes,
		"out", "out/x", "out/../x", "dangling-out", "dangling-out/x", "dangling-deep", "chain", "missing/../out/x")
	wantRefused(t, root, ErrPathUnresolvable, "loop", "loop/x", "in/file/x", "in/file/..", strings.Repeat("n", 300))

	if got, err := SecureProjectPath(outside+"/back", "x"); got != root+"/x" {
		t.Errorf("under a linked root: got %q, %v", got, err)
	}
}

func TestCompletionCatchesASwappedPath(t *testing.T) {
	for _, swapped := range []string{"input", "build", "report"} {
		root := tempDir(t)
		touch(t, root, "input")
		task := Declarations{Inputs: []string{"input"}, Outputs: []string{"build/app", "report"}}
		must(t, task.Check(root))

		must(t, os.RemoveAll(filepath.Join(root, swapped)))
		symlink(t, filepath.Join(tempDir(t), "new"), root, swapped)
		wantErr(t, swapped, task.Check(root), ErrPathEscapes)
	}
}

// A maze is a random tree of directories, files and symlinks in and around a root.
type maze struct {
	*rand.Rand
	top, root string
}

const (
	mazeLinks      = 8
	mazeLinkLength = 3
	mazePathLength = 5
)

func newMaze(t *testing.T, seed uint64) maze {
	m := maze{Rand: rand.New(rand.NewPCG(seed, 0)), top: tempDir(t)}
	// So deep that no run of ".." can carry a write out of the test's own directory.
	base := mkdir(t, m.top, strings.Repeat("p/", mazeLinks*mazeLinkLength+mazePathLength))
	m.root = mkdir(t, base, "root")
	dirs := []string{m.root, m.root, mkdir(t, m.root, "a"), mkdir(t, m.root, "a", "b"), mkdir(t, base, "root2"), base}
	dir := func() string { return dirs[m.IntN(len(dirs))] }
	touch(t, dir(), "c")
	for range mazeLinks {
		target := m.path(mazeLinkLength)
		if m.IntN(3) == 0 {
			target = dir() + "/" + target
		}
		if err := os.Symlink(target, dir()+"/"+string(rune('a'+m.IntN(5)))); !errors.Is(err, fs.ErrExist) {
			must(t, err)
		}
	}
	return m
}

func (m maze) path(longest int) string {
	names := []string{"a", "a", "b", "c", "d", "e", ".", "..", "..", "root", "root2"}
	path := make([]string, 1+m.IntN(longest))
	for i := range path {
		path[i] = names[m.IntN(len(names))]
	}
	return strings.Join(path, "/")
}

// write has the kernel make the parents of declared and write to it, and
// returns where that landed. It finds the place by identity, resolving nothing.
func (m maze) write(t *testing.T, declared string) (landed string, err error) {
	path := m.root + "/" + declared
	_ = os.MkdirAll(path[:strings.LastIndex(path, "/")], 0o700) // Stat reports what matters
	_, before := os.Stat(path)
	_ = os.WriteFile(path, nil, 0o600)
	written, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	must(t, filepath.Walk(m.top, func(path string, info fs.FileInfo, err error) error {
		if err == nil && os.SameFile(info, written) {
			landed = path
			return filepath.SkipAll
		}
		return err
	}))
	if before != nil {
		must(t, os.Remove(landed))
	}
	return landed, nil
}

func TestValidationAgreesWithTheKernel(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(60) {
		m := newMaze(t, seed)
		for range 30 {
			declared := m.path(mazePathLength)
			got, gotErr := SecureProjectPath(m.root, declared)
			landed, err := m.write(t, declared)
			var outcome string
			var agrees bool
			switch {
			case errors.Is(err, syscall.ELOOP), errors.Is(err, syscall.ENOTDIR):
				outcome, agrees = "unresolvable", errors.Is(gotErr, ErrPathUnresolvable)
			case err != nil:
				continue // a dangling link in the middle: nothing can be written yet
			case strings.HasPrefix(landed+"/", m.root+"/"):
				outcome, agrees = "inside", gotErr == nil && got == landed
			default:
				outcome, agrees = "outside", errors.Is(gotErr, ErrPathEscapes)
			}
			if !agrees {
				t.Fatalf("seed %d, %q: got %q, %v; the kernel says %s: %q, %v", seed, declared, got, gotErr, outcome, landed, err)
			}
			if seen[outcome]++; err == nil && landed != filepath.Join(m.root, declared) {
				seen[outcome+" by a symlink"]++
			}
		}
	}
	for _, outcome := range []string{"inside", "outside", "unresolvable", "inside by a symlink", "outside by a symlink"} {
		if seen[outcome] < 20 {
			t.Errorf("too few paths were %s: %v", outcome, seen)
		}
	}
}
