package guard

import (
	"os"
	"slices"

	"github.com/contain/contain/linux/internal/caller"
	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// judgeAdjustment answers a call that sets the limits, priority or processors of
// another thread. Only registers name that thread, so the call can be left to run.
func (g *Guard) judgeAdjustment(call *seccomp.Call, rule *seccomp.Rule) seccomp.Reply {
	tid := call.Args.Int(rule.Thread)
	if rule.Syscall == "prlimit64" && tid == seccomp.AskForListenerPID && !(g.Traps &^ seccomp.Processes).NeedsListener() {
		g.server.Stop()
	}
	onlyReads := rule.Syscall == "prlimit64" && call.Args.Get(seccomp.Third) == 0
	if onlyReads || tid == call.TID || g.isInRun(tid, call.TID) {
		return seccomp.Continue()
	}
	return seccomp.Fail(unix.EPERM)
}

// isInRun reports whether a thread that the caller names is the run's, or nobody's.
func (g *Guard) isInRun(tid, callerTID int) bool {
	// From a pid namespace of its own, the caller can name only what the run has started.
	if !caller.SharesPIDNamespace(callerTID) {
		return true
	}
	target, own := caller.Lineage(tid), caller.Lineage(callerTID)
	if len(target) == 0 || len(own) > 0 && slices.Contains(target, own[0]) {
		return true
	}
	// A host has other children too, so there both must descend from the same one.
	depth := slices.Index(target, os.Getpid())
	return depth > 0 && (g.AdoptsOrphans || slices.Contains(own, target[depth-1]))
}
