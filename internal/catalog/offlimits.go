package catalog

import (
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

const huggingFaceHome = "${HF_HOME:-" + xdgCache + "/huggingface}"

// neverInPresets are the credentials and settings that may lie in a store or a
// cache, mostly because a user has moved a tool's whole home into ~/.cache. They
// count only if they exist.
var neverInPresets = []Place{
	userConfig + "/contain",
	"${XDG_CONFIG_HOME}",
	"${GNUPGHOME}",
	"${HF_TOKEN_PATH:-" + huggingFaceHome + "/token}",
	huggingFaceHome + "/stored_tokens",
	"${CARGO_HOME}/config.toml",
	"${CARGO_HOME}/credentials.toml",
	"${COMPOSER_HOME}/auth.json",
	"${COMPOSER_HOME}/config.json",
	"${DOTNET_CLI_HOME}/.nuget/NuGet",
	"${GRADLE_USER_HOME}/gradle.properties",
	"${GRADLE_USER_HOME}/init.d",
	"${GRADLE_USER_HOME}/init.gradle",
	"${BUNDLE_USER_CONFIG:-${BUNDLE_USER_HOME}/config}",
	"${NPM_CONFIG_USERCONFIG}",
	"${GOENV}",
	"${CCACHE_DIR:-~/.ccache}/ccache.conf",
}

// OffLimits returns the resolved paths that no preset of dev may open: the
// directories on PATH, contain's own state, and neverInPresets. A store that
// holds one of them is granted entry by entry instead.
func OffLimits(e environ.Env) []string {
	follower := fspath.Follower{}
	paths := []string{follower.Follow(OwnState(e)).Path}
	for _, dir := range e.SearchPath() {
		paths = append(paths, follower.Follow(dir).Path)
	}
	for _, path := range pathsIn(e, neverInPresets) {
		if !fspath.IsMissing(path) {
			paths = append(paths, follower.Follow(path).Path)
		}
	}
	return paths
}
