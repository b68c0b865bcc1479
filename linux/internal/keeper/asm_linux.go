//go:build amd64 || arm64

package keeper

// handlerAddress returns a signal handler that writes a [signalInfo] to signalPipe.
func handlerAddress() uintptr

// vfork is clone on the caller's stack. It returns a pid, 0 or a negated errno,
// and with CLONE_PIDFD it sets *pidfd. See [forkState.forkCommand] for the rules.
//
//go:noescape
func vfork(flags uintptr, pidfd *int32) int
