package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
)

func TestGeneratedFilterIsCurrent(t *testing.T) {
	for _, m := range machines {
		want, err := m.source()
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

// selection says which parts a filter has.
type selection struct{ metadata, truncate, watch bool }

// The expectations go by the shape of a name, not by the lists in rules.go, so
// a family member that those lists forget is caught.
var (
	metadataFamily = regexp.MustCompile(`chmod|chown|utime|(set|remove)xattr|^file_setattr$`)
	watchedFamily  = regexp.MustCompile(`^(creat|openat2|truncate|bind|rmdir|(mkdir|mknod|(sym|un)?link|rename)(at2?)?|mount|umount2|move_mount|pivot_root)$`)
	openFlagsArg   = map[string]int{"open": 1, "openat": 2, "open_by_handle_at": 2}
)

func expected(s selection, native bool, nr uint32, name string, args [6]uint64) seccomp.Action {
	guarded := notify
	if !native {
		guarded = eacces
	}
	if s.metadata {
		switch {
		case nr > lastReviewed, strings.HasPrefix(name, "io_uring_"):
			return enosys
		case metadataFamily.MatchString(name), name == "ioctl" && slices.Contains(mutatingIoctls, uint32(args[1])):
			return guarded
		case name == "seccomp" && args[1]&flagNewListener != 0:
			return ebusy
		case name == "mount_setattr", name == "fspick":
			return eperm
		}
	}
	arg, opens := openFlagsArg[name]
	flags := args[arg]
	if s.truncate {
		sneaky := opens && flags&(oTrunc|oPath) == oTrunc && (flags&3 == 0 || flags&3 == 3)
		switch {
		case name == "openat2":
			return enosys
		case sneaky && name == "open_by_handle_at":
			return eacces
		case sneaky, strings.HasPrefix(name, "truncate"):
			return guarded
		}
	}
	writes := opens && name != "open_by_handle_at" && flags&(3|oCreat|oTrunc) != 0
	if s.watch && native && (writes || watchedFamily.MatchString(name)) {
		return notify
	}
	return seccomp.ActionAllow
}

func TestEverySyscallNumberInAnInterpreter(t *testing.T) {
	numbers := []uint32{1<<31 - 1, 1 << 31, 1<<32 - 1}
	for nr := range uint32(1024) {
		numbers = append(numbers, nr, nr|1<<30) // bit 30 marks x32
	}
	for _, m := range machines {
		for _, s := range []selection{{metadata: true}, {true, true, false}, {true, false, true}, {true, true, true}, {watch: true}} {
			vm := load(t, m, s)
			for _, abi := range []*arch.Info{m.native, m.compat} {
				for _, nr := range numbers {
					name := abi.SyscallNumbers[int(nr)]
					if nr == 469 {
						name = "file_setattr"
					}
					for _, args := range argumentsFor(name) {
						got, err := vm.Run(seccompData(abi, nr, args))
						if want := expected(s, abi == m.native, nr, name, args); err != nil || seccomp.Action(got) != want {
							t.Fatalf("%s %+v: syscall %d (%s) with %#x gave %#x, %v; want %#x", abi.Name, s, nr, name, args, got, err, uint32(want))
						}
					}
				}
			}
		}
	}
}

func load(t *testing.T, m machine, s selection) *bpf.VM {
	var program []bpf.Instruction
	for i, chosen := range []bool{s.metadata, s.truncate, s.watch} {
		code, err := m.compile(parts[i])
		if err != nil {
			t.Fatal(err)
		}
		if chosen {
			program = append(program, code...)
		}
	}
	vm, err := bpf.NewVM(append(program, bpf.RetConstant{Val: uint32(seccomp.ActionAllow)}))
	if err != nil {
		t.Fatal(err)
	}
	return vm
}

func argumentsFor(name string) [][6]uint64 {
	// 90 and 91 are chmod and fchmod on amd64: a filter that fails to reload the
	// syscall number after an argument test would take them for that.
	values := []uint64{0, 90, 91, 1<<64 - 1}
	if _, opens := openFlagsArg[name]; opens || name == "ioctl" || name == "seccomp" {
		for mode := range uint64(4) {
			values = append(values, mode, mode|oTrunc, mode|oCreat, mode|oTrunc|oPath, mode|oTrunc|1<<40, mode|flagNewListener)
		}
		for _, command := range mutatingIoctls {
			values = append(values, uint64(command), uint64(command)|0xdead<<32, uint64(command)<<32, uint64(command)^1<<16)
		}
	}
	var all [][6]uint64
	for _, v := range values {
		all = append(all, [6]uint64{1: v}, [6]uint64{2: v})
	}
	return all
}

// seccompData lays out struct seccomp_data for the interpreter, which loads
// each 32-bit word big-endian.
func seccompData(abi *arch.Info, nr uint32, args [6]uint64) []byte {
	words := []uint32{nr, uint32(abi.ID), 0, 0}
	for _, arg := range args {
		words = append(words, uint32(arg), uint32(arg>>32))
	}
	data, _ := binary.Append(nil, binary.BigEndian, words)
	return data
}
