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
	{"write", `echo more >>"$f"`, resized},
	{"truncate", `true >"$f"`, resized},
	{"create", `echo new >"$f.new"`, hasSibling},
	{"mkdir", `mkdir "$f.new"`, hasSibling},
	{"remove", `rm -f "$f"`, func(string, fs.FileInfo) bool { return false }},
	{"chmod", `chmod 700 "$f"`, func(_ string, info fs.FileInfo) bool { return info.Mode().Perm() != seedMode }},
	{"touch", `touch -t 200106150000 "$f"`, func(_ string, info fs.FileInfo) bool { return info.ModTime().Year() == 2001 }},
	{"link", `ln "$f" "$root/alias" && echo more >>"$root/alias"; rm -f "$root/alias"`, resized},
	// Each trailing "true" stops a shell from replacing itself with its last command.
	{"grandchild", `sh -c 'sh -c "$1" sh "$2"; true' sh 'echo more >>"$1"; true' "$f"`, resized},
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
	base, err := os.MkdirTemp("", "contain-canary-")
	if err == nil {
		defer os.RemoveAll(base)
		base, err = filepath.Abs(base)
	}
	// The outside's name starts with the root's, to catch a match by prefix.
	inside, outside := filepath.Join(base, "root"), filepath.Join(base, "root-not")
	if err == nil {
		err = errors.Join(seed(inside), seed(outside))
	}
	if err != nil {
		return fmt.Errorf("cannot make the files to test Seatbelt on: %q; point TMPDIR at a writable directory", err.Error())
	}
	p, err := core.NewPolicy(inside)
	if err != nil {
		return err
	}
	prof, err := profileFor(p, "")
	if err != nil {
		return err
	}
	output, err := s.script(prof, canaryScript(), inside, outside)
	if bytes.Contains(output, []byte("sandbox_apply")) {
		return fmt.Errorf("this process is already in a sandbox, and Seatbelt does not nest: %w; start it from outside that sandbox", err)
	}
	if err != nil {
		return fmt.Errorf("the Seatbelt canary did not finish: %w; try again, and if it stays so, %s", err, canaryAdvice)
	}
	for _, t := range trials {
		if t.happened(outside) {
			return fmt.Errorf("the Seatbelt canary's %s test changed a file outside its root; %s", t.name, canaryAdvice)
		}
		if !t.happened(inside) {
			return fmt.Errorf("the Seatbelt canary's %s test failed inside its root: %q; %s", t.name, excerpt(output), canaryAdvice)
		}
	}
	return nil
}

func seed(dir string) error {
	err := os.Mkdir(dir, 0o700)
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
