//go:build linux

// Probe32 makes a system call for each line of its input, and prints the errno.
// The conformance suite builds it for a 32-bit architecture.
//
// A line holds the call's number and its arguments. Each is a decimal number,
// "x" and the hex bytes to point to, or "f" and the hex name of a file to open.
package main

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"unsafe"
)

// memory is global so that it never moves.
var memory [7][4096]byte

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var regs [7]uintptr
		for i, word := range strings.Fields(lines.Text()) {
			switch word[0] {
			case 'x':
				copy(memory[i][:], append(must(hex.DecodeString(word[1:])), 0))
				regs[i] = uintptr(unsafe.Pointer(&memory[i]))
			case 'f':
				regs[i] = uintptr(must(syscall.Open(string(must(hex.DecodeString(word[1:]))), syscall.O_RDONLY, 0)))
			default:
				regs[i] = uintptr(must(strconv.Atoi(word)))
			}
		}
		_, _, errno := syscall.Syscall6(regs[0], regs[1], regs[2], regs[3], regs[4], regs[5], regs[6])
		fmt.Println(int(errno))
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
