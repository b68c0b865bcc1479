// Command pins keeps each module's requirements on its siblings current.
//
//	go run ./tools/workshop/pins          refresh the pins, and commit them
//	go run ./tools/workshop/pins -check   change nothing, and fail if one is stale
//
// The workspace ignores these pins, but go install and go get follow them, so a
// stale one silently installs old code. See docs/releasing.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
)

func main() {
	check := flag.Bool("check", false, "change nothing, and fail if a pin is stale or a module is not tidy")
	flag.Parse()
	w, err := openWorkspace(".")
	switch {
	case flag.NArg() > 0:
		err = errors.New("the only argument is -check")
	case err != nil:
	case *check:
		err = w.check()
	default:
		err = w.refresh(os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "pins:", err)
		os.Exit(1)
	}
}
