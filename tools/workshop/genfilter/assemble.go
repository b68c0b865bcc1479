package main

import (
	"errors"
	"maps"
	"math"
	"slices"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
)

const (
	flagNewListener = 0x8

	oWronly = 0x1
	oRdwr   = 0x2
	oCreat  = 0x40
	oTrunc  = 0x200
	oPath   = 0x200000
)

// A test jumps to yes or no, judging by one argument. It reads the low 32 bits
// only, as the kernel does for these arguments.
type test func(p *seccomp.Program, yes, no seccomp.Label)

func anyBit(arg, mask uint32) test {
	return func(p *seccomp.Program, yes, no seccomp.Label) {
		p.LdLo(arg)
		p.JmpIf(bpf.JumpBitsSet, mask, yes, no)
	}
}

func oneOf(arg uint32, values []uint32) test {
	return func(p *seccomp.Program, yes, no seccomp.Label) {
		p.LdLo(arg)
		for _, value := range values[1:] {
			p.JmpIfTrue(bpf.JumpEqual, value, yes)
		}
		p.JmpIf(bpf.JumpEqual, values[0], yes, no)
	}
}

// truncatesWithoutWriting matches O_TRUNC with access mode 0 or 3.
func truncatesWithoutWriting(arg uint32) test {
	return func(p *seccomp.Program, yes, no seccomp.Label) {
		odd := p.NewLabel()
		p.LdLo(arg)
		p.JmpIfTrue(bpf.JumpBitsNotSet, oTrunc, no)
		p.JmpIfTrue(bpf.JumpBitsSet, oPath, no)
		p.JmpIfTrue(bpf.JumpBitsSet, oWronly, odd)
		p.JmpIf(bpf.JumpBitsSet, oRdwr, no, yes)
		p.SetLabel(odd)
		p.JmpIf(bpf.JumpBitsSet, oRdwr, yes, no)
	}
}

func number(abi *arch.Info, syscall string) (int, bool) {
	if nr, ok := abi.SyscallNames[syscall]; ok {
		return nr, true
	}
	nr, ok := newerThanTables[syscall]
	return nr, ok
}

// assemble compiles a part for one ABI; calls of any other ABI fall through.
// It uses the library's Program, because its Policy loses the syscall number
// after a failed argument test.
func (pt part) assemble(abi *arch.Info, native bool) ([]bpf.Instruction, error) {
	if len(pt.rules) == 0 {
		return nil, nil
	}
	p := seccomp.NewProgram()
	pass := p.NewLabel()
	returns := map[seccomp.Action]seccomp.Label{}
	returning := func(action seccomp.Action) seccomp.Label {
		if action == notify && !native {
			action = eacces
		}
		if _, ok := returns[action]; !ok {
			returns[action] = p.NewLabel()
		}
		return returns[action]
	}

	outcomes := slices.Repeat([]seccomp.Label{pass}, lastReviewed+2)
	if pt.blockUnknown {
		outcomes[lastReviewed+1] = returning(enosys)
	}
	var tests []func()
	for _, r := range pt.rules {
		matched := returning(r.action)
		entry := matched
		if r.when != nil {
			entry = p.NewLabel()
			tests = append(tests, func() {
				if slices.Contains(outcomes, entry) {
					p.SetLabel(entry)
					r.when(&p, matched, pass)
				}
			})
		}
		for _, syscall := range r.syscalls {
			if nr, ok := number(abi, syscall); ok {
				outcomes[nr] = entry
			}
		}
	}

	search(&p, spans(outcomes))
	for _, emit := range tests {
		emit()
	}
	for _, action := range slices.Sorted(maps.Keys(returns)) {
		p.SetLabel(returns[action])
		p.Ret(action)
	}
	p.SetLabel(pass)
	body, err := p.Assemble()
	if err != nil {
		return nil, err
	}
	const nrOffset, archOffset, addressOffset = 0, 4, 8 // in struct seccomp_data
	body = slices.Insert(body, 0, bpf.Instruction(bpf.LoadAbsolute{Off: nrOffset, Size: 4}))
	if !native {
		// An idle read of a value that varies ends the kernel's trial runs early; see search.
		body = slices.Insert(body, 0, bpf.Instruction(bpf.LoadAbsolute{Off: addressOffset, Size: 4}))
	}
	if len(body) > math.MaxUint8 {
		return nil, errors.New("part is too long to jump over")
	}
	return append([]bpf.Instruction{
		bpf.LoadAbsolute{Off: archOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: uint32(abi.ID), SkipFalse: uint8(len(body))},
	}, body...), nil
}

// A span is a run of syscall numbers with one outcome, up to the next span.
type span struct {
	first   uint32
	outcome seccomp.Label
}

func spans(outcomes []seccomp.Label) []span {
	var all []span
	for nr, outcome := range outcomes {
		if nr == 0 || outcome != outcomes[nr-1] {
			all = append(all, span{uint32(nr), outcome})
		}
	}
	return all
}

// search emits a binary search. The kernel runs a new filter once for every
// syscall number, so short paths make each launch cheaper.
func search(p *seccomp.Program, all []span) {
	low, high := all[:len(all)/2], all[len(all)/2:]
	halves := [][]span{low, high}
	labels := []seccomp.Label{low[0].outcome, high[0].outcome}
	for i, half := range halves {
		if len(half) > 1 {
			labels[i] = p.NewLabel()
		}
	}
	p.JmpIf(bpf.JumpGreaterOrEqual, high[0].first, labels[1], labels[0])
	for i, half := range halves {
		if len(half) > 1 {
			p.SetLabel(labels[i])
			search(p, half)
		}
	}
}
