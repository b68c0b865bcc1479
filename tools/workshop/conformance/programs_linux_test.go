//go:build amd64 || arm64

package conformance

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
)

var programDir = flag.String("programs", "", "a `directory` that holds contain, contain-helper and probe32 (default: build them)")

func helperProgram() string  { return *programDir + "/contain-helper" }
func cliProgram() string     { return *programDir + "/contain" }
func programFlags() []string { return []string{"-programs=" + *programDir} }

// buildPrograms builds them where every user can run them.
func buildPrograms() (remove func()) {
	if *programDir != "" {
		return func() {}
	}
	*programDir = must(os.MkdirTemp("", "programs"))
	check(os.Chmod(*programDir, 0o755))
	for pkg, arch := range map[string]string{
		"github.com/contain/contain/tools/cmd/contain":         runtime.GOARCH,
		"github.com/contain/contain/helper/cmd/contain-helper": runtime.GOARCH,
		"./probe32": arch32,
	} {
		cmd := exec.Command("go", "build", "-buildvcs=false", "-o", *programDir, pkg)
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOARCH="+arch)
		if out, err := cmd.CombinedOutput(); err != nil {
			check(fmt.Errorf("go build %s: %w\n%s", pkg, err, out))
		}
	}
	return func() { check(os.RemoveAll(*programDir)) }
}
