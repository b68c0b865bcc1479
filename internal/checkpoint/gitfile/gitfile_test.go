//go:build linux || darwin

package gitfile

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// inRepo runs a script in a new directory, and returns its output and a reader
// of the files in its .git.
func inRepo(t *testing.T, script string) (out string, read func(string) ([]byte, error)) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir, "GIT_CONFIG_NOSYSTEM=1"}
	data, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(data), func(name string) ([]byte, error) { return os.ReadFile(cmd.Dir + "/.git/" + name) }
}

func TestReadIndexAgreesWithGit(t *testing.T) {
	const files = "mkdir dir; for i in $(seq 150); do echo $i >dir/$i; done; ln -s x link; git add .; touch later; git add -N later;"
	for _, script := range []string{
		"git init -q;" + files,
		"git init -q --object-format=sha256;" + files,
		"git init -q;" + files + "git update-index --index-version 4;",
		"git init -q;" + files + "git update-index --split-index; echo x >dir/70; rm dir/9; touch dir/0; git add dir;",
	} {
		want, read := inRepo(t, script+"git ls-files --stage")
		entries, err := ReadIndex(read)
		got := ""
		for _, e := range entries {
			got += fmt.Sprintf("%o %x 0\t%s\n", e.Mode, e.ID, e.Path)
		}
		if err != nil || got != want {
			t.Errorf("%s: %v\n%s", script, err, got)
		}

		// A command may leave any bytes there, and none may crash the reader.
		random := rand.New(rand.NewPCG(1, 2))
		for range 500 {
			_, _ = ReadIndex(func(name string) ([]byte, error) {
				data, err := read(name)
				if err == nil {
					data[random.IntN(len(data))] = byte(random.Uint32())
					data = data[:len(data)-random.IntN(2)*random.IntN(len(data))]
				}
				return data, err
			})
		}
	}
}

func TestParseConfigAgreesWithGit(t *testing.T) {
	want, read := inRepo(t, `git init -q; cat >.git/config <<'END'
# a comment
[Core] Pager = less ; a comment
	bare
[alias]
	a = "!x ; y"  z  
	b = one\
two\t\"
[filter "A.\"b"]clean=c
[old.style]
	k =
END
git config --file .git/config --list`)
	data, _ := read("config")
	settings, err := ParseConfig(data)
	got := ""
	for _, s := range settings {
		key := slices.DeleteFunc([]string{s.Section, s.Subsection, s.Name}, func(part string) bool { return part == "" })
		got += strings.Join(key, ".") + "=" + s.Value + "\n"
	}
	if err != nil || got != strings.Replace(want, "bare\n", "bare=true\n", 1) {
		t.Errorf("got %v\n%s\nwant\n%s", err, got, want)
	}
}
