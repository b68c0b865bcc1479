// Package explain counts a run's refusals and reports them with their fixes.
package explain

import (
	"fmt"

	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/ralphint"
)

// A Group is one operation on one path by one program, and how often it was refused.
type Group struct {
	ralphint.Refusal // without a PID
	Count            int
	last             int // how many refusals came before its latest
}

// A Tally groups refusals in bounded memory. It is safe for concurrent use.
type Tally struct {
	groups advice.Tally[ralphint.Refusal]
}

// Add counts one refusal.
func (t *Tally) Add(r ralphint.Refusal) {
	r.PID = 0
	t.groups.Add(r)
}

// Take returns what was added since the last Take.
func (t *Tally) Take() Report {
	groups, overflow := t.groups.Take()
	report := Report{Overflow: overflow}
	for _, g := range groups {
		report.Groups = append(report.Groups, Group{Refusal: g.Refusal, Count: g.Count, last: g.Last})
	}
	return report
}

// A Report holds groups in the order in which they first happened.
type Report struct {
	Groups   []Group
	Overflow int // refusals that came after the limit on groups

	// LatestFirst makes Print lead with the likely cause of a failure: a program
	// usually stops at the refusal that it cannot do without.
	LatestFirst bool
}

// Total counts every refusal.
func (r Report) Total() int {
	total := r.Overflow
	for _, g := range r.Groups {
		total += g.Count
	}
	return total
}

// Record sends o.Events one event for each group, and one for the overflow.
func (r Report) Record(o ralphint.Options) error {
	var payloads []ralphint.Payload
	for _, g := range r.Groups {
		payloads = append(payloads, ralphint.Payload{Op: g.Op, Path: g.Path, Process: g.Process, Count: g.Count, Fix: g.Fix})
	}
	if r.Overflow > 0 {
		payloads = append(payloads, ralphint.Payload{Count: r.Overflow, Reason: fmt.Sprintf("beyond the first %d groups", advice.MaxGroups)})
	}
	for _, payload := range payloads {
		payload.Provider = o.Binding.Name
		if err := o.Events(ralphint.NewEvent(ralphint.EventWriteRefused, o.Scope, payload)); err != nil {
			return err
		}
	}
	return nil
}
