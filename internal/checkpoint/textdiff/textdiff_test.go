package textdiff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestUnified(t *testing.T) {
	const want = "@@ -2,5 +2,5 @@\n 2\n 3\n 4\n-5\n+five\n 6\n\\ No newline at end of file\n"
	if got := Unified("1\n2\n3\n4\n5\n6", "1\n2\n3\n4\nfive\n6"); got != want {
		t.Errorf("got\n%s", got)
	}
}

// patch applies hunks, and checks their numbers and their context.
func patch(t *testing.T, before, hunks string) string {
	old := slices.Collect(strings.Lines(before))
	var out []string
	at := 0
	for line := range strings.Lines(hunks) {
		if line[0] == '@' {
			var oldStart, oldCount, newStart, newCount int
			_, err := fmt.Sscanf(line, "@@ -%d,%d +%d,%d @@", &oldStart, &oldCount, &newStart, &newCount)
			out, at = append(out, old[at:oldStart-min(oldCount, 1)]...), oldStart-min(oldCount, 1)
			if err != nil || len(out) != newStart-min(newCount, 1) {
				t.Fatalf("%q comes after %d lines: %v", line, len(out), err)
			}
			continue
		}
		if line[0] != '+' {
			if old[at] != line[1:] {
				t.Fatalf("%q does not fit %q", line, old[at])
			}
			at++
		}
		if line[0] != '-' {
			out = append(out, line[1:])
		}
	}
	return strings.Join(append(out, old[at:]...), "")
}

func TestADiffLeadsFromOneTextToTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pair := func(lines, kinds, changeOneIn int) (before, after string) {
		var texts [2]strings.Builder
		for range lines {
			line := fmt.Sprintln(random.IntN(kinds))
			for i := range texts {
				if random.IntN(changeOneIn) > 0 {
					texts[i].WriteString(line)
				}
			}
		}
		return texts[0].String(), texts[1].String()
	}
	check := func(before, after string) {
		if got := patch(t, before, Unified(before, after)); got != after {
			t.Fatalf("%q became %q, want %q", before, got, after)
		}
	}
	for range 2000 {
		check(pair(random.IntN(60), 1+random.IntN(6), 2+random.IntN(20)))
	}
	check(pair(4*maxEdits, 1<<30, 2))
}
