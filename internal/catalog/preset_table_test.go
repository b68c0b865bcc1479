//go:build linux

package catalog

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/testworld"
)

type files = map[string]string

// A presetCase is a user's set-up, and a store that the preset must then name.
type presetCase struct {
	vars  []string
	files files
	want  string
}

// presetCases has an entry for every preset with stores on Linux. The first case is a plain home.
var presetCases = map[string][]presetCase{
	"bun": {
		{want: "~/.bun/install/cache"},
		{vars: []string{"BUN_INSTALL=$O", "XDG_CACHE_HOME=~/c"}, want: "$O/install/cache"},
		{vars: []string{"XDG_CACHE_HOME=$O"}, want: "$O/.bun/install/cache"},
		{files: files{"~/.bunfig.toml": "[install.cache]\ndir = '$O'\n"}, want: "$O"},
		{files: files{"~/.bunfig.toml": "[install.cache\ndir = '$O'\n"}, want: "~/.bun/install/cache"},
	},
	"bundler": {
		{want: "~/.bundle/cache"},
		{vars: []string{"BUNDLE_PATH=$O"}, want: "$O/ruby"},
		{files: files{"~/.bundle/config": "---\r\nBUNDLE_PATH__SYSTEM: \"no\"\r\nBUNDLE_PATH: \"$O\"\r\n"}, want: "$O/ruby"},
	},
	"cache": {
		{want: "~/.cache/contain/tools"},
		{vars: []string{"XDG_CACHE_HOME=$O"}, want: "$O/contain/tools"},
		{vars: []string{"XDG_CACHE_HOME=$O"}, want: "$O/go-build"},
		{vars: []string{"XDG_CACHE_HOME=$O"}, want: "~/.cache/puppeteer"},
		{files: files{"~/.config/sccache/config": "[cache.disk]\ndir = '$O'\n"}, want: "$O"},
		{files: files{"~/.terraformrc": `plugin_cache_dir = "$HOME/plugins"`}, want: "~/plugins"},
		{files: files{"~/.config/go/env": "GOCACHE=$O\n"}, want: "$O"},
	},
	"cargo": {{want: "~/.cargo/registry"}, {vars: []string{"CARGO_HOME=$O"}, want: "$O/git"}},
	"composer": {
		{want: "~/.cache/composer"},
		{vars: []string{"COMPOSER_HOME=$O"}, want: "$O/cache"},
		{files: files{"~/.composer/cache/.htaccess": ""}, want: "~/.composer/cache"},
		{files: files{"~/.config/composer/config.json": `{"config": {"cache-dir": "$O"}}`}, want: "$O"},
	},
	"conda": {
		{want: "~/.conda/pkgs"},
		{vars: []string{"CONDA_PKGS_DIRS=$O/a,$O/b"}, want: "$O/a"},
		{files: files{"~/.condarc": "channels: [a]\npkgs_dirs:\n  - $O/a # fast\n  - $O/b\n"}, want: "$O/a"},
		{files: files{"~/.condarc": "pkgs_dirs: ['$O/a', b]\n"}, want: "$O/a"},
		{files: files{"~/.condarc": "pkgs_dirs: []\nchannels:\n  - /a\n"}, want: "~/.conda/pkgs"},
		{vars: []string{"PATH=$O/condabin"}, files: files{"$O/condabin/conda": "", "$O/conda-meta/history": ""}, want: "$O/pkgs"},
	},
	"deno":   {{want: "~/.cache/deno"}, {vars: []string{"DENO_DIR=$O"}, want: "$O"}},
	"docker": {{want: "~/.docker/buildx"}, {vars: []string{"DOCKER_CONFIG=$O"}, want: "$O/buildx"}},
	"dotnet": {
		{want: "~/.nuget/packages"},
		{vars: []string{"DOTNET_CLI_HOME=$O"}, want: "$O/.nuget/packages"},
		{files: files{"~/.nuget/NuGet/NuGet.Config": "\ufeff" + `<config><add key="globalPackagesFolder" value="$O" /></config>`}, want: "$O"},
	},
	"go": {
		{want: "~/go/pkg/mod"},
		{vars: []string{"GOPATH=$O/a:$O/b"}, want: "$O/a/pkg/sumdb"},
		{files: files{"~/.config/go/env": "GOMODCACHE=$O\n"}, want: "$O"},
	},
	"gpg": {{want: "~/.gnupg"}, {vars: []string{"GNUPGHOME=$O"}, want: "$O"}},
	"gpu": {{want: "~/.nv"}},
	"gradle": {
		{want: "~/.gradle/caches"},
		{vars: []string{"GRADLE_USER_HOME=$O"}, want: "$O/wrapper"},
		{vars: []string{"GRADLE_OPTS=-Xmx1g -Dgradle.user.home=$O"}, want: "$O/caches"},
	},
	"jupyter": {{want: "~/.local/share/jupyter/runtime"}, {vars: []string{"JUPYTER_DATA_DIR=$O"}, want: "$O/runtime"}},
	"mamba": {
		{want: "~/.local/share/mamba/pkgs"},
		{vars: []string{"MAMBA_ROOT_PREFIX=$O"}, want: "$O/pkgs"},
		{files: files{"~/micromamba/pkgs/urls": ""}, want: "~/micromamba/pkgs"},
	},
	"maven": {
		{want: "~/.m2/repository"},
		{vars: []string{"MAVEN_OPTS=-Dmaven.repo.local=$O"}, want: "$O"},
		{files: files{"~/.m2/settings.xml": "<localRepository>\n ${user.home}/jars\n</localRepository>"}, want: "~/jars"},
		{files: files{"~/.m2/settings.xml": "<!--\n<localRepository>/path/to/repo</localRepository> -->"}, want: "~/.m2/repository"},
	},
	"npm": {
		{want: "~/.npm"},
		{vars: []string{"BASE=$O"}, files: files{"~/.npmrc": "cache = ${BASE}/npm ; moved\n"}, want: "$O/npm"},
		{files: files{"$R/.npmrc": "cache=$O\n"}, want: "~/.npm"},
	},
	"pip": {{want: "~/.cache/pip"}, {files: files{"~/.config/pip/pip.conf": "[global]\ncache-dir = $O\n"}, want: "$O"}},
	"pnpm": {
		{want: "~/.local/share/pnpm/store"},
		{vars: []string{"PNPM_HOME=$O"}, want: "$O/store"},
		{files: files{"~/.config/pnpm/config.yaml": "storeDir: $O\n"}, want: "$O"},
		{files: files{"~/.config/pnpm/rc": "store-dir=$O\n"}, want: "$O"},
		{files: files{"$R/.pnpm-store/v10/index": ""}, want: "$R/.pnpm-store"},
		{files: files{"~/.pnpm-store/v3/index": ""}, want: "~/.local/share/pnpm/store"},
	},
	"uv": {{want: "~/.cache/uv"}, {files: files{"~/.config/uv/uv.toml": "cache-dir = \"$O\"\n"}, want: "$O"}},
	"yarn": {
		{want: "~/.yarn/berry"},
		{vars: []string{"XDG_DATA_HOME=$O"}, want: "$O/yarn/berry"},
		{files: files{"~/.yarnrc": "cache-folder \"$O\"\n"}, want: "$O"},
		{files: files{"~/.yarnrc.yml": "globalFolder: $O\n"}, want: "$O"},
	},
}

func TestPresetsFollowTheirTools(t *testing.T) {
	for _, preset := range Presets {
		if len(preset.Stores) > 0 && preset.Name != keychainPreset.Name && len(presetCases[preset.Name]) == 0 {
			t.Errorf("the preset %s has no entry in presetCases", preset.Name)
		}
		for i, c := range presetCases[preset.Name] {
			t.Run(preset.Name+strconv.Itoa(i), func(t *testing.T) {
				w := testworld.New(t)
				for path, text := range c.files {
					w.Write(path, text)
				}
				needs, err := preset.Needs(Site{Env: w.Env(c.vars...), Root: w.Root})
				w.Must(err)
				if !slices.ContainsFunc(needs, func(need Need) bool { return need.Path == w.Spell(c.want) }) {
					t.Errorf("with %v and %q, %s is not among %v", c.vars, c.files, c.want, needs)
				}
			})
		}
	}
}

func TestPresetRowsAreComplete(t *testing.T) {
	if names := PresetNames(); !slices.IsSorted(names) {
		t.Errorf("the presets are out of order: %v", names)
	}
	for _, preset := range Presets {
		for _, store := range preset.Stores {
			if store.Reason == "" {
				t.Errorf("%s: %s has no reason", preset.Name, store.At)
			}
			// A misspelt probe would be read as a variable that is never set.
			store.At.substitute(func(name string) string {
				if _, isProbe := probeNamed(name); strings.Contains(name, ".") && !isProbe {
					t.Errorf("%s: there is no probe %s", preset.Name, name)
				}
				return ""
			})
		}
	}
}

func TestOnlyDevicesMatchADevicePattern(t *testing.T) {
	w := testworld.New(t)
	w.Write("$O/nvidia-caps/file", "")
	needs, err := devicesMatching([]string{w.Out + "/nvidia*", w.Out + "/nvidia-caps/*", "/dev/nul[l]"}, "a device")
	w.Must(err)
	if len(needs) != 1 || needs[0].Path != "/dev/null" {
		t.Errorf("got %v, want /dev/null alone", needs)
	}
}

func TestDevGrantsNothingThatHoldsMoreThanACache(t *testing.T) {
	w := testworld.New(t)
	precious := []string{
		"~/.cache/JetBrains/IntelliJIdea/LocalHistory/changes", "~/.cache/p10k-instant-prompt-me.zsh", "~/.cache/huggingface/token",
		"~/.local/share/uv/python/cpython-3.13/bin/python",
	}
	for _, preset := range Presets {
		needs, _ := preset.Needs(Site{Env: w.Env(), Root: w.Root})
		for _, need := range needs {
			for _, path := range precious {
				if preset.InDev && fspath.Within(need.Path, w.Spell(path)) {
					t.Errorf("the preset %s opens %s", preset.Name, path)
				}
			}
		}
	}
}
