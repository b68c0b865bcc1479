// Package textdiff compares two texts line by line.
package textdiff

import (
	"fmt"
	"slices"
	"strings"
)

const (
	context = 3 // unchanged lines around each change
	// maxEdits bounds the search. Past it, the differing stretch is shown as
	// removed and added whole, which is longer but as true.
	maxEdits = 2000
)

// An edit is one line of a diff. Its mark is ' ', '-' or '+'.
type edit struct {
	mark byte
	line string
}

// Unified returns the hunks of a unified diff, without the names of the files.
func Unified(before, after string) string {
	edits := compare(slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after)))
	var out strings.Builder
	oldLine, newLine, done := 0, 0, 0
	for {
		start, end := nextHunk(edits, done)
		if start == end {
			return out.String()
		}
		oldLine, newLine = oldLine+start-done, newLine+start-done
		oldCount, newCount := lengths(edits[start:end])
		fmt.Fprintf(&out, "@@ -%s +%s @@\n", span(oldLine, oldCount), span(newLine, newCount))
		for _, e := range edits[start:end] {
			out.WriteByte(e.mark)
			out.WriteString(e.line)
			if !strings.HasSuffix(e.line, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
		oldLine, newLine, done = oldLine+oldCount, newLine+newCount, end
	}
}

// nextHunk returns the first changes at or after from, with their context.
func nextHunk(edits []edit, from int) (start, end int) {
	first := slices.IndexFunc(edits[from:], func(e edit) bool { return e.mark != ' ' })
	if first < 0 {
		return from, from
	}
	last := from + first
	for i := last; i < len(edits) && i-last <= 2*context+1; i++ {
		if edits[i].mark != ' ' {
			last = i
		}
	}
	return max(from, from+first-context), min(len(edits), last+1+context)
}

func lengths(edits []edit) (before, after int) {
	for _, e := range edits {
		if e.mark != '+' {
			before++
		}
		if e.mark != '-' {
			after++
		}
	}
	return before, after
}

func span(linesAbove, count int) string {
	if count == 0 {
		return fmt.Sprintf("%d,0", linesAbove)
	}
	return fmt.Sprintf("%d,%d", linesAbove+1, count)
}

func marked(mark byte, lines []string) []edit {
	edits := make([]edit, len(lines))
	for i, line := range lines {
		edits[i] = edit{mark: mark, line: line}
	}
	return edits
}

func compare(a, b []string) []edit {
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	middle := shortest(a[head:len(a)-tail], b[head:len(b)-tail])
	return slices.Concat(marked(' ', a[:head]), middle, marked(' ', a[len(a)-tail:]))
}

// shortest is Myers's algorithm. reach[d][i] is how far into a one can get with
// d edits, of which i are removals.
func shortest(a, b []string) []edit {
	var reach [][]int
	for d := 0; d <= maxEdits; d++ {
		row := make([]int, d+1)
		for i := range row {
			x := 0
			if d > 0 && endsInRemoval(reach[d-1], i) {
				x = reach[d-1][i-1] + 1
			} else if d > 0 {
				x = reach[d-1][i]
			}
			y := x - i + (d - i)
			for x < len(a) && y < len(b) && a[x] == b[y] {
				x, y = x+1, y+1
			}
			if x == len(a) && y == len(b) {
				return trace(a, b, reach, i)
			}
			row[i] = x
		}
		reach = append(reach, row)
	}
	return slices.Concat(marked('-', a), marked('+', b))
}

func endsInRemoval(previous []int, removals int) bool {
	return removals == len(previous) || (removals > 0 && previous[removals-1] >= previous[removals])
}

// trace walks back from the ends of both texts.
func trace(a, b []string, reach [][]int, removals int) (edits []edit) {
	x, y := len(a), len(b)
	keepDownTo := func(limit int) {
		for ; x > limit; x, y = x-1, y-1 {
			edits = append(edits, edit{mark: ' ', line: a[x-1]})
		}
	}
	for _, previous := range slices.Backward(reach) {
		if endsInRemoval(previous, removals) {
			removals--
			keepDownTo(previous[removals] + 1)
			x--
			edits = append(edits, edit{mark: '-', line: a[x]})
		} else {
			keepDownTo(previous[removals])
			y--
			edits = append(edits, edit{mark: '+', line: b[y]})
		}
	}
	keepDownTo(0)
	slices.Reverse(edits)
	return edits
}
