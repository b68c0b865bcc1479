package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/contain/contain/internal/event"
	"github.com/contain/contain/internal/plan"
)

// eventLog returns the sink for --events.
func eventLog(path string, p plan.Plan) (event.Sink, error) {
	writable := []string{p.Root}
	for _, g := range p.Grants {
		writable = append(writable, g.Path)
	}
	log, err := openLog(path, writable)
	if err != nil {
		return nil, fmt.Errorf("cannot append events to %q: %w; name another file", path, errors.Unwrap(err))
	}
	return event.JSONLines(log), nil
}

// openLog keeps a log inside the outermost writable directory that it is named
// in: this process is not confined, and the last run may have left a symlink there.
func openLog(path string, writable []string) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	abs, _ := filepath.Abs(path)
	outermost := ""
	for dir := filepath.Dir(abs); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		info, _ := os.Stat(dir)
		if slices.ContainsFunc(writable, func(grant string) bool {
			granted, _ := os.Stat(grant)
			return os.SameFile(info, granted)
		}) {
			outermost = dir
		}
	}
	if outermost == "" {
		return os.OpenFile(path, flags, 0o666)
	}
	dir, err := os.OpenRoot(outermost)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.OpenFile(abs[len(outermost)+1:], flags, 0o666)
}
