//go:build compat && linux

package compat

// A correction changes a released script where it expected a wrong result.
// Any other difference breaks the release promise, and is mended in the code.
type correction struct {
	script   string
	was, now string
	reason   string
}

var corrections = []correction{}
