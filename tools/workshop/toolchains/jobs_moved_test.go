//go:build toolchains && linux

package toolchains

const moved = home + "/moved"

// movedJobs belong to a user who has told the tools to keep their stores
// elsewhere, by a variable or with the tool's own command.
var movedJobs = []job{
	{
		name:   "maven, moved by settings.xml",
		store:  "moved/example",
		vars:   []string{"MAVEN_OPTS=" + quickJVM},
		setup:  mavenProject + `mkdir -p ~/.m2 && echo '<settings><localRepository>${user.home}/moved</localRepository></settings>' >~/.m2/settings.xml`,
		script: `mvn -B -q validate && echo && echo valid`,
		want:   "valid",
	},
	{name: "go, moved by go env -w", store: "moved", setup: `go env -w GOMODCACHE=` + moved, script: goGet, want: "$VERSION"},
	{
		name:   "npm, moved by npm config",
		store:  "moved/_cacache",
		setup:  npmProject + `test -f ~/.npmrc || npm config set cache ` + moved,
		script: `npm install "dep@$VERSION"` + printDep,
		want:   "$VERSION",
	},
	{
		name:   "pnpm, moved by pnpm config",
		store:  "moved",
		setup:  npmProject + `pnpm config set --global store-dir ` + moved,
		script: `pnpm add "dep@$VERSION"` + printDep,
		want:   "$VERSION",
	},
	{
		name:   "pnpm, with its home on PATH",
		store:  "moved/store",
		vars:   []string{"PNPM_HOME=" + moved, "PATH=" + moved + ":" + searchPath},
		setup:  npmProject,
		script: `pnpm add "dep@$VERSION"` + printDep,
		want:   "$VERSION",
	},
	{
		name:      "yarn 1, moved by yarn config",
		store:     "moved",
		setup:     npmProject + `yarn config set cache-folder ` + moved,
		script:    `yarn add --registry "$REGISTRY/npm" "dep@$VERSION"` + printDep,
		want:      "$VERSION",
		notAsRoot: true,
	},
	{
		name:   "bun, moved by bunfig.toml",
		store:  "moved",
		setup:  npmProject + `printf '[install.cache]\ndir = "` + moved + `"\n' >~/.bunfig.toml`,
		script: `bun add "dep@$VERSION" && bun -p 'require("dep")'`,
		want:   "$VERSION",
	},
	{
		name:   "cargo, with its home and credentials in the cache directory",
		store:  ".cache/cargo/registry",
		vars:   []string{"CARGO_HOME=" + home + "/.cache/cargo"},
		setup:  `mkdir -p "$CARGO_HOME" && touch "$CARGO_HOME/credentials.toml"`,
		script: cargoAdd,
		want:   "$VERSION",
	},
	{
		name:   "uv, moved by uv.toml",
		store:  "moved",
		setup:  `mkdir -p ~/.config/uv && echo 'cache-dir = "` + moved + `"' >~/.config/uv/uv.toml`,
		script: uvAdd,
		want:   "$VERSION",
	},
	{
		name:   "micromamba, moved by .condarc",
		store:  "moved",
		setup:  `test -f ~/.condarc || micromamba config append pkgs_dirs ` + moved,
		script: micromambaCreate,
		want:   "$VERSION",
	},
	{
		name:   "bundler, moved by bundle config",
		store:  "moved",
		setup:  gemfile + `bundle config set --global path ` + moved,
		script: bundlerInstall,
		want:   "$VERSION",
	},
	{
		name:   "composer, moved by composer config",
		store:  "moved",
		setup:  composerProject + `composer config --global cache-dir ` + moved,
		script: composerRequire,
		want:   "$VERSION",
	},
	{
		name:  "the XDG directories, moved",
		store: "moved",
		vars:  []string{"XDG_CACHE_HOME=" + moved + "/cache", "XDG_DATA_HOME=" + moved + "/data"},
		setup: `mkdir pnpm bun yarn && echo {} | tee {pnpm,bun,yarn}/package.json`,
		script: `
			(cd pnpm && pnpm add "dep@$VERSION")
			(cd bun && bun add "dep@$VERSION")
			(cd yarn && yarn4 add "dep@$VERSION")
		` + micromambaCreate,
		want: "$VERSION",
	},
	{
		name:   "a cache directory that is a symlink",
		store:  "moved/uv",
		setup:  `mkdir -p ~/moved && ln -sfT moved ~/.cache`,
		script: uvAdd,
		want:   "$VERSION",
	},
}
