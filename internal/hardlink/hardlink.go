// Package hardlink gives the files in a run's writable places storage of their own.
//
// The kernel judges a write by the name that it uses. So a write to a file that
// pnpm has linked into node_modules would change its other names too, in the store
// and in every other project. [Detach] replaces such a file by a copy.
//
// Each call looks at every file. No cache could stand in for that: a new link
// elsewhere changes nothing here but the file's own inode.
//
// It leaves alone what is not a regular file, what lies in a directory that it
// cannot read, and what this user cannot change.
package hardlink

import (
	"fmt"
	"sync"
	"time"

	"github.com/contain/contain/internal/term"
)

// Places say which names are inside. All the paths are resolved.
type Places struct {
	Dirs   []string // they may overlap, or be missing
	Except []string // files and directories in Dirs that count as outside
}

// A Result is what [Detach] has done.
type Result struct {
	Files int
	Bytes int64
	First string // the path of one of the files
}

// String tells the user of a result that has files.
func (r Result) String() string {
	what := fmt.Sprintf("%s from its hard links", term.Quote(r.First))
	if r.Files > 1 {
		what = fmt.Sprintf("%s and %d more (%s) from their hard links", term.Quote(r.First), r.Files-1, size(r.Bytes))
	}
	return "detached " + what + " outside, so that a change here stays here"
}

func size(bytes int64) string {
	switch {
	case bytes >= 1e9:
		return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
	case bytes >= 1e6:
		return fmt.Sprintf("%d MB", bytes/1e6)
	}
	return fmt.Sprintf("%d kB", (bytes+999)/1e3)
}

// firstReport is how long work may take in silence. Only tests change it.
var firstReport = 2 * time.Second

// report passes on a message now and then, until stop is called. The pauses grow,
// since each message is a line that stays on the screen.
func report(progress func(string), message func() string) (stop func()) {
	done := make(chan struct{})
	var reporting sync.WaitGroup
	reporting.Go(func() {
		for pause := firstReport; progress != nil; pause = min(2*pause, 30*time.Second) {
			select {
			case <-done:
				return
			case <-time.After(pause):
				progress(message())
			}
		}
	})
	return func() {
		close(done)
		reporting.Wait()
	}
}
