//go:build linux || darwin

package launch

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/internal/environ"
)

func TestCommandLineKeepsProgramAndName(t *testing.T) {
	decoys := t.TempDir()
	writeProgram(t, decoys+"/sh", "#!/bin/sh\necho decoy\n")
	writeProgram(t, decoys+"/startup", "echo startup\n")
	for _, c := range []struct {
		name, argv0 string
		env         []string
		direct      bool
	}{
		{name: "a bare name", argv0: "sh", direct: true},
		{name: "a login shell", argv0: "-sh", env: []string{"BASH_ENV=" + decoys + "/startup"}},
		{name: "another program's name", argv0: "ls"},
		{name: "another program in the command's PATH", argv0: "sh", env: []string{"PATH=" + decoys}},
	} {
		cmd := exec.Command("sh", "-c", `echo "$0"`)
		cmd.Args[0], cmd.Env = c.argv0, append(os.Environ(), c.env...)
		line := commandLine(cmd)
		// The backend starts the line through nice.
		nice := exec.Command("nice", append([]string{"-n", "0", "--"}, line...)...)
		nice.Env = cmd.Env
		output, err := nice.CombinedOutput()
		if err != nil || string(output) != c.argv0+"\n" {
			t.Errorf("%s: %q printed %q, %v", c.name, line, output, err)
		}
		if slices.Equal(line, cmd.Args) != c.direct {
			t.Errorf("%s: got %q", c.name, line)
		}
	}
}

func TestMktempScriptNamesTheDirectoryOnlyWhereAppleWouldPick(t *testing.T) {
	dir := t.TempDir()
	writeProgram(t, dir+"/real", "#!/bin/sh\nIFS=,; printf '%s' \"$*\"\n")
	writeProgram(t, dir+"/mktemp", strings.Replace(string(mktempScript), "real="+appleMktemp, "real='"+dir+"/real'", 1))
	for args, want := range map[string]string{
		"":                  "/a b/tmp.XXXXXXXXXX",
		"-d":                "-d,/a b/tmp.XXXXXXXXXX",
		"--directory -q":    "-d,-q,/a b/tmp.XXXXXXXXXX",
		"-dt job":           "-d,/a b/job.XXXXXXXXXX",
		"-u -tjob more.XXX": "-u,/a b/job.XXXXXXXXXX,more.XXX",
		"-d here.XXXX":      "-d,here.XXXX",
		"-- -odd.XXXX":      "--,-odd.XXXX",
		"-d -p /elsewhere":  "-d,-p,/elsewhere",
		"--tmpdir=/x -t a":  "--tmpdir=/x,-t,a",
		"--version":         "--version",
		"-t":                "-t",
	} {
		for _, shell := range []string{"sh", "bash"} {
			cmd := exec.Command(shell, append([]string{dir + "/mktemp"}, strings.Fields(args)...)...)
			cmd.Env = []string{"TMPDIR=/a b/"}
			got, err := cmd.CombinedOutput()
			if err != nil || string(got) != want {
				t.Errorf("%s mktemp %s: got %q, %v; want %q", shell, args, got, err, want)
			}
		}
	}
}

func TestMktempScriptStandsOnlyInFrontOfTheSystems(t *testing.T) {
	scratch := t.TempDir()
	e := environ.Env{Vars: []string{"PATH=/usr/bin:/bin", "TMPDIR=" + scratch}}
	if err := shimMktemp(&e, scratch); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", "-c", "mktemp -dt job")
	cmd.Env = e.Vars
	output, err := cmd.CombinedOutput()
	made, _ := filepath.Glob(scratch + "/job.*")
	if err != nil || len(made) != 1 {
		t.Errorf("mktemp printed %q, %v, and made %q", output, err, made)
	}

	own := t.TempDir()
	writeProgram(t, own+"/mktemp", "#!/bin/sh\n")
	path := own + ":/usr/bin"
	e = environ.Env{Vars: []string{"PATH=" + path}}
	if err := shimMktemp(&e, t.TempDir()); err != nil || e.Get("PATH") != path {
		t.Errorf("with the user's own mktemp, PATH became %q, %v", e.Get("PATH"), err)
	}
}

func writeProgram(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}
