package guard

import (
	"errors"
	"slices"
	"strconv"

	"github.com/contain/contain/linux/internal/seccomp"
)

// Handover describes g to a process that will take its place. That process must
// inherit fds under the same numbers, and give args to [FromHandover].
func (g *Guard) Handover() (args []string, fds []int) {
	fds = slices.Concat(g.Scope.FDs, g.DataOnly.FDs)
	for _, number := range slices.Concat([]int{int(g.Traps), len(g.Scope.FDs)}, fds) {
		args = append(args, strconv.Itoa(number))
	}
	return args, fds
}

var errHandover = errors.New("the arguments do not describe a guard")

// FromHandover returns the guard that [Guard.Handover] described. It reports
// no refusals, since whoever wanted them has gone.
func FromHandover(args []string) (*Guard, error) {
	var numbers []int
	for _, arg := range args {
		number, err := strconv.Atoi(arg)
		if err != nil || number < 0 {
			return nil, errHandover
		}
		numbers = append(numbers, number)
	}
	if len(numbers) < 2 {
		return nil, errHandover
	}
	traps, inScope, fds := seccomp.Traps(numbers[0]), numbers[1], numbers[2:]
	if inScope > len(fds) {
		return nil, errHandover
	}
	return &Guard{Traps: traps, Scope: Scope{FDs: fds[:inScope]}, DataOnly: Scope{FDs: fds[inScope:]}}, nil
}
