package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	recordPath = "docs/api.txt"
	header     = "# The names that released manuals show. Do not edit: see releasing.md.\n"
	separator  = ": "
)

// An entry is one line of the record: a name as a user would write it, and what
// it stands for. If either changes, so does the entry.
type entry struct{ name, meaning string }

func (e entry) String() string { return e.name + separator + e.meaning }

// check returns the recorded entries that are still present. It fails if another
// is gone without an excuse. It never reads the manual, so an edit there drops nothing.
func check(checkout string, present []entry) (kept []entry, err error) {
	text, err := os.ReadFile(filepath.Join(checkout, recordPath))
	if err != nil {
		return nil, err
	}
	changelog, err := os.ReadFile(filepath.Join(checkout, changelogPath))
	if err != nil {
		return nil, err
	}
	breaks, lost := listedBreaks(string(changelog)), ""
	for line := range strings.Lines(strings.TrimPrefix(string(text), header)) {
		name, meaning, _ := strings.Cut(strings.TrimSpace(line), separator)
		if e := (entry{name, meaning}); slices.Contains(present, e) {
			kept = append(kept, e)
		} else if !breaks.cover(name) {
			lost += "\n\t" + e.String()
		}
	}
	if lost != "" {
		return nil, fmt.Errorf("these released names have gone or changed; restore them, or list them in %s as docs/releasing.md says:%s", changelogPath, lost)
	}
	return kept, nil
}

// record adds the names that the manual shows to the record, and drops the excused ones.
func record(checkout string, present []entry) error {
	entries, err := check(checkout, present)
	if err != nil {
		return err
	}
	manual, err := readManual(os.DirFS(checkout))
	if err != nil {
		return err
	}
	for _, e := range present {
		if manual.shows(e.name) {
			entries = append(entries, e)
		}
	}
	var lines []string
	for _, e := range entries {
		lines = append(lines, e.String()+"\n")
	}
	slices.Sort(lines)
	return os.WriteFile(filepath.Join(checkout, recordPath), []byte(header+strings.Join(slices.Compact(lines), "")), 0o666)
}
