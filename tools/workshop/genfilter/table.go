package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
)

// A table is linux/internal/seccomp/table_linux.go, as far as a filter needs it.
// That package explains the fields.
type table struct {
	LastReviewed int
	Groups       []group
}

type group struct {
	Name              string
	Guarded           bool
	RefusesUnreviewed bool
	Rules             []rule
}

type rule struct {
	Syscall string
	When    condition
	Errno   uint32
}

type condition struct {
	Arg   uint32 // counted from 1; 0 if the condition always holds
	Mask  uint32
	OneOf []uint32
}

// readTable runs a program that prints the table, because no module but linux
// may import it.
func readTable() (table, error) {
	cmd := exec.Command("go", "run", "github.com/contain/contain/linux/internal/seccomp/printrules")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return table{}, fmt.Errorf("cannot print the table of syscalls, which takes a 64-bit Linux machine: %w", err)
	}
	var t table
	err = json.Unmarshal(out, &t)
	return t, err
}
