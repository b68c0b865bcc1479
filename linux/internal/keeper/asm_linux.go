//go:build amd64 || arm64

package keeper

// handlerAddress returns a signal handler that writes a [caught] to signalPipe.
func handlerAddress() uintptr

// vfork is clone on the caller's stack. It returns a pid, 0 or a negated errno.
// The child must exec or exit without returning from the function that called it.
func vfork(flags uintptr) int
