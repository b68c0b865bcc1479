// Package explain counts a run's refusals and reports them with their fixes.
package explain

import (
	"sync"

	"github.com/contain/contain/ralphint"
)

const maxGroups = 1000

// A Group is one operation on one path by one program, and how often it was refused.
type Group struct {
	ralphint.Refusal // without a PID
	Count            int
}

// A Tally groups refusals in bounded memory. It is safe for concurrent use.
type Tally struct {
	mu     sync.Mutex
	index  map[ralphint.Refusal]int
	report Report
}

// Add counts one refusal.
func (t *Tally) Add(r ralphint.Refusal) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r.PID = 0
	if i, seen := t.index[r]; seen {
		t.report.Groups[i].Count++
		return
	}
	if len(t.index) == maxGroups {
		t.report.Overflow++
		return
	}
	if t.index == nil {
		t.index = map[ralphint.Refusal]int{}
	}
	t.index[r] = len(t.report.Groups)
	t.report.Groups = append(t.report.Groups, Group{r, 1})
}

// Take returns what was added since the last Take.
func (t *Tally) Take() Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	report := t.report
	t.index, t.report = nil, Report{}
	return report
}
