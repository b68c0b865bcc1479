//go:build toolchains && linux

package toolchains

import (
	"strings"
	"testing"
)

// In strict, TMPDIR lies in the checkout, where a tool that looks upwards finds the real manifest.
func TestATempProjectLeavesTheCheckoutAlone(t *testing.T) {
	t.Parallel()
	const python = " --python /usr/bin/python3"
	for _, c := range []struct{ name, presets, setup, script string }{
		{"npm", "npm", npmProject, `npm pkg set a=b && npm install "dep@$VERSION"` + printDep},
		{"pnpm", "pnpm", npmProject + `echo 'packages: [a]' >pnpm-workspace.yaml`, `echo {} >package.json && pnpm10 add "dep@$VERSION"` + printDep},
		{"yarn", "yarn", npmProject, `yarn add --registry "$REGISTRY/npm" "dep@$VERSION"` + printDep},
		{"bun", "bun", npmProject, `bun add "dep@$VERSION"` + printDep},
		{"deno", "deno", `echo {} >deno.json`, `deno add "npm:dep@$VERSION"`},
		{"a cargo workspace", "cargo", `printf '[workspace]\nmembers = []\n' >Cargo.toml`, `cargo new -q trial && cd trial && cargo check -q`},
		{"a crate", "cargo", `cargo init -q --name app`, `cargo add -q --registry local dep || true; cargo new -q trial && cd trial && cargo check -q && test -d target`},
		{"uv", "uv", `uv init -q` + python, `uv init -q trial` + python + ` && cd trial && uv add -q "dep==$VERSION" && test -d .venv`},
		{"a Go module", "go", `go mod init example.com/app`, `go get "example.com/dep@v$VERSION" && go mod init example.com/trial`},
		{"a Go workspace", "go", `go mod init example.com/app && go work init .`, `go mod init example.com/trial && go work use . && go list -m`},
		{"git", "git", `touch file`, `git commit --allow-empty -qm stray || true; git init -q && git commit --allow-empty -qm own`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, ordinaryUser)
			w.vars = append(w.vars, "VERSION="+versions[0])
			const changes = `git status --porcelain && git log --format=%s | grep stray || true`
			w.newCheckout(c.setup + "\ngit add . && git commit -qm setup")
			r := w.run(checkout, strict.command(`cd "$(mktemp -d)"`+"\n"+c.script, "--with", c.presets)...)
			if changed := w.must(checkout, changes); r.status != 0 || changed != "" {
				t.Fatalf("the checkout's changes: %q\n%v", changed, r)
			}
			w.run(checkout, bash(`mkdir -p .control/temp && echo '*' >.control/.gitignore && cd .control/temp`+"\n"+c.script)...)
			if w.must(checkout, changes) == "" {
				t.Error("the control, in another directory of the checkout, changed nothing")
			}
		})
	}
}

// installs each put a file of the package dep in the checkout, and print its path last.
var installs = []struct{ name, setup, script string }{
	{"pnpm", npmProject, `pnpm add "dep@$VERSION" && echo node_modules/dep/index.js`},
	{"pnpm 10", npmProject + `pnpm10 add old@npm:yarn@1.0.1`, `pnpm10 add "dep@$VERSION" && echo node_modules/dep/index.js`},
	{"bun", npmProject, `bun add "dep@$VERSION" && echo node_modules/dep/index.js`},
	{"uv", "", uvAdd + ` && ls .venv/lib/*/site-packages/dep-*/METADATA`},
	{"micromamba", "", micromambaCreate + ` && echo env/bin/dep`},
	{"conda", "", `conda create -q -y -p ./env --override-channels -c "$REGISTRY/conda" "dep=$VERSION" && echo env/bin/dep`},
	{"pixi", "", `pixi init --channel "$REGISTRY/conda" . && pixi add "dep==$VERSION" && echo .pixi/envs/default/bin/dep`},
}

func TestNoEditReachesAStoreThroughAHardLink(t *testing.T) {
	t.Parallel()
	const marked = `grep -rl --exclude-dir=src --exclude-dir=state "edited in the checkout" ~ || true`
	for _, c := range installs {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, ordinaryUser)
			w.vars = append(w.vars, "VERSION="+versions[0])
			install := func() (edit string) {
				w.newCheckout(c.setup)
				return `echo '# edited in the checkout' >>` + w.run(checkout, bash(c.script)...).lastLine()
			}
			edit := install()
			for _, m := range selectedModes(strict, guard, layer) {
				r := w.run(checkout, m.command(edit)...)
				if r.status != 0 || !strings.Contains(r.stderr, "detached") || w.must(home, marked) != "" {
					t.Fatalf("%s, after a bare install: %v", m.name, r)
				}
				if m.name != strict.name {
					w.newCheckout(c.setup)
					if r := w.run(checkout, m.command(c.script+"\n"+edit)...); r.status != 0 || w.must(home, marked) != "" {
						t.Fatalf("%s, after its own install: %v", m.name, r)
					}
				}
				install()
			}
			if w.run(checkout, strict.command(edit, "--accept-gap", "hardlinks")...); w.must(home, marked) == "" {
				t.Error("the control did not change the store")
			}
		})
	}
}

// An sccache client has whichever server it finds do the compiling, over TCP.
func TestSccacheDoesNotUseAnotherRunsServer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, ordinaryUser)
	w.newCheckout(`echo 'int x;' >x.c`)
	// The server and the runs share one script, because it ends with the script.
	script := `export SCCACHE_SERVER_PORT=14226; sccache --start-server` + "\n"
	for _, m := range selectedModes(guard, layer, strict) {
		script += m.prefix() + ` sh -c 'sccache gcc -c x.c -o inside.o; sccache gcc -c x.c -o ../outside.o' || true
			rm inside.o && test ! -e ../outside.o` + "\n"
	}
	script += strict.prefix() + ` env -u SCCACHE_SERVER_UDS SCCACHE_SERVER_PORT=14226 sccache gcc -c x.c -o ../control.o` + "\n"
	w.must(checkout, script+`test -e ../control.o`)
}
