// Package landlock builds Landlock rulesets and applies them to a thread.
package landlock

// Rights is a set of file system access rights.
type Rights uint64

// The rights, in the kernel's bit order.
const (
	Execute Rights = 1 << iota
	WriteFile
	ReadFile
	ReadDir
	RemoveDir
	RemoveFile
	MakeChar
	MakeDir
	MakeReg
	MakeSock
	MakeFifo
	MakeBlock
	MakeSym
	Refer
	Truncate
	IoctlDev
	ResolveUnix // connect to a named socket that was bound outside the domain
)

// Scopes is a set of things that a domain may not reach outside itself.
type Scopes uint64

// The scopes, in the kernel's bit order.
const (
	AbstractSockets Scopes = 1 << iota
	Signals
)

// FileWrites are the mutating rights that a rule on a single file can carry.
const FileWrites = WriteFile | Truncate

// mutatingSince lists, by ABI version, the mutating rights that it added.
// Versions 4 to 11 add none.
var mutatingSince = [...]Rights{
	1: WriteFile | RemoveDir | RemoveFile | MakeChar | MakeDir | MakeReg | MakeSock | MakeFifo | MakeBlock | MakeSym,
	2: Refer,
	3: Truncate,
}

// Mutating returns the rights that a write boundary handles on an ABI version.
// Landlock denies a handled right wherever no rule grants it, so one right too
// many here breaks reading or execve, and one too few is a hole.
func Mutating(abi int) Rights {
	var rights Rights
	for version, added := range mutatingSince {
		if version <= abi {
			rights |= added
		}
	}
	return rights
}
