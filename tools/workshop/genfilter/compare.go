package main

import (
	"fmt"
	"math"

	"golang.org/x/net/bpf"
)

// An outcome says where to go if the value that was loaded last is this one.
type outcome struct {
	value  uint32
	target label
}

// compareEach tries one or more outcomes in turn, and passes if none applies.
func (p *program) compareEach(all []outcome) {
	last := len(all) - 1
	for _, o := range all[:last] {
		p.jumpIf(bpf.JumpEqual, o.value, o.target, next)
	}
	p.jumpIf(bpf.JumpEqual, all[last].value, all[last].target, pass)
}

// search is compareEach for sorted outcomes, with shorter paths. The kernel runs a
// new filter once for every syscall number, so those make each launch cheaper.
func (p *program) search(all []outcome) {
	const fewEnough = 8
	if len(all) <= fewEnough {
		p.compareEach(all)
		return
	}
	low, high := all[:len(all)/2], all[len(all)/2:]
	highHalf := label(fmt.Sprint("search from ", high[0].value))
	p.jumpIf(bpf.JumpGreaterOrEqual, high[0].value, highHalf, next)
	p.search(low)
	p.place(highHalf)
	p.search(high)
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
	var all []outcome
	for _, value := range c.OneOf {
		all = append(all, outcome{value: value, target: matched})
	}
	p.compareEach(all)
}
