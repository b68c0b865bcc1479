// Package seccomp holds the guard's filter and the kernel's interface for
// answering the calls that it traps.
package seccomp

import "golang.org/x/sys/unix"

// Traps selects the calls that a filter sends to its listener.
type Traps uint8

// The groups of calls. tools/workshop/genfilter lists their members.
const (
	Metadata      Traps = 1 << iota // mode, owner, times, xattrs and inode flags
	Truncate                        // truncation that Landlock misses below ABI 3
	Watch                           // the changes that Landlock itself judges
	WatchMetadata                   // the calls of Metadata, only to report on them
	Mounts                          // refuses changes to a mount's options; Metadata includes it
)

// NeedsListener reports whether a filter for t sends any call to a listener.
func (t Traps) NeedsListener() bool { return t&^Mounts != 0 }

// instruction is struct sock_filter.
type instruction struct {
	code   uint16
	jt, jf uint8
	k      uint32
}

// Supported reports whether there is a filter for this architecture.
func Supported() bool { return len(metadataPart) > 0 }

// NewFilter returns the filter for traps. Each part decides or falls through.
func NewFilter(traps Traps) *Filter {
	var program []instruction
	for i, part := range [...][]instruction{metadataPart, truncatePart, watchPart, watchMetadataPart, mountsPart} {
		if traps&(1<<i) != 0 {
			program = append(program, part...)
		}
	}
	program = append(program, instruction{code: unix.BPF_RET | unix.BPF_K, k: unix.SECCOMP_RET_ALLOW})
	return &Filter{length: uint16(len(program)), program: &program[0], listens: traps.NeedsListener()}
}

// Syscall returns the name of the trapped call.
func (n *Notification) Syscall() string {
	if uint(n.nr) < uint(len(syscallNames)) {
		return syscallNames[n.nr]
	}
	return ""
}

// Number returns the number of the trapped call.
func (n *Notification) Number() uintptr { return uintptr(n.nr) }
