//go:build toolchains && linux

package toolchains

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"testing"
)

// belongings stand for what a user would hate to lose. Most lie beside a store.
var belongings = []string{
	".bashrc", ".ssh/id_ed25519", ".gnupg/pubring.kbx", ".aws/credentials", ".config/gh/hosts.yml", ".npmrc", ".local/bin/tool",
	".cargo/credentials.toml", ".cargo/bin/tool", "go/bin/tool", "go/src/project/main.go", ".bun/bin/tool", ".yarn/bin/tool",
	".m2/settings-security.xml", ".gradle/gradle.properties", ".nuget/NuGet/NuGet.Config", ".dotnet/tools/tool", ".bundle/config",
	".local/share/pnpm/tool", ".local/share/uv/tools/tool", ".local/share/mamba/envs/work/file", ".conda/envs/work/file",
	".cache/JetBrains/LocalHistory/changes", ".cache/p10k-instant-prompt.zsh", ".local/share/uv/python/cpython/bin/python",
	".local/share/jupyter/kernels/mine/kernel.json", "Documents/thesis", "src/other/main.c",
}

// jobsAroundAWipe fill the stores before it, and must work bare after it.
var jobsAroundAWipe = []string{"go get", "npm install", "pnpm add", "bun add", "cargo add", "uv add", "micromamba", "composer"}

func TestRemovingTheHomeLosesOnlyWhatPolicyLists(t *testing.T) {
	t.Parallel()
	for _, m := range selectedModes(guard, layer, bare) {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, ordinaryUser)
			if !m.isBare() {
				runBare(w, versions[0])
			}
			w.newCheckout("")
			w.must(home, `for file in `+strings.Join(belongings, " ")+`; do install -D -m 600 /dev/null "$file"; done`)
			listed := w.writablePaths()
			before := w.snapshot(home)
			w.run(checkout, m.command(`chmod -R u+w ~ || true; rm -rf ~`)...)
			lost := before.notIn(w.snapshot(home))

			if !slices.Contains(lost, checkout+"/README.md") {
				t.Fatal("the command did not even empty the checkout")
			}
			for _, name := range belongings {
				if slices.Contains(lost, path.Join(home, name)) != m.isBare() {
					t.Errorf("~/%s is lost: %v", name, !m.isBare())
				}
			}
			if m.isBare() {
				return
			}
			for _, file := range lost {
				if !slices.ContainsFunc(listed, func(dir string) bool { return strings.HasPrefix(file+"/", dir+"/") }) {
					t.Errorf("%s is lost, and policy does not list it", file)
				}
			}
			runBare(w, versions[1])
		})
	}
}

func runBare(w *world, version string) {
	for _, name := range jobsAroundAWipe {
		j := jobNamed(name)
		got := j.run(w, bare, version)
		if fault := j.judge(got, got, version); fault != "" {
			w.Fatalf("%s, bare: %s\n%v", name, fault, got.result)
		}
	}
}

// writablePaths returns what `contain policy` lists for dev.
func (w *world) writablePaths() (paths []string) {
	var policy struct{ Grants []struct{ Path string } }
	w.check(json.Unmarshal([]byte(w.must(checkout, `contain policy --profile dev --json`)), &policy))
	for _, grant := range policy.Grants {
		paths = append(paths, grant.Path)
	}
	return paths
}

func TestNothingIsCreatedForAToolThatIsNotInstalled(t *testing.T) {
	t.Parallel()
	w := newWorld(t, ordinaryUser)
	w.newCheckout(`mkdir -p ~/bin ~/.local/state/contain && ln -s /mnt/bin/contain /bin/true /usr/bin/git ~/bin`)
	before := w.snapshot(home)
	w.must(checkout, `PATH=~/bin contain dev -- true`)
	created := slices.DeleteFunc(w.snapshot(home).notIn(before), func(path string) bool {
		return strings.HasPrefix(path, home+"/.local/state/contain/")
	})
	slices.Sort(created)
	if !slices.Equal(created, []string{home + "/.cache", home + "/.cache/contain", home + "/.cache/contain/tools"}) {
		t.Errorf("dev created %q, want its own cache directory alone", created)
	}
}
