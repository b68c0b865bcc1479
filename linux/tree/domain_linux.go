package tree

import "golang.org/x/sys/unix"

// InDomain returns the command and the processes of its Landlock domain. Call it
// on the thread that made the domain and started the command, before the command
// is reaped, and use the tree only on that thread.
//
// Landlock lets that thread pass the ptrace check for the processes in its own
// domain, or in one nested within it, and for no others, even as root. Without
// CAP_SYS_PTRACE that check also fails for a process that has made itself
// non-dumpable. If the domain scopes signals, the check for a signal finds those.
func InDomain(commandPID int, signalsScoped bool) (*Tree, error) {
	command, err := Identify(commandPID)
	if err != nil {
		return nil, err
	}
	thread := unix.Gettid()
	marked := func(p *process) bool {
		if unix.Gettid() != thread {
			// Here the checks would pass for every process of the user's.
			panic("tree: used on a thread outside its Landlock domain")
		}
		return p.traceable() || signalsScoped && p.signallable()
	}
	t := newTree(command, marked)
	t.known[command] = true
	return t, nil
}

// traceable reports whether the ptrace check lets the calling thread look into
// p. Reading a namespace link asks for that check and does no more.
func (p *process) traceable() bool {
	var target [64]byte
	_, err := unix.Readlinkat(p.dir, "ns/user", target[:])
	return err == nil
}

// signallable asks with signal 0, which is never delivered.
func (p *process) signallable() bool { return unix.PidfdSendSignal(p.dir, 0, nil, 0) == nil }
