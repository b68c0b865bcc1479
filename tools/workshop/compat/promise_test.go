//go:build compat && linux

package compat

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/contain/contain/tools/workshop/internal/released"
)

func TestReleasedExamplesRunOnTodaysLibrary(t *testing.T) {
	old, importer := release(t), newImporter(t)
	for _, file := range []string{
		"core/example_test.go",
		"darwin/example_test.go",
		"linux/example_linux_test.go",
		"ralphint/example_test.go",
		"ralphint/contain/example_test.go",
		"ralphint/contain/contain_test.go", // it uses the drop-in only as an importer can
		"windowsstub/example_test.go",
	} {
		// The examples of core were written inside the package.
		source := strings.Replace(read(t, filepath.Join(old, file)), "package core\n", "package core_test\nimport . \""+repo+"/core\"\n", 1)
		write(t, filepath.Join(importer, file), source)
	}
	write(t, importer+"/linux/main_test.go", read(t, "testdata/helper_main.go"))
	goTest(t, importer, []string{"Example", "ExampleAdmit", "ExampleBackend_Wrap", "ExampleDeclarations_Check", "ExampleExitCode"}, "./...")
}

// The release's scripts run in the release's harness, whose main becomes today's command.
func TestReleasedScriptsRunOnTodaysCommand(t *testing.T) {
	old, importer, bin := release(t)+"/tools/cmd/contain", newImporter(t), t.TempDir()
	must(t, released.Build(today(t), bin, "./tools/cmd/contain"))
	must(t, os.Rename(old+"/testdata", importer+"/testdata"))
	write(t, importer+"/main_test.go", read(t, old+"/main_test.go"))
	write(t, importer+"/main.go", read(t, "testdata/command_main.go")+fmt.Sprintf("\nconst command = %q\n", bin+"/contain"))

	for _, c := range corrections {
		script := importer + "/testdata/" + c.script + ".txtar"
		text := read(t, script)
		if strings.Count(text, c.was) != 1 {
			t.Fatalf("%s does not hold %q exactly once", c.script, c.was)
		}
		t.Logf("corrected in %s: %s", c.script, c.reason)
		write(t, script, strings.Replace(text, c.was, c.now, 1))
	}
	scripts, err := os.ReadDir(importer + "/testdata")
	must(t, err)
	var names []string
	for _, script := range scripts {
		names = append(names, "TestScripts/"+strings.TrimSuffix(script.Name(), ".txtar"))
	}
	goTest(t, importer, names, ".")
}
