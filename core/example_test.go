package core

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
)

func Example() {
	checkout, err := os.MkdirTemp("", "checkout")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(checkout)

	// A Backend takes this policy and has the kernel enforce it.
	policy, err := NewPolicy(checkout)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(policy.Covers(filepath.Join(policy.Root(), "main.go")))
	fmt.Println(policy.Covers(filepath.Dir(policy.Root())))

	_, err = NewPolicy(checkout, Grant{Path: os.TempDir(), Reason: "scratch files"})
	fmt.Println(errors.Is(err, ErrGrantTooBroad))
	// Output:
	// true
	// false
	// true
}

func ExampleDeclarations_Check() {
	checkout, err := os.Getwd()
	if err != nil {
		log.Fatal(err)
	}
	task := Declarations{Inputs: []string{"README.md"}, Outputs: []string{"out/report.txt", "/etc/motd"}}
	fmt.Println(task.Check(checkout))
	// Output:
	// output: declared path is not a relative file name: "/etc/motd"; write it relative to the project root
}

func ExampleExitCode() {
	_, err := LookPath("no-such-command")
	fmt.Println(ExitCode(err), ExitCode(ErrContainmentUnavailable))
	// Output: 127 125
}
