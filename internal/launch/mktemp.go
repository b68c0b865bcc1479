package launch

import (
	_ "embed" // for the script
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/contain/contain/internal/environ"
)

// appleMktemp is the program that the script stands in front of.
const appleMktemp = "/usr/bin/mktemp"

//go:embed mktemp.sh
var mktempScript []byte

// shimMktemp writes mktemp.sh into the scratch directory, and puts it first on
// the command's PATH. A user who has another mktemp in front of Apple's keeps it.
func shimMktemp(e *environ.Env, scratchDir string) error {
	const binDir = ".bin"
	fitsInPath := !strings.ContainsRune(scratchDir, os.PathListSeparator)
	if !fitsInPath || findProgram(*e, "mktemp") != appleMktemp {
		return nil
	}
	scratch, err := os.OpenRoot(scratchDir)
	if err != nil {
		return err
	}
	defer scratch.Close()
	if err := scratch.Mkdir(binDir, 0o755); err != nil {
		return fmt.Errorf("cannot add mktemp to the run's temp directory: %w", err)
	}
	if err := scratch.WriteFile(binDir+"/mktemp", mktempScript, 0o755); err != nil {
		return fmt.Errorf("cannot add mktemp to the run's temp directory: %w", err)
	}
	e.Set("PATH", filepath.Join(scratchDir, binDir)+string(os.PathListSeparator)+e.Get("PATH"))
	return nil
}

// findProgram returns the file that a bare name runs in e, or "".
func findProgram(e environ.Env, name string) string {
	for _, dir := range filepath.SplitList(e.Get("PATH")) {
		if path, err := exec.LookPath(filepath.Join(e.Abs(dir), name)); err == nil {
			return path
		}
	}
	return ""
}
