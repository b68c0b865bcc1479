package layout

import (
	"bytes"
	"io/fs"
	"os"
	"strings"
	"testing"
)

// ralphint holds public types and wiring. Logic belongs in the internal module,
// where the command can use it too.
func TestRalphintIsThin(t *testing.T) {
	const maxLines = 800
	tree, lines := os.DirFS("../../../ralphint"), 0
	err := fs.WalkDir(tree, ".", func(file string, _ fs.DirEntry, err error) error {
		isSource := strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go") && !strings.HasPrefix(file, "examples/")
		if err != nil || !isSource {
			return err
		}
		source, err := fs.ReadFile(tree, file)
		lines += bytes.Count(source, []byte("\n"))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if lines == 0 || lines > maxLines {
		t.Errorf("ralphint has %d lines outside its tests and examples; want at most %d", lines, maxLines)
	}
}
