// Command pins keeps each module's requirements on its siblings current.
//
//	go run ./tools/workshop/pins               refresh the pins, and commit them
//	go run ./tools/workshop/pins -check        change nothing, and fail if one is stale
//	go run ./tools/workshop/pins -tag v1.2.3   check, then tag HEAD for each released module
//
// The workspace ignores these pins, but go install and go get follow them, so a
// stale one silently installs old code. See docs/releasing.md.
//
// A pin is fresh when it names the last commit that changed its module. A commit cannot
// name itself, so a refresh makes one for each level of imports. It reads the local
// history, so nothing has to be pushed first. go install refuses a module with a replace,
// so go.work replaces each pinned version instead, which lets a fresh clone build.
//
// Go finds a version of the module in linux/ only under the tag linux/v1.2.3, so each
// module gets a tag, and GoReleaser a bare one.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
)

func main() {
	check := flag.Bool("check", false, "change nothing, and fail if a pin is stale or a module is not tidy")
	tag := flag.String("tag", "", "check the pins, then tag HEAD as this `version` of each released module")
	flag.Parse()
	if err := run(*check, *tag); err != nil {
		fmt.Fprintln(os.Stderr, "pins:", err)
		os.Exit(1)
	}
}

func run(check bool, tag string) error {
	if flag.NArg() > 0 || flag.NFlag() > 1 {
		return errors.New("give -check, -tag VERSION, or no argument")
	}
	w, err := openWorkspace(".")
	switch {
	case err != nil:
		return err
	case flag.NFlag() == 0:
		return w.refresh(os.Stdout)
	case check:
		return w.check()
	default:
		return w.tag(tag, os.Stdout)
	}
}
