//go:build providers && linux

package providers

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A process is a command that was started without a terminal.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr strings.Builder
}

func (u *turn) start(argv ...string) *process {
	u.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), *hangLimit)
	u.Cleanup(cancel)
	p := &process{Cmd: exec.CommandContext(ctx, argv[0], argv[1:]...), t: u.T}
	p.Dir, p.Env, p.Stdout, p.Stderr = u.root, u.env, &p.stdout, &p.stderr
	p.WaitDelay = time.Second // a background survivor may keep the pipes open
	must(u.T, p.Start())
	return p
}

func (p *process) wait() result {
	p.t.Helper()
	err := p.Wait()
	r := result{stdout: p.stdout.String(), stderr: p.stderr.String(), code: p.ProcessState.ExitCode()}
	if r.code < 0 {
		p.t.Fatalf("%q did not run to its end: %v\n%v", p.Args, err, r)
	}
	return r
}

// processes returns the command line of each living process that this turn has
// started, by its id. They are known by their HOME, which is the turn's alone.
func (u *turn) processes() map[int]string {
	found := map[int]string{}
	dirs, err := filepath.Glob("/proc/[0-9]*")
	must(u.T, err)
	for _, dir := range dirs {
		environment, _ := os.ReadFile(dir + "/environ") // it may have ended
		if slices.Contains(strings.Split(string(environment), "\x00"), "HOME="+u.home) {
			line, _ := os.ReadFile(dir + "/cmdline")
			pid, _ := strconv.Atoi(filepath.Base(dir))
			found[pid] = strings.ReplaceAll(string(line), "\x00", " ")
		}
	}
	return found
}

// endProcesses ends the daemons that a turn has left.
func (u *turn) endProcesses() {
	for pid := range u.processes() {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended
	}
}
