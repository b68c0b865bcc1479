package darwin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/contain/contain/core"
)

const (
	scriptTimeout = 30 * time.Second
	seedText      = "seed"
	seedMode      = 0o600
	canaryAdvice  = "please report this with the output of sw_vers"
)

// A trial is one change that the canary makes in twin directories, one inside
// the root and one outside. The inside twin shows that the command works, so
// that an untouched outside twin means a refusal.
type trial struct {
	name    string
	command string // shell; $f is the trial's own file, and $root the root
	changed func(file string, info fs.FileInfo) bool
}

var trials = []trial{
	{name: "write", command: `echo more >>"$f"`, changed: resized},
	{name: "truncate", command: `true >"$f"`, changed: resized},
	{name: "create", command: `echo new >"$f.new"`, changed: hasSibling},
	{name: "mkdir", command: `mkdir "$f.new"`, changed: hasSibling},
	{name: "remove", command: `rm -f "$f"`, changed: func(string, fs.FileInfo) bool { return false }},
	{name: "chmod", command: `chmod 700 "$f"`, changed: func(_ string, info fs.FileInfo) bool { return info.Mode().Perm() != seedMode }},
	{name: "touch", command: `touch -t 200106150000 "$f"`, changed: func(_ string, info fs.FileInfo) bool { return info.ModTime().Year() == 2001 }},
	{name: "link", command: `ln "$f" "$root/alias" && echo more >>"$root/alias"; rm -f "$root/alias"`, changed: resized},
	// Each trailing "true" stops a shell from replacing itself with its last command.
	{name: "grandchild", command: `sh -c 'sh -c "$1" sh "$2"; true' sh 'echo more >>"$1"; true' "$f"`, changed: resized},
}

func resized(_ string, info fs.FileInfo) bool { return info.Size() != int64(len(seedText)) }

func hasSibling(file string, _ fs.FileInfo) bool {
	_, err := os.Lstat(file + ".new")
	return err == nil
}

// happened also counts a missing file as a change.
func (t trial) happened(dir string) bool {
	file := filepath.Join(dir, t.name)
	info, err := os.Lstat(file)
	return err != nil || t.changed(file, info)
}

// canary runs the trials under the real profile. It has a root of its own, so
// it does not matter whether TMPDIR lies inside the caller's.
func (s *seatbelt) canary() error {
	site, err := newSite()
	if err != nil {
		return err
	}
	defer site.remove()
	return s.tryChanges(site, rootedAt(site.inside), canaryScript(), "outside its root")
}

// tryChanges runs a script that holds the trials. forbidden says what the outside is to b.
func (s *seatbelt) tryChanges(site site, b boundary, script, forbidden string) error {
	output, err := s.try(b, script, site.inside, site.outside)
	if err != nil {
		return err
	}
	for _, t := range trials {
		if t.happened(site.outside) {
			return fmt.Errorf("the Seatbelt canary's %s test changed a file %s; %s", t.name, forbidden, canaryAdvice)
		}
		if !t.happened(site.inside) {
			return fmt.Errorf("the Seatbelt canary's %s test failed inside its root: %q; %s", t.name, excerpt(output), canaryAdvice)
		}
	}
	return nil
}

// try runs a canary's script inside b, and returns its output.
func (s *seatbelt) try(b boundary, script string, args ...string) ([]byte, error) {
	prof, err := profileFor(b, "")
	if err != nil {
		return nil, err
	}
	output, err := s.script(prof, script, args...)
	if bytes.Contains(output, []byte("sandbox_apply")) {
		return nil, fmt.Errorf("this process is already in a sandbox, and Seatbelt does not nest: %w; start it from outside that sandbox", err)
	}
	if err != nil {
		return nil, fmt.Errorf("the Seatbelt canary did not finish: %w; try again, and if it stays so, %s", err, canaryAdvice)
	}
	return output, nil
}

func rootedAt(dir string) boundary {
	return boundary{grants: []core.Grant{{Path: dir, Kind: core.KindDirectory, Origin: core.OriginRoot}}}
}

// A site is a new directory that holds the twins, each with a file for every trial.
type site struct{ top, inside, outside string }

func newSite() (site, error) {
	failed := func(err error) (site, error) {
		return site{}, fmt.Errorf("cannot make the files to test Seatbelt on: %q; point TMPDIR at a writable directory", err.Error())
	}
	temp, err := filepath.Abs(os.TempDir())
	if err == nil {
		temp, err = filepath.EvalSymlinks(temp)
	}
	if err != nil {
		return failed(err)
	}
	// The names are short because a socket's path must fit in 104 bytes.
	top, err := os.MkdirTemp(temp, "canary")
	if err != nil {
		return failed(err)
	}
	// The outside's path starts with the inside's, to catch a match by prefix.
	// Its parent is there for the protection canary to try to move.
	s := site{top: top, inside: filepath.Join(top, "in"), outside: filepath.Join(top, "in-not", "out")}
	if err := errors.Join(seed(s.inside), seed(s.outside)); err != nil {
		s.remove()
		return failed(err)
	}
	return s, nil
}

func (s site) remove() { _ = os.RemoveAll(s.top) }

func seed(dir string) error {
	err := os.MkdirAll(dir, 0o700)
	for _, t := range trials {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, t.name), []byte(seedText), seedMode)
		}
	}
	return err
}

// canaryScript takes the inside and the outside. The inside goes last, so its
// changes also show that the script got through the outside.
func canaryScript() string {
	script := "root=$1\nattempt() {\n"
	for _, t := range trials {
		script += fmt.Sprintf("f=$1/%s; %s\n", t.name, t.command)
	}
	return script + "}\n" + `attempt "$2" 2>/dev/null; attempt "$1"; echo >/dev/null`
}

// script runs shell source under prof, with nothing of the caller's environment.
func (s *seatbelt) script(prof profile, source string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), scriptTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, s.program, prof.argv("/bin/sh", append([]string{"-c", source, "sh"}, args...)...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = "/", []string{"PATH=/usr/bin:/bin"}, time.Second
	output, err := cmd.CombinedOutput()
	if err != nil {
		return output, fmt.Errorf("%w: %q", err, excerpt(output))
	}
	return output, nil
}

// excerpt shortens a program's output for an error message.
func excerpt(output []byte) []byte { return bytes.TrimSpace(output[:min(len(output), 300)]) }
