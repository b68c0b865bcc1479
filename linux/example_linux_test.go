package linux_test

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux"
)

func Example() {
	parent, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(parent)
	checkout := filepath.Join(parent, "checkout")
	if err := os.Mkdir(checkout, 0o700); err != nil {
		log.Fatal(err)
	}

	policy, err := core.NewPolicy(checkout)
	if err != nil {
		log.Fatal(err)
	}
	cmd := exec.Command("sh", "-c", "echo >inside && echo wrote inside; echo >../outside")
	cmd.Dir, cmd.Stdout = checkout, os.Stdout
	err = linux.Start(policy, cmd, linux.Options{OnRefusal: func(r core.Refusal) {
		fmt.Println("refused:", r.Op, filepath.Base(r.Path))
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("failed:", cmd.Wait() != nil)
	// Output:
	// wrote inside
	// refused: create outside
	// failed: true
}

// The program's main must begin with [linux.MaybeRunHelper].
func ExampleBackend_Wrap() {
	checkout, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(checkout)

	policy, err := core.NewPolicy(checkout)
	if err != nil {
		log.Fatal(err)
	}
	name, args, err := linux.Backend{}.Wrap(policy, "sh", []string{"-c", "echo contained"})
	if err != nil {
		log.Fatal(err)
	}
	out, err := exec.Command(name, args...).Output()
	fmt.Printf("%q %v\n", out, err)
	// Output: "contained\n" <nil>
}
