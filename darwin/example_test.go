package darwin_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/contain/contain/core"
	"github.com/contain/contain/darwin"
)

// On macOS the write is refused. Anywhere else the launch is.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	root, outside := filepath.Join(dir, "checkout"), filepath.Join(dir, "outside")
	if err := os.Mkdir(root, 0o700); err != nil {
		log.Fatal(err)
	}
	policy, err := core.NewPolicy(root)
	if err != nil {
		log.Fatal(err)
	}

	name, args, err := darwin.Backend{}.Wrap(policy, "touch", []string{outside})
	if err == nil {
		err = exec.Command(name, args...).Run()
	}
	fmt.Println("refused:", err != nil)

	_, err = os.Stat(outside)
	fmt.Println("written:", err == nil)
	// Output:
	// refused: true
	// written: false
}

func ExampleWatcher() {
	policy, err := core.NewPolicy("/Users/me/src/app")
	if err != nil {
		log.Fatal(err)
	}
	var watcher darwin.Watcher
	name, args, err := watcher.Wrap(policy, "npm", []string{"install"})
	if err != nil {
		log.Fatal(err)
	}
	if err := exec.Command(name, args...).Run(); err != nil {
		log.Print(err)
	}
	err = watcher.Refusals(context.Background(), func(r core.Refusal) {
		fmt.Printf("%q could not %s %q\n", r.Process, r.Op, r.Path)
	})
	if err != nil {
		log.Fatal(err)
	}
}
