package advice

import (
	"slices"
	"sync"
)

// MaxGroups bounds the memory of a [Tally].
const MaxGroups = 1000

// A Group is one refusal, and how often it happened.
type Group struct {
	Refusal // without a PID
	Count   int
	Last    int // how many refusals came before its latest
}

// A Tally groups equal refusals in bounded memory. It is safe for concurrent use.
type Tally struct {
	mu       sync.Mutex
	index    map[Refusal]int
	groups   []Group
	total    int
	overflow int
}

// Add counts one refusal.
func (t *Tally) Add(r Refusal) {
	r.PID = 0 // so that a program's repeats form one group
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
			t.index = map[Refusal]int{}
		}
		i = len(t.groups)
		t.index[r], t.groups = i, append(t.groups, Group{Refusal: r})
	}
	t.groups[i].Count++
	t.groups[i].Last = t.total - 1
}

// Take returns what was added since the last Take.
func (t *Tally) Take() Summary {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := Summary{Groups: slices.Clip(t.groups), Overflow: t.overflow}
	t.index, t.groups, t.overflow = nil, nil, 0
	return s
}

// A Summary holds groups in the order in which they first happened.
type Summary struct {
	Groups   []Group
	Overflow int // refusals that came after MaxGroups
}

// Total counts every refusal.
func (s Summary) Total() int {
	total := s.Overflow
	for _, g := range s.Groups {
		total += g.Count
	}
	return total
}
