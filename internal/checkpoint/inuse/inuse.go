// Package inuse finds the processes that are writing a file, or working in a directory.
package inuse

import (
	"fmt"
	"path/filepath"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
)

// Users are the uses that this user can see at one moment, from a path to a
// description of the process. A file that has been deleted keeps its path here.
type Users struct{ writing, workingIn map[string]string }

// Look lists the uses of every other process.
func Look() *Users {
	u := &Users{writing: map[string]string{}, workingIn: map[string]string{}}
	u.look()
	return u
}

func describe(name, pid string) string { return fmt.Sprintf("%s (process %s)", term.Quote(name), pid) }

// HasSeenWriter reports whether a process had the file open for writing, by this name.
func (u *Users) HasSeenWriter(file string) bool { return u.writing[file] != "" }

// Writer describes a process that has a file open or mapped for writing, or returns
// "". It also asks the kernel, which knows of the processes in other containers.
func (u *Users) Writer(file string) string {
	if process := u.writing[file]; process != "" {
		return process
	}
	dir, err := nofollow.Reach(filepath.Dir(file))
	if err != nil {
		return ""
	}
	defer dir.Close()
	if stat, _ := dir.Stat(filepath.Base(file)); stat.Type != nofollow.Regular {
		return ""
	}
	opened, err := dir.Open(filepath.Base(file))
	if err != nil {
		return ""
	}
	defer opened.Close()
	if opened.HasWriter() {
		return "a process"
	}
	return ""
}

// Within describes a process that works in dir or below it, or writes there. Otherwise it returns "".
func (u *Users) Within(dir string) string {
	for _, uses := range []map[string]string{u.workingIn, u.writing} {
		for path, process := range uses {
			if fspath.Within(dir, path) {
				return process
			}
		}
	}
	return ""
}
