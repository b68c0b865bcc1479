package main

import (
	"fmt"
	"maps"
	"math"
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

// pass is the end of a stretch of code, where a call that it does not stop goes on.
const pass label = "pass"

// A test is the condition under which one syscall gets an action.
type test struct {
	when   condition
	action uint32
}

// tests returns the group's test for each syscall number of one ABI. The guard
// cannot decode 32-bit calls, so they are refused in place of being sent to it.
func (g group) tests(abi *arch.Info, native bool) (map[int]test, error) {
	tests := map[int]test{}
	for _, r := range g.Rules {
		nr, exists := number(abi, r.Syscall)
		if !exists {
			continue
		}
		t := test{when: r.When, action: actionErrno | r.Errno}
		if r.Errno == 0 && native {
			t.action = actionNotify
		} else if r.Errno == 0 {
			t.action = actionErrno | eacces
		}
		if earlier, repeated := tests[nr]; repeated {
			differOnlyInValues := earlier.action == t.action && earlier.when.Arg == t.when.Arg && earlier.when.Mask == t.when.Mask &&
				len(earlier.when.OneOf) > 0 && len(t.when.OneOf) > 0
			if !differOnlyInValues {
				return nil, fmt.Errorf("the rules for %s in %s may differ only in the values that they match", r.Syscall, g.Name)
			}
			t.when.OneOf = slices.Concat(earlier.when.OneOf, t.when.OneOf)
		}
		tests[nr] = t
	}
	return tests, nil
}

// assemble compiles a group for one ABI. Calls of any other ABI pass.
func (g group) assemble(abi *arch.Info, native bool, lastReviewed int) ([]bpf.Instruction, error) {
	tests, err := g.tests(abi, native)
	if err != nil {
		return nil, err
	}
	returns := map[label]uint32{}
	returning := func(action uint32) label {
		l := label(fmt.Sprintf("return %#x", action))
		returns[l] = action
		return l
	}
	testOf := func(nr int) label { return label(fmt.Sprint("test ", nr)) }

	// The last outcome stands for all higher numbers too.
	outcomes := slices.Repeat([]label{pass}, lastReviewed+2)
	if g.RefusesUnreviewed {
		outcomes[lastReviewed+1] = returning(actionErrno | enosys)
	}
	for nr, t := range tests {
		outcomes[nr] = returning(t.action)
		if t.when.Arg != 0 {
			outcomes[nr] = testOf(nr)
		}
	}

	p := newProgram()
	p.load(archOffset)
	p.jumpIf(bpf.JumpEqual, uint32(abi.ID), next, pass)
	if !native {
		// At each install, the kernel runs the filter for every syscall number to
		// find those that it always allows. It gives up on a number when the filter
		// reads something that varies, so this idle read saves half of that work.
		p.load(addressOffset)
	}
	p.load(numberOffset)
	p.search(spans(outcomes))
	for _, nr := range slices.Sorted(maps.Keys(tests)) {
		if t := tests[nr]; t.when.Arg != 0 {
			p.place(testOf(nr))
			p.check(t.when, returning(t.action))
		}
	}
	for _, l := range slices.Sorted(maps.Keys(returns)) {
		p.place(l)
		p.add(bpf.RetConstant{Val: returns[l]})
	}
	p.place(pass)
	return p.resolve()
}

// check jumps to matched if c holds, and otherwise passes.
func (p *program) check(c condition, matched label) {
	p.load(argsOffset + 8*(c.Arg-1))
	if len(c.OneOf) == 0 {
		p.jumpIf(bpf.JumpBitsSet, c.Mask, matched, pass)
		return
	}
	if c.Mask != math.MaxUint32 {
		p.add(bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: c.Mask})
	}
	last := len(c.OneOf) - 1
	for _, value := range c.OneOf[:last] {
		p.jumpIf(bpf.JumpEqual, value, matched, next)
	}
	p.jumpIf(bpf.JumpEqual, c.OneOf[last], matched, pass)
}

// A span is a run of syscall numbers with one outcome, up to the next span.
type span struct {
	first   uint32
	outcome label
}

func spans(outcomes []label) []span {
	var all []span
	for nr, outcome := range outcomes {
		if nr == 0 || outcome != outcomes[nr-1] {
			all = append(all, span{first: uint32(nr), outcome: outcome})
		}
	}
	return all
}

// search adds a binary search among two or more spans. The kernel runs a new
// filter once for every syscall number, so short paths make each launch cheaper.
func (p *program) search(all []span) {
	low, high := all[:len(all)/2], all[len(all)/2:]
	p.jumpIf(bpf.JumpGreaterOrEqual, high[0].first, entry(high), entry(low))
	for _, half := range [][]span{low, high} {
		if len(half) > 1 {
			p.place(entry(half))
			p.search(half)
		}
	}
}

// entry returns where the search among some spans begins.
func entry(some []span) label {
	if len(some) == 1 {
		return some[0].outcome
	}
	return label(fmt.Sprintf("search %d spans from %d", len(some), some[0].first))
}
