//go:build linux || darwin

package contain_test

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/contain/contain/ralphint/contain"
)

func Example() {
	// The first thing in main:
	if handled, err := contain.MaybeRunHelper(os.Args); handled {
		log.Fatal(err)
	}

	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	root := filepath.Join(dir, "checkout")
	_ = os.Mkdir(root, 0o755)

	policy, err := contain.NewPolicy(root)
	if err != nil {
		log.Print(err)
		return
	}
	name, args, err := policy.Wrap("sh", []string{"-c", "touch inside && echo wrote inside; touch ../outside || echo refused outside"})
	if err != nil {
		log.Print(err)
		return
	}
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stdout = root, os.Stdout
	fmt.Println("result:", cmd.Run())
	// Output:
	// wrote inside
	// refused outside
	// result: <nil>
}
