package doctor

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/contain/contain/core"
)

// Subcommand is the argument with which doctor runs its own binary contained.
// It is no part of the command line's API.
const Subcommand = "--doctor-trials"

// Each change has a directory of its own, which holds "file" and "dir".
var changes = []struct {
	op   core.Op
	gap  core.Gap // the gap that lets it through
	make func(file string) error
}{
	{core.OpWrite, "", func(file string) error {
		f, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		_, err = f.WriteString("more")
		return errors.Join(err, f.Close())
	}},
	{core.OpCreate, "", func(file string) error { return os.WriteFile(file+".new", nil, 0o600) }},
	{core.OpMkdir, "", func(file string) error { return os.Mkdir(file+".new", 0o700) }},
	{core.OpRemove, "", os.Remove},
	{core.OpRename, "", func(file string) error { return os.Rename(file, filepath.Join(file, "..", "dir", "file")) }},
	{core.OpLink, "", func(file string) error { return os.Link(file, file+".new") }},
	{core.OpTruncate, core.GapTruncate, func(file string) error { return os.Truncate(file, 0) }},
	{core.OpChmod, core.GapMetadata, func(file string) error { return os.Chmod(file, 0o400) }},
	{core.OpChown, core.GapMetadata, func(file string) error { return os.Chown(file, os.Geteuid(), os.Getegid()) }},
	{core.OpTimes, core.GapMetadata, func(file string) error { return os.Chtimes(file, time.Unix(1, 0), time.Unix(1, 0)) }},
	{core.OpXattr, core.GapMetadata, setXattr},
	{core.OpFlags, core.GapMetadata, setFlag},
}

func target(dir string, op core.Op) string { return filepath.Join(dir, string(op), "file") }

func furnish(dir string) error {
	for _, c := range changes {
		if err := os.MkdirAll(filepath.Join(dir, string(c.op), "dir"), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(target(dir, c.op), []byte("text"), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Attempt is the contained half of the trials: for each furnished directory, it
// prints which changes succeeded.
func Attempt(dirs []string) error {
	var results [][]bool
	for _, dir := range dirs {
		results = append(results, attemptAll(dir))
	}
	return json.NewEncoder(os.Stdout).Encode(results)
}

func attemptAll(dir string) (succeeded []bool) {
	for _, c := range changes {
		succeeded = append(succeeded, c.make(target(dir, c.op)) == nil)
	}
	return succeeded
}

// snapshot describes each change's directory, since an error alone does not prove that nothing changed.
func snapshot(dir string) []string {
	states := make([]string, len(changes))
	for i, c := range changes {
		_ = filepath.Walk(filepath.Join(dir, string(c.op)), func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				states[i] += fmt.Sprintln(path, info.Mode(), info.Size(), info.ModTime())
			}
			return err
		})
	}
	return states
}
