package launch

import (
	"slices"
	"testing"
)

func TestAFamilyKeepsOrphansAndNeverTakesInAStranger(t *testing.T) {
	row := func(pid int, startTime int64, parent, group int) process {
		return process{processID: processID{pid: pid, startTime: startTime}, parent: parent, group: group}
	}
	f := &family{members: map[processID]bool{}, groups: map[int]bool{}}
	f.admit(row(10, 1, 5, 5))
	for _, step := range []struct {
		what  string
		table []process
		want  []int
	}{
		{what: "parents come first, and the host's group is not the run's", table: []process{row(12, 3, 11, 11), row(11, 2, 10, 11), row(10, 1, 5, 5), row(13, 3, 5, 5)}, want: []int{10, 11, 12}},
		{what: "orphans stay, and their group brings more", table: []process{row(12, 3, 1, 11), row(14, 4, 1, 11)}, want: []int{12, 14}},
		{what: "a reused pid, group and parent", table: []process{row(12, 9, 1, 11), row(11, 8, 1, 11), row(15, 9, 12, 15), row(14, 4, 1, 14)}, want: []int{14}},
		{what: "everything has gone"},
		{what: "a group that was seen empty", table: []process{row(16, 20, 1, 14)}},
	} {
		var got []int
		for _, p := range f.update(step.table) {
			got = append(got, p.pid)
		}
		if !slices.Equal(got, step.want) {
			t.Errorf("%s: got %v, want %v", step.what, got, step.want)
		}
	}
}
