package main

import (
	"fmt"
	"math"

	"golang.org/x/net/bpf"
)

// A label names a place in a program.
type label string

// A program is BPF whose jumps go to labels.
type program struct {
	code   []bpf.Instruction
	jumps  map[int][2]label // by the jump's index: where to if true, and if false
	places map[label]int
}

func newProgram() *program { return &program{jumps: map[int][2]label{}, places: map[label]int{}} }

// next stands for the instruction after a jump.
const next label = ""

func (p *program) add(in bpf.Instruction) { p.code = append(p.code, in) }

func (p *program) place(l label) { p.places[l] = len(p.code) }

func (p *program) load(offset uint32) { p.add(bpf.LoadAbsolute{Off: offset, Size: 4}) }

func (p *program) jumpIf(test bpf.JumpTest, value uint32, yes, no label) {
	p.jumps[len(p.code)] = [2]label{yes, no}
	p.add(bpf.JumpIf{Cond: test, Val: value})
}

// resolve returns the code with each label turned into a distance.
func (p *program) resolve() ([]bpf.Instruction, error) {
	for from, targets := range p.jumps {
		var skips [2]uint8
		for i, target := range targets {
			if target == next {
				continue
			}
			to, placed := p.places[target]
			skip := to - from - 1
			if !placed || skip < 0 || skip > math.MaxUint8 {
				return nil, fmt.Errorf("instruction %d cannot jump to %q", from, target)
			}
			skips[i] = uint8(skip)
		}
		jump := p.code[from].(bpf.JumpIf)
		jump.SkipTrue, jump.SkipFalse = skips[0], skips[1]
		p.code[from] = jump
	}
	return p.code, nil
}
