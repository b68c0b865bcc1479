package main

// growStack makes Go enlarge this goroutine's stack now, in one step. Left to
// itself it would do so several times during a launch, deep in the calls, and
// each time read the tables of every function on the stack from the binary.
//
// Call it with false: the frame is needed, but need not be filled.
//
//go:noinline
func growStack(fill bool) {
	if fill {
		var frame [20 << 10]byte
		keepOnStack(frame[:])
	}
}

//go:noinline
func keepOnStack([]byte) {}
