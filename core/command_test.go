package core

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
)

func TestExitCode(t *testing.T) {
	for _, tc := range []struct {
		err  error
		want int
	}{
		{nil, 0},
		{ErrNoCommand, 125},
		{&GapError{Gap: GapMetadata}, 125},
		{fmt.Errorf("%w: %w", ErrGrantUnresolvable, fs.ErrNotExist), 125},
		{&ExecError{Err: syscall.EACCES}, 126},
		{&ExecError{Err: syscall.ENOEXEC}, 126},
		{&ExecError{Err: exec.ErrNotFound}, 127},
		{fmt.Errorf("start: %w", &ExecError{Err: &fs.PathError{Err: syscall.ENOENT}}), 127},
	} {
		if got := ExitCode(tc.err); got != tc.want {
			t.Errorf("ExitCode(%v) = %d; want %d", tc.err, got, tc.want)
		}
	}
}

func TestLookPath(t *testing.T) {
	name, dir := "tool", tempDir(t)
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	tool := touch(t, mkdir(t, dir, "bin"), name)
	must(t, os.Chmod(tool, 0o700))
	t.Chdir(dir)
	for _, path := range []string{filepath.Dir(tool), "bin"} {
		t.Setenv("PATH", path)
		for name, want := range map[string]string{name: tool, "./missing": "./missing", tool: tool} {
			if got, err := LookPath(name); got != want || err != nil {
				t.Errorf("PATH=%s: LookPath(%q) = %q, %v; want %q", path, name, got, err, want)
			}
		}
	}

	_, err := LookPath("")
	wantErr(t, "", err, ErrNoCommand)
	_, err = LookPath("missing")
	if execErr := (*ExecError)(nil); !errors.As(err, &execErr) || execErr.Name != "missing" || ExitCode(err) != 127 {
		t.Errorf("got %v; want an ExecError with status 127", err)
	}
}
