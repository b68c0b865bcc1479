//go:build linux && (amd64 || arm64)

package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

var readTableOnce = sync.OnceValues(readTable)

func theTable(t *testing.T) table {
	t.Helper()
	rules, err := readTableOnce()
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func TestGeneratedFilterIsCurrent(t *testing.T) {
	for _, m := range machines {
		want, err := m.source(theTable(t))
		if err != nil {
			t.Fatal(err)
		}
		got, err := os.ReadFile(filepath.Join("..", "..", "..", m.file()))
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(got, want) {
			t.Errorf("%s is stale; run go run ./tools/workshop/genfilter", m.file())
		}
	}
}

// The expectations go by the shape of a name, not by the table, so a member of a
// family that the table forgets is caught.
var (
	metadataFamily = regexp.MustCompile(`chmod|chown|utime|(set|remove)xattr|^file_setattr$`)
	mountFamily    = regexp.MustCompile(`^(mount_setattr|fspick|open_tree_attr)$`)
	detourFamily   = regexp.MustCompile(`^(fsopen|fsmount|open_by_handle_at|setns)$`)
	watchedFamily  = regexp.MustCompile(`^(creat|openat2|truncate|bind|connect|rmdir|(mkdir|mknod|(sym|un)?link|rename)(at2?)?|mount|umount2|move_mount|pivot_root)$`)
	adjustFamily   = regexp.MustCompile(`^(prlimit64|sched_set.*)$`)
	setKinds       = map[string][]uint32{"setpriority": {1, 2}, "ioprio_set": {2, 3}}
	openFlagsArg   = map[string]int{"open": 1, "openat": 2, "open_by_handle_at": 2}
)

// A probe is one call to put to a filter.
type probe struct {
	native bool
	number uint32
	name   string
	args   [6]uint64
}

// expected returns what a filter of the named groups must answer.
func expected(rules table, groups []string, p probe) uint32 {
	has := func(group string) bool { return slices.Contains(groups, group) }
	fail := func(errno unix.Errno) uint32 { return unix.SECCOMP_RET_ERRNO | uint32(errno) }
	guarded := uint32(unix.SECCOMP_RET_USER_NOTIF)
	// The library's table for arm64 lists some calls that only 32-bit programs have.
	native := p.native && !strings.HasSuffix(p.name, "64")
	if !native {
		guarded = fail(unix.EACCES)
	}
	changesMetadata := metadataFamily.MatchString(p.name) || p.name == "ioctl" && slices.Contains(ioctls(rules, "Metadata"), uint32(p.args[1]))
	arg, opens := openFlagsArg[p.name]
	flags := p.args[arg]
	mode := flags & unix.O_ACCMODE
	onlyTruncates := opens && flags&(unix.O_TRUNC|unix.O_PATH) == unix.O_TRUNC && (mode == unix.O_RDONLY || mode == unix.O_ACCMODE)
	writes := opens && p.name != "open_by_handle_at" && flags&(unix.O_ACCMODE|unix.O_CREAT|unix.O_TRUNC) != 0
	avoidsMounts := detourFamily.MatchString(p.name) || p.name == "open_tree" && p.args[2]&unix.OPEN_TREE_CLONE != 0 ||
		p.name == "ioctl" && slices.Contains(ioctls(rules, "Mounts"), uint32(p.args[1]))
	guardsMounts := has("Metadata") || has("Mounts")

	switch {
	case guardsMounts && p.number > uint32(rules.LastReviewed) && p.name == "":
		return fail(unix.ENOSYS)
	case guardsMounts && mountFamily.MatchString(p.name):
		return fail(unix.EPERM)
	case has("Metadata") && strings.HasPrefix(p.name, "io_uring_"):
		return fail(unix.ENOSYS)
	case has("Metadata") && changesMetadata:
		return guarded
	case has("Metadata") && p.name == "seccomp" && p.args[1]&unix.SECCOMP_FILTER_FLAG_NEW_LISTENER != 0:
		return fail(unix.EBUSY)
	case has("Truncate") && p.name == "openat2":
		return fail(unix.ENOSYS)
	case has("Truncate") && onlyTruncates && p.name == "open_by_handle_at":
		return fail(unix.EACCES)
	case has("Truncate") && (onlyTruncates || strings.HasPrefix(p.name, "truncate")):
		return guarded
	case has("Mounts") && avoidsMounts:
		return fail(unix.EPERM)
	case has("ProcessSets") && slices.Contains(setKinds[p.name], uint32(p.args[0])):
		return fail(unix.EPERM)
	case has("Processes") && p.native && (setKinds[p.name] != nil && uint32(p.args[1]) != 0 || adjustFamily.MatchString(p.name) && uint32(p.args[0]) != 0):
		return unix.SECCOMP_RET_USER_NOTIF
	case has("Watch") && native && (writes || watchedFamily.MatchString(p.name)):
		return unix.SECCOMP_RET_USER_NOTIF
	case has("WatchMetadata") && native && changesMetadata:
		return unix.SECCOMP_RET_USER_NOTIF
	default:
		return unix.SECCOMP_RET_ALLOW
	}
}

// ioctls returns the commands that a group stops.
func ioctls(rules table, name string) []uint32 {
	var commands []uint32
	index := slices.IndexFunc(rules.Groups, func(g group) bool { return g.Name == name })
	for _, r := range rules.Groups[index].Rules {
		if r.Syscall == "ioctl" {
			commands = append(commands, r.When.OneOf...)
		}
	}
	return commands
}

func TestEverySyscallNumberInAnInterpreter(t *testing.T) {
	rules := theTable(t)
	selections := [][]string{
		{"Metadata"}, {"Metadata", "Truncate"}, {"Metadata", "Watch"}, {"Metadata", "Truncate", "Watch"}, {"Watch"},
		{"Mounts"}, {"Metadata", "Truncate", "Mounts", "Watch"}, {"Mounts", "Watch", "WatchMetadata"},
		{"ProcessSets", "Processes"}, {"Metadata", "Processes", "Watch"},
	}
	for _, m := range machines {
		for _, groups := range selections {
			vm := load(t, m, groups)
			for _, abi := range []*arch.Info{m.native, m.compat} {
				for _, p := range probes(rules, abi, abi == m.native) {
					got, err := vm.Run(seccompData(abi, p))
					if want := expected(rules, groups, p); err != nil || uint32(got) != want {
						t.Fatalf("%s %v: %+v gave %#x, %v; want %#x", abi.Name, groups, p, got, err, want)
					}
				}
			}
		}
	}
}

func load(t *testing.T, m machine, groups []string) *bpf.VM {
	rules := theTable(t)
	var program []bpf.Instruction
	for _, g := range rules.Groups {
		code, err := m.compile(g, rules.LastReviewed)
		if err != nil {
			t.Fatal(err)
		}
		if slices.Contains(groups, g.Name) {
			program = append(program, code...)
		}
	}
	vm, err := bpf.NewVM(append(program, bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}))
	if err != nil {
		t.Fatal(err)
	}
	return vm
}

func probes(rules table, abi *arch.Info, native bool) []probe {
	numbers := []uint32{1<<31 - 1, 1 << 31, 1<<32 - 1, armCacheFlush, armSetTLS}
	for nr := range uint32(1024) {
		numbers = append(numbers, nr, nr|1<<30) // bit 30 marks x32
	}
	newer := map[uint32]string{unix.SYS_OPEN_TREE_ATTR: "open_tree_attr", unix.SYS_FILE_SETATTR: "file_setattr"}
	var all []probe
	for _, nr := range numbers {
		name := abi.SyscallNumbers[int(nr)]
		if name == "" {
			name = newer[nr]
		}
		if abi == arch.ARM && (nr == armCacheFlush || nr == armSetTLS) {
			name = "private"
		}
		for _, value := range valuesFor(rules, name) {
			all = append(all,
				probe{native: native, number: nr, name: name, args: [6]uint64{1: value}},
				probe{native: native, number: nr, name: name, args: [6]uint64{2: value}})
		}
	}
	return all
}

func valuesFor(rules table, name string) []uint64 {
	// 90 and 91 are chmod and fchmod on amd64: a filter that fails to reload the
	// syscall number after an argument test would take them for that.
	values := []uint64{0, 90, 91, 1<<64 - 1}
	_, opens := openFlagsArg[name]
	if !opens && name != "ioctl" && name != "seccomp" {
		return values
	}
	for mode := range uint64(4) {
		values = append(values, mode, mode|unix.O_TRUNC, mode|unix.O_CREAT, mode|unix.O_TRUNC|unix.O_PATH,
			mode|unix.O_TRUNC|1<<40, mode|unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	}
	for _, command := range ioctls(rules, "Metadata") {
		values = append(values, uint64(command), uint64(command)|0xdead<<32, uint64(command)<<32, uint64(command)^1<<16)
	}
	return values
}

// seccompData lays out struct seccomp_data for the interpreter, which loads
// each 32-bit word big-endian.
func seccompData(abi *arch.Info, p probe) []byte {
	words := []uint32{p.number, uint32(abi.ID), 0, 0}
	for _, arg := range p.args {
		words = append(words, uint32(arg), uint32(arg>>32))
	}
	data, _ := binary.Append(nil, binary.BigEndian, words)
	return data
}
