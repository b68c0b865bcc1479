//go:build linux

package ignore

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestRandomRulesIgnoreWhatGitIgnores(t *testing.T) {
	root := t.TempDir()
	git := func(args ...string) []string {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = root, []string{"HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Fields(string(out))
	}
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	git("init", "-q")
	var files []string
	for _, dir := range []string{"", "a/", "b/", "a/a/", "a/b/", "b/ab/", "a/b/a/"} {
		for _, name := range []string{"f", "f.o"} {
			files = append(files, dir+name)
			must(os.MkdirAll(filepath.Join(root, dir), 0o755))
			must(os.WriteFile(filepath.Join(root, dir, name), nil, 0o644))
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	part := func() string { return pick("a", "b", "f", "*", "**", "*.o", "a*", "?", "[a-b]", "[!a]", `\a`) }
	for range 200 {
		text := ""
		for range 1 + random.IntN(4) {
			text += pick("", "", "", "!", "#") + pick("", "", "/") + part() + pick("", "/"+part(), "/"+part()+"/"+part()) + pick("", "", "/", " ") + pick("\n", "\r\n")
		}
		must(os.WriteFile(root+"/.gitignore", []byte(text), 0o644))
		kept, rules := git("ls-files", "--others", "--exclude-standard"), new(Rules).With([]byte(text), 0)
		for _, file := range files {
			names, ignored := strings.Split(file, "/"), false
			for end := 1; end <= len(names); end++ {
				ignored = ignored || rules.Match(names[:end], end < len(names))
			}
			if ignored == slices.Contains(kept, file) {
				t.Fatalf("with %q, %s is ignored: %v; git disagrees", text, file, ignored)
			}
		}
	}
}
