package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

const header = "# What users may rely on. Add to it with: go run ./tools/workshop/apicheck -update\n"

// only introduces the system of a line that does not hold on all of them.
const only = " // only "

// mergeSystems joins the lines of each system into one sorted list.
func mergeSystems(bySystem map[string][]string) []string {
	var merged []string
	for goos, lines := range bySystem {
		for _, line := range lines {
			suffix := ""
			for _, others := range bySystem {
				if !slices.Contains(others, line) {
					suffix = only + goos
				}
			}
			merged = append(merged, line+suffix)
		}
	}
	return sorted(merged)
}

func sorted(lines []string) []string { return slices.Compact(slices.Sorted(slices.Values(lines))) }

// missing returns those of want that have does not promise.
func missing(want, have []string) []string {
	return slices.DeleteFunc(slices.Clone(want), func(line string) bool {
		everywhere, _, _ := strings.Cut(line, only)
		return slices.Contains(have, line) || slices.Contains(have, everywhere)
	})
}

// compare checks the present lines against the record at path, or with update
// adds to it. It never drops a promise: that takes an edit, which a review sees.
func compare(path string, present []string, update bool) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	recorded := strings.FieldsFunc(strings.TrimPrefix(string(text), header), func(r rune) bool { return r == '\n' })
	if lost := missing(recorded, present); len(lost) > 0 {
		return fmt.Errorf("incompatible change; %s promises these, so restore them:\n\t%s", path, strings.Join(lost, "\n\t"))
	}
	if update {
		return os.WriteFile(path, []byte(header+strings.Join(sorted(present), "\n")+"\n"), 0o666)
	}
	if added := missing(present, recorded); len(added) > 0 {
		return fmt.Errorf("%s lacks these; if they are meant to be public for good, run with -update:\n\t%s", path, strings.Join(added, "\n\t"))
	}
	return nil
}
