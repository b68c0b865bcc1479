package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/fspath"
)

const (
	// longListing is the number of lines beyond which directories are folded.
	longListing = 40
	// crowded is the number of lines that one directory may then have.
	crowded = 10
)

// An item is one line of a list of changes or actions.
type item struct {
	path                 string // what it is folded by; "" if it always shows
	label, subject, note string
	folded               map[string]int // for a directory that stands for many lines, their labels
}

func (h *history) fileItem(run *store.Record, label, path string, isDir bool, note string) item {
	it := item{path: path, label: label, subject: h.showPath(run, path, isDir), note: note}
	if isDir && note != "" {
		it.path = "" // such as a repository, which matters more than any file
	}
	return it
}

func (h *history) refItem(run *store.Record, label string, ref change.Ref, note string) item {
	return item{path: ref.GitDir + "/" + ref.Name, label: label, subject: h.showRef(run, ref), note: note}
}

// showItems folds a long list by directory. The checkout and the named paths stay open.
func (h *history) showItems(run *store.Record, named []string, items []item) string {
	var out strings.Builder
	count := len(items)
	if count > longListing {
		open := slices.Concat(named, []string{string(run.Root), h.home})
		items = fold(items, func(dir string) bool {
			return !slices.ContainsFunc(open, func(path string) bool { return fspath.Within(dir, path) })
		})
	}
	for _, it := range items {
		if it.folded != nil {
			var parts []string
			for _, label := range slices.Sorted(maps.Keys(it.folded)) {
				it.label, parts = label, append(parts, fmt.Sprint(label, " ", it.folded[label]))
			}
			if it.subject, it.note = h.showPath(run, it.path, true), strings.Join(parts, ", "); len(parts) > 1 {
				it.label = "several"
			}
		}
		out.WriteString(row(it.label, it.subject, it.note))
	}
	if len(items) < count {
		fmt.Fprintf(&out, "To open a folded directory: contain changes %s -- DIR\n", run.ID)
	}
	return out.String()
}

// fold gives each crowded directory one line, from the deepest upwards.
func fold(items []item, mayFold func(dir string) bool) []item {
	depth := func(path string) int { return strings.Count(path, "/") }
	deepest := 0
	for _, it := range items {
		deepest = max(deepest, depth(it.path))
	}
	for level := deepest - 1; level > 0; level-- {
		dirs, lines := make([]string, len(items)), map[string]int{}
		for i, it := range items {
			if depth(it.path) > level {
				for dirs[i] = it.path; depth(dirs[i]) > level; {
					dirs[i] = filepath.Dir(dirs[i])
				}
				lines[dirs[i]]++
			}
		}
		var kept []item
		sums := map[string]map[string]int{}
		for i, it := range items {
			if lines[dirs[i]] <= crowded || !mayFold(dirs[i]) {
				kept = append(kept, it)
				continue
			}
			if sums[dirs[i]] == nil {
				sums[dirs[i]] = map[string]int{}
				kept = append(kept, item{path: dirs[i], folded: sums[dirs[i]]})
			}
			if it.folded == nil {
				sums[dirs[i]][it.label]++
			}
			for label, count := range it.folded {
				sums[dirs[i]][label] += count
			}
		}
		items = kept
	}
	return items
}

func row(label, subject, note string) string {
	if note != "" {
		subject += "  (" + note + ")"
	}
	return fmt.Sprintf("  %-9s %s\n", label, subject)
}
