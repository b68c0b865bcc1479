// Package bigstack shortens a program's start, and is imported for that alone.
//
// Go gives the main goroutine a small stack. Left to itself it would enlarge
// the stack several times during a launch, deep in the calls, and each time
// read the tables of every function on the stack from the binary. This package
// has it done once, while the stack is nearly empty.
//
// It must import nothing: that puts it among the first packages to be set up.
package bigstack

func init() { grow(false) }

// grow has a frame so large that Go must enlarge the stack to call it. The
// frame is needed, but need not be filled.
//
//go:noinline
func grow(fill bool) {
	if fill {
		var frame [20 << 10]byte
		keepOnStack(frame[:])
	}
}

//go:noinline
func keepOnStack([]byte) {}
