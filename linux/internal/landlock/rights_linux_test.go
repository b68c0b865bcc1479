package landlock

import (
	"testing"

	"golang.org/x/sys/unix"
)

const newestABI = 11

// kernelRights restates linux/landlock.h, independently of rights.go.
var kernelRights = []struct {
	name    string
	bit     Rights
	since   int
	mutates bool
}{
	{"EXECUTE", unix.LANDLOCK_ACCESS_FS_EXECUTE, 1, false},
	{"WRITE_FILE", unix.LANDLOCK_ACCESS_FS_WRITE_FILE, 1, true},
	{"READ_FILE", unix.LANDLOCK_ACCESS_FS_READ_FILE, 1, false},
	{"READ_DIR", unix.LANDLOCK_ACCESS_FS_READ_DIR, 1, false},
	{"REMOVE_DIR", unix.LANDLOCK_ACCESS_FS_REMOVE_DIR, 1, true},
	{"REMOVE_FILE", unix.LANDLOCK_ACCESS_FS_REMOVE_FILE, 1, true},
	{"MAKE_CHAR", unix.LANDLOCK_ACCESS_FS_MAKE_CHAR, 1, true},
	{"MAKE_DIR", unix.LANDLOCK_ACCESS_FS_MAKE_DIR, 1, true},
	{"MAKE_REG", unix.LANDLOCK_ACCESS_FS_MAKE_REG, 1, true},
	{"MAKE_SOCK", unix.LANDLOCK_ACCESS_FS_MAKE_SOCK, 1, true},
	{"MAKE_FIFO", unix.LANDLOCK_ACCESS_FS_MAKE_FIFO, 1, true},
	{"MAKE_BLOCK", unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK, 1, true},
	{"MAKE_SYM", unix.LANDLOCK_ACCESS_FS_MAKE_SYM, 1, true},
	{"REFER", unix.LANDLOCK_ACCESS_FS_REFER, 2, true},
	{"TRUNCATE", unix.LANDLOCK_ACCESS_FS_TRUNCATE, 3, true},
	{"IOCTL_DEV", unix.LANDLOCK_ACCESS_FS_IOCTL_DEV, 5, false},
	{"RESOLVE_UNIX", 1 << 16, 9, false},
}

func TestMaskHandlesNoReadOrExecuteRight(t *testing.T) {
	for abi := 1; abi <= newestABI+1; abi++ {
		for _, right := range kernelRights {
			if !right.mutates && Mutating(abi)&right.bit != 0 {
				t.Errorf("ABI %d handles %s", abi, right.name)
			}
		}
	}
}

func TestMaskStaysWithinTheABI(t *testing.T) {
	for abi := 0; abi <= newestABI+1; abi++ {
		undefined := Mutating(abi)
		for _, right := range kernelRights {
			if right.since <= abi {
				undefined &^= right.bit
			}
		}
		if undefined != 0 {
			t.Errorf("ABI %d does not define %#x", abi, undefined)
		}
	}
}

func TestMaskCoversEveryMutatingRight(t *testing.T) {
	for abi := 1; abi <= newestABI+1; abi++ {
		for _, right := range kernelRights {
			if right.mutates && right.since <= abi && Mutating(abi)&right.bit == 0 {
				t.Errorf("ABI %d leaves %s unhandled", abi, right.name)
			}
		}
	}
}

// A kernel that defines a right missing from the table may have a new way to write.
func TestRunningKernelDefinesTheKnownRights(t *testing.T) {
	abi, err := ABI()
	if err != nil {
		t.Fatalf("no Landlock: %v", err)
	}
	var want, got Rights
	for _, right := range kernelRights {
		if right.since <= abi {
			want |= right.bit
		}
	}
	for bit := range 64 {
		if rules, err := NewRuleset(1 << bit); err == nil {
			rules.Close()
			got |= 1 << bit
		}
	}
	if got != want {
		t.Errorf("ABI %d defines %#x, and the table has %#x", abi, got, want)
	}
}
