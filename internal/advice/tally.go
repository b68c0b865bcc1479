package advice

import (
	"slices"
	"sync"
)

// MaxGroups bounds the memory of a [Tally].
const MaxGroups = 1000

// A Group is one refusal, and how often it happened.
type Group[R comparable] struct {
	Refusal R
	Count   int
	Last    int // how many refusals came before its latest
}

// A Tally groups equal refusals in bounded memory. It is safe for concurrent use.
type Tally[R comparable] struct {
	mu       sync.Mutex
	index    map[R]int
	groups   []Group[R]
	total    int
	overflow int
}

// Add counts one refusal.
func (t *Tally[R]) Add(r R) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.total++
	i, seen := t.index[r]
	if !seen && len(t.groups) == MaxGroups {
		t.overflow++
		return
	}
	if !seen {
		if t.index == nil {
			t.index = map[R]int{}
		}
		i = len(t.groups)
		t.index[r], t.groups = i, append(t.groups, Group[R]{Refusal: r})
	}
	t.groups[i].Count++
	t.groups[i].Last = t.total - 1
}

// Take returns what was added since the last Take: the groups, in the order in
// which they first happened, and how many refusals came after MaxGroups.
func (t *Tally[R]) Take() (groups []Group[R], overflow int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	groups, overflow = slices.Clip(t.groups), t.overflow
	t.index, t.groups, t.overflow = nil, nil, 0
	return groups, overflow
}
