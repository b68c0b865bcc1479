//go:build toolchains && linux

package toolchains

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

var proposal = regexp.MustCompile(`to allow: (--\w+ [^ ;\n]+)`)

// proposals returns the flags that --explain names, in its order.
func proposals(r result) (flags []string) {
	for _, match := range proposal.FindAllStringSubmatch(r.stderr, -1) {
		flags = append(flags, match[1])
	}
	return slices.Compact(flags)
}

// TestJobs shows that each preset works. Here --explain must lead to it.
func TestExplainNamesThePresetAlone(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"go get", "pnpm add", "yarn 4", "bun add", "deno add", "cargo add", "micromamba", "a Python process pool"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j, w := jobNamed(name), newWorld(t, ordinaryUser)
			for _, state := range []string{"fresh", "used"} {
				w.vars = append(w.vars, "VERSION="+versions[1])
				w.newCheckout(j.setup)
				r := w.run(checkout, strict.command(j.script, "--explain")...)
				if !slices.Equal(proposals(r), []string{"--with " + j.presets}) {
					t.Errorf("in a %s home, want only --with %s\n%v", state, j.presets, r)
				}
				j.run(w, bare, versions[0])
			}
		})
	}
}

func TestExplainWithRealTools(t *testing.T) {
	t.Parallel()
	cases := []struct {
		name, setup, dir, script string

		flags []string // all that it may propose
		says  string
	}{
		{name: "a lock is no grant", script: `git config --global a.b c`, says: "no grant can help"},
		{
			name:   "a one-time name in tmp is no grant",
			setup:  `echo 'class A { public static void main(String[] a) throws Exception { java.io.File.createTempFile("app", null); } }' >A.java`,
			script: `java ` + quickJVM + ` A.java`,
			flags:  []string{"--with tmp"},
			says:   "harmless: ",
		},
		{
			name:   "a subdirectory",
			setup:  `mkdir lib`,
			dir:    "lib",
			script: `git commit --allow-empty -m second`,
			flags:  []string{"--root " + checkout},
		},
		{
			name:   "a sibling's worktree",
			setup:  newWorktree,
			script: `touch ../feature/file`,
			flags:  []string{"--write " + home + "/src/feature"},
			says:   "another checkout",
		},
		{
			name:   "a variable",
			setup:  `mkdir ~/.cache`,
			script: `deno eval 1`,
			flags:  []string{"--with deno"},
			says:   "set DENO_DIR",
		},
		{name: "a passing Go build", setup: `go mod init app && echo 'package app' >app.go`, script: `go vet .`, says: "harmless: "},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, ordinaryUser)
			w.newCheckout(c.setup)
			r := w.run(checkout+"/"+c.dir, strict.command(c.script, "--explain")...)
			if !slices.Equal(proposals(r), c.flags) || !strings.Contains(r.stderr, c.says) {
				t.Errorf("want the flags %q and the words %q\n%v", c.flags, c.says, r)
			}
		})
	}
}
