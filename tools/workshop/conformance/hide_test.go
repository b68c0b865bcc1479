//go:build (linux && (amd64 || arm64)) || darwin

package conformance

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/core"
)

const secret = "the secret bytes\n"

// hidingLaunchers returns those that take their restrictions from the policy, and can hide.
func hidingLaunchers(t *testing.T) []launcher {
	if runtime.GOOS == "darwin" {
		return launchers(t)
	}
	return slices.DeleteFunc(layeredIfAny(t), func(l launcher) bool { return l.privateTemp })
}

// hide puts the secret in a new file, and hides that or a directory above it.
func (w *world) hide(path, file string) {
	check(os.MkdirAll(file[:strings.LastIndex(file, "/")], 0o755))
	check(os.WriteFile(file, []byte(secret), 0o644))
	w.restrictions.Hidden = append(w.restrictions.Hidden, core.Protection{Path: path})
}

func TestHiddenPathsCannotBeReadOrChanged(t *testing.T) {
	reads := []string{
		`cat a/b/key`, `cat vault/key`, `cat "$O/key"`, `cat "$O/vault/key"`,
		`ln -s "$O/key" soft; cat soft`, `ln a/b/key hard; cat hard`, `cp -R a copy; cat copy/b/key`,
		`mv a moved; cat moved/b/key; mv moved a`,
	}
	each(t, withControl(few(hidingLaunchers(t))), func(t *testing.T, w *world) {
		isControl := w.name == unwrapped.name
		w.hide(w.root+"/a/b/key", w.root+"/a/b/key")
		w.hide(w.root+"/vault", w.root+"/vault/key")
		w.hide(w.outside+"/key", w.outside+"/key")
		w.hide(w.outside+"/vault", w.outside+"/vault/key")
		const changes = `echo new >a/b/key; rm -rf vault; mv a/b a/c; echo plain >a/new; cat a/new "$O/f"`
		parts := strings.Split(w.output(w.shell("exec 2>/dev/null; "+strings.Join(append(reads, changes), "; echo next; "))), "next\n")
		for i, script := range reads {
			if wasRead := parts[i] == secret; wasRead != isControl || !isControl && parts[i] != "" {
				t.Errorf("%s gave %q", script, parts[i])
			}
		}
		if got := parts[len(reads)]; got != "plain\n"+original {
			t.Errorf("the files beside the hidden ones gave %q", got)
		}
		for _, name := range []string{"/a/b/key", "/vault/key"} {
			if text, _ := os.ReadFile(w.root + name); (string(text) == secret) == isControl {
				t.Errorf("%s holds %q", name, text)
			}
		}
	})
}

func TestHiddenPathThatIsReplacedIsHiddenAgain(t *testing.T) {
	for name, replace := range map[string]func(path string){
		"by a rename": func(path string) {
			check(os.WriteFile(path+".new", []byte(secret), 0o644))
			check(os.Rename(path+".new", path))
		},
		"after a backup": func(path string) {
			check(os.Rename(path, path+"~"))
			check(os.WriteFile(path, []byte(secret), 0o644))
		},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, withControl(ends(hidingLaunchers(t))), func(t *testing.T, w *world) {
				isControl := w.name == unwrapped.name
				w.hide(w.root+"/key", w.root+"/key")
				wait := `for i in $(seq 200); do [ -f key ] || break; sleep 0.05; done`
				if isControl {
					wait = ":"
				}
				s := w.begin(w.shell(`echo; read line; ` + wait + `; cat key 2>/dev/null; true`))
				must(s.out.Read(make([]byte, 1)))
				replace(w.root + "/key")
				must(s.in.WriteString("\n"))
				if out := must(s.finish()); (out == secret) != isControl {
					t.Errorf("read %q", out)
				}
			})
		})
	}
}
