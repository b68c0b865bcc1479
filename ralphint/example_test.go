//go:build linux || darwin

package ralphint_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/contain/contain/ralphint"
)

func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	root := filepath.Join(dir, "checkout")
	_ = os.Mkdir(root, 0o755)

	cmd := exec.Command("sh", "-c", "touch inside && echo wrote inside; touch ../outside || echo refused outside")
	cmd.Dir, cmd.Stdout = root, os.Stdout
	process, err := ralphint.Start(context.Background(), cmd, ralphint.Options{ContainmentRoot: root})
	if err != nil {
		log.Print("the command did not run: ", err)
		return
	}
	fmt.Println("result:", process.Wait())
	// Output:
	// wrote inside
	// refused outside
	// result: <nil>
}

func ExampleAdmit() {
	incapable := ralphint.Binding{Name: "old", SupportsContainment: new(bool)}
	for _, requested := range []bool{false, true} {
		admission, _ := ralphint.Admit(requested, incapable, nil)
		fmt.Println("requested:", requested, "refused:", admission == ralphint.Refused)
	}
	// Output:
	// requested: false refused: false
	// requested: true refused: true
}
