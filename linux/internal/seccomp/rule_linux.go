package seccomp

import (
	"slices"
	"sync"
	"syscall"

	"github.com/contain/contain/core"
)

// A Rule says all that the boundary knows about one syscall: when the filter
// stops it, and how its arguments name a file. [Rules] is the table of them.
type Rule struct {
	Groups  Traps // the rule is in every filter that has one of these groups
	Syscall string
	When    Condition

	// Errno, if set, is the filter's own answer. Otherwise the call goes to the
	// listener, and the fields below describe it.
	Errno syscall.Errno

	Op     core.Op
	Target File // what the call changes, makes or removes
	Source File // what a rename or a link starts from
	Flags  Arg  // AT_ flags, or those of open or rename
	Memory []Operand
	Thread Arg // in the group Processes, the id of what the call changes

	// AlwaysRefused marks a call that the guard refuses on any file, because it
	// changes more than that file or cannot be repeated on the caller's behalf.
	AlwaysRefused bool
}

// An Arg picks one of a syscall's six arguments. The zero value picks none.
type Arg uint8

// The arguments, counted from one.
const (
	NoArg Arg = iota
	First
	Second
	Third
	Fourth
	Fifth
	Sixth
)

// Args are the registers that hold a syscall's arguments. They were saved when
// the call was trapped, so unlike memory they cannot change while it waits.
type Args [6]uint64

// Get returns an argument, or 0 for NoArg.
func (a *Args) Get(arg Arg) uint64 {
	if arg == NoArg {
		return 0
	}
	return a[arg-First]
}

// Int returns an argument that the kernel reads as a C int.
func (a *Args) Int(arg Arg) int { return int(int32(a.Get(arg))) }

// Set replaces an argument.
func (a *Args) Set(arg Arg, value uint64) { a[arg-First] = value }

// A Condition tests one argument. It reads the low 32 bits only, as the kernel
// does for every argument that is tested. The zero value always holds.
type Condition struct {
	Arg  Arg
	Mask uint32 // the bits that count

	// OneOf lists the values that those bits may have. If it is empty, the
	// condition holds when any of them is set.
	OneOf []uint32
}

func (c Condition) holds(args *Args) bool {
	if c.Arg == NoArg {
		return true
	}
	bits := uint32(args.Get(c.Arg)) & c.Mask
	if len(c.OneOf) == 0 {
		return bits != 0
	}
	return slices.Contains(c.OneOf, bits)
}

// A File gives the arguments that name a file. With only FD, it is an open file.
// With only Path, a relative path starts at the working directory. With both, it
// starts at FD.
type File struct {
	FD, Path Arg
	NoFollow bool // a symlink in the last place is itself the file
	FDAlone  FDAlone
}

// FDAlone says when a call that takes both FD and Path treats FD as an open
// file. That matters because an O_PATH descriptor is then an error.
type FDAlone uint8

// The kernel is not uniform here, and the guard has to give the same errors.
const (
	Never             FDAlone = iota
	IfPathIsNull              // and FD is not AT_FDCWD
	IfPathIsEmpty             // or null, with AT_EMPTY_PATH, and FD is not AT_FDCWD
	IfPathIsEmptyEver         // the same, but AT_FDCWD counts too, as a bad descriptor
)

// An Operand is an argument that points into the caller's memory. The guard
// copies what it points to, so every such argument of a call must be listed.
type Operand struct {
	Arg Arg

	// One of these three gives its size.
	Size      int
	SizeArg   Arg
	XattrName bool // it ends at a NUL

	Pointers []Pointer // within the operand, to more memory
}

// A Pointer gives the offsets of a 64-bit address and of its 32-bit length.
type Pointer struct{ AddressAt, SizeAt int }

// rulesByNumber is built at the first trapped call, since most commands make none.
var rulesByNumber = sync.OnceValue(func() map[int32][]*Rule {
	byNumber := map[int32][]*Rule{}
	for _, rule := range Rules() {
		for _, native := range nativeSyscalls {
			if native.name == rule.Syscall {
				byNumber[native.number] = append(byNumber[native.number], &rule)
			}
		}
	}
	return byNumber
})

// A nativeSyscall numbers a syscall of the table on this architecture.
type nativeSyscall struct {
	name   string
	number int32
}

// Rule returns the rule in groups that sends this call to the listener, or nil.
// It looks at registers alone, so the caller cannot make it change its mind.
func (c *Call) Rule(groups Traps) *Rule {
	for _, rule := range rulesByNumber()[c.number] {
		if rule.Groups&groups != 0 && rule.Errno == 0 && rule.When.holds(&c.Args) {
			return rule
		}
	}
	return nil
}
