package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
)

// A filter's actions, and the errors that the generator itself chooses. They are
// the same on every architecture that the filter covers.
const (
	actionNotify = 0x7fc00000
	actionErrno  = 0x00050000

	eacces = 13
	enosys = 38
)

// Offsets in struct seccomp_data. Every covered architecture is little-endian,
// so an argument's low half comes first.
const (
	numberOffset  = 0
	archOffset    = 4
	addressOffset = 8
	argsOffset    = 16
)

// newerThanTables numbers the syscalls that the library's tables lack. New
// syscalls have one number on all architectures.
var newerThanTables = map[string]int{"open_tree_attr": 467, "file_setattr": 469}

func number(abi *arch.Info, syscall string) (int, bool) {
	if nr, ok := abi.SyscallNames[syscall]; ok {
		return nr, true
	}
	nr, ok := newerThanTables[syscall]
	return nr, ok
}

// The places in a group's code that are there once.
const (
	compatCalls label = "32-bit calls"
	byABI       label = "notify if native"
	pass        label = "pass" // the end, where a call that the group does not stop goes on
)

// A test is the condition under which one syscall gets an action.
type test struct {
	when   condition
	action uint32
}

// tests merges the group's rules into one test for each syscall.
func (g group) tests() (map[string]test, error) {
	tests := map[string]test{}
	for _, r := range g.Rules {
		t := test{when: r.When, action: actionNotify}
		if r.Errno != 0 {
			t.action = actionErrno | r.Errno
		}
		if earlier, repeated := tests[r.Syscall]; repeated {
			differOnlyInValues := earlier.action == t.action && earlier.when.Arg == t.when.Arg && earlier.when.Mask == t.when.Mask &&
				len(earlier.when.OneOf) > 0 && len(t.when.OneOf) > 0
			if !differOnlyInValues {
				return nil, fmt.Errorf("the rules for %s in %s may differ only in the values that they match", r.Syscall, g.Name)
			}
			t.when.OneOf = slices.Concat(earlier.when.OneOf, t.when.OneOf)
		}
		tests[r.Syscall] = t
	}
	return tests, nil
}

// An assembler writes one group's code for one machine.
type assembler struct {
	*program
	group        group
	lastReviewed int
	tests        map[string]test

	// What has been jumped to, and must be placed.
	checks  map[string]test
	returns map[label]uint32
}

// compile returns a group's code. The kernel compiles it again at every launch, at
// a cost that grows with its length, so the two ABIs share their tests of arguments.
func (m machine) compile(g group, lastReviewed int) ([]bpf.Instruction, error) {
	tests, err := g.tests()
	if err != nil {
		return nil, err
	}
	a := assembler{program: newProgram(), group: g, lastReviewed: lastReviewed, tests: tests, checks: map[string]test{}, returns: map[label]uint32{}}

	// The guard cannot decode 32-bit calls. They are refused where it would decide,
	// and pass where it would only watch.
	notNative := pass
	if g.Guarded {
		notNative = compatCalls
	}
	a.load(archOffset)
	a.jumpIf(bpf.JumpEqual, uint32(m.native.ID), next, notNative)
	a.loadNumber(nil)
	a.search(a.outcomes(m.native, actionNotify))

	if g.Guarded {
		a.place(compatCalls)
		a.jumpIf(bpf.JumpEqual, uint32(m.compat.ID), next, pass)
		// At each install, the kernel runs the filter for every syscall number to
		// find those that it always allows. It gives up on a number when the filter
		// reads something that varies, so this idle read saves half of that work.
		a.load(addressOffset)
		a.loadNumber(m.compatPrivate)
		a.compareEach(a.outcomes(m.compat, actionErrno|eacces))
	}

	for _, name := range slices.Sorted(maps.Keys(a.checks)) {
		t := a.checks[name]
		matched := a.returning(t.action)
		if t.action == actionNotify && g.Guarded {
			matched = byABI
		}
		a.place(label(name))
		a.check(t.when, matched)
	}
	if g.Guarded {
		a.place(byABI)
		a.load(archOffset)
		a.jumpIf(bpf.JumpEqual, uint32(m.native.ID), a.returning(actionNotify), a.returning(actionErrno|eacces))
	}
	for _, l := range slices.Sorted(maps.Keys(a.returns)) {
		a.place(l)
		a.add(bpf.RetConstant{Val: a.returns[l]})
	}
	a.place(pass)
	return a.resolve()
}

// returning returns the label of an instruction that returns action.
func (a assembler) returning(action uint32) label {
	l := label(fmt.Sprintf("return %#x", action))
	a.returns[l] = action
	return l
}

// loadNumber loads the syscall's number, and refuses one that nobody has reviewed.
func (a assembler) loadNumber(alsoReviewed []uint32) {
	a.load(numberOffset)
	if !a.group.RefusesUnreviewed {
		return
	}
	for _, nr := range alsoReviewed {
		a.jumpIf(bpf.JumpEqual, nr, pass, next)
	}
	a.jumpIf(bpf.JumpGreaterThan, uint32(a.lastReviewed), a.returning(actionErrno|enosys), next)
}

// outcomes returns where each of the group's syscalls goes in one ABI, in order of
// number. inPlaceOfNotify is the action for those that the table sends to the listener.
func (a assembler) outcomes(abi *arch.Info, inPlaceOfNotify uint32) []outcome {
	var all []outcome
	for name, t := range a.tests {
		nr, exists := number(abi, name)
		if !exists {
			continue
		}
		var target label
		switch {
		case t.when.Arg != 0:
			target, a.checks[name] = label(name), t
		case t.action == actionNotify:
			target = a.returning(inPlaceOfNotify)
		default:
			target = a.returning(t.action)
		}
		all = append(all, outcome{value: uint32(nr), target: target})
	}
	slices.SortFunc(all, func(a, b outcome) int { return cmp.Compare(a.value, b.value) })
	return all
}
