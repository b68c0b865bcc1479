package main

import (
	"os"
	"syscall"
)

// The test appends the constant command.
func main() { panic(syscall.Exec(command, os.Args, os.Environ())) }
