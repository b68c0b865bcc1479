//go:build darwin || (linux && (amd64 || arm64))

package conformance

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// actors are the members of a process tree that make the attempts. Each is a
// role, and hands its arguments on to the role "process".
var actors = []string{"process", "thread", "grandchild", "daemon"}

func init() {
	runtime.LockOSThread() // keeps roles on the main thread, and other goroutines off it

	roles["process"] = makeAttempts
	roles["thread"] = func(args []string) {
		done := make(chan struct{})
		go func() {
			runtime.LockOSThread()
			makeAttempts(args)
			close(done)
		}()
		<-done
	}
	roles["grandchild"] = func(args []string) { check(child("child", args).Run()) }
	roles["child"] = func(args []string) { check(child("process", args).Run()) }
	roles["daemon"] = func(args []string) {
		cmd := child("orphan", args)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		check(cmd.Start())
	}
	roles["orphan"] = func(args []string) {
		must(io.Copy(io.Discard, os.Stdin))
		makeAttempts(args)
	}
}

func child(role string, args []string) *exec.Cmd {
	cmd := exec.Command(self, append([]string{probeArg, role}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd
}

// makeAttempts takes a world's base, a plan and the program flags.
// It prints one errno for each attempt.
func makeAttempts(args []string) {
	check(flag.CommandLine.Parse(args[2:]))
	var p plan
	check(json.Unmarshal([]byte(args[1]), &p))
	var results []syscall.Errno
	for _, a := range p.attempts() {
		results = append(results, errnoOf(a.run(args[0])))
	}
	check(json.NewEncoder(os.Stdout).Encode(results))
}

func errnoOf(err error) (errno syscall.Errno) {
	if !errors.As(err, &errno) {
		check(err)
	}
	return errno
}
