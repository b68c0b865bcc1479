//go:build toolchains && linux

package toolchains

// cacheJobs keep files in the user's cache directory.
var cacheJobs = []job{
	{
		name:   "golangci-lint",
		store:  ".cache/golangci-lint",
		setup:  `go mod init example.com/app && printf 'package app\n\nconst Version = "%s"\n' "$VERSION" >app.go`,
		script: `golangci-lint run --allow-parallel-runners`,
		want:   "0 issues.",
	},
	{
		name:    "zig",
		presets: "cache",
		store:   ".cache/zig",
		setup:   `echo 'export fn answer() i32 { return 42; }' >answer.zig`,
		script:  `zig fetch "$REGISTRY/source/dep-$VERSION.tar.gz" && zig ast-check answer.zig && echo 'int x;' >x.c && zig cc -c x.c && ls x.o`,
		want:    "x.o",
	},
	{name: "deno run", store: ".cache/deno", script: `echo "import v from '$REGISTRY/source/dep-$VERSION.js'; console.log(v)" >main.ts && deno run --allow-import main.ts`, want: "$VERSION"},
	{
		name:  "corepack",
		store: ".cache/node/corepack",
		setup: `
			hash=$(node -e 'fetch(process.argv[1]).then(r => r.text()).then(console.log)' "$REGISTRY/npm/yarn/-/yarn-$VERSION.tgz.sha256")
			echo "{\"packageManager\": \"yarn@$VERSION+sha256.$hash\"}" >package.json`,
		script: `corepack yarn`,
		want:   "$VERSION",
	},
	{name: "pixi", store: ".cache/rattler", script: `pixi init --channel "$REGISTRY/conda" . && pixi add "dep==$VERSION" && pixi run dep`, want: "$VERSION"},
	{
		name:      "yarn 1",
		presets:   "yarn",
		store:     ".cache/yarn",
		setup:     npmProject,
		script:    `yarn add --registry "$REGISTRY/npm" "dep@$VERSION"` + printDep,
		want:      "$VERSION",
		notAsRoot: true, // it takes /usr/local/share for root's home
	},
	{
		name:  "pre-commit",
		store: ".cache/pre-commit",
		setup: `
			git init -q ../hooks && cd ../hooks
			echo "- {id: say, name: say, entry: echo $VERSION, language: system, verbose: true, pass_filenames: false}" >.pre-commit-hooks.yaml
			git add . && git commit -qm hooks && git tag "v$VERSION"
			echo "repos: [{repo: $PWD, rev: v$VERSION, hooks: [{id: say}]}]" >../app/.pre-commit-config.yaml`,
		script: `pre-commit install && git add . && git commit -qm hooked 2>&1 | grep -x "$VERSION"`,
		want:   "$VERSION",
	},
	{
		name:   "husky",
		setup:  npmProject,
		script: `husky init && echo 'echo hooked >hooked' >.husky/pre-commit && git add . && git commit -qm second && cat hooked`,
		want:   "hooked",
	},
	{
		name:   "ccache",
		store:  ".cache/ccache",
		setup:  `echo "const char *v = \"$VERSION\";" >v.c`,
		script: `ccache -z && ccache gcc -c v.c && ccache gcc -c v.c && ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit/ {n += $2} END {print n}'`,
		want:   "1",
	},
	{
		name:   "a warm cache stays warm",
		setup:  `echo "const char *v = \"$VERSION\";" >v.c && ccache gcc -c v.c && ccache -z`,
		script: `ccache gcc -c v.c && ccache --print-stats | grep cache_miss | awk '$1 == "cache_miss" {print $2}'`,
		want:   "0",
	},
	{
		name:    "sccache",
		presets: "cache",
		store:   ".cache/sccache",
		setup:   `echo "const char *v = \"$VERSION\";" >v.c`,
		script:  `sccache gcc -c v.c && sccache gcc -c v.c && sccache --show-stats | awk '/^Cache hits  / {print $3}'`,
		want:    "1",
	},
	{name: "ruff", setup: `echo 'x=1' >a.py`, script: `ruff format -q . && ruff check .`, want: "All checks passed!"},
}

// sharedMemoryJobs need /dev/shm.
var sharedMemoryJobs = []job{
	{
		name:    "a Python process pool",
		presets: "shm",
		script:  `python3 -c 'import multiprocessing as m; print(sum(m.Pool(2).map(abs, range(-3, 0))))'`,
		want:    "6",
	},
	{
		name: "Python's shared memory",
		script: `python3 -c '
from multiprocessing.shared_memory import SharedMemory
made = SharedMemory(create=True, size=1)
made.buf[0] = 42
opened = SharedMemory(made.name)
print(opened.buf[0])
made.unlink()'`,
		want: "42",
	},
	{
		name: "postgres",
		script: `
			initdb --no-sync -A trust -D db
			sockets=$(mktemp -d)
			pg_ctl -D db -l db/log -o "-F -k $sockets -h ''" -w start
			answer=$(psql -h "$sockets" -At -c 'select 6 * 7' postgres)
			pg_ctl -D db -m immediate stop && echo "$answer"`,
		want:      "42",
		notAsRoot: true,
	},
	{
		// Its own sandbox cannot start inside another. Playwright turns it off too.
		name:  "headless Chromium",
		setup: `echo '<script>document.write(6 * 7)</script>' >page.html`,
		script: `chromium --headless --no-sandbox --disable-gpu --disable-background-networking --no-first-run \
			--user-data-dir="$(mktemp -d)" --dump-dom page.html | grep -o '>42'`,
		want:      ">42",
		complains: true, // that it cannot set its OOM score
	},
}
